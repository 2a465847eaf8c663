import math

import numpy as np
import pytest
from scipy import stats

from samplers import InputError, RunFailed, sample, summarize
from tests.answers import assert_moments

ONE_VARIABLE = {
    "(x > 0) * x^3 * exp(-2*x)": stats.gamma(4, scale=0.5).cdf,
    "1 / (1 + (x - 3)^2)": stats.cauchy(3).cdf,
    "exp(-((x - 1e6) / 1e-3)^2 / 2)": stats.norm(1e6, 1e-3).cdf,
    "normal_pdf(x, -40, 1) + 3 * normal_pdf(x, 25, 0.1)": lambda x: (
        (stats.norm.cdf(x, -40) + 3 * stats.norm.cdf(x, 25, 0.1)) / 4
    ),
    "(1 < x < 2) + (5 < x < 8)": lambda x: np.interp(x, [1, 2, 5, 8], [0, 0.25, 0.25, 1]),
}
POLES = {"beta_pdf(x, 0.5, 0.5)": stats.beta(0.5, 0.5).cdf, "gamma_pdf(x, 0.1, 1)": stats.gamma(0.1).cdf}


def findings(draws):
    return {finding.kind: finding for finding in summarize(draws).verdict.findings}


@pytest.mark.parametrize(
    ("sampler", "density"),
    [*(("inverse-cdf", each) for each in ONE_VARIABLE | POLES), *(("rejection", each) for each in ONE_VARIABLE)],
)
def test_draws_follow_the_distribution_function(sampler, density):
    draws = sample(density, sampler=sampler, draws=2000, seed=1)
    assert stats.kstest(draws["x"].ravel(), (ONE_VARIABLE | POLES)[density]).pvalue > 1e-3
    assert not findings(draws)


@pytest.mark.parametrize("sampler", ["inverse-cdf", "rejection", "importance"])
def test_a_count(sampler):
    assert_moments(sample("poisson_pdf(k, 7)", sampler=sampler, seed=1), k=(7, 7**0.5))


@pytest.mark.parametrize("sampler", ["rejection", "importance"])
@pytest.mark.parametrize("options", [{}, {"instrumental": "s ~ exponential(0.4); x ~ student_t(3, s, 1.5)"}])
def test_two_variables(sampler, options):
    draws = sample("gamma_pdf(s, 4, 2) * normal_pdf(x, s, 1)", sampler=sampler, seed=1, **options)
    assert_moments(draws, s=(2, 1), x=(2, 2**0.5))


def test_weights_stay_on_the_log_scale_and_have_the_exact_ess():
    draws = sample(
        log_density="-x^2/2 - 5000", sampler="importance", instrumental="x ~ normal(0, 3)", draws=50_000, seed=1
    )
    assert summarize(draws).weights.ess / 200_000 == pytest.approx(math.sqrt(17) / 9, rel=0.01)


def test_a_low_bound_is_found_out_and_the_offered_one_does():
    arguments = {"density": "exp(-x^2/2)", "instrumental": "x ~ laplace(0, 1)", "sampler": "rejection", "seed": 1}
    (fix,) = findings(sample(**arguments, M=2))["envelope"].fixes
    assert fix.values["M"] == pytest.approx(2 * math.exp(0.5), rel=1e-3)
    mended = sample(**arguments, **fix.values)
    assert not findings(mended)
    assert mended.chains[0].sampling.acceptance == pytest.approx(math.sqrt(2 * math.pi) / fix.values["M"], abs=0.02)


@pytest.mark.parametrize("sampler", ["rejection", "importance"])
@pytest.mark.parametrize(
    ("density", "g"),
    [("exp(-x^2/2)", "x ~ exponential(1)"), ("exp(-x^2 - y^2)", "x ~ cauchy(0, 1); y ~ uniform(-1, 5)")],
)
def test_an_instrumental_that_does_not_cover_the_target(sampler, density, g):
    assert "never proposes" in findings(sample(density, sampler=sampler, instrumental=g, seed=1))["envelope"].message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            {"density": "1 / (1 + x^2)", "sampler": "rejection", "instrumental": "x ~ normal(0, 5)"},
            "grows without limit",
        ),
        ({"density": "beta_pdf(x, 0.5, 2)", "sampler": "rejection", "instrumental": "x ~ beta(1, 1)"}, "without limit"),
        ({"density": "1 / (1 + abs(x))", "sampler": "inverse-cdf"}, "no finite mass"),
        ({"density": "exp(-x^2 - y^2)", "sampler": "inverse-cdf"}, "one variable"),
        ({"density": "exp(-x^2)", "sampler": "composition"}, "needs a model"),
        ({"model": "x ~ dnorm(0, 1)", "sampler": "abc"}, "needs observed data"),
        ({"model": "m ~ dflat(); y ~ dnorm(m, 1)", "data": {"y": 1}, "sampler": "abc"}, "cannot be drawn from"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        sample(**arguments)


COUNTS = {
    "model": "for (i in 1:2) { y[i] ~ dpois(rate) }; rate ~ dgamma(3, 1); later ~ dpois(rate)",
    "data": {"y": [1, 4]},
}


def test_composition_sets_the_data_aside_and_abc_conditions_on_them():
    assert_moments(sample(**COUNTS, sampler="composition", seed=1), **{"rate": (3, 3**0.5), "y[2]": (3, 6**0.5)})
    assert_moments(sample(**COUNTS, sampler="abc", seed=1), rate=(8 / 3, 8**0.5 / 3), later=(8 / 3, (32 / 9) ** 0.5))


def test_a_run_that_accepts_nothing_says_so_and_stops():
    with pytest.raises(RunFailed, match=r"None of .* simulations came within epsilon = 0 .* Raise epsilon"):
        sample(model="m ~ dnorm(0, 1); y ~ dnorm(m, 1)", data={"y": 1}, sampler="abc", chains=1)
