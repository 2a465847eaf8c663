import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from samplers.draws import LOG_WEIGHT, Chain, Draws
from samplers.formats import export, read_chains, write_csv, write_summary_csv

NAMES = st.text("ab1[],;\"'=+-@ é<>\t#", min_size=1, max_size=6).filter(lambda name: name == name.strip())


def draws_of(names, *chains):
    return Draws(tuple(names), tuple(Chain(n, np.array(rows, dtype=float)) for n, rows in enumerate(chains, 1)))


def test_the_layout_is_posteriors(tmp_path):
    draws = draws_of(["k", "b[1,2]", "=1+1"], [[9, 7, 8], [9, 0.1, np.nan], [9, -0.0, 2]])
    write_csv(draws.kept(1), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b'.chain,.iteration,k,"b[1,2]",\'=1+1\n1,1,7,0.1,-0.0\n1,2,8,NaN,2.0\n'


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.lists(NAMES, min_size=1, max_size=4, unique=True), st.data())
def test_names_and_numbers_come_back_bit_for_bit(tmp_path_factory, names, data):
    numbers = st.floats(allow_nan=False) | st.integers(-9, 9).map(float) | st.just(np.nan)
    shapes = st.tuples(st.just(len(names)), st.integers(1, 5))
    draws = draws_of(names, *data.draw(st.lists(arrays(float, shapes, elements=numbers), min_size=1, max_size=3)))
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(draws, path)
    again = read_chains(path).draws
    assert again.names == draws.names
    assert [chain.values.tobytes() for chain in again.chains] == [chain.values.tobytes() for chain in draws.chains]


def test_variables_may_have_the_names_of_counters_and_weights_stay_weights(tmp_path):
    draws = draws_of(["chain", "draw", "state", "draw__", LOG_WEIGHT], [[1, 2], [1, 2], [1, 2], [1, 2], [-1, -2]])
    write_csv(draws, tmp_path / "a.csv")
    again = read_chains(tmp_path / "a.csv").draws
    assert (again.names, again.weighted, len(again.chains)) == (draws.names, True, 1)


def test_no_draws_make_a_header_that_opens(tmp_path):
    write_csv(draws_of(["x"], [[1, 2]]).kept(5), tmp_path / "a.csv")
    assert read_chains(tmp_path / "a.csv").draws["x"].shape == (1, 0)


def test_blocks_join_up_and_a_cancel_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_BLOCK_CELLS", 300)
    draws, path, fractions = draws_of(["x"], [np.arange(1000) / 7]), tmp_path / "a.csv", []
    write_csv(draws, path, fractions.append)
    assert fractions == [0.3, 0.6, 0.9, 1]
    with pytest.raises(ZeroDivisionError):
        write_csv(draws.kept(500), path, lambda _: 1 / 0)
    again = read_chains(path).draws
    assert np.array_equal(again["x"], draws["x"])
    assert again.notes == ()


def test_a_summary_leaves_what_is_not_available_empty(tmp_path):
    write_summary_csv(["@a", "b[1,2]"], {"mean": np.array([0.1, np.nan]), "rhat": [np.inf, None]}, tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text() == 'variable,mean,rhat\n\'@a,0.1,inf\n"b[1,2]",,\n'
