"""The trace, with the edge of the burn-in to drag."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from workbench.panels.trace_figure import Traces
from workbench.plots.frame import ink, pen
from workbench.plots.painting import on_screen
from workbench.plots.panel import Panel
from workbench.scene import warm_up_of

_REACH = 6  # pixels from the edge of the burn-in within which it can be seized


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
