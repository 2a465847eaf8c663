"""The normal distribution."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, REAL, Family, Spelling
from samplers.tape import special


def draw(generator: Generator, mean: float, precision: float) -> float:
    return mean + generator.standard_normal() / math.sqrt(precision)


def log_tail(x: float, upper: bool, mean: float, precision: float) -> float:
    return float(special.log_ndtr((mean - x if upper else x - mean) * math.sqrt(precision)))


FAMILY = Family(
    (
        Spelling(("dnorm",), {"mean": REAL, "precision": POSITIVE}, hint=("sd", "1 / sqrt(precision)")),
        Spelling(("normal",), {"mean": REAL, "sd": POSITIVE}, ("mean", "sd^-2")),
    ),
    "0.5 * log(precision) - 0.5 * scaled_square(x, mean, precision) - 0.5 * log(2 * pi)",
    draw,
    log_tail,
)
