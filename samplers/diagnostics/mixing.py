"""R-hat, autocorrelation and effective sample size of rows of draws, as R's posterior defines them."""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from samplers.compiling import Function, cached, compiled
from samplers.draws import Floats

_DIRECT_LAGS = 256  # beyond about this many, one FFT is cheaper than a product for each lag
_TILE = 2048  # draws that stay in the processor's nearest cache while every lag passes over them
_FFT_VALUES = 1 << 20  # short rows are transformed together, up to this many values


def _summing(function: Function) -> Function:
    """Like `compiled`, but free to add in any order, which lets sums use vector instructions."""
    compiler: Callable[..., Any] = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    return cast(Function, cached(compiler(function), function))


@_summing
def _sum(values: Floats) -> float:
    total = 0.0
    for place in range(len(values)):
        total += values[place]
    return total


@_summing
def _dot(left: Floats, right: Floats) -> float:
    """Over the length of `right`. BLAS would start threads of its own."""
    total = 0.0
    for place in range(len(right)):
        total += left[place] * right[place]
    return total


@compiled
def _centre(rows: Floats, means: Floats) -> tuple[float, float]:
    count, length = rows.shape
    squares = 0.0
    for index in range(count):
        row = rows[index]
        means[index] = 0.0
        for shift in range(2):  # by the first draw, so that constants and large offsets lose nothing; then by the mean
            by = _sum(row) / length if shift else row[0]
            means[index] += by
            for place in range(length):
                row[place] -= by
        squares += _dot(row, row)
    total = spread = 0.0
    for index in range(count):
        total += means[index] - means[0]
    for index in range(count):
        spread += (means[index] - means[0] - total / count) ** 2
    return squares / (count * length), spread / max(count - 1, 1)


@compiled
def _add_lagged_products(rows: Floats, first: int, stop: int, out: Floats) -> None:
    count, length = rows.shape
    for index in range(count):
        row = rows[index]
        for start in range(0, length, _TILE):
            for lag in range(first, stop):
                out[lag] += _dot(row[start:], row[start + lag : start + lag + _TILE])


def _all_lagged_products(rows: Floats, lags: int) -> Floats:
    needed = rows.shape[1] + lags
    size = min(odd << ((needed - 1) // odd).bit_length() for odd in (1, 3, 5, 9, 15, 25))
    power = np.zeros(size // 2 + 1)
    together = max(1, _FFT_VALUES // size)
    for start in range(0, len(rows), together):
        parts = np.fft.rfft(rows[start : start + together], size).view(np.float64)
        for row in np.square(parts, out=parts):
            power += row[::2]
            power += row[1::2]
    return np.fft.irfft(power, size)[:lags]


@compiled
def _geyer(products: Floats, known: int, length: int, base: float, scale: float) -> float:
    """Autocorrelation time by Geyer's initial monotone sequence; NaN if it needs more than the `known` lags.

    The autocorrelation at a lag is `base + scale * products[lag]`.
    """
    lag, total, even = 0, 0.0, 1.0
    pair = least = even + base + scale * products[1]
    while lag < length - 5 and pair > 0:
        least = min(least, pair)
        total += least
        lag += 2
        if lag + 1 >= known:
            return math.nan
        even = base + scale * products[lag]
        pair = even + base + scale * products[lag + 1]
    if lag == 0:
        return 2.0  # posterior's cautious answer for draws that alternate
    return 2 * total - 1 + (even if even > 0 or pair >= 0 else 0.0)


class Centred:
    """Finite draws shaped (rows, length), contiguous. Each row's mean is taken out of them, in place."""

    def __init__(self, rows: Floats) -> None:
        self.rows = rows
        self.means = np.empty(len(rows))
        self.within, self.between = _centre(rows, self.means)  # variances, over the length and over rows - 1

    def rhat(self) -> float:
        length = self.rows.shape[1]
        if self.within == 0:
            return math.inf if self.between > 0 else math.nan
        return math.sqrt((1 + self.between / self.within) * (length - 1) / length)

    def ess(self) -> float:
        size, length = self.rows.size, self.rows.shape[1]
        variance = self.within + self.between
        if not variance > 0:
            return math.nan
        base, scale = 1 - self.within * length / (length - 1) / variance, 1 / (size * variance)
        products, known, time = np.zeros(_DIRECT_LAGS), 0, math.nan
        while math.isnan(time):
            stop = min(max(2 * known, 8), length)
            # Decay is seldom faster than geometric, so a correlation this high will outlast the direct lags.
            last = base + scale * products[known - 1] if known else 0.0
            if stop > _DIRECT_LAGS or last > 0.02 ** (known / _DIRECT_LAGS):
                # Padding for every lag doubles the FFT. Rows that agree and decay steadily need far fewer.
                enough = 60 * known / max(1 - last, 1e-9) if base < 0.02 else math.inf
                known = int(enough) if known < enough < length / 4 else length
                products = _all_lagged_products(self.rows, known)
            else:
                _add_lagged_products(self.rows, known, stop, products)
                known = stop
            time = _geyer(products, known, length, base, scale)
        return size / max(time, 1 / math.log10(size))


def autocorrelation(series: Floats, lags: int) -> Floats:
    """At lags 0 to `lags`, or to the last that the series has. NaN if the series is constant or not finite."""
    count = min(lags + 1, len(series))
    reach = float(series.max()) - float(series.min()) if count else 0.0
    if not 0 < reach < math.inf:
        return np.full(count, math.nan)
    rows = Centred(np.multiply(series, unit_scale(reach), dtype=np.float64)[None]).rows
    if count > 4 * _DIRECT_LAGS:
        products = _all_lagged_products(rows, count)
    else:
        _add_lagged_products(rows, 0, count, products := np.zeros(count))
    return products / products[0]


def unit_scale(size: float) -> float:
    """The power of two that brings `size` near 1. Scaling by it is exact, and keeps squares within range."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))
