"""The beta distribution."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, TINY, Family, Spelling
from samplers.tape import special


def draw(generator: Generator, a: float, b: float) -> float:
    return min(max(generator.beta(a, b), TINY), 1 - 2.0**-53)  # small parameters round to the ends


def log_tail(x: float, upper: bool, a: float, b: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return math.log(special.betainc(b, a, 1 - x) if upper else special.betainc(a, b, x))


FAMILY = Family(
    (Spelling(("dbeta", "beta"), {"a": POSITIVE, "b": POSITIVE}, hint=("mean", "a / (a + b)")),),
    "loggam(a + b) - loggam(a) - loggam(b) + (a - 1) * log(x) + (b - 1) * log1m(x)",
    draw,
    log_tail,
    support=("0", "1"),
)
