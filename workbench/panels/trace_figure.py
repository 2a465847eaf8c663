"""What the trace shows: each draw against its iteration, in one row for each variable."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Chain, Floats
from workbench.plots import layout
from workbench.plots.blocks import COUNT, HIGH, LOW, SUM, Blocks
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Band, Chart, Dots, Figure, Key, Line, Mark, Scale
from workbench.plots.plotter import DIVERGENT, Plotter, Request, Zoom
from workbench.plots.spans import Span, extent, union

_LOWEST_ROW = 40  # pixels
_FULL_DETAIL = 8  # chains times rows; more than this are drawn more coarsely
_MOST_IN_LINE = 12_000  # draws; the lines of more would be so dense that the last chain hid the others
_WIDEST = 750  # pixels; a wider panel has no more points


class _Detail(NamedTuple):
    size: int  # draws to a point
    outlined: bool = False  # each chain is its range and its mean, and not a line through its draws
    dotted: bool = False
    bold: bool = False


def _detail(draws: float, width: int, lines: int) -> _Detail:
    """As much as the pixels can show and a frame has time for, with `draws` across `width` pixels on each line."""
    points = min(width, _WIDEST) / max(1, lines / _FULL_DETAIL) ** 0.7
    if draws <= 2.8 * points:
        dotted = width > 4.5 * draws and draws * lines <= 2000
        return _Detail(1, dotted=dotted, bold=dotted and draws * lines <= 420)
    outlined = draws > _MOST_IN_LINE or lines > 2 * _FULL_DETAIL
    size = 2.2 * draws / points if outlined else max(0.8 * draws / min(width, _WIDEST), 4)
    return _Detail(1 << math.ceil(math.log2(size)), outlined)


def _extremes(values: Floats, start: int, stop: int, size: int) -> NDArray[np.intp]:
    """The rows of the least and the greatest of each `size`, in order; a line through them looks like one through all.

    Where all are the same, a row comes twice. Cuts are at multiples of `size`, so the line stays still as it grows.
    """
    first, last = -(-start // size) * size, stop // size * size
    if size == 1 or first >= last:
        return np.arange(start, stop)
    buckets = values[first:last].reshape(-1, size)
    finite = np.isfinite(buckets)
    ends = np.where(finite, buckets, np.inf).argmin(axis=1), np.where(finite, buckets, -np.inf).argmax(axis=1)
    rows = np.sort(np.stack(ends, axis=1), axis=1) + np.arange(first, last, size)[:, None]
    return np.concatenate([np.arange(start, first), rows.ravel(), np.arange(last, stop)])


class _Series:
    """One variable of one chain."""

    def __init__(self, request: Request, chain: Chain, name: str, blocks: FigureCache[Blocks], view: Span) -> None:
        self.rows, self.burnt = request.thinned(chain)
        self.values = self.rows.values[request.scene.draws.columns[name]]
        self.blocks = blocks.get((self.rows.lineage, name), Blocks)
        self.blocks.extend(self.values)
        self.colour, self.name = request.colour(chain), f"chain {chain.number}"
        self.running = chain.sampling is not None and request.running
        self.paleness = request.paleness
        self.fitted = request.first_fitted(self.rows, self.burnt)
        low, high = ((end - self.rows.first) / self.rows.step for end in view)
        self.start, self.stop = max(math.floor(low), 0), min(math.ceil(high) + 1, len(self.values))

    def iterations(self, rows: Floats) -> Floats:
        return self.rows.first + rows * self.rows.step

    def extent(self, first: int) -> Span | None:
        """Of the rows in view, from `first` on."""
        if max(first, self.start) >= self.stop:
            return None
        return extent(self.blocks.total(max(first, self.start), self.stop)[[LOW, HIGH], 0])

    def parts(self, overlap: int) -> list[tuple[int, int, float]]:
        """The burn-in and the kept rows that are in view, each with its opacity."""
        burn_in = self.start, min(self.burnt and self.burnt + overlap, self.stop), self.paleness
        kept = max(self.burnt, self.start), self.stop, 1.0
        return [part for part in (burn_in, kept) if part[0] < part[1]]

    def line(self, detail: _Detail) -> tuple[list[Mark], list[Mark]]:
        """Through the draws; and, to go above every chain's line, where the chain stood still and where it is now."""
        lines: list[Mark] = []
        above: list[Mark] = []
        for start, stop, opacity in self.parts(overlap=1):
            rows = _extremes(self.values, start, stop, detail.size)
            x, y, strength = self.iterations(rows.astype(float)), self.values[rows], 0.85 if detail.size == 1 else 0.7
            lines.append(Line(x, y, self.colour, strength * opacity, 1 + 0.4 * detail.bold, self.name, detail.bold))
            if detail.dotted or len(self.values) == 1:
                lines.append(Dots(x, y, self.colour, opacity, 3.2 + detail.bold))
            elif detail.size > 1:
                still = np.flatnonzero(np.diff(rows) == 0)
                above.append(Dots(x[still], y[still], self.colour, opacity, 2))
        if self.running and len(self.values):
            last = self.iterations(np.array([len(self.values) - 1.0]))
            above.append(Dots(last, self.values[-1:], self.colour, size=8, shape="head"))
        return lines, above

    def summarised(self, size: int, fill: float) -> tuple[list[Mark], list[Mark]]:
        """The range, and the mean to go above every chain's range, of each `size` rows."""
        ranges: list[Mark] = []
        means: list[Mark] = []
        for start, stop, opacity in self.parts(overlap=0):
            rows, summary = self.blocks.buckets(start, stop, size)
            rows = np.hstack([start, rows, stop - 1])  # so that a single bucket has a length too
            summary = np.hstack([summary[:, :1], summary, summary[:, -1:]])
            x, low, high = self.iterations(rows), summary[LOW], summary[HIGH]
            if fill:
                ranges.append(Band(x, low, high, self.colour, fill * opacity))
            for edge, word in (low, "least"), (high, "greatest"):
                name = f"{self.name}, {word} of {size:,}"
                ranges.append(Line(x, edge, self.colour, (0.55 if fill else 0.35) * opacity, name=name))
            mean = np.clip(summary[SUM] / summary[COUNT], low, high)  # rounding can put it outside
            means.append(Line(x, mean, self.colour, opacity, name=f"{self.name}, mean of {size:,}"))
        return ranges, means


class Traces(Plotter):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: FigureCache[Blocks] = FigureCache()

    def forget(self) -> None:
        self._blocks = FigureCache()

    def draw(self, request: Request) -> Figure:
        names = request.names[: max(1, (request.size[1] - layout.HEADER - layout.BOTTOM) // _LOWEST_ROW)]
        view = next((zoom.x for zoom in request.zooms.values() if zoom.x), request.iterations().span)
        width = layout.areas(request.size, 1)[0].width
        draws = view.width / (min(chain.step for chain in request.chains) * request.scene.thin)
        detail = _detail(draws, width, len(request.chains) * len(names))
        charts, cropped = zip(*(self._row(request, name, view, detail) for name in names), strict=True)
        legend = [Key("line", f"mean of every {detail.size:,} draws"), Key("band", "their range")] * detail.outlined
        if len(divergent := self._divergences(request, view, width)):
            floor = (request.zooms.get(charts[0].key, Zoom()).y or charts[0].y.span).at(0.06)
            charts[0].marks.append(Dots(divergent, floor + 0 * divergent, request.theme.error, size=6, shape="cross"))
            legend.insert(0, Key("cross", "divergence", request.theme.error))
        legend[:0] = request.left_out(len(names)) + [Key("none", "unweighted")] * request.scene.draws.weighted
        legend += [Key("none", "zoom in for every draw")] * (detail.outlined and not request.final)
        self._blocks.sweep()
        return Figure(charts, linked=True, legend=tuple(legend), crops_burn_in=any(cropped))

    def _row(self, request: Request, name: str, view: Span, detail: _Detail) -> tuple[Chart, bool]:
        """And whether much of the burn-in's range is out of view."""
        series = [_Series(request, chain, name, self._blocks, view) for chain in request.chains]
        whole = union(one.extent(0) for one in series)
        needed = union(one.extent(one.fitted) for one in series) or whole
        y = Scale(name, self.fit(name, needed or extent(request.starts(name))))
        marks = request.shades(name)
        if detail.outlined:
            # Short buckets of several chains make outlines so jagged that they fill the band by themselves.
            filled = len(series) <= 2 or (len(series) <= 8 and detail.size >= 64)
            layers = [one.summarised(detail.size, filled * 0.17 / len(series) ** 0.8) for one in series]
        else:
            layers = [one.line(detail) for one in series]
        marks += [mark for layer in zip(*layers, strict=True) for some in layer for mark in some]
        barren = needed is None and any(one.start < one.stop for one in series)
        cropped = whole is not None and not y.span.padded(0.25).covers(whole)
        return Chart(request.iterations(), y, marks, message="No finite values" * barren), cropped

    def _divergences(self, request: Request, view: Span, width: int) -> Floats:
        """Their iterations, with at most one to a pixel."""
        if DIVERGENT not in request.scene.draws.columns:
            return np.empty(0)
        found = [np.empty(0)]
        for chain in request.chains:
            flags = _Series(request, chain, DIVERGENT, self._blocks, view)
            size = 1 << int(view.width / flags.rows.step / width).bit_length()
            if max(flags.start, flags.burnt) < flags.stop:
                rows, summary = flags.blocks.buckets(max(flags.start, flags.burnt), flags.stop, size)
                found.append(flags.iterations(rows[summary[HIGH] > 0]))
        return np.unique(np.hstack(found))
