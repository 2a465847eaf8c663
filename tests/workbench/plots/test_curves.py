"""The panels that draw curves, against exact answers."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import lfilter

from samplers.diagnostics.statistics import describe
from samplers.draws import LOG_WEIGHT
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.density import DensityPanel
from workbench.panels.ess import EssPanel
from workbench.panels.means import MeansPanel
from workbench.panels.ranks import RanksPanel
from workbench.panels.rhat import RhatPanel
from workbench.plots.figure import Bars, Line
from workbench.plots.truth import TruthWorker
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


def test_ranks_show_which_chain_lies_above(user, scene_of, normal):
    values = normal(2, 1000)
    values[1] += 100
    panel = user.open(RanksPanel, scene_of(values))
    for number, side in (1, -1), (2, 1):
        bars = named(panel, f"chain {number}")
        assert list(bars.y > bars.base) == list(np.sign(bars.x - 50) == side)


def test_running_means_begin_after_the_burn_in(user, scene_of, normal):
    values = normal(2, 1000)
    line = named(user.open(MeansPanel, scene_of(values, burn_in=200)), "chain 2")
    assert line.y == pytest.approx([values[1, 0, 200 : int(iteration)].mean() for iteration in line.x])


def test_rhat_and_ess_end_at_the_summarys_figures(user, scene_of, normal):
    scene = scene_of(lfilter([1], [1, -0.8], normal(4, 1000)), burn_in=100)
    figures, _ = describe(scene.kept.series("x"))
    rhat, ess = user.open(RhatPanel, scene), user.open(EssPanel, scene)
    ends = [line.y[-1] for line in (named(rhat, "all chains"), named(ess, "bulk"), named(ess, "tail"))]
    assert ends == pytest.approx([figures.rhat, figures.ess_bulk, figures.ess_tail])


def test_an_earlier_targets_truth_gives_way_while_the_next_is_slow(monkeypatch):
    monkeypatch.setattr("workbench.plots.truth._LINGER", 0)
    ready = threading.Event()
    worker = TruthWorker(lambda target, *_: target if target == "old" or ready.wait(60) else None)

    def ask(target, final):
        scene = SimpleNamespace(truth=target)
        return worker.ask(SimpleNamespace(scene=scene, counted_draws=SimpleNamespace(chains=()), final=final), "x")

    assert (ask("old", True), ask("new", False)) == ("old", None)
    ready.set()
    assert ask("new", True) == "new"
    worker.close()
