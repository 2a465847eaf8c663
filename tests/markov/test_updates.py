"""Geweke's (2004) joint-distribution test, for each kind of update of a model.

The data `y` are left unknown, and a term with no effect makes them be sampled, in turn with the parameters. If every
update is right, the chain has the joint distribution that composition draws from directly.
"""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.integrate import quad

from samplers import sample, summarize
from samplers.markov import coordinates
from samplers.markov.updates import sweeps, trials
from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.tape.nodes import LINEAR
from samplers.targets.source import Source

EFFECTS = """
    m ~ dnorm(0, 1); s ~ dunif(0.3, 2)
    for (i in 1:3) { b[i] ~ dnorm(m, 1 / s^2); logit(p[i]) <- b[i]; y[i] ~ dbin(p[i], 4) }"""

LABELS = """
    s ~ dbeta(3, 2); w ~ ddirch(c(2, 2, 3)); for (k in 1:3) { m[k] ~ dnorm(k - 2, 2) }
    for (i in 1:4) {
        z[i] ~ dbern(s); logit(p[i]) <- m[1] + i / 4; y[i, 1] ~ dbin(z[i] * p[i], 2)
        g[i] ~ dcat(w); y[i, 2] ~ dpois(exp(m[g[i]]))
    }"""

STATES = """
    stay ~ dbeta(4, 2); arrive ~ dbeta(2, 4)
    for (i in 1:2) {
        z[i, 1] ~ dbern(arrive); z[i, 2] ~ dbern(stay * z[i, 1] + arrive * (1 - z[i, 1]))
        for (t in 1:2) { y[i, t] ~ dbern(0.7 * z[i, t]) }
    }"""

# name: (the updates that must be in use, the sweep to force, the model)
CASES = {
    "regression": (
        {"conjugate normal block", "conjugate gamma"},
        sweeps.PLAIN,
        """a ~ dnorm(1, 1); b ~ dnorm(a / 2, 2 * t); t ~ dgamma(6, 4)
           for (i in 1:3) { y[i] ~ dnorm(a + b * (i - 1), t * i) }""",
    ),
    "factor": ({"conjugate normal"}, sweeps.PLAIN, "a ~ dnorm(1, 2); b ~ dnorm(1, 1); y ~ dnorm(a * b + a / 2, 1)"),
    "multivariate": (
        {"conjugate Wishart", "conjugate normal block"},
        sweeps.PLAIN,
        """R[1, 1] <- 4; R[2, 2] <- 8; R[1, 2] <- 2; R[2, 1] <- 2; P ~ dwish(R, 9); m ~ dmnorm(c(1, 0), 2 * inverse(R))
           for (i in 1:2) { y[i, 1:2] ~ dmnorm(m * i, P) }""",
    ),
    "mixture": (
        {"conjugate Dirichlet", "enumeration", "conjugate normal block", "conjugate gamma"},
        sweeps.PLAIN,
        """w ~ ddirch(c(2, 3)); for (k in 1:2) { m[k] ~ dnorm(k, 2); t[k] ~ dgamma(5, 5 * k) }
           for (i in 1:2) { z[i] ~ dcat(w); y[i] ~ dnorm(m[z[i]], t[z[i]]) }""",
    ),
    "occupancy": (
        {"conjugate beta", "enumeration"},
        sweeps.PLAIN,
        "s ~ dbeta(3, 2); p ~ dunif(0.1, 0.8); for (i in 1:3) { z[i] ~ dbern(1 - s); y[i] ~ dbin(z[i] * p, 3) }",
    ),
    "exposure": (
        {"conjugate gamma", "slice"},
        sweeps.PLAIN,
        "r ~ dgamma(3, 2) T(, 3); n ~ dpois(3 * r); q ~ dbeta(2, 2); y[1] ~ dbin(q^2, n); y[2] ~ dexp(r / q)",
    ),
    "constrained": (
        {"slice, in pairs"},
        sweeps.PLAIN,
        """w ~ ddirch(c(2, 3, 4)); n ~ dmulti(w^2, 4); R[1, 1] <- 4; R[2, 2] <- 8; R[1, 2] <- 2; R[2, 1] <- 2
           P ~ dwish(R, 7); y ~ dnorm(n[1] + P[1, 2], P[1, 1]^0.5)""",
    ),
    "change point": (
        {"collapsed enumeration"},
        sweeps.PLAIN,
        """k ~ dcat(c(1, 2, 1)); a ~ dnorm(0, 1); b ~ dnorm(1, k)
           for (i in 1:3) { y[i] ~ dnorm(a + b * step(i - k), 1) }""",
    ),
    "labels": ({"enumeration", "conjugate beta"}, sweeps.PLAIN, LABELS),
    "labels summed out": ({"enumeration", "NUTS block"}, sweeps.NUTS, LABELS),
    "hidden states": ({"enumeration"}, sweeps.PLAIN, STATES),
    "hidden states summed out": ({"enumeration", "Metropolis block"}, sweeps.FITTED, STATES),
    "rescaling": ({"rescaling"}, sweeps.RESCALED, EFFECTS),
    "nuts": ({"NUTS block"}, sweeps.NUTS, EFFECTS),
    "fitted": (
        {"Metropolis block"},
        sweeps.FITTED,
        "a ~ dnorm(0, 1); s ~ dgamma(6, 6); for (i in 1:4) { y[i] ~ dbin(ilogit(a * i / 2)^s, 2) }",
    ),
}


def features(draws):
    """Bounded functions of each variable and each pair, as batch means."""
    values = [np.tanh(draws[name] / 2) for name in draws.names if not name.endswith("__")]
    products = [a * b for a, b in combinations_with_replacement(values, 2)]
    return np.array([each.reshape(40, -1).mean(axis=1) for each in (*values, *products) if np.ptp(each)])


def worst_z(case, monkeypatch, plant=lambda target: None):
    wanted, plan, model = CASES[case]
    judge, worth = trials.Trials._judge, trials.Trials._is_worth_trying

    def prefer(self, tried, following, values):
        judge(self, tried, following, values)
        if tried >= plan:
            self._begin(plan, values, on_trial=False)
            values[self._sweeps.periods] = 1e15

    monkeypatch.setattr(trials.Trials, "_judge", prefer)
    monkeypatch.setattr(trials.Trials, "_is_worth_trying", lambda *arguments: worth(*arguments) or True)
    target = Source(model=model + "\nzero <- 0; zero ~ dloglik(1e-300 * sum(floor(y)))").target()
    monitor = tuple({name.partition("[")[0]: None for name in target.names})
    plant(target)
    with Run(target, Settings(draws=15_000, seed=1, monitor=monitor)) as run:
        run.resume()
        run.wait()
    assert wanted <= {update for _, update, _ in run.plan.kernel.updates(run.walkers[0].values)}
    ours, direct = features(run.kept()), features(sample(model=model, monitor=monitor, draws=30_000, seed=2))
    return np.max(
        np.abs(ours.mean(axis=1) - direct.mean(axis=1)) / np.sqrt((ours.var(axis=1) + direct.var(axis=1)) / 39)
    )


@pytest.mark.parametrize("case", CASES)
def test_the_joint_distribution_is_kept(case, monkeypatch):
    assert worst_z(case, monkeypatch) < 4.7


@pytest.mark.parametrize("case", CASES)
def test_a_planted_bug_is_caught(case, monkeypatch):
    def overweigh(target):
        assert target.graph.kind[target.log_density] == LINEAR
        target.graph.weights[target.graph.edges(np.array([target.log_density]))] *= 1.2

    assert worst_z(case, monkeypatch, overweigh) > 4.7


@pytest.mark.parametrize("case", ["rescaling", "nuts"])
def test_a_forgotten_jacobian_is_caught(case, monkeypatch):
    monkeypatch.setattr(coordinates, "_NON_CENTRING", coordinates._NON_CENTRING._replace(log_jacobian="0"))
    assert worst_z(case, monkeypatch) > 4.7


def test_elements_that_are_updated_alike_are_listed_together():
    model = "r[1] ~ dexp(1); r[2] ~ dexp(1) I(r[1], ); d ~ dloglik(-r[2]^2)"
    with Run(Source(model=model).target(), Settings(seed=1)) as run:
        assert [row[:2] for row in run.updates()] == [("r", "slice")]


@pytest.mark.parametrize(
    ("prior", "term", "density", "low", "high"),
    [
        ("dgamma(1, 1) T(, 2)", "3 * x", lambda x: np.exp(2 * x), 0, 2),
        ("dgamma(1, 1) T(1, )", "-3 * log(x)", lambda x: np.exp(-x) / x**3, 1, np.inf),
        ("dunif(0.2, 0.8)", "-2 * log(x)", lambda x: x**-2, 0.2, 0.8),
        ("dbeta(2, 1) T(, 0.9)", "-3 * log(1 - x)", lambda x: x / (1 - x) ** 3, 0, 0.9),
    ],
)
def test_a_conditional_that_only_its_limits_make_proper(prior, term, density, low, high):
    mass, first = (quad(lambda x, k=k: x**k * density(x), low, high)[0] for k in (0, 1))
    summary = summarize(sample(model=f"x ~ {prior}; d ~ dloglik({term})", draws=4000, seed=1))
    assert summary.verdict.status == "no-problems-found"
    assert summary.variables["x"].mean == pytest.approx(first / mass, abs=4 * summary.variables["x"].mcse_mean)
