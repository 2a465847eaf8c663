from dataclasses import replace

import numpy as np
import pytest

from workbench.panels.trace import TracePanel
from workbench.plots.figure import Dots, Line


def lines(panel, chart=0):
    return [mark for mark in panel.figure.charts[chart].marks if isinstance(mark, Line)]


def test_dragging_the_edge_moves_the_burn_in_and_not_the_view(user, scene_of, normal):
    panel, dragged = user.open(TracePanel, scene_of(normal(2, 1000), burn_in=100)), []
    panel.burn_in_dragged.connect(dragged.append)
    user.drag(panel, user.at(panel, 100, 0), user.at(panel, 400, 0))
    assert dragged == pytest.approx([250, 400], abs=3)
    assert not panel.zoom_button.isVisible()


def test_a_burn_in_beyond_the_end_can_be_dragged_back(user, scene_of, normal):
    panel, dragged = user.open(TracePanel, scene_of(normal(2, 100), burn_in=5000)), []
    panel.burn_in_dragged.connect(dragged.append)
    user.drag(panel, user.at(panel, 100, 0), user.at(panel, -5, 0))
    assert dragged[-1] == 0


def test_burn_in_is_pale_and_the_rest_is_exactly_the_kept_draws(user, scene_of, normal):
    scene = scene_of(normal(1, 200), burn_in=50, thin=7)
    pale, kept = lines(user.open(TracePanel, scene))
    np.testing.assert_array_equal(kept.y, scene.kept.series("x")[0])
    np.testing.assert_array_equal(kept.x, np.arange(51, 201, 7))
    assert pale.opacity < kept.opacity / 2


def test_axes_fit_the_kept_draws_unless_asked(user, scene_of, normal):
    values = normal(2, 20_000)
    values[:, 0, :700] = 1e6
    panel = user.open(TracePanel, scene_of(values, burn_in=700))
    assert panel.canvas.plots[0].frame.y.high < 7
    assert max(line.y.max() for line in lines(panel) if line.opacity > 0.5) < 7
    user.show(panel, replace(panel.scene, fit_burn_in=True))
    assert panel.canvas.plots[0].frame.y.high > 1e6


def test_one_spike_in_a_long_chain_is_drawn_and_zooming_finds_its_iteration(user, scene_of, normal):
    values = normal(1, 2_000_000)
    values[0, 0, 1_234_566] = 40
    panel = user.open(TracePanel, scene_of(values))
    assert max(len(line.x) for line in lines(panel)) < 500
    for _ in range(8):
        assert max(line.y.max() for line in lines(panel)) == 40 < panel.canvas.plots[0].frame.y.high
        user.wheel(panel, user.at(panel, 1_234_567, 20), 4)
    (line,) = lines(panel)
    assert line.x[line.y.argmax()] == 1_234_567
    assert panel.canvas.plots[1].frame.x == panel.canvas.plots[0].frame.x


def test_divergences_are_marked(user, scene_of, normal):
    values = normal(1, 200)
    values[0, 1] = np.isin(np.arange(1, 201), [30, 170])
    panel = user.open(TracePanel, scene_of(values, ("x", "divergent__"), selected=("x",)))
    (crosses,) = (mark for mark in panel.figure.charts[0].marks if isinstance(mark, Dots) and mark.shape == "cross")
    assert list(crosses.x) == [30, 170]


@pytest.mark.parametrize(("centre", "scale"), [(-5000, 500), (0, 0.003), (-950, 2)])
def test_wide_tick_labels_are_all_drawn(user, scene_of, normal, centre, scale):
    panel = user.open(TracePanel, scene_of(centre + scale * normal(2, 300)))
    axis = panel.canvas.plots[0].axes[1]
    wanted = [label for _, label in axis._tickLevels[0]]
    assert len(wanted) > 1
    assert [text for *_, text in axis.picture[2]] == wanted


def test_a_run_of_the_usual_length_is_a_line_through_its_draws_with_a_frozen_stretch_on_top(user, scene_of, normal):
    values = normal(4, 6000)
    values[0, 0, 3000:4500], values[1, 0, 1234] = 0.1, 9
    marks = user.open(TracePanel, scene_of(values)).figure.charts[0].marks
    lines, still = marks[:4], marks[4]
    assert all(np.array_equal(line.y, values[k, 0, line.x.astype(int) - 1]) for k, line in enumerate(lines))
    assert (len(lines[1].x) < 1500, lines[1].y.max()) == (True, 9)
    assert (still.x.min(), still.x.max(), *set(still.y)) == pytest.approx((3000, 4500, 0.1), abs=40)
