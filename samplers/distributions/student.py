"""Student's t distribution, and the Cauchy."""

import math

from numpy.random import Generator

from samplers.distributions import beta, gamma
from samplers.distributions.family import FAR_TAIL, POSITIVE, REAL, Family, Spelling
from samplers.tape import special


def draw(generator: Generator, mean: float, precision: float, df: float) -> float:
    return mean + generator.standard_normal() / math.sqrt(precision * gamma.draw(generator, df / 2, df / 2))


def log_tail(x: float, upper: bool, mean: float, precision: float, df: float) -> float:
    t = (mean - x if upper else x - mean) * math.sqrt(precision)
    tail = special.stdtr(df, t)
    return beta.log_tail(df / (df + t * t), False, df / 2, 0.5) - math.log(2) if tail < FAR_TAIL else math.log(tail)


FAMILY = Family(
    (
        Spelling(("dt",), {"mean": REAL, "precision": POSITIVE, "df": POSITIVE}, hint=("scale", "1 / sqrt(precision)")),
        Spelling(("student_t",), {"df": POSITIVE, "mean": REAL, "scale": POSITIVE}, ("mean", "scale^-2", "df")),
        Spelling(("cauchy",), {"location": REAL, "scale": POSITIVE}, ("location", "scale^-2", "1")),
    ),
    "loggam(df / 2 + 0.5) - loggam(df / 2) + 0.5 * log(precision) - 0.5 * log(df * pi)"
    " - (df / 2 + 0.5) * log1p(scaled_square(x, mean, precision / df))",
    draw,
    log_tail,
)
