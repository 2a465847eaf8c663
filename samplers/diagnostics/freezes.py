"""Stretches in which a chain holds one value for far longer than its ordinary runs of repeats explain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.compiling import compiled
from samplers.draws import Floats

_SHORTEST = 30
_SHARE_IF_OVER, _SHARE_IF_STILL_FROZEN = 0.05, 0.005  # of the chain; a shorter freeze does the estimates little harm
_SURPRISE = 24.0  # minus the log of the chance that we accept; runs of rejections have heavier tails than geometric


class Freeze(NamedTuple):
    chain: int  # its index
    start: int  # rows
    stop: int
    value: float


@compiled
def _longest_run(values: Floats) -> tuple[int, int, int, float]:
    """The longest run of one value, as start and stop; the start of the last run; the sum of all squared lengths."""
    length, longest, stop, squares = 1, 1, 1, 1.0
    for row in range(1, len(values)):
        same = values[row] == values[row - 1]
        squares += 2 * length * same + 1
        length = length * same + 1
        if length > longest:
            longest, stop = length, row + 1
    return stop - longest, stop, len(values) - length, squares


@compiled
def _runs_at(values: Floats, value: float) -> tuple[int, float]:
    """The sum of the lengths of the runs of `value`, and of their squares."""
    length, total, squares = 0, 0, 0.0
    for row in range(len(values)):
        same = values[row] == value
        squares += (2 * length + 1) * same
        length = (length + 1) * same
        total += same
    return total, squares


def find_freezes(series: Sequence[Floats]) -> tuple[Freeze, ...]:
    """At most one a chain, of a variable that is not constant."""
    runs = {chain: _longest_run(_plain(values)) for chain, values in enumerate(series) if len(values)}
    # Each chain's longest run is left out of the ordinary ones, so that two frozen chains don't excuse each other.
    total = sum(len(series[chain]) - (stop - start) for chain, (start, stop, _, _) in runs.items())
    squares = sum(squares - (stop - start) ** 2 for start, stop, _, squares in runs.values())
    found = []
    for chain, (start, stop, last, _) in runs.items():
        length = len(series[chain])
        for first, end, share in ((last, length, _SHARE_IF_STILL_FROZEN), (start, stop, _SHARE_IF_OVER)):
            freeze = Freeze(chain, first, end, float(series[chain][first]))
            long = end - first >= max(_SHORTEST, share * length)
            if long and _surprising(end - first, total, squares) and not _usual_value(freeze, series):
                found.append(freeze)
                break
    return tuple(found)


def _plain(values: Floats) -> Floats:
    """numba compiles anew for each layout, and for read-only arrays. A store's rows pass through here uncopied."""
    view = np.ascontiguousarray(values, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def _usual_value(freeze: Freeze, series: Sequence[Floats]) -> bool:
    """Whether the chains often dwell on this value, as they do on 0 between rare events."""
    length = freeze.stop - freeze.start
    total, squares = 0.0, 0.0
    for chain, values in enumerate(series):
        held, held_squares = _runs_at(_plain(values), freeze.value)
        if held < len(values):  # a chain that never moves shows nothing about how long a stay should be
            own = length if chain == freeze.chain else 0
            total, squares = total + held - own, squares + held_squares - own**2
    return total > 0 and not _surprising(length, total, squares)


def _surprising(length: int, total: float, squares: float) -> bool:
    """Against exponential runs whose mean is estimated from others, given their summed lengths and squared lengths.

    The mean is taken from the squares, so that many short runs among a few long ones don't hide the long ones.
    """
    if total == 0:
        return True
    mean = max(squares / total / 2, 1.0)
    count = total / mean
    return count * math.log1p(length / total) > _SURPRISE + math.log1p(count)
