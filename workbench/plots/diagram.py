"""Painting the marks that explain a step. Their sizes are in pixels, so they read alike whatever the axes' units."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPolygonF

from workbench.plots.figure import Arrow, Labels, Profile
from workbench.plots.frame import Frame, ink, pen
from workbench.theme import Theme

_PROFILE = 0.15  # a profile's height, as a share of the chart's shorter side
_CORNERS = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2.2), (0, 2.2))  # where a label may go, the best first


def _scale(frame: Frame) -> float:
    """Marks grow with a large chart."""
    return min(max(min(frame.rect.width(), frame.rect.height()) / 330, 1.0), 1.4)


def paint_arrow(painter: QPainter, arrow: Arrow, frame: Frame, theme: Theme) -> None:
    start, end, scale = frame.point(*arrow.start), frame.point(*arrow.end), _scale(frame)
    length = QLineF(start, end).length()
    if not math.isfinite(length):
        return
    along = (end - start) / (length or 1) * min(11 * scale, 0.7 * length)
    across = QPointF(along.y(), -along.x()) * 0.42
    shaft = QLineF(start, end if arrow.refused else end - along * 0.8)
    for colour, width, dashed in (theme.base, 4.4, False), (arrow.colour, 2.2, arrow.refused):
        painter.setPen(pen(colour, width * scale, 0.7 if colour == theme.base else 1, dashed))
        painter.drawLine(shaft)
    if arrow.refused:
        painter.setPen(pen(arrow.colour, 2.4 * scale))
        painter.drawLines([QLineF(end - arm, end + arm) for arm in (QPointF(5, 5) * scale, QPointF(5, -5) * scale)])
    else:
        painter.setPen(pen(arrow.colour))
        painter.setBrush(QColor(arrow.colour))
        painter.drawPolygon(QPolygonF([end, end - along + across, end - along - across]))


def _upright(profile: Profile, frame: Frame) -> QPointF:
    """From the foot of a profile to its full height: upwards, or to the right of an upright line."""
    foot = QLineF(frame.point(profile.x[0], profile.y[0]), frame.point(profile.x[-1], profile.y[-1]))
    x, y = (foot.dy() / foot.length(), -foot.dx() / foot.length()) if foot.length() else (0.0, -1.0)
    height = _PROFILE * min(frame.rect.width(), frame.rect.height())
    return QPointF(x, y) * (-height if y > 1e-9 or (abs(y) <= 1e-9 and x < 0) else height)


def paint_profile(painter: QPainter, profile: Profile, frame: Frame) -> None:
    feet, up = frame.polygon(profile.x, profile.y), _upright(profile, frame)
    if feet.size() != len(profile.heights):
        return
    tops = [foot + up * height for foot, height in zip(feet.toList(), profile.heights.tolist(), strict=True)]
    painter.setPen(pen(profile.colour, 1.2, 0.8))
    painter.setBrush(ink(profile.colour, 0.15))
    painter.drawPolygon(QPolygonF([feet.first(), *tops, feet.last()]))
    if profile.level is not None:
        painter.setPen(pen(profile.colour, 1.4, dashed=True))
        painter.drawLine(feet.first() + up * profile.level, feet.last() + up * profile.level)


def paint_labels(painter: QPainter, labels: Labels, frame: Frame, theme: Theme) -> None:
    """Each goes at the corner of its point where it covers least of the labels before it."""
    painter.save()
    font = QFont(painter.font())
    font.setPixelSize(round(13 * _scale(frame)))
    painter.setFont(font)
    placed: list[QRectF] = []
    for label in labels.each:
        at = frame.point(label.x, label.y)
        if np.isfinite(at.toTuple()).all():
            size = painter.fontMetrics().horizontalAdvance(label.text) + 6, painter.fontMetrics().height()
            boxes = [_beside(at, size, corner, frame.rect) for corner in (label.corner, *_CORNERS)]
            placed.append(box := min(boxes, key=lambda box: sum(_area(box & other) for other in placed)))
            painter.fillRect(box, ink(theme.base, 0.72))
            painter.setPen(QColor(label.colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label.text)
    painter.restore()


def _beside(at: QPointF, size: tuple[int, int], corner: tuple[float, float], within: QRectF) -> QRectF:
    left, top = (
        middle + side * (length / 2 + 6) - length / 2
        for middle, side, length in zip((at.x(), at.y()), corner, size, strict=True)
    )
    left = max(min(left, within.right() - size[0]), within.left() + 1)
    return QRectF(left, max(min(top, within.bottom() - size[1] - 1), within.top()), *size)


def _area(rect: QRectF) -> float:
    return rect.width() * rect.height()
