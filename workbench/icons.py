"""Icons. The toolbar's are drawn in `currentColor`, so that they follow the theme."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from samplers.resources import RESOURCES


def _rendered(svg: str, *sizes: int) -> QIcon:
    renderer, icon = QSvgRenderer(QByteArray(svg.encode())), QIcon()
    for size in sizes:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        icon.addPixmap(pixmap)
    return icon


def _svg(name: str) -> str:
    return (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")


@cache
def icon(name: str, colour: str) -> QIcon:
    return _rendered(_svg(name).replace("currentColor", colour), 16, 32, 48)


@cache
def swatch(colour: str) -> QIcon:
    return _rendered(_svg("chain").replace("currentColor", colour), 12, 24)


def application_icon() -> QIcon:
    return _rendered(_svg("workbench"), 16, 32, 64, 256)
