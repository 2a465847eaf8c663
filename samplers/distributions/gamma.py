"""The gamma distribution, with the exponential and the chi-squared."""

import math

from numpy.random import Generator

from samplers.distributions.family import POSITIVE, TINY, Family, Spelling
from samplers.tape import special


def draw(generator: Generator, shape: float, rate: float) -> float:
    if math.isnan(shape):  # numba's generator would never return
        return math.nan
    return max(generator.standard_gamma(shape) / rate, TINY)  # a small shape underflows


def log_tail(x: float, upper: bool, shape: float, rate: float) -> float:
    scaled = max(x, 0.0) * rate
    if upper and shape == 1:
        return -scaled
    return math.log(special.gammaincc(shape, scaled) if upper else special.gammainc(shape, scaled))


FAMILY = Family(
    (
        Spelling(("dgamma", "gamma"), {"shape": POSITIVE, "rate": POSITIVE}, hint=("mean", "shape / rate")),
        Spelling(("dexp", "exponential"), {"rate": POSITIVE}, ("1", "rate"), hint=("mean", "1 / rate")),
        Spelling(("dchisqr", "dchisq", "chi_squared"), {"df": POSITIVE}, ("df / 2", "0.5")),
    ),
    "shape * log(rate) - loggam(shape) + (shape - 1) * log(x) - rate * x",
    draw,
    log_tail,
    support=("0", "huge"),
)
