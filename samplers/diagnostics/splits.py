"""Do one variable's chains settle in the same place, and with the same spread?"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from samplers.diagnostics.excursions import sorted_sample
from samplers.diagnostics.noise import noise_of, roughness
from samplers.diagnostics.statistics import Outline
from samplers.draws import Floats

_LEAST_GAP = 0.15  # in normal scores, so roughly in sds


class Split(NamedTuple):
    how: Literal["location", "spread"]
    groups: tuple[tuple[int, ...], ...]  # of chain indices, from low to high
    start: int = 0  # the row from which they were compared
    settled: bool = True  # False if the chains move too slowly to say more than that they are far apart


def find_split(outline: Outline, start: int, strictness: float) -> Split | None:
    """From row `start` on."""
    first = math.ceil(start * outline.location.shape[1] / outline.draws)
    if first > 0.8 * outline.location.shape[1]:
        return None
    how: Literal["location", "spread"]
    for how in ("location", "spread"):
        blocks = getattr(outline, how)[:, first:]
        means = blocks.sum(axis=1) / blocks.shape[1]
        widest = means.max() - means.min()
        if widest < _LEAST_GAP:
            continue
        noise = noise_of(blocks - means[:, None], roughness(blocks))
        if widest**2 > noise.limit(strictness) * 2 / blocks.shape[1]:
            error = math.sqrt(noise.variance * 2 / blocks.shape[1])
            return Split(how, _groups(means, max(3 * error, _LEAST_GAP)), start)
    return None


def _groups(levels: Floats, gap: float) -> tuple[tuple[int, ...], ...]:
    """Cut at every gap of that size, and at the widest in any case."""
    order = np.argsort(levels)
    gaps = np.diff(levels[order])
    cuts = np.flatnonzero(gaps >= min(gap, gaps.max())) + 1
    return tuple(tuple(sorted(group.tolist())) for group in np.split(order, cuts))


@np.errstate(over="ignore", invalid="ignore")
def crosses_valley(series: Sequence[Floats]) -> bool:
    """Whether the draws fall in modes with next to nothing between them, and most chains have been on both sides."""
    samples = [sorted_sample(values) for values in series if len(values)]
    visited = np.unique(np.concatenate(samples)) if samples else np.empty(0)  # a long stay in one place is no mode
    if not len(visited) or not np.isfinite(visited).all():
        return False
    low, high = np.quantile(visited, [0.02, 0.98])
    edges = np.linspace(low, high, 11)
    counts = np.diff(np.searchsorted(visited, edges))
    rims = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    if not len(valley := np.flatnonzero(rims > 5 * counts + 10)):
        return False
    middle = edges[valley[len(valley) // 2]]
    return 2 * sum(sample[0] < middle < sample[-1] for sample in samples) > len(samples)


def far_apart(series: Sequence[Floats]) -> Split | None:
    """Ranks close the gap between modes, so slow chains in distant modes must be told by their raw values."""
    samples = [sorted_sample(values) for values in series]
    centres = np.array([sample[len(sample) // 2] for sample in samples])
    gap = 1.5 * max(sample[-1 - len(sample) // 20] - sample[len(sample) // 20] for sample in samples)
    if len(series) > 1 and np.diff(np.sort(centres)).max() > gap:
        return Split("location", _groups(centres, gap), settled=False)
    return None
