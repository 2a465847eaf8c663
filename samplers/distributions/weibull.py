"""The Weibull distribution, with survival exp(-rate * x^shape)."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, Family, Spelling, from_log_survival


def draw(generator: Generator, shape: float, rate: float) -> float:
    return math.pow(generator.standard_exponential() / rate, 1 / shape)


def log_tail(x: float, upper: bool, shape: float, rate: float) -> float:
    return from_log_survival(-rate * math.pow(max(x, 0.0), shape), upper)


FAMILY = Family(
    (
        Spelling(
            ("dweib", "dweibull"), {"shape": POSITIVE, "rate": POSITIVE}, hint=("median", "(log(2) / rate)^(1 / shape)")
        ),
        Spelling(("weibull",), {"shape": POSITIVE, "scale": POSITIVE}, ("shape", "scale^-shape")),
    ),
    "log(shape) + log(rate) + (shape - 1) * log(x) - rate * exp(shape * log(x))",
    draw,
    log_tail,
    support=("0", "huge"),
    log_survival="-(rate * exp(shape * log(max(x, 0))))",
)
