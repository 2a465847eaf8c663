"""Where the window's keys differ from Qt's: the order of Tab, and shortcuts that a text field would swallow."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget


class ShortcutsFirst(QObject):
    """On Linux, a text field takes Ctrl+E for the end of the line, and Ctrl+K for deleting up to there."""

    def __init__(self, window: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(window)
        self._shortcuts = [action.shortcut() for action in actions]
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        return QKeySequence(event.keyCombination()) in self._shortcuts

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        """A filter on the whole application would call Python for every event."""
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.isVisible() and widget.isEnabled() and not widget.isWindow():
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        for child in sorted(children, key=lambda child: ((child.geometry().center().y() + 4) // 16, child.x())):
            yield from tab_stops(child)


def move_focus(parts: Iterable[QWidget], forwards: bool) -> bool:
    """Qt's own order is that in which widgets were made, and forms here are made and remade."""
    stops = [stop for part in parts for stop in tab_stops(part)][:: 1 if forwards else -1]
    focused = QApplication.focusWidget()
    if stops:
        following = stops[(stops.index(focused) + 1) % len(stops) if focused in stops else 0]
        following.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    return bool(stops)
