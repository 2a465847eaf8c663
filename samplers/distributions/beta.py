"""The beta distribution."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions import gamma
from samplers.distributions.family import FAR_TAIL, POSITIVE, TINY, Family, Spelling, log_series
from samplers.tape import special


def draw(generator: Generator, a: float, b: float) -> float:
    if a > 0.1 and b > 0.1:
        x = generator.beta(a, b)
    else:  # two gamma variables on the log scale: numba's generator never returns if both underflow, or from NaN
        log_ratio = math.log(gamma.draw(generator, b + 1, 1.0) / gamma.draw(generator, a + 1, 1.0))
        x = 1 / (1 + np.exp(log_ratio + generator.standard_exponential() / a - generator.standard_exponential() / b))
    return min(max(x, TINY), 1 - 2.0**-53)  # small parameters round to the ends


def log_tail(x: float, upper: bool, a: float, b: float) -> float:
    x = min(max(x, 0.0), 1.0)
    if upper:
        x, a, b = 1 - x, b, a
    tail = special.betainc(a, b, x)
    if not (tail < FAR_TAIL and x > 0):
        return math.log(tail)
    leading = a * math.log(x) + b * math.log1p(-x) + math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b)
    return leading + log_series((a + b) * x, x, a + 1, 1.0)


FAMILY = Family(
    (Spelling(("dbeta", "beta"), {"a": POSITIVE, "b": POSITIVE}, hint=("mean", "a / (a + b)")),),
    "loggam(a + b) - loggam(a) - loggam(b) + (a - 1) * log(x) + (b - 1) * log1m(x)",
    draw,
    log_tail,
    support=("0", "1"),
)
