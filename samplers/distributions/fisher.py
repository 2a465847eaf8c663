"""The F distribution."""

from numpy.random import Generator

from samplers.distributions import beta, gamma
from samplers.distributions.family import POSITIVE, Family, Spelling


def draw(generator: Generator, n: float, m: float) -> float:
    return gamma.draw(generator, n / 2, n) / gamma.draw(generator, m / 2, m)


def log_tail(x: float, upper: bool, n: float, m: float) -> float:
    return beta.log_tail(m / (m + n * max(x, 0.0)), not upper, m / 2, n / 2)


FAMILY = Family(
    (Spelling(("df",), {"n": POSITIVE, "m": POSITIVE}),),
    "loggam(n/2 + m/2) - loggam(n/2) - loggam(m/2) + n/2 * log(n / m) + (n/2 - 1) * log(x)"
    " - (n/2 + m/2) * log1p(n * x / m)",
    draw,
    log_tail,
    support=("0", "huge"),
)
