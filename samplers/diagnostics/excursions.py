"""A few draws far beyond the reach of a variable's own tails. Ranks hide them, yet they can ruin the mean."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.diagnostics.statistics import Statistics
from samplers.draws import Floats

_SAMPLE = 1000  # draws that are enough for a quantile
_SHORTEST_MID_RUN = 5  # a lone outlier is just a draw from a heavy tail


class Excursion(NamedTuple):
    chain: int  # its index
    start: int  # rows
    stop: int


def sorted_sample(values: Floats) -> Floats:
    return np.sort(values[:: len(values) // _SAMPLE + 1])


def wild_starts(series: Sequence[Floats]) -> list[Excursion]:
    """Each lasts until its chain first gets to the centre of its later draws."""
    found = []
    for chain, values in enumerate(series):
        late = sorted_sample(values[len(values) // 2 :])
        centre = late[len(late) // 2]
        offset = values[0] - centre
        if abs(offset) > 2.5 * max(late[-1] - centre, centre - late[0]) and abs(offset) > _reach(late):
            early = values[: len(values) * 3 // 4]
            arrival = int((early <= centre if offset > 0 else early >= centre).argmax())
            crossings = np.count_nonzero(np.diff(values[arrival :: len(values) // _SAMPLE + 1] > centre))
            if (
                arrival
                and crossings >= 8
                and max(_swing(other[len(other) // 2 :]) for other in series) < abs(offset) / 2.5
            ):
                found.append(Excursion(chain, 0, arrival))
    return found


def starts_outside(series: Sequence[Floats], chains: Sequence[int]) -> bool:
    """Whether any of these chains begins beyond all that the later halves reach."""
    late = [values[len(values) // 2 :] for values in series]
    low, high = min(values.min() for values in late), max(values.max() for values in late)
    return any(not low <= series[chain][0] <= high for chain in chains)


def hopped(series: Sequence[Floats], chains: Sequence[int]) -> bool:
    """Whether one of these chains has left the place where it began, and one of the others is there still."""
    others = [values[len(values) // 2 :] for chain, values in enumerate(series) if chain not in chains]
    return any(
        any(_among(values[0], late) for late in others) and not _among(values[0], values[-len(values) // 16 :])
        for values in (series[chain] for chain in chains)
    )


def _among(value: float, values: Floats) -> bool:
    return bool(values.min() <= value <= values.max())


def wild_stretch(series: Sequence[Floats], statistics: Statistics) -> Excursion | None:
    """One unbroken stretch, anywhere in the run, that inflates the sd and has no like elsewhere."""
    if not statistics.sd > (statistics.q95 - statistics.q5) / 2:
        return None
    swings = [_swing(values) for values in series]
    chain = int(np.argmax(swings))
    far = swings[chain] / 8
    if sum(swing > far for swing in swings) > 1:
        return None
    sample = sorted_sample(np.concatenate([sorted_sample(values) for values in series]))
    rows = np.flatnonzero((series[chain] > statistics.q50 + far) | (series[chain] < statistics.q50 - far))
    if len(rows) >= _SHORTEST_MID_RUN and rows[-1] - rows[0] < 2 * len(rows) and swings[chain] > 2 * _reach(sample):
        return Excursion(chain, int(rows[0]), int(rows[-1]) + 1)
    return None


def _swing(values: Floats) -> float:
    """The greatest distance of a draw from the median."""
    sample = sorted_sample(values)
    centre = sample[len(sample) // 2]
    return float(max(values.max() - centre, centre - values.min()))


def _reach(sample: Floats) -> float:
    """A distance from the median that tails like these would practically never reach: about 20 sd if normal."""
    distances = np.sort(np.abs(sample - sample[len(sample) // 2]))
    inner, outer = distances[int(0.75 * len(sample))], distances[int(0.98 * len(sample))]
    if inner == 0:
        return math.inf
    growth = min(outer / inner, 1e3)  # 2 for normal tails, 13 for Cauchy's
    return float(outer * growth ** min(growth + 30 / math.sqrt(len(sample)), 7))
