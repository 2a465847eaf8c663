"""A dock: its title, and how the keyboard reaches it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QWidget

from workbench.editors import boxes
from workbench.editors.labels import Line, Text, tooltip


class Dock(QDockWidget):
    """Its title is a plain line, and gives way to its tab when it has one."""

    def __init__(self, title: str, content: QWidget, explanation: str = "") -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.setWidget(content)
        self.heading, self.remark = QWidget(), Line("warning")
        name = Text(title, "heading")
        name.setWordWrap(False)
        name.setToolTip(tooltip(explanation))
        boxes.row(self.heading, name, self.remark, gap=10, margins=(8, 5, 8, 4)).setStretch(1, 1)
        self._nothing = QWidget()
        boxes.row(self._nothing)
        self.setTitleBarWidget(self.heading)

    @property
    def in_sight(self) -> bool:
        """Qt keeps a dock that is behind another's tab visible, but off the window."""
        return self.isVisible() and (self.isFloating() or self.geometry().right() > 0)

    def show_title(self, shown: bool) -> None:
        wanted = self.heading if shown else self._nothing
        if self.titleBarWidget() is not wanted:
            self.setTitleBarWidget(wanted)
            wanted.show()
            self.updateGeometry()

    def go_to(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        if content := self.widget():
            content.setFocus(Qt.FocusReason.ShortcutFocusReason)
