import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
from samplers.formats import Follower
from samplers.formats.delimited import cells


def rows(start, end, value=0.125):
    return "".join(f"{row},{row + value}\n" for row in range(start, end))


def append(path, text):
    with path.open("ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def only(imported):
    (chain,) = imported.draws.chains
    return chain


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 40), max_size=25), st.sampled_from(["utf-8", "utf-16"]))
def test_wherever_the_writer_pauses_no_value_is_false(tmp_path_factory, pieces, encoding):
    content = ("iter,größe\n" + rows(1, 30)).replace("\n", "\r\n").encode(encoding)
    path = tmp_path_factory.mktemp("growing") / "a.csv"
    follower, written, lineages = Follower(path), 0, set()
    for size in (40, *pieces, len(content)):
        append(path, content[written : written + size])
        written += size
        if (imported := follower.poll()) and len(chain := only(imported)):
            assert imported.draws["größe"][0].tolist() == [row + 1.125 for row in range(len(chain))]
            lineages.add(chain.lineage)
    assert (len(chain), len(lineages)) == (29, 1)


def test_only_new_lines_are_read(saved, monkeypatch):
    path = saved("iter,x\n" + rows(1, 500))
    follower, blocks, read = Follower(path), [], cells.CellReader.read
    before = only(follower.poll())
    monkeypatch.setattr(cells.CellReader, "read", lambda self, block: blocks.append(block) or read(self, block))
    assert follower.poll() is None
    append(path, "500,1\n501,2")
    assert (len(only(follower.poll())), len(before), blocks) == (500, 499, [b"500,1\n"])


@pytest.mark.parametrize("end", [5, 20, 40])
@pytest.mark.parametrize("in_place", [True, False])
def test_a_rewritten_file_is_read_anew(saved, end, in_place):
    path = saved("iter,x\n" + rows(1, 20))
    follower = Follower(path)
    before = only(follower.poll())
    saved("iter,x\n" + rows(1, end, 0.375), path.name if in_place else "new.csv").replace(path)
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1000))  # clocks tick more slowly than this test runs
    after = only(follower.poll())
    assert after.values[0].tolist() == [row + 0.375 for row in range(1, end)]
    assert (after.lineage != before.lineage, before.values[0, 0]) == (True, 1.125)


def test_a_resumed_run_leaves_earlier_snapshots_alone(saved):
    path = saved("iter,x\n" + rows(1, 5))
    follower = Follower(path)
    before = only(follower.poll())
    append(path, rows(3, 6, 0.5))
    after = only(follower.poll())
    assert (before.values[0, 2], after.values[0].tolist()) == (3.125, [1.125, 2.125, 3.5, 4.5, 5.5])
    assert after.lineage != before.lineage


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_text(""), "is empty"),
        (lambda path: append(path, "5\n"), "line 6"),
        (lambda path: path.write_text("iter,y\n1,1\n"), "only the second has y"),
    ],
)
def test_a_file_that_goes_wrong_keeps_its_rows_until_it_is_mended(saved, spoil, note):
    paths = [saved("iter,x\n" + rows(1, 5), name) for name in ("1.csv", "2.csv")]
    follower = Follower(paths)
    follower.poll()
    spoil(paths[1])
    draws = follower.poll().draws
    assert (draws["x"].shape, note in draws.notes[0], follower.poll()) == ((2, 4), True, None)
    saved("iter,x\n" + rows(1, 9, 0.5), "2.csv")
    draws = follower.poll().draws
    assert (len(draws.chains[1]), draws.notes) == (8, ())


def test_a_chain_that_starts_late_joins_in(saved):
    early, late = saved("", "1.csv"), saved("", "2.csv")
    follower = Follower([early, late])
    with pytest.raises(InputError, match="is empty"):
        follower.poll()
    append(early, "iter,x\n1,1\n")
    assert len(follower.poll().draws.chains) == 1
    append(late, "iter,x\n1,2\n")
    assert follower.poll().draws["x"].tolist() == [[1], [2]]


def test_the_last_line_of_a_long_finished_file_counts(saved):
    path = saved("x,y\n1,2\n3,4")
    assert len(only(Follower(path).poll())) == 1
    os.utime(path, (0, 0))
    follower = Follower(path)
    assert follower.poll().draws["y"].tolist() == [[2, 4]]
    append(path, "5\n")
    assert follower.poll().draws["y"].tolist() == [[2, 45]]


def test_a_cancelled_poll_loses_nothing(saved, small_blocks):
    follower = Follower(saved("iter,x\n" + rows(1, 200)))
    with pytest.raises(ZeroDivisionError):
        follower.poll(lambda _: 1 / 0)
    assert only(follower.poll()).values[0].tolist() == [row + 0.125 for row in range(1, 200)]


def test_coda_is_reloaded_once_its_index_matches(saved):
    saved("1 1\n2 2\n", "CODAchain1.txt")
    follower = Follower(saved("x 1 2\n", "CODAindex.txt"))
    follower.poll()
    saved("1 7\n2 8\n3 9\n", "CODAchain1.txt")
    assert follower.poll().draws["x"].tolist() == [[1, 2]]
    saved("x  1  3\n", "CODAindex.txt")
    assert follower.poll().draws["x"].tolist() == [[7, 8, 9]]
