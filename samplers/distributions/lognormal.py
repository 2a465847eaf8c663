"""The log-normal distribution."""

import math

from numpy.random import Generator

from samplers.distributions import normal
from samplers.distributions.family import POSITIVE, REAL, Family, Spelling


def draw(generator: Generator, meanlog: float, precision: float) -> float:
    return math.exp(normal.draw(generator, meanlog, precision))


def log_tail(x: float, upper: bool, meanlog: float, precision: float) -> float:
    return normal.log_tail(math.log(max(x, 0.0)), upper, meanlog, precision)


FAMILY = Family(
    (
        Spelling(("dlnorm",), {"meanlog": REAL, "precision": POSITIVE}, hint=("sdlog", "1 / sqrt(precision)")),
        Spelling(("lognormal",), {"meanlog": REAL, "sdlog": POSITIVE}, ("meanlog", "sdlog^-2")),
    ),
    "0.5 * log(precision) - 0.5 * scaled_square(log(x), meanlog, precision) - log(x) - 0.5 * log(2 * pi)",
    draw,
    log_tail,
    support=("tiny", "huge"),
)
