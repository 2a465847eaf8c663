"""Where the docks lie until the user moves them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from workbench.window.dock import Dock

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
WIDE = 1400  # pixels
MODEL_DOCKS = "Model", "Data", "Inits", "Nodes"
_JUDGED = "Verdict", "Step", "Compare"
_SIDE = {"Set-up": 0.775, "Chains": 0.225}

Use = Literal["target", "model", "lesson", "files"]  # a lesson is one on a model
Split = tuple[str, str, Qt.Orientation]


@dataclass(frozen=True)
class Plan:
    """Docks by title. Sizes are shares of what the column at the left leaves, and of the height."""

    side: int  # the width of that column
    splits: Sequence[Split]
    stacks: Sequence[Sequence[str]]  # of tabs; the first of each has been placed by the splits
    widths: Mapping[str, float]
    heights: Mapping[str, float]


def plan_for(width: int, use: Use, tabs: Sequence[str]) -> Plan:
    """A narrow window gives the table more width, and puts more plots behind tabs."""
    return {"target": _for_target, "model": _for_model, "lesson": _for_lesson, "files": _for_files}[use](width, tabs)


def _for_target(width: int, tabs: Sequence[str]) -> Plan:
    first, splits = tabs[0], [("Set-up", "Scatter", _ACROSS), ("Set-up", "Chains", _DOWN)]
    if width >= WIDE:
        splits += _two_columns("Scatter", "Autocorrelation", first)
        widths = {"Scatter": 0.41, "Trace": 0.59, "Autocorrelation": 0.26, first: 0.33}
        heights = {"Scatter": 0.68, "Verdict": 0.32, "Trace": 0.43, "Autocorrelation": 0.35, "Summary": 0.22}
        return Plan(350, splits, [_JUDGED, tabs], widths, _SIDE | heights)
    splits += [("Scatter", "Verdict", _DOWN), ("Verdict", "Summary", _DOWN), ("Scatter", "Trace", _ACROSS)]
    splits += [("Verdict", first, _ACROSS)]
    widths = {"Scatter": 0.42, "Trace": 0.58, "Verdict": 0.42, first: 0.58}
    heights = {"Set-up": 0.725, "Chains": 0.275, "Scatter": 0.45, "Verdict": 0.35, "Summary": 0.2}
    return Plan(314, splits, [_JUDGED, _with_autocorrelation(tabs)], widths, heights)


def _for_model(width: int, tabs: Sequence[str]) -> Plan:
    first, more = tabs[0], _with_autocorrelation(tabs)
    if width >= WIDE:
        splits = [("Set-up", "Model", _ACROSS), ("Set-up", "Chains", _DOWN), *_two_columns("Model", "Scatter", first)]
        widths = {"Model": 0.38, "Trace": 0.62, "Scatter": 0.26, first: 0.36}
        heights = {"Model": 0.68, "Verdict": 0.32, "Trace": 0.4, "Scatter": 0.32, "Summary": 0.28}
        return Plan(280, splits, [MODEL_DOCKS, _JUDGED, more], widths, _SIDE | heights)
    splits = [("Model", "Trace", _ACROSS), ("Model", "Verdict", _DOWN), ("Trace", "Summary", _DOWN)]
    stacks = [(*MODEL_DOCKS, "Set-up", "Chains"), ("Trace", "Scatter", *more), _JUDGED]
    heights = {"Model": 0.66, "Verdict": 0.34, "Trace": 0.6, "Summary": 0.4}
    return Plan(int(0.42 * width), splits, stacks, {"Trace": 1}, heights)


def _for_lesson(width: int, tabs: Sequence[str]) -> Plan:
    """Its model is short, and is read together with what the lesson says."""
    plan = _for_target(width, tabs)
    if width >= WIDE:
        splits = [("Set-up", "Model", _ACROSS), ("Set-up", "Chains", _DOWN)]
        splits += [*_two_columns("Model", "Autocorrelation", tabs[0]), ("Model", "Scatter", _DOWN)]
        heights = {**plan.heights, "Model": 0.3, "Scatter": 0.46, "Verdict": 0.24}
        return Plan(plan.side, splits, [*plan.stacks, MODEL_DOCKS], plan.widths, heights)
    splits = [("Set-up", "Scatter", _ACROSS), ("Set-up", "Model", _DOWN), *plan.splits[2:]]
    heights = {**plan.heights, "Set-up": 0.64, "Model": 0.36, "Scatter": 0.41, "Verdict": 0.32, "Summary": 0.27}
    return Plan(336, splits, [*plan.stacks, (*MODEL_DOCKS, "Chains")], plan.widths, heights)


def _for_files(width: int, tabs: Sequence[str]) -> Plan:
    """There is little to set up, and there are usually many variables."""
    first, more = tabs[0], _with_autocorrelation(tabs)
    splits = [("Set-up", "Trace", _ACROSS), ("Set-up", "Verdict", _DOWN), ("Verdict", "Chains", _DOWN)]
    splits += [("Trace", "Summary", _DOWN)]
    heights = {"Set-up": 0.22, "Verdict": 0.56, "Chains": 0.22, "Trace": 0.6, "Summary": 0.4}
    if width >= WIDE:
        splits += [("Trace", "Scatter", _ACROSS), ("Scatter", first, _DOWN)]
        return Plan(380, splits, [more], {"Trace": 0.6, "Scatter": 0.4}, heights | {"Scatter": 0.3, first: 0.3})
    return Plan(314, splits, [("Trace", "Scatter", *more)], {"Trace": 1}, heights)


def _two_columns(main: str, left: str, right: str) -> list[Split]:
    """`main` above the verdict; beside them the trace, two plots side by side, and the table."""
    columns = [(main, "Trace", _ACROSS), (main, "Verdict", _DOWN)]
    return [*columns, ("Trace", left, _DOWN), (left, "Summary", _DOWN), (left, right, _ACROSS)]


def _with_autocorrelation(tabs: Sequence[str]) -> tuple[str, ...]:
    return tabs[0], "Autocorrelation", *tabs[1:]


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
