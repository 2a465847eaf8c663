"""The summaries behind long plots, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.plots.binning import Histogram
from workbench.plots.blocks import Blocks
from workbench.plots.spans import Span, Steady
from workbench.plots.ticks import reading, ticks

SERIES = np.random.default_rng(0).normal(size=5000)
SERIES[[3, 700, 701]] = np.nan, np.inf, -np.inf
SERIES[2000:2600] = np.nan


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.integers(0, 5000), min_size=3, max_size=3, unique=True), st.integers(0, 12))
@np.errstate(invalid="ignore")
def test_buckets_equal_direct_summaries(rows, power):
    start, stop, earlier = min(rows[:2]), max(rows[:2]), rows[2]
    blocks = Blocks()
    blocks.extend(SERIES[:earlier])
    blocks.extend(SERIES[:stop])
    middles, summaries = blocks.buckets(start, stop, 2**power)
    cuts = [row for row in range(start + 1, stop) if row % 2**power == 0]
    parts = [part[np.isfinite(part)] for part in np.split(SERIES[:stop], [start, *cuts])[1:]]
    expected = [(part.min(initial=np.inf), part.max(initial=-np.inf), part.sum(), len(part)) for part in parts]
    np.testing.assert_allclose(summaries.T, expected, atol=1e-10)
    assert len(middles) == len(parts)


def test_a_weighted_histogram_built_in_steps_equals_numpys():
    x, y, logs = np.random.default_rng(2).normal(size=(3, 4000))
    logs = np.sort(logs) + 900
    histogram = Histogram(Span(-2, 2), Span(-1, 3), (5, 8))
    for rows in 10, 10, 1500, 4000:
        histogram.extend(0, x[:rows], y[:rows], logs[:rows])
    weights = np.exp(logs - 900)
    expected = np.histogram2d(y, x, (5, 8), [(-1, 3), (-2, 2)], weights=weights / weights.sum())[0]
    np.testing.assert_allclose(histogram.weights / histogram.total, expected)
    assert histogram.outside == ((abs(x) > 2) | (abs(y - 1) > 2)).sum()


def test_chains_own_cells_in_proportion_to_their_shares():
    histogram = Histogram(Span(0, 1), Span(0, 1), (60, 60))
    for source, rows in enumerate((150_000, 50_000)):
        histogram.extend(source, *np.random.default_rng(source).random((2, rows)))
    assert histogram.owners.mean() == pytest.approx(0.25, abs=4 * np.sqrt(0.25 * 0.75 / 3600))


def test_a_range_moves_only_in_jumps():
    steady = Steady()
    first = steady.fit(Span(0, 10))
    assert steady.fit(Span(-0.5, 10.5)) == steady.fit(Span(4, 5), hold=True) == first
    assert steady.fit(Span(4, 5)).width < 2


@pytest.mark.parametrize(
    ("span", "step", "labels", "note"),
    [
        ((-0.25, 0.45), 0.2, ["−0.2", "0.0", "0.2", "0.4"], ""),
        ((0, 1e6), 5e5, ["0", "500k", "1M"], ""),
        ((0, 4.5e202), 2e202, ["0", "2", "4"], "×1e202"),
        ((0, 4.5e21), 2e21, ["0", "2", "4"], "×1e21"),
        ((0, 4.5e-9), 2e-9, ["0", "2", "4"], "×1e−9"),
        ((-12345.75, -12345.25), 0.2, ["0.4", "0.6"], "−12346"),
    ],
)
def test_tick_labels_are_short(span, step, labels, note):
    assert ticks(Span(*span), step, 6)[1:] == (labels, note)


def test_a_reading_has_the_digits_that_matter():
    assert [reading(-1234.5678, 0.02), reading(1.2345e-9, 1e-11)] == ["−1,234.57", "1.23e−09"]
