"""The multinomial distribution, with weights that need not sum to one."""

import math

from numpy.random import Generator

from samplers.distributions import binomial
from samplers.distributions.categorical import SOME_WEIGHT
from samplers.distributions.family import NOT_NEGATIVE, Family, Spelling
from samplers.tape.machine import Operation, Vector


@Operation
def draw(x: Vector, generator: Generator, valid: float, p: Vector, n: float) -> None:
    later = 0.0
    for k in range(len(p) - 1, -1, -1):
        x[k] = later = later + p[k]
    for k in range(len(p)):
        x[k] = math.nan if valid != 0 else binomial.draw(generator, p[k] / x[k], n) if p[k] > 0 else 0.0
        n -= x[k]


FAMILY = Family(
    (Spelling(("dmulti", "dmultinom"), {"p": NOT_NEGATIVE.array(), "n": NOT_NEGATIVE}),),
    "log(sum(x) == n) + logfact(n) - sum(logfact(x)) + sum(x * log(p)) - n * log(weight_total(p))",
    draw,
    support=("0", "n"),
    whole=True,
    shaped_like="p",
    constraint="sum",
    requires=SOME_WEIGHT,
)
