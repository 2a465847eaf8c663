"""Histograms that take in only the rows that are new."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats
from workbench.plots.spans import Span

JITTER = 0.6  # the width over which a whole number is spread
STRIDES = 0.7548776662466927, 0.5698402909980532  # their multiples, modulo 1, cover the square evenly


class Histogram:
    """Weight by cell, shaped (y, x). Each cell has an owner: a source drawn in proportion to its share of the cell."""

    def __init__(self, x: Span, y: Span, shape: tuple[int, int], jitter: tuple[bool, bool] = (False, False)) -> None:
        self.weights = np.zeros(shape)
        self.owners = np.zeros(shape, np.uint16)
        self.total = 0.0  # the weight of all finite rows, inside or not
        self.outside = 0  # how many finite rows fell in no cell
        self._grid = np.array([x.low, shape[1] / x.width, y.low, shape[0] / y.width, *(JITTER * np.array(jitter))])
        self._rows: dict[int, int] = {}
        self._heaviest = -np.inf  # the log weight that counts as 1

    def extend(self, source: int, x: Floats, y: Floats | None = None, log_weights: Floats | None = None) -> None:
        """The arrays begin with those that `source` gave before. Without `y`, every row has y = 0."""
        done = self._rows.get(source, 0)
        if len(x) <= done:
            return
        self._rows[source] = len(x)
        if log_weights is not None:
            new = log_weights[done:]
            heaviest = max(self._heaviest, np.max(new, initial=-np.inf, where=np.isfinite(new)))
            if heaviest > self._heaviest:
                self.weights *= np.exp(self._heaviest - heaviest)
                self.total *= np.exp(self._heaviest - heaviest)
                self._heaviest = heaviest
        y = np.broadcast_to(0.0, len(x)) if y is None else y
        log_weights = x[:0] if log_weights is None else log_weights
        total, outside = _kernel()(
            x, y, log_weights, self._heaviest, done, self._grid, source, self.weights, self.owners
        )
        self.total += total
        self.outside += outside


def warm_up() -> None:
    """Fill the cache of compiled code."""
    _kernel()


@cache
def _kernel() -> Callable[..., tuple[float, int]]:
    """`_add`, compiled once for arrays of any stride. NumPy takes five times as long, which shows when zooming."""
    from numba import types

    from samplers.compiling import compiled

    series = types.Array(types.float64, 1, "A", readonly=True)
    whole, real = types.int64, types.float64
    kernel: Any = compiled(_add)
    kernel.compile((series, series, series, real, whole, real[::1], whole, real[:, ::1], types.uint16[:, ::1]))
    kernel.disable_compile()
    return kernel


def _add(
    x: Floats,
    y: Floats,
    log_weights: Floats,
    heaviest: float,
    start: int,
    grid: Floats,
    source: int,
    weights: Floats,
    owners: NDArray[np.uint16],
) -> tuple[float, int]:
    height, width = weights.shape
    left, x_scale, bottom, y_scale, x_jitter, y_jitter = grid[0], grid[1], grid[2], grid[3], grid[4], grid[5]
    state = np.uint64(start * 7919 + source * 104729 + 1)
    total, outside = 0.0, 0
    for row in range(start, len(x)):
        weight = np.exp(log_weights[row] - heaviest) if len(log_weights) else 1.0
        across, up = x[row] - left, y[row] - bottom
        if x_jitter or y_jitter:
            across += x_jitter * (row * STRIDES[0] - np.floor(row * STRIDES[0]) - 0.5)
            up += y_jitter * (row * STRIDES[1] - np.floor(row * STRIDES[1]) - 0.5)
        across, up = across * x_scale, up * y_scale
        if not 0 < weight <= 1:
            continue
        if 0 <= across < width and 0 <= up < height:
            cell = np.uint32(up), np.uint32(across)
            weights[cell] += weight
            total += weight
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            if np.int64(state >> np.uint64(11)) * weights[cell] < weight * 2.0**53:
                owners[cell] = source
        elif np.isfinite(x[row]) and np.isfinite(y[row]):
            total += weight
            outside += 1
    return total, outside
