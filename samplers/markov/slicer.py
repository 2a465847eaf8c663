"""One slice update, with stepping out and shrinking (Neal 2003, figures 3 and 5)."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.markov.tuning import Scales
from samplers.tape.calling import helper, run
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Operation, Record, Reference, Tape

_MOST_STEPS = 64
USUAL_WIDTH = 3.5  # in standard deviations


class Slice(Record):
    width: float
    origin: float
    height: float  # the log density at the origin
    level: float
    left: float
    right: float
    end: float
    error: float


@helper
def _height(at: float, x: Cell, density: Tape, whole: int, partner: Cell, sign: int, rest: float) -> float:
    x.value = np.floor(at) if whole else at
    if sign:
        partner.value = rest + sign * x.value
    height = run(density)
    return height if height < math.inf else -math.inf  # no later point could beat a pole, so the chain would stay there


@Operation
def paired_step(x: Cell, density: Tape, whole: int, cut: Slice, partner: Cell, sign: int, generator: Generator) -> None:
    """Update `x`, and move `partner` by `sign` times as much. A count is the floor of a continuous variable.

    The last point that is evaluated is the one that is kept, so the nodes of the tape are left up to date.
    """
    line = (x, density, whole, partner, sign, partner.value - sign * x.value)
    origin = cut.origin = x.value + (generator.random() if whole else 0.0)
    cut.height = run(density)
    level = cut.level = cut.height - generator.standard_exponential()

    left = origin - cut.width * generator.random()
    right = left + cut.width
    most_left = int(_MOST_STEPS * generator.random())
    steps_left = steps_right = 0
    while steps_left < most_left and _height(left, *line) > level:
        left -= cut.width
        steps_left += 1
    while steps_right < _MOST_STEPS - 1 - most_left and _height(right, *line) > level:
        right += cut.width
        steps_right += 1
    cut.left, cut.right = left, right

    misses = 0
    while True:
        at = left + (right - left) * generator.random() if misses < 1000 else origin
        if _height(at, *line) > level or at == origin or misses == 1000:
            break
        left, right = (at, right) if at < origin else (left, at)
        misses += 1
    cut.end = at
    cut.error = math.log((0.8 + steps_left + steps_right) / (0.5 + misses))


def slice_step(x: Any, density: Reference, whole: Any, cuts: Any) -> Code:
    return paired_step(x, density, whole, cuts, x, 0)


class Slices:
    """The records of a row of slice updates, and the tuning of their widths."""

    def __init__(self, graph: Graph, count: int) -> None:
        self.cuts = graph.records(Slice, count, width=USUAL_WIDTH)
        self.scales = Scales(graph, self.cuts + Slice.offset("width"), self.cuts + Slice.offset("error"))
