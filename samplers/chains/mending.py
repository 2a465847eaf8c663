"""Changing a guess at a model's start until the data no longer rule it out."""

import math

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.tape.calling import helper, run
from samplers.tape.machine import Cell, Operation, Tape
from samplers.tape.nodes import Nodes
from samplers.targets.bugs.model import Site

_FEW = 50  # values of a count, among which any may be tried


@Operation
def is_invalid(term: float) -> float:
    return 0.0 if math.isfinite(term) else 1.0


@helper
def _mend_count(x: Cell, faults: Tape, fewest: float) -> bool:
    """The nearest count that mends something, within a factor of two. A far one would take long to come back."""
    first = x.value
    for doubling in range(30):
        for sign in (1.0, -1.0):
            x.value = first + sign * 2.0**doubling
            if run(faults) < fewest:
                return True
    x.value = first
    return False


@Operation
def mend(x: Cell, faults: Tape, given: float, whole: int, highest: float, generator: Generator) -> None:
    """Try other values for x while terms around it are invalid. Ties let a fault travel until it can be resolved.

    `faults` counts those terms. `given` is NaN unless the user fixed x, and `highest` is the top of its support.
    """
    best, fewest = x.value, run(faults)
    if not fewest or not math.isnan(given) or (whole and highest >= _FEW and _mend_count(x, faults, fewest)):
        return
    for turn in range(12):
        u, sign = generator.random(), 1.0 if generator.random() < 0.7 else -1.0
        if whole:
            x.value = np.floor(u * (highest + 1)) if highest < _FEW else best + sign * np.ceil(2 * u)
        else:
            far = (turn + u) / 12  # near values first
            x.value = (best + sign * 10 ** (6 * far - 2), best * 10 ** (sign * 2 * far), u)[int(3 * generator.random())]
        count = run(faults)
        if count < fewest or (count == fewest and whole and (x.value > best or generator.random() < 0.03)):
            best, fewest = x.value, count
            break
    if x.value != best:
        x.value = best
        run(faults)


def restore_sums(site: Site, values: Floats, given: Nodes) -> None:
    """Make each member add up to its family's `fixed_sum`, because updates keep whatever sum they find.

    Elements that are not among the `given` make up the difference if they can. Proportions are scaled; effects shifted.
    """
    x, total, unknown = values[site.rows], site.law.family.fixed_sum or 0.0, site.free
    wrong = np.abs(x.sum(axis=1) - total) > 1e-7 * (1 + np.abs(x).sum(axis=1))
    for row, nodes, movable in zip(x[wrong], site.rows[wrong], unknown[wrong], strict=True):
        left_open = movable & ~np.isin(nodes, given)
        moved = left_open if left_open.any() and (not total or row[~left_open].sum() < total) else movable
        has, needs = row[moved].sum(), total - row[~moved].sum()
        if not total:
            values[nodes[moved]] += (needs - has) / moved.sum()
        elif has > 0:
            values[nodes[moved]] *= needs / has
