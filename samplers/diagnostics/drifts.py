"""Do one variable's chains settle, and from when?"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from samplers.diagnostics.excursions import starts_outside, wild_starts, wild_stretch
from samplers.diagnostics.noise import Noise, noise_of
from samplers.diagnostics.shifts import one_way, shifts
from samplers.diagnostics.statistics import Outline, Statistics
from samplers.draws import Floats

_LEAST_SHIFT = 0.25  # in normal scores, so roughly in sds
_LONE_MARGIN = 2.5  # times the limit, for a change that the chains' average does not show
_FREEDOM_IF_CALM = 5 / 64  # per block of the run. A stretch whose noise rests on less may be a slow chain's lull


class Drift(NamedTuple):
    how: Literal["transient", "trend", "spread", "wandering", "excursion"]
    chains: tuple[int, ...]  # indices
    settled: int | None = None  # the first row past a transient
    rows: tuple[int, int] | None = None  # the first and last of an excursion


class _Change(NamedTuple):
    chains: tuple[int, ...]
    variance: float  # of the noise
    doubtful: bool  # a stationary chain that lingers in a sticky tail, at either end of the run, looks the same


def find_drift(series: Sequence[Floats], statistics: Statistics, outline: Outline, strictness: float) -> Drift | None:
    tied = statistics.q50 in (statistics.q5, statistics.q95)  # mostly one value: short stretches are far from normal
    drift = _lasting_change(series, outline, strictness, tied)
    if tied:
        return drift
    drift = _with_wild_starts(drift, series, outline)
    if not drift and (wild := wild_stretch(series, statistics)):
        return Drift("excursion", (wild.chain,), rows=(wild.start, wild.stop - 1))
    return drift


def _lasting_change(series: Sequence[Floats], outline: Outline, strictness: float, tied: bool) -> Drift | None:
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
    calm = [(limit, noise) for limit, noise in limits[1:] if noise.freedom > _FREEDOM_IF_CALM * blocks.size]
    limit, (variance, _) = min([limits[0], *calm])
    if scores[top] < limit:
        return None
    if scores[:-1].max() < limit:  # only their average shows it
        return _Change(tuple(range(chains)), variance, False)
    involved = scores[:-1] >= min(limit, max(12 * variance, scores[:-1].max() / 10))
    doubtful = scores[-1] < limit and scores[top] < _LONE_MARGIN * limit
    return _Change(tuple(np.flatnonzero(involved).tolist()), variance, doubtful)


def _shift_limit(residuals: Floats, floor: float, width: int, strictness: float) -> tuple[float, Noise]:
    """The score that a shift over `width` blocks must pass, and the noise.

    Slow chains on awkward targets make rare, long detours, which a variance understates. So a shift must also go
    beyond the largest detour that the chains made anyway.
    """
    width = min(width, residuals.shape[1] // 3)
    sums = residuals.cumsum(axis=1)
    detour = float(np.square(sums[:, width:] - sums[:, :-width]).max()) / width
    noise = noise_of(residuals, floor)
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


def wanders(blocks: Floats) -> bool:
    """Whether the chains spread as a random walk does: at their pace, they cross their range barely once."""
    lag = max(blocks.shape[1] // 32, 1)
    pace = np.square(blocks[:, lag:] - blocks[:, :-lag]).mean() / lag
    return bool(pace * blocks.shape[1] < (10 + 8 / len(blocks)) * blocks.var())


def _detrended(blocks: Floats) -> Floats:
    time = np.arange(blocks.shape[1]) - (blocks.shape[1] - 1) / 2
    slopes = (blocks * time).sum(axis=1, keepdims=True) / max((time * time).sum(), 1e-300)
    return blocks - blocks.sum(axis=1, keepdims=True) / len(time) - slopes * time
