"""The docks, and where they lie until the user moves them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from workbench.editors import boxes
from workbench.editors.labels import Line, Text, tooltip

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
WIDE = 1400  # pixels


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


def arrange(window: QMainWindow, docks: Mapping[str, Dock], tabs: Sequence[str]) -> None:
    """A narrow window gives the table the whole width, and makes the autocorrelation one more tab."""
    setup, chains, scatter, trace, lags, verdict, summary = (
        docks[name] for name in ("Set-up", "Chains", "Scatter", "Trace", "Autocorrelation", "Verdict", "Summary")
    )
    tabbed, wide = [docks[name] for name in tabs], window.width() >= WIDE
    for dock in docks.values():
        dock.setFloating(False)
        window.removeDockWidget(dock)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, setup)
    splits = [(setup, scatter, _ACROSS), (setup, chains, _DOWN)]
    if wide:
        splits += [(scatter, trace, _ACROSS), (scatter, verdict, _DOWN), (trace, lags, _DOWN), (lags, summary, _DOWN)]
        splits += [(lags, tabbed[0], _ACROSS)]
    else:
        splits += [(scatter, verdict, _DOWN), (verdict, summary, _DOWN), (scatter, trace, _ACROSS)]
        splits += [(verdict, tabbed[0], _ACROSS)]
        tabbed.insert(1, lags)
    for dock in docks.values():
        dock.show()
    for first, second, direction in splits:
        window.splitDockWidget(first, second, direction)
    for first, second in pairwise(tabbed):
        window.tabifyDockWidget(first, second)
    for first, second in pairwise([verdict, docks["Step"], docks["Compare"]]):
        window.tabifyDockWidget(first, second)
    verdict.raise_()
    tabbed[0].raise_()

    side, height = (350 if wide else 314), window.height() - 90
    rest, listed = window.width() - side, max(176, 0.225 * height)
    widths = {setup: side, scatter: 0.41 * rest, trace: 0.59 * rest}
    heights: dict[Dock, float] = {setup: height - listed, chains: listed}
    if wide:
        widths |= {lags: 0.27 * rest, tabbed[0]: 0.32 * rest}
        heights |= {scatter: 0.68 * height, verdict: 0.32 * height}
        heights |= {trace: 0.43 * height, lags: 0.35 * height, summary: 0.22 * height}
    else:
        widths |= {scatter: 0.44 * rest, trace: 0.56 * rest, verdict: 0.44 * rest, tabbed[0]: 0.56 * rest}
        heights |= {scatter: 0.45 * height, verdict: 0.35 * height, summary: 0.2 * height}
    for sizes, direction in (widths, _ACROSS), (heights, _DOWN):
        window.resizeDocks([*sizes], [int(size) for size in sizes.values()], direction)
