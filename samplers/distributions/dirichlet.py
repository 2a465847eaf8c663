"""The Dirichlet distribution. An element whose parameter is 0 is itself always 0."""

import math

from numpy.random import Generator

from samplers.distributions.family import NOT_NEGATIVE, TINY, Family, Spelling
from samplers.tape.machine import Operation, Vector


@Operation
def draw(x: Vector, generator: Generator, valid: float, alpha: Vector) -> None:
    """Gamma variables, on the log scale because small shapes underflow."""
    top, total = -math.inf, 0.0
    for k in range(len(x)):
        x[k] = -math.inf
        if valid == 0 and alpha[k] > 0:
            x[k] = math.log(generator.standard_gamma(alpha[k] + 1)) - generator.standard_exponential() / alpha[k]
            top = max(top, x[k])
    for k in range(len(x)):
        x[k] = math.exp(x[k] - top)
        total += x[k]
    for k in range(len(x)):
        x[k] = x[k] / total + (TINY if alpha[k] > 0 else 0.0)


FAMILY = Family(
    (Spelling(("ddirch", "ddirich"), {"alpha": NOT_NEGATIVE.array()}),),
    "loggam(sum(alpha)) + sum(ifelse(may_be_positive(alpha), (alpha - 1) * log(x) - loggam(alpha), log(x == 0)))",
    draw,
    support=("0", "1"),
    shaped_like="alpha",
    constraint="sum",
    fixed_sum=1,
    start="(x + (alpha > 0) / sum(alpha > 0)) / 2",
    pinned="!may_be_positive(alpha)",
    requires={"within(sum(alpha), tiny, huge)": "some alpha must be positive"},
)
