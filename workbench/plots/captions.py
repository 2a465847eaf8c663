"""The legend above a figure, and the read-out under the pointer."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.plots.figure import PINNED_OPACITY, Bars, Chart, Dots, Key, Line, Scale
from workbench.plots.frame import Frame, ink, pen
from workbench.plots.painting import paint_symbol
from workbench.plots.spans import Span
from workbench.plots.ticks import reading
from workbench.theme import Theme

_SNAP = 10  # pixels


def paint_legend(painter: QPainter, rect: QRectF, legend: tuple[Key, ...], theme: Theme) -> None:
    left, metrics = rect.left(), painter.fontMetrics()
    for key in legend:
        indent = 0 if key.symbol == "none" else 17
        room = int(rect.right() - left - indent)
        text = metrics.elidedText(key.text, Qt.TextElideMode.ElideRight, room)
        if text != key.text and key is not legend[0]:
            continue
        colour, middle = key.colour or theme.muted, QPointF(left + 6, rect.center().y())
        if key.symbol in ("line", "dashes"):
            painter.setPen(pen(colour, 1.3, dashed=key.symbol == "dashes"))
            painter.drawLine(QLineF(left, middle.y(), left + 12, middle.y()))
        elif key.symbol == "wide":
            painter.setPen(pen(colour, 4, PINNED_OPACITY))
            painter.drawLine(QLineF(left + 1, middle.y(), left + 11, middle.y()))
        elif key.symbol == "band":
            painter.setPen(pen(colour, 0.8, 0.6))
            painter.setBrush(ink(colour, 0.2))
            painter.drawRect(QRectF(left + 0.5, middle.y() - 3.5, 11, 7))
        elif key.symbol != "none":
            paint_symbol(painter, key.symbol, middle, 7, QColor(colour), theme)
        painter.setPen(theme.muted)
        painter.drawText(QRectF(left + indent, rect.top(), room, rect.height()), Qt.AlignmentFlag.AlignVCenter, text)
        left += indent + metrics.horizontalAdvance(text) + 14


def read_out(chart: Chart, frame: Frame, pointer: QPointF) -> tuple[QPointF, list[str]]:
    """The nearest point of a named mark, or else the pointer itself, and the lines of text that describe it."""
    (x, y), name, nearest = frame.values(pointer), "", float(_SNAP)
    for mark in chart.marks:
        if isinstance(mark, Line | Dots | Bars) and mark.name and len(mark.x):
            distances = np.hypot(frame.across(mark.x) - pointer.x(), frame.down(mark.y) - pointer.y())
            index = np.argmin(np.nan_to_num(distances, nan=np.inf))
            if distances[index] <= nearest:
                x, y, name, nearest = mark.x[index], mark.y[index], mark.name, distances[index]
    axes = (chart.x, frame.x, x), (chart.y, frame.y, y)
    values = [_value(scale, span, value) for scale, span, value in axes if not scale.names]
    return frame.point(x, y), [name] * bool(name) + values


def _value(scale: Scale, span: Span, value: float) -> str:
    return f"{scale.label} = {reading(value, 1 if scale.whole else span.width / 500)}"


def paint_read_out(painter: QPainter, within: QRectF, at: QPointF, lines: list[str], theme: Theme) -> None:
    text = "\n".join(lines)
    box = painter.boundingRect(QRectF(), Qt.AlignmentFlag.AlignLeft, text).adjusted(0, 0, 12, 8)
    left = at.x() + 14 if at.x() + 14 + box.width() < within.right() else at.x() - 14 - box.width()
    box.moveTo(round(max(left, 0)) + 0.5, round(max(at.y() - 10 - box.height(), 1)) + 0.5)
    painter.setPen(pen(theme.text, 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(at, 4, 4)
    painter.setPen(pen(theme.border))
    painter.setBrush(ink(theme.raised, 0.95))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(theme.text)
    painter.drawText(box.adjusted(6, 4, 0, 0), Qt.AlignmentFlag.AlignLeft, text)
