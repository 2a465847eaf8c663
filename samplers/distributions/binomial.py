"""The binomial distribution, and Bernoulli's."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions import beta
from samplers.distributions.family import NOT_NEGATIVE, PROBABILITY, Family, Spelling


def draw(generator: Generator, p: float, n: float) -> float:
    """Count the uniforms below p, by halving at their median until few are left (Devroye 1986, X.4.3)."""
    if not n < math.inf:
        return math.nan
    n, below = np.floor(n), 0.0
    while n > 12:
        rank = np.floor(n / 2) + 1
        median = generator.beta(rank, n + 1 - rank)
        if median <= p:
            below, n, p = below + rank, n - rank, (p - median) / (1 - median)
        else:
            n, p = rank - 1, p / median
    for _ in range(int(n)):
        below += generator.random() < p
    return below


def log_tail(x: float, upper: bool, p: float, n: float) -> float:
    if not 0 <= x < n:
        return 0.0 if upper == (x < 0) else -math.inf
    return beta.log_tail(p, not upper, np.floor(x) + 1, n - np.floor(x))


FAMILY = Family(
    (
        Spelling(("dbin", "dbinom"), {"p": PROBABILITY, "n": NOT_NEGATIVE}),
        Spelling(("binomial",), {"n": NOT_NEGATIVE, "p": PROBABILITY}, ("p", "n")),
        Spelling(("dbern", "bernoulli"), {"p": PROBABILITY}, ("p", "1")),
    ),
    "log_choose(n, x) + x * log(p) + (n - x) * log1m(p)",
    draw,
    log_tail,
    support=("0", "n"),
    whole=True,
)
