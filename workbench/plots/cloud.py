"""Pairs of values as marks: dots while they are few, and then an image in which chains share the pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats
from workbench.plots.binning import JITTER, STRIDES, Histogram
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Dots, Mark, Raster
from workbench.plots.spans import Span

MOST_DOTS = 4000


class Pairs(NamedTuple):
    """One chain's share of a cloud."""

    x: Floats
    y: Floats
    log_weights: Floats | None
    colour: str
    name: str
    lineage: object

    def part(self, start: int, stop: int | None = None) -> "Pairs":
        weights = None if self.log_weights is None else self.log_weights[start:stop]
        x, y = self.x[start:stop], self.y[start:stop]
        return self._replace(x=x, y=y, log_weights=weights, lineage=(self.lineage, start))


class View(NamedTuple):
    x: Span
    y: Span
    shape: tuple[int, int]  # cells, as (y, x)
    jitter: tuple[bool, bool]  # whole numbers are spread out, or they would hide one another


class Cloud:
    def __init__(self) -> None:
        self._histograms: FigureCache[Histogram] = FigureCache()
        self._counted: list[int] = []
        self._raster: tuple[object, Raster] | None = None
        self.outside = 0  # how many of the last pairs were out of view

    def marks(self, chains: list[Pairs], view: View, total: int, strength: float = 1.0) -> list[Mark]:
        """`total` counts the pairs of every cloud on the chart, so that they all look alike."""
        marks = self._dots(chains, view, total, strength) if total <= MOST_DOTS else self._image(chains, view, strength)
        self._histograms.sweep()
        return marks

    def _dots(self, chains: list[Pairs], view: View, total: int, strength: float) -> list[Mark]:
        size, opacity = np.interp(total, (100, MOST_DOTS), (5, 3)), np.interp(total, (100, MOST_DOTS), (0.8, 0.6))
        logs = np.hstack([[], *(pairs.log_weights for pairs in chains if pairs.log_weights is not None)])
        logs = logs[np.isfinite(logs)]
        typical = np.logaddexp.reduce(logs) - np.log(len(logs))
        layers = 8 if len(chains) <= 8 and total > 400 else 1  # interleaved, so that no chain is always on top
        marks: list[list[Mark]] = [[] for _ in range(layers)]
        self.outside = 0
        for index, pairs in enumerate(chains):
            x, y = _spread(pairs.x, 0, view), _spread(pairs.y, 1, view)
            self.outside += int(((x < view.x.low) | (x > view.x.high) | (y < view.y.low) | (y > view.y.high)).sum())
            sizes = np.full(len(x), size)
            if pairs.log_weights is not None:  # area in proportion to weight
                sizes = np.clip(size * np.exp(np.nan_to_num(pairs.log_weights - typical, nan=-np.inf) / 2), 1, 14)
            for layer, some in enumerate(marks):
                rows = slice(layer, None, layers)
                dots = Dots(x[rows], y[rows], pairs.colour, opacity * strength, sizes[rows], pairs.name)
                some.insert((index + layer) % (len(some) + 1), dots)
        return [mark for some in marks for mark in some]

    def _image(self, chains: list[Pairs], view: View, strength: float) -> list[Mark]:
        lengths = [len(pairs.x) for pairs in chains]
        key = view, tuple(pairs.lineage for pairs in chains)
        if any(now < before for now, before in zip(lengths, self._counted, strict=False)):
            self._histograms.sweep()  # a histogram cannot give rows back
        self._counted = lengths
        histogram = self._histograms.get(key, lambda: Histogram(*view))
        for source, pairs in enumerate(chains):
            histogram.extend(source, pairs.x, pairs.y, pairs.log_weights)
        self.outside = histogram.outside
        if not histogram.weights.any():
            return []
        colours = [pairs.colour for pairs in chains]
        if self._raster is None or self._raster[0] != (key, lengths, colours, strength):
            pixels = _pixels(histogram, colours, sum(lengths), strength)
            self._raster = (key, lengths, colours, strength), Raster(pixels, view.x, view.y)
        return [self._raster[1]]


def _spread(values: Floats, axis: int, view: View) -> Floats:
    return values + view.jitter[axis] * JITTER * (np.arange(len(values)) * STRIDES[axis] % 1 - 0.5)


def _pixels(histogram: Histogram, colours: list[str], count: int, opacity: float) -> NDArray[np.uint32]:
    """A lone draw is faint but visible, and opacity grows from there to the density at which most draws lie."""
    draws = (histogram.weights * (count / histogram.total)).astype(np.float32)
    dense = max(float(np.square(draws).sum() / draws.sum()) * 1.5, 3)
    sparse = count < draws.size / 2
    lone = 0.75 if sparse else float(np.interp(np.log10(dense), (0.5, 2.5), (0.6, 0.36)))
    alpha = lone * np.sqrt(np.minimum(draws, 1)) + (1 - lone) * np.sqrt(np.clip((draws - 1) / (dense - 1), 0, 1))
    palette = np.array([int(colour[1:], 16) for colour in colours], np.uint32)
    pixels = (alpha * (255 * opacity)).astype(np.uint32) << 24 | palette.take(histogram.owners)
    if sparse:
        _widen(pixels)
        _widen(pixels.T)
    return pixels


def _widen(pixels: NDArray[np.uint32]) -> None:
    """Spill each pixel into the rows beside it at half its opacity, so that a draw still looks like a dot."""
    faded = (pixels >> 1 & 0x7F000000) | (pixels & 0xFFFFFF)
    np.maximum(pixels[1:], faded[:-1], out=pixels[1:])  # opacity is the highest byte
    np.maximum(pixels[:-1], faded[1:], out=pixels[:-1])
