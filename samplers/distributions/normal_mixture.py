"""JAGS's finite mixture of normals, with the labels summed out."""

import math

from numpy.random import Generator

from samplers.distributions import normal
from samplers.distributions.categorical import SOME_WEIGHT, draw_index
from samplers.distributions.family import NOT_NEGATIVE, POSITIVE, REAL, Family, Spelling
from samplers.tape.machine import Operation, Vector


@Operation
def draw(generator: Generator, valid: float, mean: Vector, precision: Vector, p: Vector) -> float:
    k = draw_index(generator, p, len(p))
    return normal.draw(generator, mean[k], precision[k]) if valid == 0 else math.nan


FAMILY = Family(
    (Spelling(("dnormmix",), {"mean": REAL.array(), "precision": POSITIVE.array(), "p": NOT_NEGATIVE.array()}),),
    "log_sum_exp(log(p) + 0.5 * log(precision) - 0.5 * scaled_square(x, mean, precision))"
    " - log(weight_total(p)) - 0.5 * log(2 * pi)",
    draw,
    requires=SOME_WEIGHT,
)
