"""The generalised gamma distribution: (rate * x)^power is gamma with this shape."""

import math

from numpy.random import Generator

from samplers.distributions import gamma
from samplers.distributions.family import POSITIVE, Family, Spelling


def draw(generator: Generator, shape: float, rate: float, power: float) -> float:
    return math.pow(gamma.draw(generator, shape, 1.0), 1 / power) / rate


def log_tail(x: float, upper: bool, shape: float, rate: float, power: float) -> float:
    return gamma.log_tail(math.pow(rate * max(x, 0.0), power), upper, shape, 1.0)


FAMILY = Family(
    (Spelling(("dgen.gamma", "dggamma", "gen.gamma"), {"shape": POSITIVE, "rate": POSITIVE, "power": POSITIVE}),),
    "log(power) + shape * power * log(rate) + (shape * power - 1) * log(x) - (rate * x)^power - loggam(shape)",
    draw,
    log_tail,
    support=("0", "huge"),
)
