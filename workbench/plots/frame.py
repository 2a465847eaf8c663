"""Values become pixels in NumPy, because Qt's transforms lose narrow ranges far from zero. Colours become pens."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from samplers.draws import Floats
from workbench.plots.spans import Span

_FAR = 30_000  # pixels; Qt's rasteriser goes wrong further out


@dataclass(frozen=True)
class Frame:
    """A rectangle of pixels, and the values that it shows."""

    rect: QRectF
    x: Span
    y: Span

    def across(self, x: Any) -> Any:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.clip(self.rect.left() + self.x.share(x) * self.rect.width(), -_FAR, _FAR)

    def down(self, y: Any) -> Any:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.clip(self.rect.bottom() - self.y.share(y) * self.rect.height(), -_FAR, _FAR)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.across(x), self.down(y))

    def values(self, point: QPointF) -> tuple[float, float]:
        rect = self.rect
        return (
            self.x.at((point.x() - rect.left()) / rect.width()),
            self.y.at((rect.bottom() - point.y()) / rect.height()),
        )

    def polygon(self, x: Floats, y: Floats) -> QPolygonF:
        finite = np.isfinite(x) & np.isfinite(y)
        if not finite.all():
            x, y = x[finite], y[finite]
        polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
        if len(x):
            points = pg.functions.ndarray_from_qpolygonf(polygon)
            points[:, 0], points[:, 1] = self.across(x), self.down(y)
        return polygon


def ink(colour: str, opacity: float = 1.0) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(ink(colour, opacity), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
