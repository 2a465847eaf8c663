"""The Wishart distribution, whose mean is df times the inverse of R."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions import gamma
from samplers.distributions.family import REAL, Family, Rule, Spelling
from samplers.tape.arrays import cholesky, solve_transposed
from samplers.tape.machine import Matrix, Operation

_SIZE = "sqrt(length(R))"


@Operation
def draw(x: Matrix, generator: Generator, valid: float, r: Matrix, df: float) -> None:
    """Bartlett's decomposition."""
    size, factor = len(x), cholesky(r)
    columns = np.zeros((size, size))
    for j in range(size):
        columns[j, j] = math.sqrt(gamma.draw(generator, (df - j) / 2, 0.5)) if valid == 0 else math.nan
        for i in range(j + 1, size):
            columns[j, i] = generator.standard_normal()
        solve_transposed(factor, columns[j])
    for i in range(size):
        for j in range(size):
            x[i, j] = 0.0
            for k in range(size):
                x[i, j] += columns[k, i] * columns[k, j]


FAMILY = Family(
    (Spelling(("dwish",), {"R": REAL.array(2), "df": Rule(f"{_SIZE} - 1 + 1e-9", "huge", "above the size less 1")}),),
    f"(df - {_SIZE} - 1) / 2 * logdet(x) - 0.5 * inprod(R, x) + df / 2 * (logdet(R) - {_SIZE} * log(2))"
    f" - {_SIZE} * ({_SIZE} - 1) / 4 * log(pi) - sum(loggam((df + 1 - (1:{_SIZE})) / 2))"
    " + within(logdet(x), -1e300, 1e300)",
    draw,
    shaped_like="R",
    constraint="symmetric",
    requires={"within(logdet(R), -1e300, 1e300)": "R must be symmetric and positive definite"},
)
