"""One chart on a canvas: pyqtgraph's axes and view box, and the marks between them."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsScene

from workbench.plots import layout
from workbench.plots.figure import Chart, Scale
from workbench.plots.frame import Frame, ink, pen
from workbench.plots.painting import on_screen, paint_mark
from workbench.plots.plotter import Zoom
from workbench.plots.spans import UNIT, Span
from workbench.plots.ticks import Ticks, ticks
from workbench.theme import Theme

_CENTRE = Qt.AlignmentFlag.AlignCenter


class Axis(pg.AxisItem):
    """Its own coordinates run from 0 to 1 over `home`, so that zooming works alike on values of any size."""

    def __init__(self, side: str, box: pg.ViewBox) -> None:
        self.picture: Any = None
        super().__init__(side, linkView=box, maxTickLength=3)
        self.setStyle(hideOverlappingLabels=40, tickTextOffset=2, textFillLimits=[(0, 2.0)], tickAlpha=255)
        self.home = UNIT
        self.zoomed = False
        self.marked = Ticks([], [])
        self._marked_for: object = None

    @property
    def span(self) -> Span:
        return Span(*map(self.home.at, self.range)).padded(0) if self.zoomed else self.home

    def mark(self, scale: Scale, pixels: float) -> None:
        span, shown = self.span, Span(*self.range)
        wanted = span, shown, scale.whole, scale.names, pixels
        if wanted == self._marked_for:
            return
        self._marked_for = wanted
        if scale.names:
            self.marked = Ticks([span.share(at) for at, _ in scale.names], [name for _, name in scale.names])
        else:
            upright = self.orientation == "left"
            self.setTickDensity(1.9 if upright else 1.5)
            step = max(self.tickSpacing(0, span.width, pixels)[0][0], scale.whole)
            self.marked = ticks(span, step, 6 if upright else 11)
        marks = list(zip(self.marked.shares, self.marked.labels, strict=True))
        crowded = self.orientation == "bottom" and sum(7 * len(label) + 8 for _, label in marks) > pixels
        marks = [mark for mark in marks[:: 1 + crowded] if 0 <= mark[0] <= 1.001 and self._has_room(*mark, pixels)]
        self.setTicks([[(shown.at(share), label) for share, label in marks]])

    def _has_room(self, share: float, label: str, pixels: float) -> bool:
        """Whether the label stays clear of the row above, or of the panel's right edge."""
        overhang = 2 if self.orientation == "left" else 3.3 * len(label) - layout.RIGHT
        return (1 - share) * pixels >= overhang

    def paint(self, painter: QPainter, *_: object) -> None:
        # pyqtgraph replays a QPicture, which comes out at the wrong size on a device with another resolution.
        if self.picture is None:
            self.picture = self.generateDrawSpecs(painter)
        if self.picture is not None:
            self.drawPicture(painter, *self.picture)


class Box(pg.ViewBox):
    """Where rows share their x axis, the mouse moves only that one, unless it is on the y axis itself."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.only: int | None = None
        self.setRange(xRange=UNIT, yRange=UNIT)
        self.setLimits(minXRange=1e-9, minYRange=1e-9, maxXRange=1e9, maxYRange=1e9)

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        super().wheelEvent(event, self.only if axis is None else axis)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        super().mouseDragEvent(event, self.only if axis is None else axis)


class Plot:
    def __init__(self, scene: QGraphicsScene, chart: Chart) -> None:
        self.chart = chart
        self.rect = QRectF()
        self.box = Box()
        self.axes = Axis("bottom", self.box), Axis("left", self.box)
        self._backdrop: tuple[object, QPixmap] | None = None
        for item in (self.box, *self.axes):
            scene.addItem(item)

    @property
    def frame(self) -> Frame:
        return Frame(self.rect, self.axes[0].span, self.axes[1].span)

    @property
    def zoom(self) -> Zoom:
        return Zoom(*(axis.span if axis.zoomed else None for axis in self.axes))

    def set_theme(self, theme: Theme, font: QFont) -> None:
        for axis in self.axes:
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)
            axis.setTickFont(font)

    def place(self, area: layout.Area, with_x_axis: bool) -> None:
        rect = QRectF(*area)
        self.axes[0].setVisible(with_x_axis)
        if rect != self.rect:
            self.rect = rect
            self.box.setGeometry(rect)
            self.axes[0].setHeight(20)
            self.axes[0].setGeometry(QRectF(rect.left(), rect.bottom(), rect.width(), 20))
            self.axes[1].setWidth(layout.LEFT)  # pyqtgraph leaves out any label that is wider than its axis
            self.axes[1].setGeometry(QRectF(rect.left() - layout.LEFT, rect.top(), layout.LEFT, rect.height()))

    def show(self, chart: Chart, linked: bool) -> None:
        if chart.key != self.chart.key:
            self.reset(x=not linked)
        self.chart = chart
        self.box.only = 0 if linked else None
        self.mark()

    def mark(self) -> None:
        lengths = self.rect.width(), self.rect.height()
        for axis, scale, pixels in zip(self.axes, (self.chart.x, self.chart.y), lengths, strict=True):
            if not axis.zoomed:
                axis.home = scale.span
            axis.mark(scale, pixels)

    def reset(self, x: bool = True) -> None:
        for axis in self.axes[not x :]:
            axis.zoomed = False
        self.box.setRange(xRange=UNIT if x else None, yRange=UNIT)

    def follow(self, leader: "Plot") -> None:
        """Take over another row's x axis."""
        mine, theirs = self.axes[0], leader.axes[0]
        mine.home, mine.zoomed = theirs.home, theirs.zoomed
        self.box.setRange(xRange=theirs.range)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        frame = self.frame
        painter.save()
        painter.setClipRect(self.rect, Qt.ClipOperation.IntersectClip)
        if self.chart.backdrop and on_screen(painter):
            painter.drawPixmap(self.rect.topLeft(), self._cached_backdrop(painter, theme))
        else:
            self._paint_backdrop(painter, theme)
        for mark in self.chart.marks:
            paint_mark(painter, mark, frame, theme)
        painter.restore()
        self._paint_words(painter, theme)

    def _cached_backdrop(self, painter: QPainter, theme: Theme) -> QPixmap:
        ratio = painter.device().devicePixelRatioF()
        wanted = self.chart.backdrop, self.frame, theme, ratio
        if self._backdrop is None or self._backdrop[0] != wanted:
            pixmap = QPixmap((self.rect.size() * ratio).toSize())
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(theme.base)
            with QPainter(pixmap) as inner:
                inner.translate(-self.rect.topLeft())
                self._paint_backdrop(inner, theme)
            self._backdrop = wanted, pixmap
        return self._backdrop[1]

    def _paint_backdrop(self, painter: QPainter, theme: Theme) -> None:
        rect = self.rect
        across = [rect.left() + share * rect.width() for share in self.axes[0].marked.shares]
        down = [rect.bottom() - share * rect.height() for share in self.axes[1].marked.shares]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(theme.grid, 0 if on_screen(painter) else 1))
        painter.drawLines(
            [QLineF(x, rect.top(), x, rect.bottom()) for x in across]
            + [QLineF(rect.left(), y, rect.right(), y) for y in down]
        )
        for mark in self.chart.backdrop:
            paint_mark(painter, mark, self.frame, theme)

    def _paint_words(self, painter: QPainter, theme: Theme) -> None:
        rect, (bottom, left) = self.rect, self.axes
        painter.setPen(theme.muted)
        painter.drawText(rect.adjusted(8, 0, -8, 0), _CENTRE | Qt.TextFlag.TextWordWrap, self.chart.message)
        note = painter.boundingRect(rect.adjusted(0, 0, -3, 0), Qt.AlignmentFlag.AlignRight, left.marked.note)
        painter.fillRect(note, ink(theme.base, 0.85))
        painter.drawText(note, _CENTRE, left.marked.note)
        painter.setPen(theme.text)
        if bottom.isVisible():
            label = f"{self.chart.x.label}  ({bottom.marked.note})" if bottom.marked.note else self.chart.x.label
            _paint_label(painter, QRectF(rect.left(), rect.bottom() + 18, rect.width(), 16), label)
        painter.save()
        painter.translate(rect.left() - layout.LEFT, rect.bottom())
        painter.rotate(-90)
        _paint_label(painter, QRectF(-3, 1, rect.height() + 6, 16), self.chart.y.label)
        painter.restore()


def _paint_label(painter: QPainter, rect: QRectF, text: str) -> None:
    painter.drawText(
        rect, _CENTRE, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(rect.width()))
    )
