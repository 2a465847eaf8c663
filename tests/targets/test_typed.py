import math

import numpy as np
import pytest
from scipy import stats

from samplers import InputError, sample
from samplers.targets.source import Source
from samplers.targets.truth import Quadrature
from samplers.targets.typed import typed_target
from tests.answers import log_density


@pytest.mark.parametrize(
    ("density", "x", "expected"),
    [
        ("exp(-x^2/2)", 1e6, -5e11),
        ("e^(-x^2/2) / sqrt(2*pi)", 100, stats.norm.logpdf(100)),
        ("(x > 0) * x^1.5 * exp(-x)", -1, -math.inf),
        ("x^1.5 * exp(-x) * (x > 0)", -1, -math.inf),
        ("0.3*exp(-x^2) + 0.7*exp(-(x-1)^2)", 1000, math.log(0.7) - 999**2),
        ("exp(-x) - exp(-2*x)", 2000, -2000),
        ("x^2000 * (1 - x)^3000", 0.5, 5000 * math.log(0.5)),
        ("(x - 1) * (x - 2) / (x - 3)^2", 0, math.log(2 / 9)),
        ("x^3 * -1", -2, math.log(8)),
        ("f <- exp(-x^2)\nf^2 + f^3", 50, -5000),
        ("ifelse(x > 0, exp(-x), exp(2*x))", -900, -1800),
        ("sqrt(normal_pdf(x, 0, 1)) * phi(-x)", 60, stats.norm.logpdf(60) / 2 + stats.norm.logsf(60)),
        ("gamma_pdf(x, 2, 1) * normal_pdf(1, 0, x)", -1, -math.inf),
        ("1 / gamma(x)", 500, -math.lgamma(500)),
        ("x * (1 - x)", 2, math.nan),
    ],
)
def test_densities_are_worked_on_the_log_scale(density, x, expected):
    assert log_density({"x": x}, density=density) == pytest.approx(expected, nan_ok=True)


def test_a_false_indicator_wins_in_a_log_density():
    assert log_density({"x": -1}, log_density="2*log(x) - x + log(x > 0)") == -math.inf


def test_variables_and_constants():
    target = typed_target("a <- -2\nb <- a^2\nexp(-b * (x10^2 + x2^2 + e^2 + v[1,2]^2)) * poisson_pdf(k, pi)")
    assert target.names == ("e", "k", "v[1,2]", "x2", "x10")
    assert target.whole.tolist() == [False, True, False, False, False]
    assert [(constant.name, constant.value) for constant in target.constants] == [("a", -2)]


def test_a_constant_is_retyped_in_both_texts():
    source = Source("m <- -1.5 # mean\nexp(-(x - m)^2)", conditionals="m <- -1.5; x ~ normal(m, 1)")
    changed = source.with_constant(source.constants(), "m", 20)
    assert changed == Source("m <- 20 # mean\nexp(-(x - m)^2)", conditionals="m <- 20; x ~ normal(m, 1)")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"conditionals": "x ~ normal(rh0 * x, 1); rho <- 1"}, "Did you mean rho"),
        ({"conditionals": "x ~ nromal(0, 1)"}, "Did you mean normal"),
        ({"conditionals": "x ~ normal(0, 1)", "density": "exp(-x^2-y^2)"}, "no conditional draws it"),
        ({"conditionals": "a <- 1; x ~ normal(0, a)", "density": "a <- 2\nexp(-x^2)"}, "Declare it once"),
        ({"conditionals": "for (i in 1:2) { x ~ normal(0, 1) }"}, "Loops belong"),
    ],
)
def test_refusals(texts, cause):
    with pytest.raises(InputError, match=cause):
        typed_target(**texts)


@pytest.mark.parametrize(
    ("density", "name", "grid", "exact"),
    [
        ("1 / (1 + x^2)", "x", [-3, 0, 2], stats.cauchy.pdf([-3, 0, 2])),
        ("(x > 0) * (y > 0) * (x + y < 1)", "y", [0.1, 0.5], [1.8, 1]),
        ("binomial_pdf(x, 20, p)", "x", [0, 7, 21], [1 / 21, 1 / 21, 0]),
        ("exp(-(x^2 - 1.98*x*y + y^2) / 0.0398)", "x", [0, 2], stats.norm.pdf([0, 2])),
    ],
)
def test_true_marginals(density, name, grid, exact):
    draws = sample(density, draws=500, seed=1)
    assert Quadrature(typed_target(density)).marginal(name, np.array(grid, float), draws) == pytest.approx(
        exact, rel=0.04
    )


@pytest.mark.parametrize(
    ("density", "notes"),
    [
        ("exp(-x^2 - y^2 + xy)", ["write x * y"]),
        ("exp(-(x - mu)^2)", ["such as mu <- 1"]),
        ("exp(-mu^2 - sigma^2)", []),
        ("mu <- 2; exp(-(x - mu)^2)", []),
    ],
)
def test_a_variable_that_looks_unmeant_gets_a_note(density, notes):
    for note, words in zip(typed_target(density).notes, notes, strict=True):
        assert words in note


def test_a_distribution_alone_is_told_to_name_its_variable():
    with pytest.raises(InputError, match=r"as in x ~ normal\(0, 10\)\.$"):
        sample("exp(-x^2)", sampler="importance", instrumental="normal(0, 10)")


@pytest.mark.parametrize(
    ("target", "advised"), [({"density": "3^k / factorial(k)"}, True), ({"model": "m ~ dexp(factorial(3))"}, False)]
)
def test_only_a_formula_is_told_how_to_make_a_variable_whole(target, advised):
    with pytest.raises(InputError, match="logfact") as error:
        sample(**target)
    assert ("poisson_pmf" in error.value.cause) == advised
