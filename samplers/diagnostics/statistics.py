"""One variable's row of the summary, equal to what R's posterior gives."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from samplers.compiling import compiled
from samplers.diagnostics import ranks
from samplers.diagnostics.mixing import Centred, unit_scale
from samplers.draws import Floats

FEWEST_FOR_RHAT = 4
FEWEST_FOR_ESS = 12
QUANTILES = {"q2_5": 0.025, "q5": 0.05, "q50": 0.5, "q95": 0.95, "q97_5": 0.975}  # by field of `Statistics`
_BLOCKS_A_HALF = 128


@dataclass(frozen=True, slots=True)
class Statistics:
    """NaN means not available."""

    mean: float = math.nan
    sd: float = math.nan
    q5: float = math.nan
    q50: float = math.nan
    q95: float = math.nan
    rhat: float = math.nan
    ess_bulk: float = math.nan
    ess_tail: float = math.nan
    mcse_mean: float = math.nan
    constant: bool = False  # two or more draws, all the same
    whole: bool = False  # every finite draw is a whole number
    nans: int = 0
    infinities: int = 0
    q2_5: float = math.nan
    q97_5: float = math.nan

    @property
    def ess(self) -> float:
        """The lower of bulk and tail ESS."""
        return _either(min, self.ess_bulk, self.ess_tail)

    @property
    def heavy_tailed(self) -> bool:
        """Whether a few extreme draws make most of the sd: it is twice that of a normal with the same 95% interval."""
        return 0 < self.q97_5 - self.q2_5 < 2 * self.sd


class Outline(NamedTuple):
    """The course of each chain in brief: means of normal scores over successive blocks, shaped (chains, blocks)."""

    location: Floats
    spread: Floats  # of the distances from the median
    draws: int  # of each chain, over all its blocks


class Census(NamedTuple):
    low: float
    high: float
    whole: bool
    nans: int
    infinities: int


@compiled
def _count(values: Floats) -> tuple[float, float, bool, int, int]:
    low, high, fractions, nans, infinities = math.inf, -math.inf, 0, 0, 0
    for place in range(len(values)):
        value = values[place]
        low = value if value < low else low
        high = value if value > high else high
        fractions += np.floor(value) < value
        nans += value != value
        infinities += abs(value) == math.inf
    return low, high, fractions == 0, nans, infinities


def census(values: Floats) -> Census:
    return Census(*_count(values))


@compiled
def _write_block_means(rows: Floats, out: Floats) -> None:
    length, blocks = rows.shape[1], out.shape[1]
    for row in range(len(rows)):
        for block in range(blocks):
            start, stop, total = block * length // blocks, (block + 1) * length // blocks, 0.0
            for place in range(start, stop):
                total += rows[row, place]
            out[row, block] = total / (stop - start)


def fewest_compared(lengths: Iterable[int]) -> int:
    """The draws that a chain needs to count in R-hat, ESS and MCSE. A shorter one would only leave them undefined."""
    longest = max(lengths, default=0)
    return next(fewest for fewest in (FEWEST_FOR_ESS, FEWEST_FOR_RHAT, 0) if fewest <= longest)


def describe(series: Sequence[Floats]) -> tuple[Statistics, Outline | None]:
    """Of one variable, given each chain's draws. Scratch memory peaks at about 20 bytes a draw.

    There is an outline only if every chain was compared.
    """
    if not any(map(len, series)):
        return Statistics(), None
    fewest = fewest_compared(map(len, series))
    compared = [values for values in series if len(values) >= fewest]
    shortest = min(map(len, compared))
    found, mean, sd = _moments(series)
    counted = Statistics(whole=found.whole, nans=found.nans, infinities=found.infinities)
    if found.nans:
        return counted, None
    if found.low == found.high:
        return constant_at(mean, counted, several=sum(map(len, series)) > 1), None
    even = [values[:shortest] for values in compared]
    if shortest < FEWEST_FOR_RHAT:
        return replace(counted, mean=mean, sd=sd, **_quantiles(series)), None
    cuts, rhat, bulk, outline = _ranked(even)
    equal = all(len(values) == shortest for values in series)
    tail = mcse = math.nan
    if shortest >= FEWEST_FOR_ESS:
        halves = np.empty((2 * len(even), shortest // 2))
        tail = _either(min, _quantile_ess(even, cuts["q5"], halves), _quantile_ess(even, cuts["q95"], halves))
        if not found.infinities:
            ess = _mean_ess(even, unit_scale(max(-found.low, found.high)), halves)
            mcse = (sd if equal else _moments(even)[2]) / math.sqrt(ess)
    counted = replace(counted, mean=mean, sd=sd, **cuts if equal else _quantiles(series))
    counted = replace(counted, rhat=rhat, ess_bulk=bulk, ess_tail=tail, mcse_mean=mcse)
    return counted, outline if len(compared) == len(series) else None


def constant_at(value: float, counted: Statistics, several: bool) -> Statistics:
    """Of draws that all have one value."""
    quantiles: dict[str, Any] = dict.fromkeys(QUANTILES, value)
    return replace(
        counted, mean=value, sd=0.0 if several and math.isfinite(value) else math.nan, constant=several, **quantiles
    )


def _moments(series: Sequence[Floats]) -> tuple[Census, float, float]:
    pooled = np.concatenate(series, dtype=np.float64)
    found = census(pooled)
    if found.nans or found.infinities:
        return found, found.low + found.high, math.nan
    scale = unit_scale(max(-found.low, found.high))
    pooled *= scale
    centred, count = Centred(pooled[None]), len(pooled)
    sd = math.sqrt(centred.within * count / (count - 1)) if count > 1 else math.nan
    return found, float(centred.means[0]) / scale, sd / scale


def _split(even: Sequence[Floats], out: Floats) -> Floats:
    """Each chain's first and last halves, as successive rows. An odd length loses its middle draw."""
    half = out.shape[1]
    for chain, values in enumerate(even):
        out[2 * chain], out[2 * chain + 1] = values[:half], values[-half:]
    return out


def _ranked(even: Sequence[Floats]) -> tuple[dict[str, Any], float, float, Outline]:
    """The quantiles, R-hat, bulk ESS and outline, all from one sort."""
    length = len(even[0])
    halves = _split(even, np.empty((2 * len(even), length // 2)))
    flat = halves.reshape(-1)
    ordered, order = ranks.sort(flat)
    middles = sorted(float(values[length // 2]) for values in even) if length % 2 else []
    cuts = {key: _quantile(ordered, p, middles) for key, p in QUANTILES.items()}
    blocks = np.empty((2, len(halves), min(length // 2, _BLOCKS_A_HALF)))

    ranks.write_folded_scores(ordered, order, cuts["q50"], flat)
    _write_block_means(halves, blocks[1])
    folded = Centred(halves).rhat()
    ranks.write_scores(ordered, order, flat)
    del ordered, order  # an FFT may need their room
    _write_block_means(halves, blocks[0])
    bulk = Centred(halves)

    location, spread = blocks.reshape(2, len(even), -1)
    ess = bulk.ess() if length >= FEWEST_FOR_ESS else math.nan
    return cuts, _either(max, bulk.rhat(), folded), ess, Outline(location, spread, length)


def _quantiles(series: Sequence[Floats]) -> dict[str, Any]:
    pooled = np.concatenate(series, dtype=np.float64)
    pooled.sort()
    return {key: _quantile(pooled, p, []) for key, p in QUANTILES.items()}


def _quantile(ordered: Floats, p: float, others: list[float]) -> float:
    """Type 7, with R's own arithmetic, of sorted draws together with a few sorted `others`."""
    index = 1 + (len(ordered) + len(others) - 1) * p
    rank = math.floor(index)
    skipped = max(rank - 1 - len(others), 0)
    near = sorted(ordered[skipped : rank + 1].tolist() + others)
    low, high, share = near[rank - 1 - skipped], near[math.ceil(index) - 1 - skipped], index - rank
    return float(low if low == high else (1 - share) * low + share * high)


def _quantile_ess(even: Sequence[Floats], cut: float, scratch: Floats) -> float:
    return Centred(np.less_equal(_split(even, scratch), cut, out=scratch)).ess()


def _mean_ess(even: Sequence[Floats], scale: float, scratch: Floats) -> float:
    halves, plain = np.multiply(_split(even, scratch), scale, out=scratch), np.empty((len(scratch), 1))
    _write_block_means(halves, plain)
    centred = Centred(halves)
    # posterior's chain means are plain running sums, whose rounding shows far from zero. Follow it while harmless.
    between = Centred(plain.reshape(1, -1)).within * len(plain) / (len(plain) - 1)
    if abs(between - centred.between) < 1e-6 * centred.within:
        centred.between = between
    return centred.ess()


def _either(choose: Callable[[float, float], float], one: float, other: float) -> float:
    """Where ties leave one of two figures undefined, the other stands."""
    return other if math.isnan(one) else one if math.isnan(other) else choose(one, other)
