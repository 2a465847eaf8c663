import numpy as np
import pytest

from samplers.errors import InputError
from samplers.formats import read_chains

INDEX = "fit.new 1 3\nb[1,2] 4 6\n"


def chain(n):
    return f"11  {n}\n13  2\n15  3\n11  4\n13  5\n15\t6.0E-01\n"


@pytest.mark.parametrize(
    "names",
    [
        ("CODAindex.txt", "CODAchain1.txt", "CODAchain2.txt"),
        ("codaIndex.txt", "coda1.txt", "coda2.txt"),
        ("line.ind", "line1.out", "line2.out"),
        ("run2_index.txt", "run2_chain9.txt", "run2_chain10.txt"),
    ],
)
def test_any_one_file_finds_the_rest(saved, names):
    paths = [saved(text, name) for text, name in zip((INDEX, chain(1), chain(2)), names, strict=True)]
    saved(chain(3), "otherchain1.txt")
    for given in (*paths, paths):
        draws = read_chains(given).draws
        assert draws["fit.new"].tolist() == [[1, 2, 3], [2, 2, 3]]
        assert draws.kept(13)["b[1,2]"].tolist() == [[0.6], [0.6]]


def test_a_neighbour_with_another_index_is_another_run(saved):
    saved(INDEX.replace("fit.new", "other"), "model2.ind")
    saved(chain(2), "model2.out")
    saved(INDEX, "model1.ind")
    assert len(read_chains(saved(chain(1), "model1.out")).draws.chains) == 1


def test_each_variable_keeps_to_its_own_iterations(saved):
    saved("1 1\n2 2\n3 3\n4 4\n2 20\n4 40\n3 nan\n4 1\n", "CODAchain1.txt")
    draws = read_chains(saved("a 1 4\nb 5 6\nc 7 8\n", "CODAindex.txt")).draws
    assert (draws["a"].tolist(), draws["b"].tolist(), draws.kept(2)["b"].tolist()) == (
        [[1, 2, 3, 4]],
        [[20, 40]],
        [[40]],
    )
    assert np.isnan(draws["c"]).any()


def test_files_that_do_not_match_are_refused(saved):
    path = saved(chain(1), "CODAchain1.txt")
    with pytest.raises(InputError, match="its index is not beside it"):
        read_chains(path)
    for index, message in (("a 1 3\nb 4 7\n", "has 6 values"), ("a 1 2\nb 3 6\n", "line 4: the iterations of b")):
        with pytest.raises(InputError, match=message):
            read_chains(saved(index, "CODAindex.txt"))
    with pytest.raises(InputError, match="chain files are not beside it"):
        read_chains(saved(INDEX, "lonely.ind"))


def test_two_variables_without_a_header_are_not_coda(saved):
    assert read_chains(saved("1.5e+00 2\n2.5e+00 3\n", "draws.out")).draws["column 1"].tolist() == [[1.5, 2.5]]


def test_an_index_is_never_passed_over(saved):
    with pytest.raises(InputError, match="is a CODA index"):
        read_chains([saved(INDEX, "line.ind"), saved("iter value\n" + chain(1), "line1.out")])


@pytest.mark.parametrize(
    "line", ["{},{}", "{}, {}", "{};{}", '"{}","{}"', "{}.0 {}", "{}.0,{}", "{},0;{}", "{:.18e} {}"]
)
@pytest.mark.parametrize("name", ["CODAchain1.txt", "CODAchain1.csv"])
def test_a_chain_that_was_saved_again_reads_as_the_original(saved, line, name):
    index, _, _ = map(saved, (INDEX, chain(1), chain(2)), ("CODAindex.txt", "CODAchain1.txt", "CODAchain2.txt"))
    rows = (line.format(int(at), value) for at, value in map(str.split, chain(1).splitlines()))
    path = saved("".join((row.replace(".", ",") if ";" in row else row) + "\n" for row in rows), name)
    for given in (path, index):
        draws = read_chains(given).draws
        assert draws["fit.new"].tolist() == [[1, 2, 3], [2, 2, 3]]
        assert draws.kept(13)["b[1,2]"].tolist() == [[0.6], [0.6]]
