"""Holding draws to exact answers, within the Monte Carlo error."""

import numpy as np

from samplers import sample
from samplers.tape.flow import tape_for
from samplers.targets.density import log_density_of
from samplers.targets.typed import typed_target

BATCHES = 20


def z_score(values, exact, log_weights=None):
    """How many standard errors the mean of `values`, shaped (chains, draws), is from `exact`, by batch means."""
    weights = np.ones_like(values) if log_weights is None else np.exp(log_weights - log_weights.max())
    errors = (weights * (values - exact))[:, : values.shape[1] // BATCHES * BATCHES]
    means = errors.reshape(len(values) * BATCHES, -1).mean(axis=1)
    return means.mean() / (means.std(ddof=1) / np.sqrt(len(means)))


def assert_moments(draws, **exact):
    """Each keyword is a variable's (mean, sd). The draws must also be enough to tell a tenth of an sd."""
    log_weights = draws[".log_weight"] if draws.weighted else None
    for name, (mean, sd) in exact.items():
        standard = (draws[name] - mean) / sd
        assert abs(z_score(standard, 0, log_weights)) < 4.5, f"the mean of {name} is {draws[name].mean()}"
        assert abs(z_score(standard**2, 1, log_weights)) < 4.5, f"the sd of {name} is {draws[name].std()}"
        assert z_score(standard, -0.15, log_weights) > 3, f"{name} has not mixed"


def log_density(point, **texts):
    target = typed_target(**texts)
    return float(log_density_of(target)(np.array([point[name] for name in target.names], float)))


def value_of(formula, **point):
    return log_density({"x": 0, **point}, log_density=f"{formula}" if point else f"0 * x + ({formula})")


def evaluate(graph, nodes, generator=None):
    """Work the nodes out on a copy of the graph's values."""
    tape, values = tape_for(graph, nodes), graph.values.copy()
    tape(values, generator)
    return values[nodes]


def derived(expression, **data):
    """The value of an expression in a model with these data."""
    model = f"unknown ~ dnorm(0, 1)\nresult <- {expression}"
    values = sample(model=model, data=data, monitor=["result"], chains=1, draws=1).chains[0].values[:, 0]
    return values[0] if len(values) == 1 else values.tolist()
