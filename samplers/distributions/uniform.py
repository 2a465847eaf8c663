"""The uniform distribution."""

import math

from numpy.random import Generator

from samplers.distributions.family import REAL, Family, Rule, Spelling


def draw(generator: Generator, low: float, high: float) -> float:
    return low + (high - low) * generator.random()


def log_tail(x: float, upper: bool, low: float, high: float) -> float:
    return math.log(min(max((high - x if upper else x - low) / (high - low), 0.0), 1.0))


FAMILY = Family(
    (Spelling(("dunif", "uniform"), {"low": REAL, "high": Rule("low", "huge", "finite and not below low")}),),
    "-log(high - low)",
    draw,
    log_tail,
    support=("low", "high"),
)
