"""The numbers behind the panels: ranks by chain, running means, and R-hat and ESS as the draws come in.

Each takes one variable of draws that `Draws.kept` has sliced. Only the running means read every draw of a long chain,
in one pass with little memory; the others take evenly spaced draws.
"""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.diagnostics.evidence import iteration
from samplers.diagnostics.mixing import Centred
from samplers.diagnostics.statistics import FEWEST_FOR_ESS, describe
from samplers.diagnostics.weights import assess, describe_weighted, normalised
from samplers.draws import LOG_WEIGHT, Draws, Floats

Rows = NDArray[np.int_]

_RANKED = 200_000  # draws over all chains
EXACT_DRAWS = 40_000  # over all chains: `evolution` estimates its figures from about so many, if there are more
_BATCHES = 2048


class RankHistograms(NamedTuple):
    shares: Floats  # (chains, bins): the share of a chain's draws in each bin of the pooled ranks; 1 / bins if mixed
    margins: Floats  # (chains,): by chance, about one bar in twenty strays this far from 1 / bins


class RunningMean(NamedTuple):
    iterations: Floats
    mean: Floats
    error: Floats  # one standard error; NaN while there are too few draws
    plain: Floats | None = None  # of weighted draws: the mean of x·w, valid only for a normalised target


class Evolution(NamedTuple):
    iterations: Floats
    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats


def rank_histograms(kept: Draws, name: str, bins: int = 20) -> RankHistograms:
    """Tied draws share their ranks evenly, so that counts and rare events give flat bars too. Weights play no part."""
    series = kept.series(name)
    stride = _stride(sum(map(len, series)), _RANKED)
    samples = [sample[~np.isnan(sample)] for sample in (values[::stride] for values in series)]
    pooled = np.concatenate([np.empty(0), *samples])
    shares, margins = np.full((len(series), bins), np.nan), np.full(len(series), np.nan)
    if not len(pooled):
        return RankHistograms(shares, margins)
    ordered = np.sort(pooled)
    edges = np.linspace(0, len(pooled), bins + 1)
    cuts = ordered[np.minimum(edges.astype(int), len(pooled) - 1)]
    below, through = np.searchsorted(ordered, cuts, "left"), np.searchsorted(ordered, cuts, "right")
    for chain, sample in enumerate(samples):
        if len(sample):
            own = np.sort(sample)
            own_below, own_through = np.searchsorted(own, cuts, "left"), np.searchsorted(own, cuts, "right")
            counts = own_below + (own_through - own_below) * (edges - below) / (through - below)
            shares[chain] = np.diff(counts) / len(sample)
            bars = [(cuts[bar] <= sample) & (sample <= cuts[bar + 1]) for bar in (bins // 8, bins // 2, -2 - bins // 8)]
            time = np.mean([_time(bar.astype(np.float64)) for bar in bars])
            margins[chain] = 2 * np.sqrt(time * (1 - 1 / bins) / bins * (1 / len(sample) - 1 / len(pooled)))
    return RankHistograms(shares, margins)


def running_means(kept: Draws, name: str, points: int = 500) -> list[RunningMean]:
    """One for each chain, at up to `points` iterations. The error allows for autocorrelation, or for the weights."""
    curves = []
    curve: tuple[Floats, ...]
    for chain, values in enumerate(kept.series(name)):
        stops = np.unique(np.ceil(np.linspace(0, len(values), min(points, len(values)) + 1)).astype(int))[1:]
        with np.errstate(all="ignore"):
            if kept.weighted:
                curve = _weighted_mean(values, kept.chains[chain].values[-1], stops)
            else:
                curve = _plain_mean(values, stops, kept.independent)
        curves.append(RunningMean(_iterations(kept, name, chain, stops), *curve))
    return curves


def _plain_mean(values: Floats, stops: Rows, independent: bool) -> tuple[Floats, Floats]:
    """The band has the whole chain's variance and autocorrelation, from batch means, and narrows as 1/√n."""
    if not len(values):
        return np.empty(0), np.empty(0)
    sums = np.array([part.sum() for part in np.split(values, stops[:-1])])
    size = -(-len(values) // _BATCHES)
    batches = values[: len(values) // size * size].reshape(-1, size).mean(axis=1)
    variance = np.nan
    if len(values) >= FEWEST_FOR_ESS and np.isfinite(batches).all():
        variance = batches.var(ddof=1) * size * (1 if independent else _time(batches))
    return sums.cumsum() / stops, np.sqrt(variance / stops)


def _weighted_mean(values: Floats, log_weights: Floats, stops: Rows) -> tuple[Floats, Floats, Floats]:
    if not len(values):
        return np.empty(0), np.empty(0), np.empty(0)
    top, centre = log_weights.max(), values[log_weights.argmax()]
    sums = []
    for part, logs in zip(np.split(values, stops[:-1]), np.split(log_weights, stops[:-1]), strict=True):
        weights = np.exp(logs - top)
        moved = np.where(weights > 0, weights * (part - centre), 0)
        sums.append([terms.sum() for terms in (weights, moved, weights * weights, weights * moved, moved * moved)])
    total, moment, squares, cross, second = np.cumsum(sums, axis=0).T
    shift = moment / total
    error = np.sqrt(np.maximum(second - 2 * shift * cross + shift * shift * squares, 0)) / total
    error[stops < FEWEST_FOR_ESS] = np.nan
    return centre + shift, error, (moment + centre * total) * np.exp(top) / stops


def evolution(kept: Draws, name: str, points: int = 20) -> Evolution:
    """R-hat and ESS of the draws up to each of about `points` iterations.

    Up to 40,000 draws in all they are the summary's own figures. Beyond that they are estimates, from evenly spaced
    stretches of the chains if those mix fast, and from thinned chains if they don't.
    """
    long = (len(values) >= FEWEST_FOR_ESS for values in kept.series(name))
    kept = replace(kept, chains=tuple(compress(kept.chains, long)))
    if not (series := kept.series(name)):
        return Evolution(*np.empty((4, 0)))
    shortest = min(map(len, series))
    stops = np.unique(np.linspace(0, shortest, points + 1).astype(int))
    stops = stops[stops >= FEWEST_FOR_ESS]
    logs = kept.series(LOG_WEIGHT) if kept.weighted else None
    figures = [_figures([values[:stop] for values in series], logs) for stop in stops.tolist()]
    return Evolution(_iterations(kept, name, 0, stops), *np.array(figures).T)


def _figures(series: list[Floats], log_weights: list[Floats] | None) -> tuple[float, float, float]:
    length = len(series[0])
    stride = _stride(length, max(EXACT_DRAWS // len(series), 1000))
    thinned = [values[::stride] for values in series]
    gain = length / len(thinned[0])
    if log_weights:
        weights = normalised([logs[:length:stride] for logs in log_weights])
        found = describe_weighted(thinned, weights, assess(weights).ess)
        return found.rhat, found.ess_bulk * gain, found.ess_tail * gain
    found, _ = describe(thinned)
    count = len(thinned[0]) * len(series)
    if stride == 1 or not found.ess_bulk > count / 2:  # thinning that leaves the draws dependent loses little
        return found.rhat, found.ess_bulk, found.ess_tail
    # Thinning hid how the draws depend on one another, so it must be brief, and unbroken stretches will show it.
    size = min(max(len(thinned[0]) // 4, 16 * stride), length // 4)
    starts = np.linspace(0, length - size, 4).astype(int)
    dense, _ = describe([np.concatenate([values[start : start + size] for start in starts]) for values in series])
    return found.rhat, dense.ess_bulk * length / (4 * size), dense.ess_tail * length / (4 * size)


def _stride(count: int, most: int) -> int:
    """Odd, so that draws that alternate are seen on both sides."""
    return max(-(-count // most), 1) | 1


def _time(values: Floats) -> float:
    """The autocorrelation time of one series, which is overwritten."""
    ess = Centred(values[None]).ess() if len(values) >= FEWEST_FOR_ESS else np.nan
    return len(values) / ess if ess > 0 else 1.0


def _iterations(kept: Draws, name: str, chain: int, stops: Rows) -> Floats:
    return np.asarray(iteration(kept, name, chain, stops - 1), dtype=np.float64)
