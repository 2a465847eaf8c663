"""One slice update, with stepping out and shrinking (Neal 2003, figures 3 and 5)."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.markov.tuning import StepSizes
from samplers.tape.calling import helper, run
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Operation, Record, Reference, Tape

_MOST_STEPS = 64
USUAL_WIDTH = 3.5  # in standard deviations


class Slice(Record):
    """The width of one update, and the numbers of its last step."""

    width: float
    origin: float
    height: float  # the log density at the origin
    level: float  # on the log scale
    left: float  # of the interval, after stepping out
    right: float
    end: float  # the point that was drawn
    error: float  # positive if the width should grow


@helper
def _log_density_at(at: float, x: Cell, log_density: Tape, whole: int, partner: Cell, sign: int, rest: float) -> float:
    x.value = np.floor(at) if whole else at
    if sign:
        partner.value = rest + sign * x.value
    height = run(log_density)
    return height if height < math.inf else -math.inf  # no later point could beat a pole, so the chain would stay there


@Operation
def paired_step(
    x: Cell, log_density: Tape, whole: int, record: Slice, partner: Cell, sign: int, generator: Generator
) -> None:
    """Update `x`, and move `partner` by `sign` times as much. A count is the floor of a continuous variable.

    The last point that is evaluated is the one that is kept, so the nodes of the tape are left up to date.
    """
    line = (x, log_density, whole, partner, sign, partner.value - sign * x.value)

    # Draw a level under the density.
    origin = record.origin = x.value + (generator.random() if whole else 0.0)
    record.height = run(log_density)
    level = record.level = record.height - generator.standard_exponential()

    # Step out, until both ends are below the level.
    left = origin - record.width * generator.random()
    right = left + record.width
    most_left = int(_MOST_STEPS * generator.random())
    steps_left = steps_right = 0
    while steps_left < most_left and _log_density_at(left, *line) > level:
        left -= record.width
        steps_left += 1
    while steps_right < _MOST_STEPS - 1 - most_left and _log_density_at(right, *line) > level:
        right += record.width
        steps_right += 1
    record.left, record.right = left, right

    # Draw from the interval, and shrink it towards the origin after each miss.
    misses = 0
    while True:
        at = left + (right - left) * generator.random() if misses < 1000 else origin
        if _log_density_at(at, *line) > level or at == origin or misses == 1000:
            break
        left, right = (at, right) if at < origin else (left, at)
        misses += 1
    record.end = at
    record.error = math.log((0.8 + steps_left + steps_right) / (0.5 + misses))


def slice_step(x: Any, log_density: Reference, whole: Any, records: Any) -> Code:
    """With no partner."""
    return paired_step(x, log_density, whole, records, x, 0)


class Slices:
    """The records of a row of slice updates, and the tuning of their widths."""

    def __init__(self, graph: Graph, count: int) -> None:
        self.records = graph.records(Slice, count, width=USUAL_WIDTH)
        self.widths = StepSizes(graph, self.records + Slice.offset("width"), self.records + Slice.offset("error"))
