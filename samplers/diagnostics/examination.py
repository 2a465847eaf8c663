"""Everything that is measured of one variable: its statistics, and any freeze, drift or split of its chains.

Drifts and splits are sought in block means of normal scores (an `Outline`), so that their cost is fixed and heavy tails
don't upset them. A difference counts only if it is both beyond the Monte Carlo noise and large enough to matter.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samplers.diagnostics.drifts import Drift, find_drift, wanders
from samplers.diagnostics.excursions import hopped
from samplers.diagnostics.freezes import Freeze, find_freezes
from samplers.diagnostics.splits import Split, far_apart, find_split
from samplers.diagnostics.statistics import Outline, Statistics, describe
from samplers.draws import Floats

FEWEST_TO_JUDGE = 50  # kept draws of a chain


class Examination(NamedTuple):
    """One variable's statistics, and whatever is amiss with its chains."""

    statistics: Statistics
    freezes: tuple[Freeze, ...] = ()
    drift: Drift | None = None
    split: Split | None = None


def examine(series: Sequence[Floats], variables: int) -> Examination:
    """`variables` is how many are examined in all: the more, the more each must show."""
    statistics, outline = describe(series)
    longest = max(map(len, series), default=0)
    if statistics.constant or statistics.nans or statistics.infinities or longest < FEWEST_TO_JUDGE:
        return Examination(statistics)
    if freezes := find_freezes(series):
        return Examination(statistics, freezes)
    drift, split = _drift_and_split(series, statistics, outline, variables)
    long = [chain for chain, values in enumerate(series) if 2 * len(values) > longest]
    if not drift and not split and len(long) < len(series):  # one short chain must not hide the rest of the others
        others = [series[chain] for chain in long]
        drift, split = _drift_and_split(others, *describe(others), variables)
        drift = drift and drift._replace(chains=tuple(long[chain] for chain in drift.chains))
        split = split and split._replace(groups=tuple(tuple(long[chain] for chain in group) for group in split.groups))
    return Examination(statistics, (), drift, split)


@np.errstate(over="ignore", invalid="ignore")
def _drift_and_split(
    series: Sequence[Floats], statistics: Statistics, outline: Outline | None, variables: int
) -> tuple[Drift | None, Split | None]:
    if outline is None or outline.draws < FEWEST_TO_JUDGE:
        return None, None
    strictness = 21 + 2 * math.log(variables)  # a squared normal deviate
    if drift := find_drift(series, statistics, outline, strictness):
        hops = hopped(series, drift.chains)  # from mode to mode, which no burn-in mends
        if hops and (split := find_split(outline, drift.settled or outline.draws * 3 // 4, strictness)):
            return None, split
        return drift, None if drift.settled is None else find_split(outline, drift.settled, strictness)
    if split := find_split(outline, 0, strictness):
        return None, split
    if statistics.rhat > 1.2:  # too slow for either test
        if split := far_apart(series):
            return None, split
        if wanders(outline.location):
            return Drift("wandering", tuple(range(len(series)))), None
    return None, None
