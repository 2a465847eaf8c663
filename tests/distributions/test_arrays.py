"""The distributions that only models can use, through the model language."""

import numpy as np
import pytest
from scipy import stats

from samplers import sample
from tests.answers import assert_moments, derived

PRECISION = np.array([[2, -0.7, 0.2], [-0.7, 1, 0], [0.2, 0, 3]])
COVARIANCE, MEAN, WEIGHTS = np.linalg.inv(PRECISION), np.array([1.0, -2, 0]), np.array([2.0, 1, 5])
DATA = {"P": PRECISION, "S": (COVARIANCE + COVARIANCE.T) / 2, "m": MEAN, "w": WEIGHTS}
MIXTURE = stats.Mixture(
    [stats.Normal(mu=m, sigma=w**-0.5) for m, w in zip(MEAN, WEIGHTS, strict=True)], weights=WEIGHTS / 8
)

# text: (SciPy's log density, its generator)
CASES = {
    "dmnorm(m, P)": (stats.multivariate_normal(MEAN, COVARIANCE), "logpdf"),
    "dmnorm.vcov(m, S)": (stats.multivariate_normal(MEAN, COVARIANCE), "logpdf"),
    "dmt(m, P, 5)": (stats.multivariate_t(MEAN, COVARIANCE, 5), "logpdf"),
    "dwish(P, 4.5)": (stats.wishart(4.5, COVARIANCE), "logpdf"),
    "ddirch(w)": (stats.dirichlet(WEIGHTS), "logpdf"),
    "dmulti(w, 30)": (stats.multinomial(30, WEIGHTS / 8), "logpmf"),
    "dcat(w)": (stats.rv_discrete(values=([1, 2, 3], WEIGHTS / 8)), "logpmf"),
    "dnormmix(m, w, w)": (MIXTURE, "logpdf"),
}


@pytest.mark.parametrize("text", CASES)
def test_density_and_draws(text):
    exact, method = CASES[text]
    theirs = exact.sample(8000, rng=1) if exact is MIXTURE else exact.rvs(size=8000, random_state=1)
    name, arguments = text[1:].split("(")
    ours = derived(f"logdensity.{name}(x, {arguments}", x=theirs[0], **DATA)
    assert ours == pytest.approx(getattr(exact, method)(theirs[0]))

    draws = sample(model=f"x ~ {text}", data=DATA, chains=1, draws=8000, seed=1).chains[0].values.T
    theirs = theirs.reshape(draws.shape)
    for direction in [*np.eye(draws.shape[1]), np.arange(draws.shape[1]) - 0.5]:
        assert stats.ks_2samp(draws @ direction, theirs @ direction, method="asymp").pvalue > 1e-4


def test_a_zero_in_a_dirichlet_is_structural():
    model = "p[1:3] ~ ddirch(a[]); for (i in 1:2) { y[i] ~ dcat(p[]) }"
    draws = sample(model=model, data={"a": [1, 0, 3], "y": [1, 1]}, seed=1)
    assert not draws["p[2]"].any()
    assert draws["p[1]"].mean() == pytest.approx(0.5, abs=0.01)


def test_car_normal_has_the_exact_covariance_and_sums_to_zero():
    data = {"adj": [2, 1, 3, 2, 4, 3], "w": [1] * 6, "num": [1, 2, 2, 1, 0]}
    draws = sample(model="s[1:5] ~ car.normal(adj[], w[], num[], 4)", data=data, draws=20_000, seed=1)
    values = np.array([draws[f"s[{k}]"].ravel() for k in range(1, 6)])
    laplacian = np.diag([1, 2, 2, 1]) - np.eye(4, k=1) - np.eye(4, k=-1)
    assert np.abs(values.sum(axis=0)).max() < 1e-9
    assert not values[4].any()
    assert np.cov(values[:4]) == pytest.approx(np.linalg.pinv(4 * laplacian), abs=0.01)


# A triangle with a tail, and an island.
NEIGHBOURS = np.array([[0, 1, 1, 0, 0], [1, 0, 1, 0, 0], [1, 1, 0, 1, 0], [0, 0, 1, 0, 0], [0] * 5])
EXPECTED = np.array([1.0, 4, 2, 0.5, 3])
C = NEIGHBOURS * np.sqrt(EXPECTED / EXPECTED[:, None])
MAP = {"adj": NEIGHBOURS.nonzero()[1] + 1, "num": NEIGHBOURS.sum(axis=1), "C": C[C > 0], "M": 1 / EXPECTED}
PROPER = "s[1:5] ~ car.proper(m[], C[], adj[], num[], M[], tau, gamma)"


def proper_covariance(gamma):
    return np.linalg.inv(np.eye(5) - gamma * C) / EXPECTED


def test_car_proper_has_the_normal_density_and_its_bounds():
    data, x = MAP | {"m": np.arange(5.0), "s": [1, 0, 2, 5, 3]}, [1, 0, 2, 5, 3]
    model = f"{PROPER}; tau ~ dexp(1); gamma ~ dunif(min.bound(C, adj, num, M), max.bound(C, adj, num, M))"
    draws = sample(model=model, data=data, chains=1, draws=2000, seed=1)
    tau, gamma, deviance = (draws[name][0, -1] for name in ("tau", "gamma", "deviance"))
    exact = stats.multivariate_normal(data["m"], proper_covariance(gamma) / tau)
    assert deviance == pytest.approx(-2 * exact.logpdf(x))
    bounds = derived("c(min.bound(C, adj, num, M), max.bound(C, adj, num, M))", **MAP)
    assert bounds == pytest.approx(1 / np.sort(np.linalg.eigvals(C).real)[[0, -1]])


def test_car_proper_effects_have_the_exact_posterior():
    y, gammas = np.array([2.0, 1, 3, 2, -1]), np.linspace(-0.598, 0.448, 524)
    model = f"""{PROPER}; tau <- 0.5; gamma ~ dunif(-0.599, 0.449); a ~ dnorm(0, 1)
                for (i in 1:5) {{ m[i] <- a; y[i] ~ dnorm(s[i], 4) }}"""
    covariances = [2 * proper_covariance(gamma) + 1 + np.eye(5) / 4 for gamma in gammas]
    weights = np.array([stats.multivariate_normal(cov=each).pdf(y) for each in covariances])
    given = np.array([np.linalg.solve(each, np.column_stack([y, np.ones(5)])).sum(axis=0) for each in covariances])
    means, variances = np.array([gammas, given[:, 0]]), np.array([0 * gammas, 1 - given[:, 1]])
    mean, square = (np.average(each, axis=1, weights=weights) for each in (means, means**2 + variances))
    exact = dict(zip(("gamma", "a"), zip(mean, np.sqrt(square - mean**2), strict=True), strict=True))
    for burn_in in (200, 1000):  # without and with the trial of a NUTS block
        assert_moments(sample(model=model, data=MAP | {"y": y}, burn_in=burn_in, seed=1), **exact)


def test_car_l1_on_a_line_has_double_exponential_steps_and_leaves_its_rate_as_it_was():
    model = "s[1:4] ~ car.l1(c(2, 1, 3, 2), c(1, 1, 2, 2), c(1, 2, 1, 0), r); r ~ dgamma(9, 3); d <- r * (s[3] - s[2])"
    assert_moments(sample(model=model, draws=10_000, seed=1), r=(3, 1), d=(0, 0.5**0.5))
