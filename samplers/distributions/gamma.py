"""The gamma distribution, with the exponential and the chi-squared."""

import math

from numpy.random import Generator

from samplers.distributions.family import FAR_TAIL, POSITIVE, TINY, Family, Spelling, log_series
from samplers.tape import special


def draw(generator: Generator, shape: float, rate: float) -> float:
    if math.isnan(shape):  # numba's generator would never return
        return math.nan
    return max(generator.standard_gamma(shape) / rate, TINY)  # a small shape underflows


def log_tail(x: float, upper: bool, shape: float, rate: float) -> float:
    scaled = max(x, 0.0) * rate
    if upper and shape == 1:
        return -scaled
    tail = special.gammaincc(shape, scaled) if upper else special.gammainc(shape, scaled)
    if not (tail < FAR_TAIL and 0 < scaled < math.inf):
        return math.log(tail)
    leading = shape * math.log(scaled) - scaled - math.lgamma(shape)
    if upper:
        return leading - math.log(scaled) + log_series(shape - 1, -1.0, scaled, 0.0)
    return leading - math.log(shape) + log_series(scaled, 0.0, shape + 1, 1.0)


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
