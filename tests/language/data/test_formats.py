import numpy as np
import pytest
from numpy.testing import assert_equal

from samplers.errors import InputError, Place
from samplers.language.data import read_data

NA, INF = np.nan, np.inf
BY_ROW, BY_COLUMN = [[1, 2, 3], [4, 5, 6]], [[1, 3, 5], [2, 4, 6]]
SIX = "c(1, 2, 3, 4, 5, 6)"


def read(text):
    return {name: array.tolist() for name, array in read_data(text, "data").arrays.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"list(Y = structure(.Data = {SIX}, .Dim = c(2, 3)))", BY_ROW),
        (f"List(Y=Structure(.Dim=c(2, # sites: 2L\n 3), .data={SIX}))", BY_ROW),
        (f"list(Y = structure({SIX}, dim = c(2, 3)))", BY_COLUMN),
        (f"list(Y = structure({SIX}, .Dim = 2:3))", BY_COLUMN),
        (f"list(Y = structure({SIX}, .Dim = c(2L, 3L)))", BY_COLUMN),
        (f'structure(list(structure({SIX}, .Dim = c(2, 3))), .Names = "Y")', BY_COLUMN),
        (f"data <- list(Y = structure({SIX}, .Dim = c(2, 3)))", BY_COLUMN),
        (f"list(Y = matrix({SIX}, 2))", BY_COLUMN),
        (f'"Y" <-\nstructure(.Data = {SIX}, .Dim = c(2, 3))', BY_COLUMN),
        (f"`Y` = structure({SIX}, .Dim = as.integer(c(2, 3)));", BY_COLUMN),
        ("list(Y = structure(c(1, 0, 0, 1), .Dim = c(2, 2)))", [[1, 0], [0, 1]]),
        ('{"Y": [[1, 2, 3], [4, 5, 6]]}', BY_ROW),
        ("Y[,1] Y[,3] Y[,2]\n1 3 2\n4 6 5", BY_ROW),
        ("Y[1,] Y[2,]\n1 4\n2 5\n3 6\nEND", BY_ROW),
        ('"Y[,1]","Y[,2]","Y[,3]"\n1,2,3\n4,5,6', BY_ROW),
        ("Y[,1],Y[,2],Y[,3]\n1,2,3\n4,5,6", BY_ROW),
    ],
)
def test_order(text, expected):
    assert read(text) == {"Y": expected}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("c(1L, -2.5e-1, +3, .5, 1., - 4, 0x1.8p+1)", [1, -0.25, 3, 0.5, 1, -4, 3]),
        ("c(TRUE, F, NA, NA_real_, NaN, -Inf, Inf)", [1, 0, NA, NA, NA, -INF, INF]),
        ("c(a = 1, b = 2)", [1, 2]),
        ("c(-1:1, 3:2, rep(NA, 2))", [-1, 0, 1, 3, 2, NA, NA]),
        ("rep(1:2, each = 2, times = 2)", [1, 1, 2, 2, 1, 1, 2, 2]),
        ("rep(c(7, 8), c(1, 2))", [7, 8, 8]),
        ("rep(1:2, len = 3)", [1, 2, 1]),
        ("seq(0, 1, by = 0.5)", [0, 0.5, 1]),
        ("seq(2, 0, length.out = 3)", [2, 1, 0]),
        ("matrix(1:6, ncol = 3, byrow = TRUE)", BY_ROW),
        ("matrix(0, 1, 2)", [[0, 0]]),
        ("array(1:6, dim = 2:3)", BY_COLUMN),
        ("rbind(1:3, 4:6)", BY_ROW),
        ("cbind(1, 2:3)", [[1, 2], [1, 3]]),
        ("diag(0.1, 2)", [[0.1, 0], [0, 0.1]]),
        ("as.integer(3.7)", 3),
        ("integer(0)", []),
        ('factor(c("b", "a", NA, "C"))', [2, 1, NA, 3]),
        ('structure(2:1, levels = c("a", "b"), class = "factor")', [2, 1]),
        ('structure(1:2, formula = y ~ x | g, note = ")", p = <pointer: 0x1>)', [1, 2]),
    ],
)
def test_r_notation(value, expected):
    assert_equal(read(f"x <- {value}\n"), {"x": expected})


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffData\xa0list(\tx\xa0= c(−1.5, # first\r\n 2),\r“y” = c(NA, 1.0E+3),)",
        "list(x = c(-1.5, 2)), list(y = c(NA, 1000))",
        "list(x = c(-1.5, 2))\nThe counts:\ny[]\nNA\n1000\nEND\n",
        "x[]\t\ty[] # study\n-1.5\tNA # Smith (end)\n\n2 1000\nEND",
        "x[]\n-1.5\n2\ny[]\nNA\n1000\nlist()",
        "x[]\ny[]\n-1.5\nNA\n2\n1000",
        "```r\nx = c(-1.5, 2); y = c(NA, 1e3)\n```",
        'd <- structure(list(x = c(-1.5, 2), s = c("a", NA), y = c(NA, 1000L)), class = "data.frame")',
        '{"x": [-1.5, 2], "y": ["NA", 1e3], "s": "text"}',
        '// counts\n{"x": ["-1.5", "2"], "y": [null, "1000"]}',
        "x = c(-1.5, 2), y = c(NA, 1000)",
        '[{"x": -1.5}, {"x": 2, "y": 1000}]',
        "x,y\n-1.5,\n2,1000",
        'Trial 3, spring\n\n"",site,x,y,\n1,"a\nb",-1.5,#N/A,\n,,,,\n2,c,2,"1,000",\n',
        "n = 2 patients\nx;y\n-1,5;NA\n2;1.000",
        "site\tx\ty\n\tkg\tm\na\t−1.5\t\nb\t2\t1000\nTotal\t0.5\t1000",
        "site,x,y\n,-,-\n#1,-1.5\n# a comment\n#2,2,1000",
        '"x","y"\n"1",-1.5,NA\n"2",2,1000',
        "x  y\n-1.5 NA\n 2 1000",
        "list(x = c(-1.5, 2))\ny\nNA\n1000",
    ],
)
def test_every_spelling_gives_the_same_data(text):
    assert_equal(read(text), {"x": [-1.5, 2], "y": [NA, 1000]})


def test_a_much_shorter_column_ends_and_any_other_is_padded():
    data = read("N,group,y,x\n4,1,5,1\n,2,6,2\n,,7,3\n,,,4")
    assert_equal(data, {"N": 4, "group": [1, 2], "y": [5, 6, 7, NA], "x": [1, 2, 3, 4]})


def test_a_group_called_total_is_kept():
    assert read("arm,y\ntotal,1\npart,2\ntotal,3") == {"y": [1, 2, 3]}


@pytest.mark.parametrize(
    ("text", "format", "place", "note"),
    [
        ('list(.RNG.name = "base::Super-Duper",\n y = 1)', "WinBUGS list", (2, 2, 1), ".RNG.name is ignored"),
        ('".RNG.seed" <- 1\ny <- 2', "R dump", (2, 1, 1), ".RNG.seed is ignored"),
        ('list(y = structure(1L, .Label = "a", class = "factor"))', "R list", (1, 6, 1), "1 = a"),
        ('{"s": ["a"],\n "y": 1}', "JSON", (2, 2, 3), "s is skipped"),
        ("\nsite,y\na,1", "CSV", (2, 6, 1), "site is skipped"),
        ("Weight (kg),y\n1,2", "CSV", (1, 13, 1), "called Weight.kg"),
        ("x,y\n-,-\n1,2", "CSV", (1, 3, 1), "line 2 has no numbers"),
        ("Data\nx[] y[]\n1 2", "WinBUGS table", (2, 5, 3), "'Data'"),
    ],
)
def test_format_places_and_notes(text, format, place, note):
    data = read_data(text, "file")
    assert (data.format, data.places["y"]) == (format, Place("file", *place))
    assert note in " ".join(data.notes)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("list(\nY = structure(.Data = 1:29, .Dim = c(5, 6)))", 2, "Y: 29 values for a 5 x 6 array"),
        ("Y <- matrix(1:3, 3, 2)", 1, "3 values for a 3 x 2"),
        (f"list(Y = structure({SIX}, .Dim = c(2, 3)))", 1, "ambiguous"),
        (f"list(Y = structure(.Data = {SIX}, dim = c(2, 3)))", 1, "ambiguous"),
        (f"list(Y = structure(.Data = {SIX}, .Dim = c(2L, 3L)))", 1, "ambiguous"),
        (f"d <- list(Y = structure(.Data = {SIX}, .Dim = c(2, 3)))", 1, "ambiguous"),
        (f"list(Y = structure(.Data = {SIX}, .Dim = c(2, 3), N = 2))", 1, "does not take 'N'"),
        (f"Y <- structure({SIX}, .Dims = 2:3)", 1, "misspelt"),
        ("list(y = c(1,\n2 3))", 2, "A comma"),
        ("list(y = c(1,,3))", 1, "Write NA"),
        ("list(y = c(1, 2,))", 1, "Write NA"),
        ("list(y = c(1,\n2)", 1, "not closed"),
        ("list(y = 1))", 1, "closes nothing"),
        ("list(y = 1,\ny = 2)", 2, "twice"),
        ("list(1)", 1, "no name"),
        ('y <- c(1, "2")', 1, "among numbers"),
        ("y <- 1/3", 1, "never run"),
        ("y <- 1\nz <- rnorm(3)", 2, "never run"),
        ("y <- 1:3\ny[2] <- NA", 2, "never run"),
        ("library(rjags)\ny <- 1", 1, "never run"),
        ("y <- 1,5", 1, "c()"),
        ("x[] y[]\n1 2\n\n3\n4 5 6", 4, "1 value"),
        ("x[] y[]\n1 2\n3 4,5", 3, "decimal point"),
        ("x[] y\n1 2", 1, "needs brackets"),
        ("x[,0]\n1", 1, "begin at 1"),
        ("x[] x[,1]\n1 2", 1, "one array"),
        ('{"y": [[1, 2], [3]]}', 1, "y[2,] has 1 value"),
        ('{"y": [1,\nNA]}', 2, "null"),
        ('{"y": [1, "two"]}', 1, "text"),
        ("[1, 2]", 1, "no name"),
        ("x,y\n1,2\n3,<5\n4,6", 3, "'<5' in column y"),
        ("x,y\n1,2\n3,4\n3,4,5", 4, "3 values"),
        ("x\ty\n1,234\t2", 2, "ambiguous"),
        ('x,y\n1,2\n3,"4\n5,6', 3, "quotation mark"),
        ("site y\nnorth NA\nsouth 3\neast 4", 2, "which line"),
        ("x[] y[]\n1\n2", 2, "1 value"),
        ("x,x\n1,2", 1, "Two columns"),
        ("1,2\n3,4", 1, "no names"),
        ("model {\n}", 1, "is a model"),
        (" # nothing\n", 1, "no values"),
        ("Dear reader", 1, "known form"),
        *(
            (f"y <- {huge}", 1, "limit")
            for huge in (
                "1:1e12",
                "rep(0, 1e12)",
                "rep(1:9999, 1e7)",
                "rep(1:9999, each = 1e7)",
                "matrix(0, 1e6, 1e6)",
                "array(0, rep(1, 99))",
                "diag(1e6)",
                "seq(0, 1, 1e-320)",
                "c(" * 9999,
            )
        ),
        ("x[,999999999999]\n1", 2, "limit"),
        pytest.param('{"y": ' + "[" * 99_999, 1, "limit", id="deep JSON"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals_name_the_place_and_the_cause(text, line, cause):
    with pytest.raises(InputError) as caught:
        read_data(text, "file")
    assert cause in caught.value.cause
    assert (caught.value.place.source, caught.value.place.line) == ("file", line)


def test_long_texts_are_read_across_blocks():
    words = list(map(str, range(60_000)))
    for text in ("y[]\n" + "\n".join(words) + "\nEND", "y\n" + "\n".join(words), f"y <- c({','.join(words)})"):
        assert read(text) == {"y": list(range(60_000))}
    with pytest.raises(InputError, match="line 60002"):
        read("x[] y[]\n" + "1 2\n" * 60_000 + "3\n")
