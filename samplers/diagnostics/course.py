"""Tests on the course of one variable's chains: do they settle, from when, and in the same place?

They work on block means of normal scores (an `Outline`), so that their cost is fixed and heavy tails don't upset them.
A difference counts only if it is both beyond the Monte Carlo noise and large enough to matter.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from samplers.diagnostics.excursions import sorted_sample, starts_outside, wild_starts, wild_stretch
from samplers.diagnostics.mixing import Centred
from samplers.diagnostics.shifts import one_way, roughness, shifts
from samplers.diagnostics.statistics import Outline, Statistics
from samplers.draws import Floats

_LEAST_SHIFT, _LEAST_GAP = 0.25, 0.15  # in normal scores, so roughly in sds
_LONE_MARGIN = 2.5  # times the limit, for a change that the chains' average does not show


class Drift(NamedTuple):
    how: Literal["transient", "trend", "spread", "wandering", "excursion"]
    chains: tuple[int, ...]  # indices
    settled: int | None = None  # the first row past a transient
    rows: tuple[int, int] | None = None  # the first and last of an excursion


class Split(NamedTuple):
    how: Literal["location", "spread"]
    groups: tuple[tuple[int, ...], ...]  # of chain indices, from low to high
    start: int = 0  # the row from which they were compared
    settled: bool = True  # False if the chains move too slowly to say more than that they are far apart


class _Change(NamedTuple):
    chains: tuple[int, ...]
    variance: float  # of the noise
    doubtful: bool  # a stationary chain that lingers in a sticky tail, at either end of the run, looks the same


class _Noise(NamedTuple):
    variance: float  # of a mean of k blocks, times k
    freedom: float

    def limit(self, strictness: float) -> float:
        """The squared difference, per unit of 1/k, that is as rare as a squared normal deviate of `strictness`."""
        return self.variance * self.freedom * math.expm1(min(strictness / max(self.freedom - 1, 0.1), 50))


def follow(
    series: Sequence[Floats], statistics: Statistics, outline: Outline, variables: int
) -> tuple[Drift | None, Split | None]:
    """The more `variables` are tested, the more each must show."""
    strictness = 21 + 2 * math.log(variables)
    tied = statistics.q50 in (statistics.q5, statistics.q95)  # mostly one value: short stretches are far from normal
    drift = _drift(series, outline, strictness, tied)
    if not tied:
        drift = _with_wild_starts(drift, series, outline)
        if not drift and (wild := wild_stretch(series, statistics)):
            drift = Drift("excursion", (wild.chain,), rows=(wild.start, wild.stop - 1))
    if drift and drift.settled is None:
        return drift, None
    split = _split(outline, (drift and drift.settled) or 0, strictness)
    if not split and not drift and statistics.rhat > 1.2:
        split = _far_apart(series)
        if not split and _wanders(outline.location):
            drift = Drift("wandering", tuple(range(len(series))))
    return drift, split


def _detrended(blocks: Floats) -> Floats:
    time = np.arange(blocks.shape[1]) - (blocks.shape[1] - 1) / 2
    slopes = (blocks * time).sum(axis=1, keepdims=True) / max((time * time).sum(), 1e-300)
    return blocks - blocks.sum(axis=1, keepdims=True) / len(time) - slopes * time


def _noise(residuals: Floats, floor: float) -> _Noise:
    centred = Centred(residuals)
    time = max(residuals.size / centred.ess(), 1.0) if centred.within > 0 else 1.0
    shrinkage = max(1 - 4 * time / residuals.shape[1], 0.1)  # what fitting each chain's own level took out
    return _Noise(max(centred.within * time / shrinkage, floor), residuals.size * shrinkage**2 / (3 * time - 1))


def _drift(series: Sequence[Floats], outline: Outline, strictness: float, tied: bool) -> Drift | None:
    if chains := one_way(outline.location):
        return Drift("trend", chains)
    for blocks in (outline.location, outline.spread):
        if not (change := _changing(blocks, strictness, tied)):
            continue
        chains, count = change.chains, blocks.shape[1]
        block = _settling(blocks[list(chains)], change.variance)
        if change.doubtful and not (block and block < count / 7 and starts_outside(series, chains)):
            return None
        if block is not None:
            return Drift("transient", chains, math.ceil(block * outline.draws / count))
        return Drift("trend" if blocks is outline.location else "spread", chains)
    return None


def _changing(blocks: Floats, strictness: float, tied: bool) -> _Change | None:
    """The chains whose mean before some block differs from their mean after it."""
    chains, count = blocks.shape
    scores, places, floor = shifts(blocks, _LEAST_SHIFT, count // 4 if tied else 1, count // (4 if tied else 16))
    top = int(scores.argmax())
    if not scores[top] > floor * strictness > 0:
        return None
    # A change inflates the noise of any stretch that holds it, so the noise is measured away from it.
    place = int(places[top])
    stretches = [blocks[:, min(max(3 * place, count // 8), count // 2) :]]
    if place > count // 8:
        stretches += [blocks[:, -count // 4 :], blocks[:, : max(place, count // 2)]]
    limits = [_shift_limit(_detrended(part), floor, min(place, count - place), strictness) for part in stretches]
    calm = [(limit, noise) for limit, noise in limits[1:] if noise.freedom > 4 * chains]  # in slow chains, only a lull
    limit, (variance, _) = min([limits[0], *calm])
    if scores[top] < limit:
        return None
    if scores[:-1].max() < limit:  # only their average shows it
        return _Change(tuple(range(chains)), variance, False)
    involved = scores[:-1] >= min(limit, max(12 * variance, scores[:-1].max() / 10))
    doubtful = scores[-1] < limit and scores[top] < _LONE_MARGIN * limit
    return _Change(tuple(np.flatnonzero(involved).tolist()), variance, doubtful)


def _shift_limit(residuals: Floats, floor: float, width: int, strictness: float) -> tuple[float, _Noise]:
    """The score that a shift over `width` blocks must pass, and the noise.

    Slow chains on awkward targets make rare, long detours, which a variance understates. So a shift must also go
    beyond the largest detour that the chains made anyway.
    """
    width = min(width, residuals.shape[1] // 3)
    sums = residuals.cumsum(axis=1)
    detour = float(np.square(sums[:, width:] - sums[:, :-width]).max()) / width
    noise = _noise(residuals, floor)
    return max(noise.limit(strictness + 5), 2 * detour), noise


def _settling(blocks: Floats, variance: float) -> int | None:
    """The block at which a transient ends, by White's marginal standard error rule; None if it does not end."""
    chains, count = blocks.shape
    backwards, left = blocks[:, ::-1], np.arange(1, count + 1)
    squares = np.square(backwards).cumsum(axis=1) - np.square(backwards.cumsum(axis=1)) / left
    remaining = squares.sum(axis=0)[::-1]  # about each chain's own mean, from each block on
    best = max(int(np.argmin((remaining / left[::-1] ** 2)[: count * 7 // 8])), 1)
    straight = np.square(_detrended(blocks)).sum()
    for end in (best, best * 5 // 4 + 1, best * 3 // 2 + 2):  # the rule cuts a slow decay a little early
        if end > 0.8 * count:
            break
        trend_left = remaining[end] - np.square(_detrended(blocks[:, end:])).sum()
        gain = straight - np.square(_detrended(blocks[:, :end])).sum() - remaining[end]
        if trend_left < min(variance * (12 + 3 * chains), remaining[end] / 2) and gain > variance * (6 + 2.5 * chains):
            return end
    return None


def _with_wild_starts(drift: Drift | None, series: Sequence[Floats], outline: Outline) -> Drift | None:
    """Blocks blur where a short transient ends, so if the raw draws show that too, theirs is the better answer."""
    arrivals = {start.chain: start.stop for start in wild_starts(series)}
    if not arrivals or (drift and drift.settled is None):
        return drift
    settled = max(arrivals.values())
    if drift and drift.settled and drift.settled > settled + 3 * outline.draws / outline.location.shape[1]:
        settled = drift.settled
    return Drift("transient", tuple(sorted({*arrivals, *(drift.chains if drift else ())})), settled)


def _split(outline: Outline, start: int, strictness: float) -> Split | None:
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
        noise = _noise(blocks - means[:, None], roughness(blocks))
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


def _far_apart(series: Sequence[Floats]) -> Split | None:
    """Ranks close the gap between modes, so slow chains in distant modes must be told by their raw values."""
    samples = [sorted_sample(values) for values in series]
    centres = np.array([sample[len(sample) // 2] for sample in samples])
    gap = 1.5 * max(sample[-1 - len(sample) // 20] - sample[len(sample) // 20] for sample in samples)
    if len(series) > 1 and np.diff(np.sort(centres)).max() > gap:
        return Split("location", _groups(centres, gap), settled=False)
    return None


def _wanders(blocks: Floats) -> bool:
    """Whether the chains spread as a random walk does: at their pace, they cross their range barely once."""
    lag = max(blocks.shape[1] // 32, 1)
    pace = np.square(blocks[:, lag:] - blocks[:, :-lag]).mean() / lag
    return bool(pace * blocks.shape[1] < (10 + 8 / len(blocks)) * blocks.var())
