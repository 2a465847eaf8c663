"""Traces: each draw against its iteration, in one row for each variable."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from samplers.draws import Chain, Floats
from workbench.plots import layout
from workbench.plots.blocks import COUNT, HIGH, LOW, SUM, Blocks
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Band, Chart, Dots, Figure, Key, Line, Mark, Scale
from workbench.plots.frame import ink, pen
from workbench.plots.painting import on_screen
from workbench.plots.panel import Panel
from workbench.plots.plotter import DIVERGENT, Plotter, Request, Zoom
from workbench.plots.spans import Span, extent, union
from workbench.scene import warm_up_of

_LOWEST_ROW = 40  # pixels
_FULL_DETAIL = 8  # chains times rows; more than this are drawn more coarsely
_WIDEST = 750  # pixels; a wider panel has no more points
_REACH = 6  # pixels from the edge of the burn-in within which it can be seized


class _Detail(NamedTuple):
    size: int  # draws to a point
    dotted: bool
    bold: bool


def _detail(draws: float, width: int, lines: int) -> _Detail:
    """As much as the pixels can show and a frame has time for, with `draws` across `width` pixels on each line."""
    points = min(width, _WIDEST) / max(1, lines / _FULL_DETAIL) ** 0.7
    size = 1 if draws <= 2.8 * points else 1 << math.ceil(math.log2(2.2 * draws / points))
    dotted = width > 4.5 * draws and draws * lines <= 2000
    return _Detail(size, dotted, dotted and draws * lines <= 420)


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
        burn_in = self.start, min(self.burnt + overlap, self.stop), self.paleness
        kept = max(self.burnt, self.start), self.stop, 1.0
        return [part for part in (burn_in, kept) if part[0] < part[1]]

    def raw(self, detail: _Detail) -> list[Mark]:
        marks: list[Mark] = []
        for start, stop, opacity in self.parts(overlap=1):
            x, y = self.iterations(np.arange(start, stop, dtype=float)), self.values[start:stop]
            marks.append(Line(x, y, self.colour, 0.85 * opacity, 1 + 0.4 * detail.bold, self.name, detail.bold))
            if detail.dotted or len(self.values) == 1:
                marks.append(Dots(x, y, self.colour, opacity, 3.2 + detail.bold))
        if self.running and len(self.values):
            last = self.iterations(np.array([len(self.values) - 1.0]))
            marks.append(Dots(last, self.values[-1:], self.colour, size=8, shape="head"))
        return marks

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
                ranges.append(
                    Line(
                        x,
                        edge,
                        self.colour,
                        (0.55 if fill else 0.35) * opacity,
                        name=f"{self.name}, {word} of {size:,}",
                    )
                )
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
        legend = [Key("line", f"mean of every {detail.size:,} draws"), Key("band", "their range")] * (detail.size > 1)
        if len(divergent := self._divergences(request, view, width)):
            floor = (request.zooms.get(charts[0].key, Zoom()).y or charts[0].y.span).at(0.06)
            charts[0].marks.append(Dots(divergent, floor + 0 * divergent, request.theme.error, size=6, shape="cross"))
            legend.insert(0, Key("cross", "divergence", request.theme.error))
        legend[:0] = request.left_out(len(names)) + [Key("none", "unweighted")] * request.scene.draws.weighted
        legend += [Key("none", "zoom in for every draw")] * (detail.size > 1 and not request.final)
        self._blocks.sweep()
        return Figure(charts, linked=True, legend=tuple(legend), crops_burn_in=any(cropped))

    def _row(self, request: Request, name: str, view: Span, detail: _Detail) -> tuple[Chart, bool]:
        """And whether much of the burn-in's range is out of view."""
        series = [_Series(request, chain, name, self._blocks, view) for chain in request.chains]
        whole = union(one.extent(0) for one in series)
        needed = union(one.extent(one.fitted) for one in series) or whole
        y = Scale(name, self.fit(name, needed or extent(request.starts(name))))
        marks = request.shades(name)
        if detail.size == 1:
            marks += [mark for one in series for mark in one.raw(detail)]
        else:
            # Short buckets of several chains make outlines so jagged that they fill the band by themselves.
            filled = len(series) <= 2 or (len(series) <= 8 and detail.size >= 64)
            fill = filled * 0.17 / len(series) ** 0.8
            ranges, means = zip(*(one.summarised(detail.size, fill) for one in series), strict=True)
            marks += [mark for some in ranges + means for mark in some]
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


class TracePanel(Panel):
    title = "Trace"
    explanation = (
        "Each draw against its iteration. Chains that mix well overlap and look alike all along. "
        "Drag the edge of the burn-in to move it."
    )
    plotter = Traces
    has_handles = True
    period, rest = 0.0, 3.0
    burn_in_dragged = Signal(int)
    fit_toggled = Signal()

    def offer(self) -> str:
        if self.scene and self.scene.fit_burn_in:
            return "Zoom in to the kept draws"
        return "Zoom out to the burn-in" * self.figure.crops_burn_in

    def take_offer(self) -> None:
        self.fit_toggled.emit()

    def _edge(self) -> tuple[int, bool]:
        """The last iteration that is left out, and whether it is the warm-up that reaches so far."""
        assert self.scene is not None
        warm = warm_up_of(self.scene.draws)
        return max(self.scene.burn_in, warm), warm > self.scene.burn_in

    def _edge_pixel(self) -> float:
        """Where the edge is seized. If it is out of view, that is at the border."""
        frame = self.canvas.plots[0].frame
        return float(round(min(max(frame.across(self._edge()[0]), frame.rect.left()), frame.rect.right())))

    def _has_edge(self) -> bool:
        """Independent draws have no burn-in."""
        return bool(self.canvas.plots and self.scene and (self.scene.burn_in or not self.scene.draws.independent))

    def paint_handles(self, painter: QPainter) -> None:
        if not self._has_edge():
            return
        theme, plots, (edge, warm_up), at = self.theme, self.canvas.plots, self._edge(), self._edge_pixel()
        if edge < plots[0].frame.x.low and (plots[0].axes[0].zoomed or not on_screen(painter)):
            return
        for plot in plots:
            painter.fillRect(plot.rect.adjusted(0, 0, at - plot.rect.right(), 0), ink(theme.muted, 0.07))
        top, bottom = plots[0].rect.top(), plots[-1].rect.bottom()
        colour = theme.muted if self.dragged is None else theme.accent
        beyond = edge > plots[0].frame.x.high
        painter.setPen(pen(colour, dashed=beyond))
        painter.drawLine(QLineF(at + 0.5, top, at + 0.5, bottom))
        painter.setPen(pen(colour))
        if on_screen(painter):
            middle = (top + bottom) // 2
            painter.setBrush(QColor(theme.raised))
            painter.drawRoundedRect(QRectF(at - 3.5, middle - 10.5, 8, 21), 3, 3)
            painter.drawLines([QLineF(at + shift, middle - 4, at + shift, middle + 4) for shift in (-0.5, 1.5)])
        text = f"{'warm-up' if warm_up else 'burn-in'} {'until ' * beyond}{edge:,}" if edge else "no burn-in"
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        label = QRectF(at - width - 1 if at - width > plots[0].rect.left() else at + 2, top, width, 14)
        painter.fillRect(label, ink(theme.base, 0.75))
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)

    def handle_at(self, point: QPointF) -> int | None:
        plots = self.canvas.plots
        if not self._has_edge() or not plots[0].rect.top() <= point.y() <= plots[-1].rect.bottom():
            return None
        if plots[0].axes[0].zoomed and not plots[0].frame.x.low <= self._edge()[0] <= plots[0].frame.x.high:
            return None
        return 0 if abs(point.x() - self._edge_pixel()) <= _REACH else None

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor if self.handle_at(point) is None else Qt.CursorShape.SplitHCursor

    def drag(self, handle: int, point: QPointF) -> None:
        if not self.canvas.plots:
            return
        frame = self.canvas.plots[0].frame
        iteration = min(max(frame.values(point)[0], frame.x.low), frame.x.high)
        digits = math.floor(math.log10(max(2 * frame.x.width / frame.rect.width(), 1)))  # no more than a pixel tells
        self.burn_in_dragged.emit(max(0, int(round(iteration, -digits))))
        self.canvas.viewport().update()
