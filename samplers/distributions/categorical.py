"""The categorical distribution on 1, 2, ..., with weights that need not sum to one."""

import math

from numpy.random import Generator

from samplers.distributions.family import NOT_NEGATIVE, Family, Spelling
from samplers.tape.calling import helper
from samplers.tape.machine import Operation, Vector

SOME_WEIGHT = {"within(weight_total(p), tiny, huge)": "some weight must be positive"}


@helper
def draw_index(generator: Generator, weights: Vector, count: int) -> int:
    """One of the first `count` positions, from 0. It never has a weight of zero, unless all do."""
    total = 0.0
    for k in range(count):
        total += weights[k]
    left, chosen = total * generator.random(), 0
    for k in range(count):
        if weights[k] > 0 and left >= 0:
            left, chosen = left - weights[k], k
    return chosen


@Operation
def draw(generator: Generator, valid: float, p: Vector) -> float:
    return draw_index(generator, p, len(p)) + 1.0 if valid == 0 else math.nan


FAMILY = Family(
    (Spelling(("dcat",), {"p": NOT_NEGATIVE.array()}),),
    "log(element(p, x)) - log(weight_total(p))",
    draw,
    support=("1", "length(p)"),
    whole=True,
    requires=SOME_WEIGHT,
)
