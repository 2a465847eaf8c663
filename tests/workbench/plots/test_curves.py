"""The panels that draw curves, against exact answers."""

import numpy as np
import pytest
from scipy.signal import lfilter

from samplers.draws import LOG_WEIGHT
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.density import DensityPanel
from workbench.plots.figure import Bars, Line
from workbench.scene import Truth


def named(panel, name, chart=0):
    return next(mark for mark in panel.figure.charts[chart].marks if getattr(mark, "name", "") == name)


def bell(x):
    return np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)


def test_density_is_of_the_kept_draws_and_lies_on_the_true_curve(user, scene_of, normal):
    values = normal(1, 100_000)
    values[0, 0, :20_000] = 1
    truth = Truth(lambda name, grid, draws: bell(grid), lambda *_: None)
    panel = user.open(DensityPanel, scene_of(values, burn_in=20_000, truth=truth))
    for line in named(panel, "chain 1"), named(panel, "target"):
        assert line.y == pytest.approx(bell(line.x), abs=0.015)


def test_density_uses_the_weights(user, scene_of, normal):
    x = 2 * normal(1, 100_000)[0, 0]
    panel = user.open(DensityPanel, scene_of([[x, x**2 / 8 - x**2 / 2]], ("x", LOG_WEIGHT), selected=("x",)))
    line = named(panel, "chain 1")
    assert line.y == pytest.approx(bell(line.x), abs=0.02)


def test_density_stops_at_a_bound(user, scene_of):
    line = named(user.open(DensityPanel, scene_of(np.random.default_rng(3).random((1, 2, 50_000)))), "chain 1")
    assert not line.y[abs(line.x - 0.5) > 0.51].any()
    assert line.y[abs(line.x - 0.5) < 0.49] == pytest.approx(1, abs=0.08)


def test_whole_numbers_are_bars(user, scene_of):
    bars = named(user.open(DensityPanel, scene_of([[[7.0, 7.0, 7.0, 9.0] * 10]], ("k",))), "chain 1")
    assert isinstance(bars, Bars)
    assert {x: y for x, y in zip(bars.x, bars.y, strict=True) if y} == {7: 0.75, 9: 0.25}


@pytest.mark.parametrize("thin", [1, 10])
def test_autocorrelation_is_followed_until_it_has_gone(thin, user, scene_of, normal):
    scene = scene_of(lfilter([1], [1, -0.97], normal(1, 400_000)), thin=thin)
    line = named(user.open(AutocorrelationPanel, scene), "chain 1")
    assert isinstance(line, Line)
    assert line.y == pytest.approx(0.97 ** (thin * line.x), abs=0.04)
    assert 0.97 ** (thin * line.x[-1]) < 0.06
