"""Every draw ends, whatever its parameters: an overflow upstream can bring any of these past a dropped guard."""

import itertools
import math

import numpy as np
import pytest
from scipy import special, stats

from samplers import sample
from samplers.distributions import DISTRIBUTIONS, FAMILIES
from samplers.tape.graph import ZERO, Graph
from tests.answers import evaluate

EXTREMES = [math.nan, math.inf, 0.0, 1e-300, 0.5, 1e300]
GAMMA_BASED = {"dbeta", "dbin", "dgamma", "dnegbin", "dt", "df", "dgen.gamma"}


@pytest.mark.parametrize("family", [each for each in FAMILIES if each.spellings[0].names[0] in GAMMA_BASED])
def test_draws_end(family):
    graph, table = Graph(), np.array([*itertools.product(EXTREMES, repeat=len(family.parameters))])
    draws = evaluate(
        graph, graph.apply(family.operations.draw, ZERO, *graph.constants(table.T)), np.random.default_rng(0)
    )
    assert np.isfinite(draws[(table == 0.5).all(axis=1)]).all()


@pytest.mark.parametrize(("a", "b"), [(1e-300, 3e-300), (0.05, 0.02), (0.05, 4)])
def test_beta_with_small_parameters(a, b):
    x = sample(model=f"x ~ dbeta({a}, {b})", seed=1)["x"]
    for point in (0.001, 0.5):
        exact = stats.beta.cdf(point, a, b) if a > 1e-9 else b / (a + b)
        assert (x < point).mean() == pytest.approx(exact, abs=4.5 * math.sqrt(exact * (1 - exact) / x.size))


@pytest.mark.parametrize(
    ("name", "parameters", "exact", "low", "high"),
    [
        ("dpois", [2000], stats.poisson(2000), 0, 10),
        ("dpois", [3], stats.poisson(3), 400, 1000),
        ("dbin", [0.5, 100_000], stats.binom(100_000, 0.5), 0, 43_000),
        ("dbin", [0.1, 1000], stats.binom(1000, 0.1), 900, 1000),
    ],
)
def test_masses_too_small_to_be_written_as_numbers(name, parameters, exact, low, high):
    graph = Graph()
    mass = graph.apply(DISTRIBUTIONS[name][0].operations.log_mass, *graph.constants([low, high, *parameters]))
    assert graph.value(mass) == pytest.approx(special.logsumexp(exact.logpmf(np.arange(low, high + 1))), abs=1e-7)


def test_a_t_with_many_degrees_of_freedom_has_a_normal_far_tail():
    graph = Graph()
    mass = graph.apply(DISTRIBUTIONS["dt"][0].operations.log_mass, *graph.constants([50, math.inf, 0, 1, 1e9]))
    assert graph.value(mass) == pytest.approx(stats.norm.logsf(50), abs=0.01)
