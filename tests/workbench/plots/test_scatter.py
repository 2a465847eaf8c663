from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from workbench.panels.scatter import ScatterPanel
from workbench.plots.figure import Dots, Raster
from workbench.scene import Truth

STARTS = [{"x": -2.0, "y": 2.0}, {"x": 2.0, "y": -2.0}]


def listen(panel):
    heard = []
    panel.start_requested.connect(heard.append)
    panel.start_moved.connect(lambda number, values: heard.append((number, values)))
    return heard


def marks(panel, kind):
    return [mark for mark in panel.figure.charts[0].marks if isinstance(mark, kind)]


def test_a_click_asks_for_a_start_but_a_pan_or_a_click_on_a_start_does_not(user, scene_of, normal):
    panel = user.open(ScatterPanel, scene_of(normal(2, 100), starts=STARTS, can_start=True, selected=("y", "x")))
    heard = listen(panel)
    user.click(panel, user.at(panel, 1, -0.5))
    user.click(panel, user.at(panel, 2, -2))
    user.click(panel, QPoint(5, 100))
    user.drag(panel, user.at(panel, 0, 0), user.at(panel, 1, 1))
    assert heard == [pytest.approx({"y": 1, "x": -0.5}, abs=0.03)]


def test_a_start_is_dragged_only_where_chains_can_be_started(user, scene_of, normal):
    panel = user.open(ScatterPanel, scene_of(normal(2, 100), starts=STARTS, can_start=True))
    heard = listen(panel)
    user.drag(panel, user.at(panel, 2, -2), user.at(panel, 0.5, 1))
    user.show(panel, replace(panel.scene, can_start=False))
    user.click(panel, user.at(panel, 0, 0))
    user.drag(panel, user.at(panel, 2, -2), user.at(panel, 0.5, 1))
    assert heard == [(2, pytest.approx({"x": 0.5, "y": 1}, abs=0.03))]


def test_one_variable_is_shown_against_the_draw_before(user, scene_of):
    panel = user.open(ScatterPanel, scene_of([[[0.5, 1.5, 4.5]]], ("x",), [{"x": 0.0}], can_start=True))
    assert ([0.5, 1.5], [1.5, 4.5]) in [(list(dots.x), list(dots.y)) for dots in marks(panel, Dots)]
    heard = listen(panel)
    user.click(panel, user.at(panel, 3, 1))
    assert heard == [pytest.approx({"x": 3}, abs=0.03)]


def test_a_far_start_does_not_shrink_the_kept_draws(user, scene_of, normal):
    values = normal(1, 2000)
    values[0, 0, :100] = 1e6
    panel = user.open(ScatterPanel, scene_of(values, starts=[{"x": 1e6, "y": 0.0}], burn_in=100))
    assert panel.canvas.plots[0].frame.x.high < 6


def test_many_draws_become_an_image_in_each_chains_colour_and_place(user, scene_of, normal):
    values = normal(2, 20_000)
    values[1] += 12
    panel = user.open(ScatterPanel, scene_of(values))
    (raster,) = marks(panel, Raster)
    for number, centre in (1, 0), (2, 12):
        cell = [
            int(span.share(centre) * size) for span, size in zip((raster.y, raster.x), raster.pixels.shape, strict=True)
        ]
        pixel = raster.pixels[cell[0] - 2 : cell[0] + 3, cell[1] - 2 : cell[1] + 3].max()
        assert (f"#{pixel & 0xFFFFFF:06x}", pixel >> 24 > 128) == (panel.theme.chain_colour(number), True)


def test_contours_enclose_their_mass_even_where_no_chain_has_been(user, scene_of, normal):
    truth = Truth(lambda *_: None, lambda x, y, xs, ys, draws: -(xs[:, None] ** 2 + (ys / 2) ** 2) / 2)
    panel = user.open(ScatterPanel, scene_of(0.05 * normal(2, 50) + 1, truth=truth))
    (ring,) = panel.figure.charts[0].backdrop[1].rings
    assert np.hypot(ring[:, 0], ring[:, 1] / 2) == pytest.approx(np.sqrt(-2 * np.log(1 - 0.9)), rel=0.02)
    assert panel.canvas.plots[0].frame.y.low < -6
