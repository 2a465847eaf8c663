"""Marks, painted."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath, QPen, QPixmap

from workbench.plots.diagram import paint_arrow, paint_labels, paint_profile
from workbench.plots.figure import (
    Arrow,
    Band,
    Bars,
    Dots,
    Labels,
    Line,
    Mark,
    Profile,
    Raster,
    Region,
    Rule,
    Shade,
    Whiskers,
)
from workbench.plots.frame import Frame, ink, pen
from workbench.theme import Theme

_SPRITE = 6  # pixels across the dot that is copied for each of many
_NUDGES = ((0.0, 0.0), (0.7, 0.7), (-0.7, 0.7), (0.0, -0.8))  # device pixels between the hairlines of a wide line


def on_screen(painter: QPainter) -> bool:
    """Whether speed matters more than exact shapes. It doesn't in a picture for export."""
    return painter.paintEngine().type() == QPaintEngine.Type.Raster and not isinstance(painter.device(), QImage)


def paint_mark(painter: QPainter, mark: Mark, frame: Frame, theme: Theme) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(Qt.PenStyle.NoPen)
    match mark:
        case Line():
            _line(painter, mark, frame)
        case Band():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not on_screen(painter))
            painter.setBrush(ink(mark.colour, mark.opacity))
            painter.drawPolygon(
                frame.polygon(np.hstack([mark.x, mark.x[::-1]]), np.hstack([mark.low, mark.high[::-1]]))
            )
        case Dots():
            _dots(painter, mark, frame, theme)
        case Bars():
            _bars(painter, mark, frame)
        case Whiskers():
            _whiskers(painter, mark, frame)
        case Raster():
            height, width = mark.pixels.shape
            image = QImage(mark.pixels[::-1].tobytes(), width, height, QImage.Format.Format_ARGB32).copy()
            corners = frame.point(mark.x.low, mark.y.high), frame.point(mark.x.high, mark.y.low)
            painter.drawImage(QRectF(*corners), image)
        case Region():
            _region(painter, mark, frame)
        case Rule():
            _rule(painter, mark, frame)
        case Arrow():
            paint_arrow(painter, mark, frame, theme)
        case Profile():
            paint_profile(painter, mark, frame)
        case Labels():
            paint_labels(painter, mark, frame, theme)
        case Shade():
            left, right = frame.across(mark.x.low), frame.across(mark.x.high)
            stretch = QRectF(left, frame.rect.top(), max(right - left, 2), frame.rect.height())
            painter.fillRect(stretch & frame.rect, ink(mark.colour, mark.opacity))


def _line(painter: QPainter, line: Line, frame: Frame) -> None:
    polygon = frame.polygon(line.x, line.y)
    if line.smooth or line.dashed or not on_screen(painter):
        painter.setPen(pen(line.colour, line.width, line.opacity, line.dashed))
        painter.drawPolyline(polygon)
        return
    ratio = painter.device().devicePixelRatioF()
    painter.setPen(pen(line.colour, 0, line.opacity))
    for across, down in _NUDGES[: max(1, round(line.width * ratio))]:
        painter.drawPolyline(polygon.translated(across / ratio, down / ratio))


def _dots(painter: QPainter, dots: Dots, frame: Frame, theme: Theme) -> None:
    finite = np.isfinite(dots.x) & np.isfinite(dots.y)
    across, down = frame.across(dots.x[finite]), frame.down(dots.y[finite])
    sizes = np.broadcast_to(dots.size, finite.shape)[finite]
    if len(sizes) > 8 and on_screen(painter):
        sprite = _sprite(dots.shape, dots.colour, theme, painter.device().devicePixelRatioF())
        fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(sizes))
        fields = fragments.ndarray()  # centre, source rectangle, scales, rotation, opacity
        fields[:] = 0, 0, 0, 0, sprite.width(), sprite.height(), 1, 1, 0, dots.opacity
        fields[:, 0], fields[:, 1] = across, down
        fields[:, 6] = fields[:, 7] = sizes * (_SPRITE + 2) / _SPRITE / sprite.width()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmapFragments(*fragments.drawargs(), sprite)  # type: ignore[call-arg]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        return
    for x, y, size in zip(across, down, sizes, strict=True):
        paint_symbol(painter, dots.shape, QPointF(x, y), size, ink(dots.colour, dots.opacity), theme)


def paint_symbol(painter: QPainter, shape: str, at: QPointF, size: float, colour: QColor, theme: Theme) -> None:
    radius = size / 2
    if shape == "cross":
        painter.setPen(QPen(colour, 1.4))
        for arm in QPointF(radius, radius), QPointF(radius, -radius):
            painter.drawLine(at - arm, at + arm)
        return
    if shape == "ring":
        painter.setPen(QPen(colour, 1.6))
        painter.setBrush(QColor(theme.base))
    else:
        painter.setPen(pen(theme.base, 1.4) if shape == "head" else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(colour)
    painter.drawEllipse(at, radius, radius)


@lru_cache(maxsize=64)
def _sprite(shape: str, colour: str, theme: Theme, ratio: float) -> QPixmap:
    side = round((_SPRITE + 2) * ratio)
    sprite = QPixmap(side, side)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(side / (_SPRITE + 2), side / (_SPRITE + 2))
        paint_symbol(painter, shape, QPointF(_SPRITE / 2 + 1, _SPRITE / 2 + 1), _SPRITE, QColor(colour), theme)
    return sprite


def _bars(painter: QPainter, bars: Bars, frame: Frame) -> None:
    lefts, rights = frame.across(bars.x - bars.width / 2).round(), frame.across(bars.x + bars.width / 2).round()
    base = round(frame.down(bars.base))
    colour = ink(bars.colour, bars.opacity)
    for left, right, top in zip(lefts.tolist(), rights.tolist(), frame.down(bars.y).tolist(), strict=True):
        if top < base:
            painter.fillRect(QRectF(left, top, max(right - left, 1), base - top), colour)


def _whiskers(painter: QPainter, whiskers: Whiskers, frame: Frame) -> None:
    ends = np.column_stack([frame.across(whiskers.x), frame.down(whiskers.high), frame.down(whiskers.low)])
    colour = ink(whiskers.colour, whiskers.opacity)
    for x, top, bottom in ends[np.isfinite(ends).all(axis=1)].tolist():
        painter.fillRect(QRectF(x - whiskers.width / 2, top, whiskers.width, bottom - top), colour)


def _region(painter: QPainter, region: Region, frame: Frame) -> None:
    path = QPainterPath()
    for ring in region.rings:
        path.addPolygon(frame.polygon(ring[:, 0], ring[:, 1]))
    painter.setBrush(ink(region.colour, region.opacity))
    painter.setPen(pen(region.colour, 0 if on_screen(painter) else 0.7, 0.42))
    painter.drawPath(path)


def _rule(painter: QPainter, rule: Rule, frame: Frame) -> None:
    rect, level = frame.rect, round(frame.down(rule.y)) + 0.5
    painter.setPen(pen(rule.colour, 1, 0.8, dashed=True))
    painter.drawLine(QLineF(rect.left(), level, rect.right(), level))
