"""Without inits, a chain must start where it can find its way from."""

import numpy as np
import pytest

from samplers import sample
from tests.benchmarks.textbook import ecology, general, medicine, psychology


def starts(make, stem, chains=6):
    case = make(np.random.default_rng(1))
    draws = sample(model=case.model, data=case.data, chains=chains, burn_in=0, draws=1, seed=1)
    found = [chain.sampling.start for chain in draws.chains]
    return np.array([[value for name, value in start.items() if name.partition("[")[0] == stem] for start in found])


@pytest.mark.parametrize(
    ("make", "stem", "low", "high"),
    [
        (ecology.n_mixture, "N", 0, 200),
        (ecology.open_n_mixture, "R", 0, 100),
        (ecology.state_space_counts, "lambda", 0, 10),
        (medicine.weibull_survival, "r", 0, 10),
        (psychology.ordered_probit, "thresh", 1.5, 4.5),
        (general.ones_trick, "s", 0, 100),
    ],
)
def test_starts_are_valid_and_moderate(make, stem, low, high):
    values = starts(make, stem)
    assert low <= values.min() < values.max() <= high


def test_a_large_covariate_strands_no_chain_and_leaves_the_rest_spread():
    generator = np.random.default_rng(0)
    x = generator.normal(2e4, 3e3, 60)
    model = """for (i in 1:60) { y[i] ~ dpois(m[i]); log(m[i]) <- a + b * x[i] + e[i]; e[i] ~ dnorm(0, t) }
               a ~ dnorm(0, 1e-6); b ~ dnorm(0, 1e-6); t ~ dgamma(0.01, 0.01)"""
    draws = sample(model=model, data={"x": x, "y": generator.poisson(np.exp(x / 5e3 - 3))}, draws=500, seed=1)
    assert draws["b"].mean(axis=1) == pytest.approx([2e-4] * 4, rel=0.4)
    assert np.ptp([chain.sampling.start["a"] for chain in draws.chains]) > 0.3


@pytest.mark.parametrize(
    ("law", "given", "start"),
    [
        ("ddirch(c(1, 1, 1))", [0.2, 0.2, 0.1], [0.4, 0.4, 0.2]),
        ("ddirch(c(1, 1, 1))", [0.7, 0.2, np.nan], [0.7, 0.2, 0.1]),
        ("car.normal(c(2, 1, 3, 2), rep(1, 4), c(1, 2, 1), 4)", [1, 2, 6], [-2, -1, 3]),
        ("car.normal(c(2, 1, 3, 2), rep(1, 4), c(1, 2, 1), 4)", [1, 2, np.nan], [1, 2, -3]),
    ],
)
def test_inits_are_brought_to_the_sum_that_their_distribution_has(law, given, start):
    draws = sample(model=f"x[1:3] ~ {law}; y ~ dt(x[1], 1, 3)", data={"y": 0}, inits=[{"x": given}], draws=5, seed=1)
    assert [*draws.chains[0].sampling.start.values()] == pytest.approx(start)
    assert draws["x[1]"] + draws["x[2]"] + draws["x[3]"] == pytest.approx(sum(start))
