import numpy as np
import pytest

from samplers.draws import LOG_WEIGHT
from workbench.panels.intervals import IntervalsPanel
from workbench.panels.trace import TracePanel

NAMES = ("b[1]", "b[2]", "b[3]", "b[4]", "b[5]", "beta", "b2[1]")


@pytest.fixture
def values():
    return np.random.default_rng(1).normal(np.arange(7)[:, None], 1, (4, 7, 5000))


@pytest.mark.parametrize(
    ("selected", "centres"), [(("b[2]",), [0, 1, 2, 3, 4]), (("b[5]", "b[1]", "b[3]"), [4, 0, 2]), (("beta",), [5])]
)
def test_an_element_brings_its_array_and_more_bring_only_themselves(user, scene_of, values, selected, centres):
    (chart,) = user.open(IntervalsPanel, scene_of(values, NAMES, selected=selected)).figure.charts
    wide, narrow, *medians = chart.marks
    assert wide.high == pytest.approx(np.add(centres, 1.96), abs=0.08)
    assert narrow.low == pytest.approx(np.add(centres, -0.674), abs=0.05)
    assert [each.y for each in medians] == [pytest.approx(centres, abs=0.08)] * 4


def test_intervals_are_weighted(user, scene_of, normal):
    values = 2 * normal(4, 20_000)
    values[:, 1] = values[:, 0] ** 2 / 8 - (values[:, 0] - 1) ** 2 / 2
    wide = user.open(IntervalsPanel, scene_of(values, ("x", LOG_WEIGHT), selected=("x",))).figure.charts[0].marks[0]
    assert (wide.low[0], wide.high[0]) == pytest.approx((-0.96, 2.96), abs=0.06)


def test_the_trace_says_how_many_of_the_selected_it_shows(user, scene_of, values):
    assert user.open(TracePanel, scene_of(values, NAMES, selected=NAMES)).figure.legend[0].text == "4 of 7 selected"
