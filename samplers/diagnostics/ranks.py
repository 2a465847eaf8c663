"""Rank normalisation: each draw becomes the normal quantile of its average rank (Vehtari and others, 2021)."""

import math

import numpy as np
from numpy.typing import NDArray

from samplers.compiling import compiled
from samplers.draws import Floats

Order = NDArray[np.uint32]

# Wichura's algorithm AS 241: numerators and denominators, highest power first, for the centre and the tails.
# fmt: off
_RATIONALS = np.array([
    [2.5090809287301226727e3, 3.3430575583588128105e4, 6.7265770927008700853e4, 4.5921953931549871457e4,
     1.3731693765509461125e4, 1.9715909503065514427e3, 1.3314166789178437745e2, 3.3871328727963666080],
    [5.2264952788528545610e3, 2.8729085735721942674e4, 3.9307895800092710610e4, 2.1213794301586595867e4,
     5.3941960214247511077e3, 6.8718700749205790830e2, 4.2313330701600911252e1, 1.0],
    [7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1, 1.27045825245236838258,
     3.64784832476320460504, 5.76949722146069140550, 4.63033784615654529590, 1.42343711074968357734],
    [1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2, 1.48103976427480074590e-1,
     6.89767334985100004550e-1, 1.67638483018380384940, 2.05319162663775882187, 1.0],
])
# fmt: on


@compiled
def normal_quantile(p: float) -> float:
    """Exact to rounding for p and 1 - p over 1e-11, which ranks are. SciPy's cannot be called from a cached kernel."""
    q = p - 0.5
    if abs(q) <= 0.425:
        row, r, factor = 0, 0.180625 - q * q, q
    else:
        row, r, factor = 2, math.sqrt(-math.log(p if q < 0 else 1 - p)) - 1.6, math.copysign(1.0, q)
    above = below = 0.0
    for power in range(8):
        above = above * r + _RATIONALS[row, power]
        below = below * r + _RATIONALS[row + 1, power]
    return factor * above / below


@compiled
def _score(before: int, through: int, count: int) -> float:
    """The score of tied draws that take the ranks `before` + 1 to `through`."""
    return normal_quantile(((before + through + 1) / 2 - 0.375) / (count + 0.25))


@compiled
def _gather(values: Floats, order: Order, out: Floats) -> None:
    for place in range(len(order)):
        out[place] = values[order[place]]


def sort(values: Floats) -> tuple[Floats, Order]:
    """The values in ascending order, and where each came from."""
    order = np.argsort(values).astype(np.uint32)
    ordered = np.empty_like(values)
    _gather(values, order, ordered)
    return ordered, order


@compiled
def write_scores(ordered: Floats, order: Order, out: Floats) -> None:
    """Write each draw's normal score at the draw's own place in `out`."""
    count, start = len(ordered), 0
    for stop in range(1, count + 1):
        if stop == count or ordered[stop] != ordered[start]:
            score = _score(start, stop, count)
            for place in range(start, stop):
                out[order[place]] = score
            start = stop


@compiled
def write_folded_scores(ordered: Floats, order: Order, median: float, out: Floats) -> None:
    """The same for distances from `median`. Walking in from both ends meets them in order, with no second sort."""
    count = len(ordered)
    low, high = 0, count - 1
    while low <= high:
        was_low, was_high = low, high
        farthest = max(abs(ordered[low] - median), abs(ordered[high] - median))
        while low <= high and not abs(ordered[low] - median) < farthest:
            low += 1
        while low <= high and not abs(ordered[high] - median) < farthest:
            high -= 1
        score = _score(high - low + 1, was_high - was_low + 1, count)
        for place in range(was_low, low):
            out[order[place]] = score
        for place in range(high + 1, was_high + 1):
            out[order[place]] = score
