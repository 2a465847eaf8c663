"""The double exponential distribution."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, REAL, Family, Spelling


def draw(generator: Generator, mean: float, rate: float) -> float:
    return mean + (generator.standard_exponential() - generator.standard_exponential()) / rate


def log_tail(x: float, upper: bool, mean: float, rate: float) -> float:
    z = (mean - x if upper else x - mean) * rate
    return z - math.log(2) if z < 0 else math.log1p(-math.exp(-z) / 2)


FAMILY = Family(
    (
        Spelling(("ddexp",), {"mean": REAL, "rate": POSITIVE}, hint=("scale", "1 / rate")),
        Spelling(("laplace",), {"mean": REAL, "scale": POSITIVE}, ("mean", "1 / scale")),
    ),
    "log(rate) - log(2) - rate * abs(x - mean)",
    draw,
    log_tail,
)
