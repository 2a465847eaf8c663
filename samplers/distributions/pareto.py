"""The Pareto distribution."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, Family, Spelling, from_log_survival


def draw(generator: Generator, shape: float, lower: float) -> float:
    return lower * math.exp(generator.standard_exponential() / shape)


def log_tail(x: float, upper: bool, shape: float, lower: float) -> float:
    return from_log_survival(shape * math.log(lower / max(x, lower)), upper)


FAMILY = Family(
    (Spelling(("dpar", "pareto"), {"shape": POSITIVE, "lower": POSITIVE}),),
    "log(shape) + shape * log(lower) - (shape + 1) * log(x)",
    draw,
    log_tail,
    support=("lower", "huge"),
)
