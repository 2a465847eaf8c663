"""Rows and columns of widgets. Margins are left, top, right and bottom."""

from PySide6.QtWidgets import QBoxLayout, QWidget

Margins = tuple[int, int, int, int]


def row(
    parent: QWidget | None, *parts: QWidget | QBoxLayout, gap: int = 6, margins: Margins = (0, 0, 0, 0)
) -> QBoxLayout:
    box = column(parent, *parts, gap=gap, margins=margins)
    box.setDirection(QBoxLayout.Direction.LeftToRight)
    return box


def column(
    parent: QWidget | None, *parts: QWidget | QBoxLayout, gap: int = 4, margins: Margins = (0, 0, 0, 0)
) -> QBoxLayout:
    box = QBoxLayout(QBoxLayout.Direction.TopToBottom, parent)
    box.setSpacing(gap)
    box.setContentsMargins(*margins)
    for part in parts:
        box.addWidget(part) if isinstance(part, QWidget) else box.addLayout(part)
    return box
