"""The negative binomial distribution: the failures before the r-th success. With r = 1, the geometric."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions import beta, gamma, poisson
from samplers.distributions.family import POSITIVE, Family, Rule, Spelling

CHANCE = Rule("tiny", "1", "above 0 and at most 1")


def draw(generator: Generator, p: float, r: float) -> float:
    return poisson.draw(generator, gamma.draw(generator, r, 1.0) * (1 - p) / p)


def log_tail(x: float, upper: bool, p: float, r: float) -> float:
    if x < 0:
        return 0.0 if upper else -math.inf
    return beta.log_tail(p, upper, r, np.floor(x) + 1)


FAMILY = Family(
    (
        Spelling(("dnegbin", "dnbinom"), {"p": CHANCE, "r": POSITIVE}, hint=("mean", "r * (1 - p) / p")),
        Spelling(("dgeom0",), {"p": CHANCE}, ("p", "1"), hint=("mean", "(1 - p) / p")),
    ),
    "loggam(x + r) - loggam(r) - loggam(x + 1) + r * log(p) + x * log1m(p)",
    draw,
    log_tail,
    support=("0", "huge"),
    whole=True,
)
