"""The Poisson distribution."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions import gamma
from samplers.distributions.family import NOT_NEGATIVE, Family, Spelling


def draw(generator: Generator, mean: float) -> float:
    if mean < 1e12:
        return float(generator.poisson(mean))
    return float(np.rint(mean + math.sqrt(mean) * generator.standard_normal()))  # the exact method would overflow


def log_tail(x: float, upper: bool, mean: float) -> float:
    if x < 0:
        return 0.0 if upper else -math.inf
    return gamma.log_tail(mean, not upper, np.floor(x) + 1, 1.0)


FAMILY = Family(
    (Spelling(("dpois", "poisson"), {"mean": NOT_NEGATIVE}),),
    "x * log(mean) - mean - loggam(x + 1)",
    draw,
    log_tail,
    support=("0", "huge"),
    whole=True,
)
