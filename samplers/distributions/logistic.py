"""The logistic distribution."""

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, REAL, Family, Spelling
from samplers.tape.arithmetic import log_add_exp


def draw(generator: Generator, mean: float, rate: float) -> float:
    return generator.logistic(mean, 1 / rate)


def log_tail(x: float, upper: bool, mean: float, rate: float) -> float:
    return -log_add_exp(0.0, (x - mean if upper else mean - x) * rate)


FAMILY = Family(
    (
        Spelling(("dlogis",), {"mean": REAL, "rate": POSITIVE}, hint=("scale", "1 / rate")),
        Spelling(("logistic",), {"mean": REAL, "scale": POSITIVE}, ("mean", "1 / scale")),
    ),
    "log(rate) + rate * (x - mean) - 2 * softplus(rate * (x - mean))",
    draw,
    log_tail,
)
