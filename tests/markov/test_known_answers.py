import math

import numpy as np
import pytest

from samplers import InputError, sample
from tests.answers import assert_moments, z_score

SAMPLERS = {
    "auto": {},
    "gibbs": {"sampler": "gibbs"},
    "block": {"sampler": "metropolis"},
    "normal": {"sampler": "metropolis", "proposal": "normal"},
    "each": {"sampler": "metropolis", "update": "each"},
}
TARGETS = {
    "(x > 0) * x^1.5 * exp(-2*x)": {"x": (1.25, math.sqrt(2.5) / 2)},
    "exp(-(x - 3)^2 / 8 - (y - x)^2 / 2)": {"x": (3, 2), "y": (3, math.sqrt(5))},
    "exp(-(x / 1e-8)^2 / 2 - ((y - 1e9) / 1e8)^2 / 2)": {"x": (0, 1e-8), "y": (1e9, 1e8)},
    "(1000 < x < 1001) * exp(-abs(y))": {"x": (1000.5, 12**-0.5), "y": (0, 2**0.5)},
    "gamma_pdf(m, 6, 2) * poisson_pdf(k, m)": {"m": (3, 1.5**0.5), "k": (3, 4.5**0.5)},
    "(0 < a < b < c < 1)": {"a": (1 / 4, (3 / 80) ** 0.5), "c": (3 / 4, (3 / 80) ** 0.5)},
}


@pytest.mark.parametrize("density", TARGETS)
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_exact_moments(sampler, density):
    assert_moments(sample(density, draws=20_000, seed=1, **SAMPLERS[sampler]), **TARGETS[density])


def test_the_harness_catches_a_slightly_wrong_target():
    with pytest.raises(AssertionError, match="the sd of x"):
        assert_moments(sample("exp(-x^2 / 2.1)", draws=20_000, seed=1), x=(0, 1))


@pytest.mark.parametrize("update", ["block", "each"])
def test_a_typed_proposal_gets_its_hastings_ratio(update):
    proposal = "s <- 0.7\nx_new ~ lognormal(log(x), s)\ny_new ~ normal(y / 2 + x / 4, 2) T(-9, )"
    draws = sample("gamma_pdf(x, 4, 2) * normal_pdf(y, x, 1)", proposal=proposal, update=update, draws=40_000, seed=1)
    assert_moments(draws, x=(2, 1), y=(2, 2**0.5))


@pytest.mark.parametrize(("width", "rate"), [(1, 0.9008), (10, 0.3176), (200, 0.01596)])
def test_acceptance_of_a_fixed_width(width, rate):
    draws = sample("exp(-x^2/2)", width=width, draws=50_000, seed=1)
    assert abs(z_score((np.diff(draws["x"]) != 0) * 1.0, rate)) < 4.5
    assert draws.chains[0].sampling.acceptance == pytest.approx(np.mean(np.diff(draws["x"][0]) != 0), abs=1e-4)


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize("density", ["exp(-(x/s)^2)", "exp(-(x/s)^2 - 50*((y - x)/s)^2)"])
def test_tuning_reaches_the_band(density, scale):
    draws = sample(f"s <- {scale}\n{density}", sampler="metropolis", seed=1)
    assert all(0.2 < chain.sampling.acceptance < 0.4 for chain in draws.chains)


@pytest.mark.parametrize("sampler", ["metropolis", "slice"])
def test_a_far_start_is_forgotten_within_burn_in(sampler):
    draws = sample("exp(-x^2/2 - y^2/2)", sampler=sampler, starts=[{"x": 1e6, "y": 0}], seed=1, draws=10_000)
    assert_moments(draws, x=(0, 1), y=(0, 1))


def test_gibbs_has_the_exact_autocorrelation():
    draws = sample(conditionals="r <- 0.6; x ~ normal(r*y, 0.8); y ~ dnorm(r*x, 1/0.64)", draws=20_000, seed=1)
    assert_moments(draws, x=(0, 1), y=(0, 1))
    assert abs(z_score(draws["x"][:, 1:] * draws["x"][:, :-1], 0.36)) < 4.5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"proposal": "x_new ~ normal(x, 1)"}, "none for y_new"),
        ({"proposal": "x ~ normal(x, 1)"}, "draws x_new, y_new, not x"),
        ({"proposal": "x_new ~ poisson(1); y_new ~ normal(y, 1)"}, "x is continuous"),
        ({"proposal": "norml"}, "Did you mean normal"),
        ({"width": -1}, "above 0"),
        ({"width": "1,5"}, "with a point"),
        ({"widht": 1}, "Did you mean width"),
        ({"sampler": "slice", "width": 1}, "belongs to metropolis"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        sample("exp(-x^2 - y^2)", **options)
