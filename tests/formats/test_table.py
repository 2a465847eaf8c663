import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
from samplers.formats import read_chains

HEADER, ROWS = "chain,draw,mu,größe\n", "1,1,-0.5,1234.5\n1,2,1.234,2000\n2,1,0.25,3.5\n2,2,7,-4\n"
CLEAN = HEADER + ROWS
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CONTINENTAL,
    "tabs and decimal commas": CONTINENTAL.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"[-\d]+,\d+", r'"\g<0>"', CONTINENTAL).replace(";", ","),
    "thousands points": CONTINENTAL.replace("1234,5", "1.234,5").replace("2000", "2.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("2000", '"2,000"'),
    "thousands spaces": CONTINENTAL.replace("1234,5", "1\xa0234,5"),
    "typographic minus": CLEAN.replace("-", "−"),
    "titles": "Run 3, final\nSeed,12,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + CONTINENTAL,
    "groups and units": "Index,Count,First,Second\n" + HEADER + ",,m,kg\n" + ROWS,
    "empty rows": CLEAN.replace("\n1,2", "\n\n,,,\n  \n1,2") + ",,,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "capitals": CLEAN.replace("chain,draw", "Chain,DRAW"),
    "counted from 0": HEADER + "0,0,-0.5,1234.5\n1,0,0.25,3.5\n0,1,1.234,2000\n1,1,7,-4\n",
    "named chains": HEADER + re.sub("(?m)^2", "b", re.sub("(?m)^1", "z", ROWS)),
    "write.csv": '"",' + HEADER + "".join(f'"{n}",{row}\n' for n, row in enumerate(ROWS.split(), 1)),
    "write.table": (HEADER + "".join(f'"{n}",{row}\n' for n, row in enumerate(ROWS.split(), 1))).replace(",", " "),
    "write.table with commas": HEADER + "".join(f'"{n}",{row}\n' for n, row in enumerate(ROWS.split(), 1)),
    "dashes for units": HEADER + "-,-,-,-\n" + ROWS,
    "indented and quoted comments": CLEAN.replace("\n1,2", '\n  # one\n"# two, three",,,\n"#",,,\n1,2'),
    "fortran": CLEAN.replace("0.25", "2.5D-01").replace("2000", "2.D+03"),
    "joined with their marks": "\ufeff" + CLEAN.replace("2,1,", f"\ufeff{HEADER}2,1,"),
    "savetxt": "# " + CLEAN.replace(",", " "),
    "joined with cat": CLEAN.replace("2,1,", HEADER + "2,1,"),
}


def assert_clean(draws):
    assert (draws.names, draws.notes) == (("mu", "größe"), ())
    assert [chain.number for chain in draws.chains] == [1, 2]
    assert draws.kept()["mu"].tolist() == [[-0.5, 1.234], [0.25, 7]]
    assert draws.kept(1)["größe"].tolist() == [[2000], [-4]]


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_reads_as_the_clean_one(saved, form):
    assert_clean(read_chains(saved(SAVED_AS[form])).draws)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_reads_as_the_clean_one(saved, encoding):
    assert_clean(read_chains(saved(CONTINENTAL.replace("\n", "\r\n"), encoding=encoding)).draws)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x\n0,5\n1,25\n", {"x": [0.5, 1.25]}),
        ("My run\n\nlog odds\n0.5\n2\n", {"log odds": [0.5, 2]}),
        ('a,a,"b[1,2]"\n1,2,3\n', {"a": [1], "a (2)": [2], "b[1,2]": [3]}),
        (",0,1\n0,0.5,7\n1,2,8\n", {"0": [0.5, 2], "1": [7, 8]}),
        ("0.5 7\n2 8\n", {"column 1": [0.5, 2], "column 2": [7, 8]}),
        ("state,x\n2,1\n1,2\n2,3\n", {"state": [2, 1, 2], "x": [1, 2, 3]}),
        ("step,x\n10,1\n20,2\n", {"x": [1, 2]}),
        ("ok,x\nTRUE,1\nFalse,2\n", {"ok": [1, 0], "x": [1, 2]}),
        ("a,b\n1,2\n3,", {"a": [1], "b": [2]}),
        ("a,b\n1,2\n3,4e", {"a": [1], "b": [2]}),
        ("a[1,1], a[1,2],b\n1,2,3\n", {"a[1,1]": [1], "a[1,2]": [2], "b": [3]}),
        ("a,b\n-,-\n1,2\n", {"a": [1], "b": [2]}),
        ("x\n－０．５\n2\n", {"x": [-0.5, 2]}),
        ("x,y\n", {"x": [], "y": []}),
    ],
)
def test_small_tables(saved, text, columns):
    draws = read_chains(saved(text)).draws
    assert {name: draws[name][0].tolist() for name in draws.names} == columns


def test_odd_cells_are_counted_and_leave_other_columns_alone(saved):
    cells = ["1", "NaN", "NA", "", "#DIV/0!", "oops", "Inf", "-Infinity"]
    draws = read_chains(saved("a,label,b\n" + "".join(f"{a},tree {b},{b}\n" for b, a in enumerate(cells)))).draws
    np.testing.assert_array_equal(draws["a"][0], [1, *[np.nan] * 5, np.inf, -np.inf])
    assert draws["b"][0].tolist() == list(range(8))
    assert re.search("left out: label.*5 in a.*line 7, a is 'oops'", " ".join(draws.notes))


@pytest.mark.parametrize(
    ("header", "row", "foot"),
    [
        (",a,b", "{n},{n},1", "Mean,7,1\n97.5%,7,1\n"),
        (",a,b", ",{n},1", "\nAverage:,7,1\nStd. dev.,7,0"),
        ("chain,iter,a", "1,{n},{n}", "Mean,,7\n,SD,7\n"),
        ("chain,a", "1,{n}", "Mean,7\nSD,7\n"),
        ("b,a", "1,{n}", "Mean,7\nSD,7\n"),
        ("a,run", "{n},first", "7,posterior mean\n7,sd\n"),
    ],
)
@pytest.mark.parametrize("count", [3, 200])
def test_a_foot_of_statistics_is_left_out(saved, small_blocks, header, row, foot, count):
    rows = [row.format(n=n) for n in range(count)]
    draws = read_chains(saved("\n".join([header, *rows, foot]))).draws
    assert draws["a"].tolist() == [list(range(count))]
    assert re.search(r"statistics are not draws.*on line \d+.*on line \d+", draws.notes[0])


def test_draws_may_have_the_names_of_statistics(saved):
    header = "iter,mean,sd,rule\n"
    draws = read_chains(saved(f"{header}1,5,6,max\n2,5,6,other\n{header}3,5,6,min\n")).draws
    assert (draws["sd"].tolist(), len(draws.notes)) == ([[6, 6, 6]], 1)
    starts = "chain,a\n" + "".join(f"{start},1\n" * 30 for start in ("low", "middle", "max"))
    assert read_chains(saved(starts)).draws["a"].shape == (3, 30)


def test_the_first_rows_do_not_fix_a_columns_type(saved, small_blocks):
    draws = read_chains(saved("a;b\n" + "1;NA\n" * 300 + "0,5;2,5\n")).draws
    assert (draws["a"][0, -1], draws["b"][0, -1], draws["a"].size) == (0.5, 2.5, 301)


def test_a_resumed_run_replaces_the_overlap(saved, small_blocks):
    rows = [f"{i},1\n" for i in range(1, 1001)] + [f"{i},2\n" for i in range(801, 1501)]
    draws = read_chains(saved("iteration,x\n" + "".join(rows))).draws
    assert draws["x"][0].tolist() == [1] * 800 + [2] * 700
    assert "resumed at iteration 801" in draws.notes[0]


def test_a_missing_row_is_noted(saved):
    draws = read_chains(saved("iter,x\n10,1\n20,2\n40,4\n50,5\n")).draws
    assert (draws.chains[0].first, draws.chains[0].step, len(draws.chains[0])) == (10, 10, 4)
    assert "missing after iteration 20" in draws.notes[0]


def test_stacked_chains_are_not_taken_for_a_resumed_run(saved):
    assert read_chains(saved("iter,x\n1,1\n2,2\n1,3\n2,4\n")).draws["x"].tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Dear all,\nhere are\nthe results\n", "not a chain file"),
        ("a,b\n" + "1,2\n" * 200 + "3\n1,2\n", "line 202: the table has 2 columns, but this line has 1"),
        ("a,b\n" + "1,2\n" * 200 + "\n3,4,5\n1,2\n", "line 203: the table has 2 columns, but this line has 3"),
        ("a,b,c\n" + "1,2\n" * 9, "line 2: the table has 3 columns"),
        ("a,b\n" + "1,2,3\n" * 9, "line 2: the table has 2 columns"),
        ('a,b\n"1,234",2\n"5,678",3\n', "line 2: a is '1,234'"),
        ("a,b\n1,2\n(3.5),4\n", r"line 3: a is '\(3.5\)'"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3: .*quotation mark"),
        ("a\n(3.5)\n1\n2\n", r"line 2: a is '\(3.5\)'"),
        ("a,b\n1,2\n3.5-,4-\n", "line 3: a is '3.5-'"),
        ("a,b\n1,5,7\n2,5,8\n", "line 2: the table has 2 columns"),
        ("Iteration,Chain,Parameter,value\n1,1,a,0.5\n1,1,b,7\n", "a row for each Parameter"),
        ("a,b\n1,2\na,b\n3,4\n", "line 3: the header comes again"),
        ("iter,a\n1,2\nx,y\n3,4\n", "line 3: here are words"),
        ("iter,a\n1,2\n,4\n", "line 3: iter is ''"),
        ("chain,a\n1,2\n,4\n", "line 3: .*which chain"),
        ("chain,draw\n1,1\n", "no variable"),
        ("iter,a\n" + "".join(f"{9 - i},1\n" for i in range(9)), "Sort the rows"),
        ("iter,a\n" + "".join(f"{i // 2},1\n" for i in range(40)), "several chains"),
        (b"PK\x03\x04....", "workbook"),
        (b"\x1f\x8b\x08....", "compressed"),
    ],
)
def test_refusals_name_the_place_and_the_cause(saved, small_blocks, content, message):
    with pytest.raises(InputError, match=message):
        read_chains(saved(content))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(SAVED_AS.values())),
    st.integers(0, 90),
    st.integers(0, 30),
    st.text('\n\t ,;"#-.1ea\0', max_size=6),
)
def test_a_damaged_table_opens_or_is_refused(tmp_path_factory, text, at, cut, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes((text[:at] + insert + text[at + cut :]).encode())
    try:
        draws = read_chains(path).draws
    except InputError as error:
        message = str(error)
    else:
        assert all(len(chain.values) == len(draws.names) for chain in draws.chains)
        return
    assert path.name in message


@pytest.mark.parametrize("row", ["{n}\t{n}.5\tab\t\n", "{n};{n},5;NA\n", '"{n}",{n}.5,"a, b"\n', " {n}   {n}.5  x \n"])
def test_later_blocks_read_as_the_first_does(saved, small_blocks, row):
    header = re.sub(r"\{n\}", "iter", re.sub(r"\{n\}[.,]5", "x", row)).replace("NA", "y").replace(" x \n", "y\n")
    text = header + "".join(row.format(n=n) for n in range(1, 200))
    assert read_chains(saved(text)).draws["x"][0].tolist() == [n + 0.5 for n in range(1, 200)]
    with pytest.raises(InputError, match="line 201: the table has 3 columns"):
        read_chains(saved(text + re.sub(r"(?<=5)\W+(ab|NA|a, b|x).*", "", row.format(n=200)) + row.format(n=201)))


@pytest.mark.parametrize("text", ["a b\n1 5 6\n\xa0\n2 7 8\n", "a|b\n1|5|6\n||\n2|7|8\n"])
def test_a_row_of_nothing_among_named_rows_is_left_out(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert read_chains([tmp_path / "a.txt"]).kept()["a"].tolist() == [[5, 7]]


def test_a_row_that_begins_like_compressed_data_is_text(tmp_path):
    (tmp_path / "a.csv").write_text("chain,a\nx^2,5\nx^2,7\n", encoding="utf-8")
    assert read_chains([tmp_path / "a.csv"]).kept()["a"].tolist() == [[5, 7]]
