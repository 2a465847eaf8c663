"""The multivariate normal and t distributions, with a precision matrix."""

import math

from numpy.random import Generator

from samplers.distributions import gamma
from samplers.distributions.family import POSITIVE, REAL, Family, Spelling
from samplers.tape.arrays import cholesky, solve_transposed
from samplers.tape.calling import helper
from samplers.tape.machine import Matrix, Operation, Vector

_PARAMETERS = {"mean": REAL.array(), "precision": REAL.array(2)}
_DEFINITE = {"within(logdet(precision), -1e300, 1e300)": "the precision must be symmetric and positive definite"}
_START = "ifelse(abs(x - mean) < 2, x, mean + u)"
_SQUARES = "inprod(x - mean, precision %*% (x - mean))"


@helper
def _fill(x: Vector, generator: Generator, scale: float, mean: Vector, precision: Matrix) -> None:
    for k in range(len(x)):
        x[k] = scale * generator.standard_normal()
    solve_transposed(cholesky(precision), x)
    for k in range(len(x)):
        x[k] += mean[k]


@Operation
def draw(x: Vector, generator: Generator, valid: float, mean: Vector, precision: Matrix) -> None:
    _fill(x, generator, 1.0 if valid == 0 else math.nan, mean, precision)


@Operation
def draw_t(x: Vector, generator: Generator, valid: float, mean: Vector, precision: Matrix, df: float) -> None:
    scale = 1 / math.sqrt(gamma.draw(generator, df / 2, df / 2)) if valid == 0 else math.nan
    _fill(x, generator, scale, mean, precision)


NORMAL = Family(
    (
        Spelling(("dmnorm",), _PARAMETERS),
        Spelling(
            ("dmnorm.vcov",), {"mean": REAL.array(), "covariance": REAL.array(2)}, ("mean", "inverse(covariance)")
        ),
    ),
    f"0.5 * logdet(precision) - 0.5 * {_SQUARES} - length(x) / 2 * log(2 * pi)",
    draw,
    shaped_like="mean",
    start=_START,
    requires=_DEFINITE,
)
STUDENT = Family(
    (Spelling(("dmt",), _PARAMETERS | {"df": POSITIVE}),),
    "loggam((df + length(x)) / 2) - loggam(df / 2) - length(x) / 2 * log(df * pi) + 0.5 * logdet(precision)"
    f" - (df + length(x)) / 2 * log1p({_SQUARES} / df)",
    draw_t,
    shaped_like="mean",
    start=_START,
    requires=_DEFINITE,
)
