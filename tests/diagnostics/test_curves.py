import numpy as np
import pytest

from samplers.diagnostics import evolution, rank_histograms, running_means, summarize
from samplers.draws import LOG_WEIGHT
from tests.diagnostics.known_runs import ar, draws_of


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_ranks_of_mixed_chains_stray_about_as_often_as_the_margin_says(rng):
    shares, margins = rank_histograms(draws_of(ar(rng, (20, 5000), 0.9)), "x")
    assert shares.sum(axis=1) == pytest.approx(1)
    assert 0.01 < (np.abs(shares - 0.05) > margins[:, None]).mean() < 0.12


def test_ranks_part_separate_chains_and_spread_ties(rng):
    shares, _ = rank_histograms(draws_of(rng.normal([[0], [50]], size=(2, 500))), "x", bins=4)
    assert shares.tolist() == [[0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]]
    assert rank_histograms(draws_of(rng.random((4, 5000)) < 0.3), "x").shares == pytest.approx(0.05, abs=0.003)


def test_running_mean_and_its_band(rng):
    x = ar(rng, (1, 100_000), 0.8)
    (curve,) = running_means(draws_of(x).kept(1000), "x")
    assert curve.mean == pytest.approx([x[0, 1000 : int(end)].mean() for end in curve.iterations])
    assert curve.error[-1] == pytest.approx(np.sqrt(9 / 99_000), rel=0.15)


def test_weighted_running_mean(rng):
    x = rng.normal(0, 2, (1, 5000))
    weights = 2 * np.exp(x**2 / 8 - (x - 1) ** 2 / 2)
    draws = draws_of(x, np.log(weights), names=("x", LOG_WEIGHT), independent=True)
    (curve,), row = running_means(draws, "x"), summarize(draws).variables["x"]
    assert (curve.mean[-1], curve.error[-1]) == pytest.approx((row.mean, row.mcse_mean))
    assert curve.plain[-1] == pytest.approx((x * weights).mean())


def test_evolution_ends_at_the_summary(rng):
    draws = draws_of(ar(rng, (4, 1000)))
    row = summarize(draws).variables["x"]
    assert [curve[-1] for curve in evolution(draws, "x")] == [1000, row.rhat, row.ess_bulk, row.ess_tail]


@pytest.mark.parametrize("phi", [-0.3, 0.5, 0.9, 0.99])
def test_evolution_of_long_chains_is_near_the_exact_ess(rng, phi):
    curves = evolution(draws_of(ar(rng, (4, 300_000), phi)), "x", points=4)
    assert curves.ess_bulk == pytest.approx(4 * curves.iterations * (1 - phi) / (1 + phi), rel=0.25)
