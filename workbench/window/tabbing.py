"""The order of the Tab key. Qt's own is that in which widgets were made, and forms here are made and remade."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.isVisible() and widget.isEnabled() and not widget.isWindow():
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            yield from tab_stops(child)


def move_focus(parts: Iterable[QWidget], forwards: bool) -> bool:
    stops = [stop for part in parts for stop in tab_stops(part)][:: 1 if forwards else -1]
    focused = QApplication.focusWidget()
    if stops:
        following = stops[(stops.index(focused) + 1) % len(stops) if focused in stops else 0]
        following.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    return bool(stops)
