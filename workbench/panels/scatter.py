"""The scatter, on which a click starts a chain, and each start is a ring that can be dragged."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from samplers.diagnostics import is_sampler_column
from workbench.panels.scatter_figure import BEFORE, BEHIND_A_STEP, Scatter, start_of
from workbench.plots.painting import paint_symbol
from workbench.plots.panel import Panel

_START = 15  # pixels across


def _paint_pointer(painter: QPainter, ring: QPointF, towards: QPointF, colour: QColor) -> None:
    """A tip on a ring that stands in for a start beyond the border."""
    along = (towards - ring) * (_START / np.hypot(*(towards - ring).toTuple()))
    across = QPointF(-along.y(), along.x()) * 0.45
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([ring + along * 1.1, ring + across, ring - across])


class ScatterPanel(Panel):
    title = "Scatter"
    explanation = (
        "The draws of the first two selected variables. The target's contours hold 10 to 99% of its mass. "
        "With Step, or at a slow pace, it shows what the sampler just did."
    )
    plotter = Scatter
    has_handles = shows_steps = True
    period, rest = 0.0, 3.0
    start_requested = Signal(dict)
    start_moved = Signal(int, dict)
    pair_requested = Signal(list)
    _hand: QPointF | None = None

    def offer(self) -> str:
        """With one variable selected, the scatter has lost the others' shape."""
        pair = self._pair()
        other = next((name for name in pair if self.scene and name not in self.scene.plotted), "")
        return f"Plot against {other[:16]}".replace("&", "&&") * bool(other)

    def take_offer(self) -> None:
        self.pair_requested.emit(self._pair())

    def _pair(self) -> list[str]:
        if self.scene is None or not self.figure.charts or not self.figure.charts[0].x.label.endswith(BEFORE):
            return []
        name, draws = self.figure.charts[0].y.label, self.scene.draws
        other = next((each for each in draws.variables if each != name and not is_sampler_column(each)), name)
        return [each for each in draws.variables if each in (name, other)]

    def _names(self) -> tuple[str, ...]:
        """The variables on the axes, or none if the picture is not yet of those that are selected."""
        if self.scene is None or not self.canvas.plots:
            return ()
        names = self.scene.plotted[:2]
        return names if names[-1:] == (self.figure.charts[0].y.label,) or self._along_x_alone() else ()

    def _along_x_alone(self) -> bool:
        """Whether the chart is a step's own, with the one variable across and its density upwards."""
        return self.scene is not None and self.scene.plotted == (self.figure.charts[0].x.label,)

    def _starts(self) -> dict[int, QPointF]:
        """By chain number. Those that are out of view are left out only if the user has zoomed."""
        if self.scene is None or not (names := self._names()):
            return {}
        plot = self.canvas.plots[0]
        starts = {chain.number: start_of(chain, names) for chain in self.scene.draws.chains}
        points = {number: plot.frame.point(*start) for number, start in starts.items() if start}
        if self._along_x_alone():
            points = {number: QPointF(at.x(), plot.rect.top() + _START / 2 + 1) for number, at in points.items()}
        return {number: at for number, at in points.items() if plot.rect.contains(at) or not any(plot.zoom)}

    def _ring(self, start: QPointF) -> QPointF:
        """That of a start which is out of view waits at the border, to be seized."""
        return start if start == self._inside(start) else self._inside(start, _START)

    def _inside(self, point: QPointF, margin: float = 0) -> QPointF:
        rect = self.canvas.plots[0].rect.adjusted(margin, margin, -margin, -margin)
        return QPointF(min(max(point.x(), rect.left()), rect.right()), min(max(point.y(), rect.top()), rect.bottom()))

    def _values(self, point: QPointF) -> dict[str, float]:
        """Rounded to what a pixel can tell apart."""
        plot = self.canvas.plots[0]
        frame, values = plot.frame, []
        for value, span, scale in zip(
            frame.values(point), (frame.x, frame.y), (plot.chart.x, plot.chart.y), strict=True
        ):
            values.append(float(round(value, 0 if scale.whole else 3 - int(np.ceil(np.log10(span.width / 2))))))
        return dict(zip(self._names(), values, strict=False))

    def paint_handles(self, painter: QPainter) -> None:
        font = painter.font()
        font.setPixelSize(9)
        font.setBold(True)
        painter.setFont(font)
        if self.scene and self.scene.followed and self.scene.followed.slow and self.dragged is None:
            painter.setOpacity(BEHIND_A_STEP + 0.1)
        for number, start in self._starts().items():
            at, colour = self._ring(start), QColor(self.theme.chain_colour(number))
            if number == self.dragged and self._hand is not None:
                at = self._hand
            elif at != start:
                _paint_pointer(painter, at, start, colour)
            paint_symbol(painter, "ring", at, _START, colour, self.theme)
            painter.setPen(self.theme.text)
            painter.drawText(QRectF(at.x() - 10, at.y() - 10, 20, 20), Qt.AlignmentFlag.AlignCenter, str(number))

    def _can_start(self) -> bool:
        return self.scene is not None and self.scene.can_start and bool(self._names())

    def handle_at(self, point: QPointF) -> int | None:
        distances = {number: np.hypot(*(self._ring(at) - point).toTuple()) for number, at in self._starts().items()}
        near = [number for number, distance in distances.items() if distance <= _START / 2 + 3]
        return min(reversed(near), key=distances.__getitem__) if near and self._can_start() else None

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if self.handle_at(point) is not None:
            return Qt.CursorShape.OpenHandCursor
        inside = self._can_start() and self.canvas.plot_at(point)
        return Qt.CursorShape.CrossCursor if inside else Qt.CursorShape.ArrowCursor

    def click(self, point: QPointF) -> None:
        if self._can_start() and self.canvas.plot_at(point):
            self.start_requested.emit(self._values(point))

    def double_click(self) -> None:
        if not self._can_start():
            self.reset_view()

    def drag(self, handle: int, point: QPointF) -> None:
        self._hand = self._inside(point) if self.canvas.plots else None

    def drop(self, handle: int, point: QPointF) -> None:
        self._hand = None
        if self._can_start():
            self.start_moved.emit(handle, self._values(self._inside(point)))
