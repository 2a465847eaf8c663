"""Importance weights: how far they can be trusted, and statistics under them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from samplers.compiling import compiled
from samplers.diagnostics import ranks
from samplers.diagnostics.mixing import unit_scale
from samplers.diagnostics.statistics import FEWEST_FOR_ESS, QUANTILES, Statistics, census, constant_at
from samplers.draws import Floats


@dataclass(frozen=True)
class Weights:
    ess: float = math.nan  # (Σw)² / Σw²
    pareto_k: float = math.nan  # the shape of their upper tail; NaN if there are too few, or the largest are all equal
    largest: float = math.nan  # the heaviest draw's share of the total


def normalised(log_weights: Sequence[Floats]) -> Floats | None:
    """All the chains' weights end to end, summing to 1. None if none is positive, or any is NaN or infinite."""
    weights = np.concatenate([np.empty(0), *log_weights])
    top = weights.max(initial=-math.inf)
    if not math.isfinite(top):
        return None
    weights -= top
    np.exp(weights, out=weights)
    weights /= weights.sum()
    return weights


def assess(weights: Floats | None) -> Weights:
    if weights is None:
        return Weights()
    return Weights(1 / float(np.square(weights).sum()), _pareto_k(weights), float(weights.max()))


def _pareto_k(weights: Floats) -> float:
    """Zhang and Stephens's (2009) fit to the largest weights, as in Pareto-smoothed importance sampling."""
    count = math.ceil(min(len(weights) / 5, 3 * math.sqrt(len(weights))))
    if count < 5:
        return math.nan
    tail = np.sort(np.partition(weights, -count - 1)[-count - 1 :])
    excess = tail[tail > tail[0] * (1 + 1e-9) + 1e-300] - tail[0]  # differences from rounding alone are no tail
    count = len(excess)
    if count < 5:
        return math.nan
    points = 30 + math.isqrt(count)
    grid = 1 / excess[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * excess[int(count / 4 + 0.5) - 1])
    grid = grid[grid != 0]
    shapes = np.array([np.log1p(-theta * excess).mean() for theta in grid])
    fit = count * (np.log(-grid / shapes) - shapes - 1)
    k = np.log1p(-np.average(grid, weights=np.exp(fit - fit.max())) * excess).mean()
    return float(count * k + 5) / (count + 10)  # a weak prior at 0.5


def describe_weighted(series: Sequence[Floats], weights: Floats | None, ess: float) -> Statistics:
    """Self-normalised estimates from independent draws. A draw of weight zero takes no part, whatever its value."""
    if weights is None:
        return Statistics()
    values = np.concatenate(series, dtype=np.float64)
    if not weights.all():
        values[weights == 0] = values[weights.argmax()]
    found = census(values)
    counted = Statistics(whole=found.whole, nans=found.nans, infinities=found.infinities)
    if found.nans:
        return counted
    if found.low == found.high:
        return constant_at(found.low, counted, several=ess > 1)
    mean, sd, mcse = found.low + found.high, math.nan, math.nan
    if not found.infinities:
        scale = unit_scale(max(-found.low, found.high))
        mean, variance, error = _moments(values * scale, weights)
        sd = math.sqrt(variance * ess / (ess - 1)) / scale if ess > 1 else math.nan
        mean, mcse = mean / scale, math.sqrt(error) / scale
    ordered, order = ranks.sort(values)
    cuts = np.array([*QUANTILES.values()])
    _write_quantiles_and_scores(ordered, order, weights, cuts, values)
    counted = replace(counted, mean=mean, sd=sd, **dict(zip(QUANTILES, cuts.tolist(), strict=True)))
    if len(values) < FEWEST_FOR_ESS:
        return counted
    rhat = _rhat(values, weights, [len(chain) for chain in series])
    below = ([chain <= cut for chain in series] for cut in (counted.q5, counted.q95))
    tails = [_moments(np.concatenate(chains, out=values), weights) for chains in below]
    tail = min((variance / error for _, variance, error in tails if error > 0), default=math.nan)
    return replace(counted, rhat=rhat, ess_bulk=ess, ess_tail=tail, mcse_mean=mcse)


@compiled
def _moments(values: Floats, weights: Floats) -> tuple[float, float, float]:
    """The weighted mean, the variance, and the squared standard error of that mean."""
    total = shift = variance = error = 0.0
    for place in range(len(values)):
        total += weights[place]
        shift += weights[place] * (values[place] - values[0])
    mean = values[0] + shift / total
    for place in range(len(values)):
        share, square = weights[place] / total, (values[place] - mean) ** 2
        variance += share * square
        error += share * share * square
    return mean, variance, error


@compiled
def _write_quantiles_and_scores(
    ordered: Floats, order: ranks.Order, weights: Floats, cuts: Floats, out: Floats
) -> None:
    """Turn ascending probabilities in `cuts` into quantiles, and write the normal scores of the weighted ranks."""
    count, start, cut, before, through = len(ordered), 0, 0, 0.0, 0.0
    for stop in range(1, count + 1):
        through += weights[order[stop - 1]]
        if stop == count or ordered[stop] != ordered[start]:
            while cut < len(cuts) and through >= cuts[cut]:
                cuts[cut] = ordered[start]
                cut += 1
            score = ranks.normal_quantile(min(max((before + through) / 2, 1e-10), 1 - 1e-10))
            for place in range(start, stop):
                out[order[place]] = score
            start, before = stop, through


def _rhat(scores: Floats, weights: Floats, lengths: list[int]) -> float:
    """From the weighted means and variances of the half chains."""
    edges = np.cumsum([0, *(part for length in lengths for part in (length // 2, length - length // 2))])
    halves = [_moments(scores[start:stop], weights[start:stop]) for start, stop in pairwise(edges) if stop > start]
    means, variances, _ = np.array(halves).T
    within = float(variances.mean())
    return math.sqrt(1 + float(means.var(ddof=1)) / within) if within > 0 else math.nan
