"""The fast statistics against the definitions, written out plainly, and against exact answers."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from samplers.diagnostics import autocorrelation, summarize
from samplers.diagnostics.ranks import normal_quantile
from samplers.draws import LOG_WEIGHT
from tests.diagnostics.known_runs import ar, draws_of


def row(chains):
    return summarize(draws_of(chains)).variables["x"]


def halves(x):
    half = x.shape[1] // 2
    return np.vstack([x[:, :half], x[:, -half:]]).astype(float)


def scores(x):
    return special.ndtri((stats.rankdata(x).reshape(x.shape) - 0.375) / (x.size + 0.25))


def plain_rhat(x):
    length = x.shape[1]
    return math.sqrt(x.mean(axis=1).var(ddof=1) / x.var(axis=1, ddof=1).mean() + (length - 1) / length)


def plain_ess(x):
    length, centred = x.shape[1], x - x.mean(axis=1, keepdims=True)
    covariance = np.mean([np.correlate(one, one, "full")[length - 1 :] for one in centred], axis=0) / length
    rho = 1 - (covariance[0] * length / (length - 1) - covariance) / (covariance[0] + x.mean(axis=1).var(ddof=1))
    rho[0], lag = 1, 0
    while lag < length - 5 and rho[lag] + rho[lag + 1] > 0:
        lag += 2
    pairs = np.minimum.accumulate(rho[0:lag:2] + rho[1:lag:2])
    last = rho[lag] if rho[lag] > 0 or rho[lag] + rho[lag + 1] >= 0 else 0
    return x.size / max(2 * pairs.sum() - 1 + last if lag else 2, 1 / math.log10(x.size))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 5), st.integers(40, 2500), st.sampled_from([-0.8, 0, 0.6, 0.95, 0.999]), st.sampled_from([2, 15]))
def test_statistics_follow_their_definitions(chains, length, phi, decimals):
    x = (10 * ar(np.random.default_rng(length), (chains, length), phi)).round(decimals)
    got = row(x)
    low, median, high = np.quantile(x, [0.05, 0.5, 0.95])
    assert (got.mean, got.sd, got.q5, got.q50, got.q95) == pytest.approx((x.mean(), x.std(ddof=1), low, median, high))
    assert (got.q2_5, got.q97_5) == pytest.approx(np.quantile(x, [0.025, 0.975]))
    folded = np.abs(x - np.median(x))
    assert got.rhat == pytest.approx(max(plain_rhat(scores(halves(one))) for one in (x, folded)), rel=1e-9)
    assert got.ess_bulk == pytest.approx(plain_ess(scores(halves(x))), rel=1e-9)
    tails = [halves(x <= cut) for cut in (got.q5, got.q95)]
    assert got.ess_tail == pytest.approx(min(plain_ess(tail) for tail in tails if tail.std()), rel=1e-9)
    assert got.mcse_mean == pytest.approx(x.std(ddof=1) / math.sqrt(plain_ess(halves(x))), rel=1e-9)


@pytest.mark.parametrize("offset", [0, 0.15, 2])
def test_long_slow_chains_get_every_lag_that_they_need(offset):
    x = ar(np.random.default_rng(1), (1, 60_000), 0.987)
    x[:, 30_000:] += offset
    assert row(x).ess_bulk == pytest.approx(plain_ess(scores(halves(x))), rel=1e-9)


def test_figures_from_posterior():
    """In R: x <- matrix(round(3 * sin((1:303)^1.3) + (1:303) / 150, 1), 101), with posterior 1.4.0."""
    time = np.arange(1, 304)
    got = row((3 * np.sin(time**1.3) + time / 150).round(1).reshape(3, 101))
    assert (got.rhat, got.ess_bulk, got.ess_tail, got.mcse_mean) == pytest.approx(
        (1.08112664645, 113.615871735, 33.5517504706, 0.191706149104), rel=1e-9
    )


def test_normal_quantile():
    for p in [*np.linspace(0.001, 0.999, 200), *np.logspace(-10.5, -3, 30)]:
        assert normal_quantile(p) == pytest.approx(special.ndtri(p), rel=1e-14)


@pytest.mark.parametrize("scale", [1e-250, 1e-18, 1e250])
def test_scale_changes_nothing(scale):
    x = ar(np.random.default_rng(1), (4, 300))
    plain, scaled = row(x), row(x * scale)
    assert (scaled.sd / scale, scaled.mcse_mean / scale) == pytest.approx((plain.sd, plain.mcse_mean))
    assert (scaled.ess_bulk, scaled.ess_tail) == pytest.approx((plain.ess_bulk, plain.ess_tail))


def test_a_spread_in_the_last_digits_keeps_its_mcse():
    got = row(1.08964637462919 + 1e-15 * np.random.default_rng(1).normal(size=(4, 20_000)))
    assert got.mcse_mean / (got.sd / math.sqrt(80_000)) == pytest.approx(1, rel=0.1)


def test_draws_that_are_not_finite():
    x = ar(np.random.default_rng(1), (2, 101))
    x[0, 50] = math.inf  # the middle draw, which splitting drops
    got = row(x)
    assert (got.mean, got.infinities, got.q50) == (math.inf, 1, np.median(x))
    assert math.isnan(got.sd)
    x[0, 50] = math.nan
    assert row(x).nans == 1
    assert np.isnan([row(x).mean, row(x).q50, row(x).rhat, row(x).ess]).all()


def test_unequal_chains_pool_every_draw_but_compare_equal_lengths():
    x = ar(np.random.default_rng(1), (3, 1000))
    chains = [x[0], x[1, :900], x[2, :150]]
    got, cut, pooled = row(chains), row(x[:, :150]), np.concatenate(chains)
    assert (got.mean, got.sd, got.q95) == pytest.approx((pooled.mean(), pooled.std(ddof=1), np.quantile(pooled, 0.95)))
    assert (got.rhat, got.ess_bulk, got.ess_tail, got.mcse_mean) == (
        cut.rhat,
        cut.ess_bulk,
        cut.ess_tail,
        cut.mcse_mean,
    )


@pytest.mark.parametrize("lags", [20, 2000])
def test_autocorrelation(lags):
    x = ar(np.random.default_rng(1), (5000,), 0.8)
    products = np.correlate(x - x.mean(), x - x.mean(), "full")[4999 : 5000 + lags]
    assert autocorrelation(x, lags) == pytest.approx(products / products[0], abs=1e-12)
    assert len(autocorrelation(x[:5], lags)) == 5
    assert np.isnan(autocorrelation(np.ones(50), lags)).all()


def weighted(x, log_weights):
    return summarize(draws_of(x, log_weights, names=("x", LOG_WEIGHT), independent=True))


def test_weighted_statistics_recover_the_target():
    x = np.random.default_rng(1).normal(0, 2, (4, 25_000))
    summary = weighted(x, 5000 - x**2 / 2 + x**2 / 8)
    got = summary.variables["x"]
    assert got.mcse_mean == pytest.approx(math.sqrt(2 / 1.75**1.5 / 1e5), rel=0.02)
    assert abs(got.mean) < 4 * got.mcse_mean
    assert (got.sd, got.q5, got.q95, got.rhat) == pytest.approx((1, -1.645, 1.645, 1), abs=0.02)
    assert summary.weights.ess == got.ess_bulk == pytest.approx(66_140, rel=0.01)
    assert summary.verdict.status == "no-problems-found"


@pytest.mark.parametrize(("k", "status"), [(0.3, "no-problems-found"), (0.95, "problems")])
def test_pareto_k(k, status):
    u = np.random.default_rng(1).random((4, 25_000))
    summary = weighted(u, -k * np.log(u))
    assert summary.weights.pareto_k == pytest.approx(k, abs=0.15)
    assert summary.verdict.status == status


def test_draws_of_no_weight_take_no_part():
    x = np.random.default_rng(1).random((2, 500))
    summary = weighted(np.where(x < 0.5, x, np.nan), np.where(x < 0.5, 0, -np.inf))
    assert summary.variables["x"].mean == pytest.approx(x[x < 0.5].mean())
    assert [found.kind for found in weighted(x, np.full_like(x, -np.inf)).verdict.findings] == ["heavy-weights"]
