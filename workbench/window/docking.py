"""The docks, and where they lie until the user moves them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from workbench.editors import boxes
from workbench.editors.labels import Line, Text, tooltip

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
WIDE = 1400  # pixels
MODEL_DOCKS = "Model", "Data", "Inits", "Nodes"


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


@dataclass(frozen=True)
class Plan:
    """Docks by title. Sizes are shares of what the column at the left leaves, and of the height."""

    side: int  # the width of that column
    splits: Sequence[tuple[str, str, Qt.Orientation]]
    stacks: Sequence[Sequence[str]]  # of tabs; the first of each has been placed by the splits
    widths: Mapping[str, float]
    heights: Mapping[str, float]


def plan_for(width: int, model: bool, tabs: Sequence[str]) -> Plan:
    """A narrow window gives the table more width, and puts more plots behind tabs. A model's text takes a column."""
    first, judged, listed = tabs[0], ("Verdict", "Step", "Compare"), {"Set-up": 0.725, "Chains": 0.275}
    left = [("Set-up", "Model" if model else "Scatter", _ACROSS), ("Set-up", "Chains", _DOWN)]
    more = (first, "Autocorrelation", *tabs[1:])
    if width >= WIDE:
        middle, beside = ("Model", "Scatter") if model else ("Scatter", "Autocorrelation")
        splits = [*left, (middle, "Trace", _ACROSS), (middle, "Verdict", _DOWN), ("Trace", beside, _DOWN)]
        splits += [(beside, "Summary", _DOWN), (beside, first, _ACROSS)]
        heights = {"Set-up": 0.775, "Chains": 0.225, middle: 0.68, "Verdict": 0.32}
        if model:
            widths = {middle: 0.41, "Trace": 0.59, beside: 0.27, first: 0.32}
            heights |= {"Trace": 0.36, beside: 0.36, "Summary": 0.28}
            return Plan(300, splits, [MODEL_DOCKS, judged, more], widths, heights)
        widths = {middle: 0.41, "Trace": 0.59, beside: 0.27, first: 0.32}
        return Plan(350, splits, [judged, tabs], widths, heights | {"Trace": 0.43, beside: 0.35, "Summary": 0.22})
    if model:
        splits = [("Model", "Trace", _ACROSS), ("Trace", "Verdict", _DOWN), ("Verdict", "Summary", _DOWN)]
        stacks = [(*MODEL_DOCKS, "Set-up", "Chains"), ("Trace", "Scatter", *more), judged]
        return Plan(int(0.45 * width), splits, stacks, {"Trace": 1}, {"Trace": 0.45, "Verdict": 0.25, "Summary": 0.3})
    splits = [*left, ("Scatter", "Verdict", _DOWN), ("Verdict", "Summary", _DOWN), ("Scatter", "Trace", _ACROSS)]
    splits += [("Verdict", first, _ACROSS)]
    widths = {"Scatter": 0.44, "Trace": 0.56, "Verdict": 0.44, first: 0.56}
    return Plan(314, splits, [judged, more], widths, listed | {"Scatter": 0.45, "Verdict": 0.35, "Summary": 0.2})


def arrange(window: QMainWindow, docks: Mapping[str, Dock], plan: Plan) -> None:
    """Docks that the plan does not name are hidden."""
    for dock in docks.values():
        dock.setFloating(False)
        window.removeDockWidget(dock)
    corner = docks[plan.splits[0][0]]
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, corner)
    named = {*chain(*plan.stacks), *chain(*((a, b) for a, b, _ in plan.splits))}
    for title in named:
        docks[title].show()
    for first, second, direction in plan.splits:
        window.splitDockWidget(docks[first], docks[second], direction)
    for title in docks.keys() - named:  # a dock with no place would be missing from the saved layout, and come back
        window.tabifyDockWidget(corner, docks[title])
        docks[title].hide()
    for stack in plan.stacks:
        for first, second in pairwise(stack):
            window.tabifyDockWidget(docks[first], docks[second])
        docks[stack[0]].raise_()
    widths = {corner: plan.side} | {docks[t]: int(w * (window.width() - plan.side)) for t, w in plan.widths.items()}
    heights = {docks[title]: int(share * (window.height() - 90)) for title, share in plan.heights.items()}
    for sizes, direction in (widths, _ACROSS), (heights, _DOWN):
        window.resizeDocks([*sizes], [*sizes.values()], direction)
