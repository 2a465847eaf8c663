"""OpenBUGS's geometric distribution: the trials up to and including the first success. JAGS has none."""

from numpy.random import Generator

from samplers.distributions import negative_binomial
from samplers.distributions.family import Family, Spelling


def draw(generator: Generator, p: float) -> float:
    return 1 + negative_binomial.draw(generator, p, 1.0)


def log_tail(x: float, upper: bool, p: float) -> float:
    return negative_binomial.log_tail(x - 1, upper, p, 1.0)


FAMILY = Family(
    (Spelling(("dgeom",), {"p": negative_binomial.CHANCE}, hint=("mean", "1 / p")),),
    "log(p) + (x - 1) * log1m(p)",
    draw,
    log_tail,
    support=("1", "huge"),
    whole=True,
)
