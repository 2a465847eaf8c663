"""The view that shows a figure, and lets the user zoom, pan and point at it."""

import time
from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.plots import layout
from workbench.plots.captions import paint_legend, paint_read_out, read_out
from workbench.plots.figure import Figure
from workbench.plots.plot import Plot
from workbench.theme import LIGHT, Theme


class Canvas(pg.GraphicsView):
    zoomed = Signal()

    def __init__(self, parent: QWidget, paint_handles: Callable[[QPainter], None]) -> None:
        self.figure = Figure()
        self.plots: list[Plot] = []
        self.pointer: QPointF | None = None  # where the read-out is
        self.theme = LIGHT
        self.reserved = 0  # pixels at the right of the header that the legend must leave free
        self.paint_seconds = 0.0
        self._page = 1, 1
        self._spare: list[Plot] = []
        self._paint_handles = paint_handles
        super().__init__(parent, background=None)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.small = QFont(self.font())
        self.small.setPixelSize(11)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        for plot in self.plots:
            plot.set_theme(theme, self.small)
        self.viewport().update()

    def show_figure(self, figure: Figure, page: tuple[int, int] | None = None) -> None:
        """Lay `figure` out on a `page` of that many pixels, or else on the view."""
        self.figure, self._page = figure, page or (self.width(), self.height())
        self._provide_plots()
        areas = layout.areas(self._page, len(figure.charts), figure.columns, figure.linked)
        for plot, chart, area in zip(self.plots, figure.charts, areas, strict=True):
            plot.place(area, with_x_axis=not figure.linked or plot is self.plots[-1])
            plot.show(chart, figure.linked)
        self.viewport().update()

    def _provide_plots(self) -> None:
        """Plots are hidden and used again, so that no Qt item is left for the garbage collector."""
        while len(self.plots) > len(self.figure.charts):
            self._spare.append(self.plots.pop())
            for item in (self._spare[-1].box, *self._spare[-1].axes):
                item.hide()
        for chart in self.figure.charts[len(self.plots) :]:
            if not self._spare:
                self._spare.append(Plot(self.scene(), chart))
                self._spare[-1].box.sigRangeChangedManually.connect(self._moved_by_hand)
            plot = self._spare.pop()
            for item in (plot.box, *plot.axes):
                item.show()
            plot.set_theme(self.theme, self.small)
            plot.reset()
            if self.figure.linked and self.plots:
                plot.follow(self.plots[0])
            self.plots.append(plot)

    def _moved_by_hand(self, moved: list[bool]) -> None:
        for leader in (plot for plot in self.plots if plot.box is self.sender()):
            for axis, has_moved in zip(leader.axes, moved, strict=True):
                axis.zoomed |= bool(has_moved)
            for plot in self.plots:
                if self.figure.linked:
                    plot.follow(leader)
                plot.mark()
        self.zoomed.emit()

    def reset_view(self) -> None:
        for plot in self.plots:
            plot.reset()
            plot.mark()
        self.zoomed.emit()

    def plot_at(self, point: QPointF) -> Plot | None:
        return next((plot for plot in self.plots if plot.rect.contains(point)), None)

    def read_out(self) -> tuple[QPointF, list[str]] | None:
        if self.pointer is None or (plot := self.plot_at(self.pointer)) is None or plot.chart.message:
            return None
        return read_out(plot.chart, plot.frame, self.pointer)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.plots or self.figure.message:
            self.show_figure(self.figure)

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        began = time.thread_time()
        self._paint_figure(painter)
        self.paint_seconds = time.thread_time() - began

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if found := self.read_out():
            painter.setFont(self.small)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_read_out(painter, QRectF(0, 0, *self._page), *found, self.theme)

    def paint_page(self, painter: QPainter) -> None:
        """Paint the figure with its axes, but no read-out, from the origin."""
        page = QRectF(0, 0, *self._page)
        painter.setClipRect(page, Qt.ClipOperation.IntersectClip)
        self._paint_figure(painter)
        self.scene().render(painter, page, page)

    def _paint_figure(self, painter: QPainter) -> None:
        width, height = self._page
        painter.save()
        painter.fillRect(QRectF(0, 0, max(width, self.width()), max(height, self.height())), self.theme.base)
        painter.setFont(self.small)
        painter.setPen(self.theme.muted)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(QRectF(12, 0, width - 24, height), flags, self.figure.message)
        for plot in self.plots:
            plot.paint(painter, self.theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        header = QRectF(layout.LEFT, 2, width - layout.LEFT - 4 - self.reserved, layout.HEADER - 4)
        paint_legend(painter, header, self.figure.legend, self.theme)
        if self.plots:
            self._paint_handles(painter)
        painter.restore()
