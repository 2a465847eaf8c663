import numpy as np
import pytest
from scipy import stats

from samplers.distributions import DISTRIBUTIONS
from samplers.language.parsing import parse_statements
from samplers.tape.graph import Graph
from samplers.targets.formulas import FormulaScope
from samplers.targets.laws import law_for
from tests.answers import evaluate

CASES = {
    "dnorm(1, 4)": stats.norm(1, 0.5),
    "normal(1, 4)": stats.norm(1, 4),
    "dlnorm(1, 4)": stats.lognorm(0.5, scale=np.e),
    "lognormal(0, 0.3)": stats.lognorm(0.3),
    "dunif(-1, 3)": stats.uniform(-1, 4),
    "dt(1, 4, 3)": stats.t(3, 1, 0.5),
    "student_t(5, 1, 2)": stats.t(5, 1, 2),
    "cauchy(1, 2)": stats.cauchy(1, 2),
    "dgamma(0.4, 2)": stats.gamma(0.4, scale=0.5),
    "dgamma(30, 2)": stats.gamma(30, scale=0.5),
    "dexp(3)": stats.expon(scale=1 / 3),
    "dchisqr(5)": stats.chi2(5),
    "dbeta(0.6, 0.8)": stats.beta(0.6, 0.8),
    "dbeta(3, 7)": stats.beta(3, 7),
    "dbin(0.3, 9)": stats.binom(9, 0.3),
    "binomial(5000, 0.8)": stats.binom(5000, 0.8),
    "dbern(0.3)": stats.bernoulli(0.3),
    "dpois(2.5)": stats.poisson(2.5),
    "dpois(400)": stats.poisson(400),
    "dnegbin(0.3, 2.5)": stats.nbinom(2.5, 0.3),
    "dgeom0(0.2)": stats.geom(0.2, loc=-1),
    "dgeom(0.2)": stats.geom(0.2),
    "dweib(2, 0.25)": stats.weibull_min(2, scale=2),
    "weibull(0.7, 3)": stats.weibull_min(0.7, scale=3),
    "dpar(3, 2)": stats.pareto(3, scale=2),
    "ddexp(1, 4)": stats.laplace(1, 0.25),
    "laplace(1, 4)": stats.laplace(1, 4),
    "dlogis(1, 4)": stats.logistic(1, 0.25),
    "logistic(1, 4)": stats.logistic(1, 4),
    "dgen.gamma(2, 3, 1.5)": stats.gengamma(2, 1.5, scale=1 / 3),
    "df(3, 20)": stats.f(3, 20),
    "dhyper.jags(12, 20, 15, 2)": stats.nchypergeom_fisher(32, 12, 15, 2),
    "dhyper.bugs(12, 15, 40, 0.5)": stats.nchypergeom_fisher(40, 12, 15, 0.5),
}
DRAWS = 20_000


def law(text, members):
    (statement,) = parse_statements(f"x ~ {text}", "test")
    return law_for(FormulaScope(Graph(), {}), statement.distribution, statement.bounds, members)


def log_density(text, xs):
    made = law(text, len(xs))
    return evaluate(made.graph, made.log_density(made.graph.variables(len(xs), xs)))


def draws(text, count=DRAWS):
    made = law(text, count)
    return evaluate(made.graph, made.draw(), np.random.default_rng(1))


def exact_log_density(exact, xs):
    return exact.logpmf(xs) if hasattr(exact, "logpmf") else exact.logpdf(xs)


def fits(sample, cdf, whole):
    """The probability integral transform, randomised within each step of a discrete distribution."""
    u = np.random.default_rng(2).random(len(sample)) if whole else 1
    return stats.kstest(u * cdf(sample) + (1 - u) * cdf(sample - 1), "uniform").pvalue > 1e-4


def test_every_spelling_of_a_number_has_a_case():
    tested = {id(DISTRIBUTIONS[text.partition("(")[0]][1]) for text in CASES}
    assert [
        name for name, (family, spelling) in DISTRIBUTIONS.items() if family.log_tail and id(spelling) not in tested
    ] == []


@pytest.mark.parametrize("text", CASES)
def test_density_and_draws(text):
    exact = CASES[text]
    xs = np.append(exact.ppf([0.001, 0.2, 0.5, 0.9, 0.9999]), [-7.5, 0.25])
    assert log_density(text, xs) == pytest.approx(exact_log_density(exact, xs), rel=1e-9, abs=1e-9)
    assert fits(draws(text), exact.cdf, hasattr(exact, "pmf"))


@pytest.mark.parametrize("text", CASES)
@pytest.mark.parametrize("levels", [(0.3, 0.8), (0.995, 1), (0, 0.004)])
def test_truncation(text, levels):
    exact, whole = CASES[text], hasattr(CASES[text], "pmf")
    low, high = exact.ppf(levels)
    bounded = f"{text} T({low if levels[0] else ''}, {high if levels[1] < 1 else ''})"
    below = exact.cdf(low - whole)
    mass, sample = exact.cdf(high) - below, draws(bounded, 1500)
    assert low <= sample.min() <= sample.max() <= high
    assert fits(sample, lambda x: np.clip((exact.cdf(x) - below) / mass, 0, 1), whole)
    expected = exact_log_density(exact, sample[:5]) - np.log(mass)
    assert log_density(bounded, sample[:5]) == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_a_far_tail():
    assert fits(draws("normal(0, 1) T(50, )", 1000), stats.truncnorm(50, np.inf).cdf, whole=False)


def test_the_fit_can_fail():
    assert not fits(draws("dnorm(0, 1.15)"), stats.norm.cdf, whole=False)
    assert not fits(draws("dpois(2.6)"), stats.poisson(2.5).cdf, whole=True)


@pytest.mark.parametrize("text", ["dnorm(0, 0)", "dunif(2, 1)", "dpois(-1)", "dbin(1.5, 3)", "dgamma(1, 0/0)"])
def test_invalid_arguments_give_no_draw_and_no_density(text):
    assert np.isnan(draws(text, 1)[0])
    assert log_density(text, [1.0])[0] == -np.inf
