"""A model's nodes: which are monitored, which update each got, and why."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from samplers.errors import InputError
from samplers.running.monitors import monitored, split_monitors
from samplers.running.run import Run
from samplers.targets.bugs.building import DEVIANCE
from samplers.targets.bugs.model import UNDEFINED
from workbench.docks.bugs.remarks import Remarks
from workbench.docks.tables import style_table
from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.state.bench import Bench
from workbench.state.updates import Row
from workbench.wording import extent_of

NODE, UPDATE, WHY = range(3)
_NAME = Qt.ItemDataRole.UserRole
_MOST_ROWS = 500
_ADVICE = "Ticked nodes are recorded; a change restarts the run. Each chain picks its own updates during burn-in."


def _rows(run: Run, updates: list[Row]) -> list[tuple[str, str, str, str]]:
    """(array, label, update, why) for whatever varies: first what is drawn, then what is computed."""
    assert run.target.model
    model, drawn, computed = run.target.model, [], []
    stochastic = {site.array.name for site in (*model.sampled, *model.forward)}
    for name, array in model.arrays.items():
        label = extent_of(name, array.nodes.shape) if array.nodes.size > 1 else name
        own = [row for row in updates if row[0].partition(" ")[0] == name]
        if name in stochastic:
            drawn += [(name, label, update + nodes.removeprefix(name), why) for nodes, update, why in own]
            drawn += [(name, label, "drawn forwards" if run.method.simulates else run.method.title, "")] * (not own)
        elif not np.all(run.target.graph.is_constant(array.nodes[array.nodes != UNDEFINED])):
            why = "−2 × the log likelihood; gives DIC" * (name == DEVIANCE)
            computed.append((name, label, "computed", why))
    return [*drawn, *computed][:_MOST_ROWS]


class Nodes(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._runner = bench, bench.runner
        self._listed: object = None
        self._ticked: object = None
        self.table, self.parts, self.remarks = QTableWidget(0, 3), QLineEdit(), Remarks(bench.runner)
        self.advice, self.problem = Text(tone="muted"), Text(tone="problem")
        self.advice.setContentsMargins(8, 5, 8, 5)
        self.parts.setPlaceholderText("Also monitor parts of arrays, such as b[1:5], Y[26,]")
        self.parts.setAccessibleName("Parts of arrays to monitor")
        self.parts.setToolTip(tooltip("Elements or ranges, separated by commas. Press Enter."))
        style_table(self.table, "Nodes")
        self.table.setWordWrap(True)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setHorizontalHeaderLabels(["monitor", "update", "why"])
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(WHY, QHeaderView.ResizeMode.Stretch)
        foot = boxes.column(None, self.problem, self.parts, margins=(6, 5, 6, 5))
        boxes.column(self, self.advice, self.table, foot, self.remarks, gap=0).setStretch(1, 1)
        self.setFocusProxy(self.table)
        self.table.itemChanged.connect(self._tick)
        self.parts.editingFinished.connect(self._parts_typed)
        bench.counted.connect(self._show)

    def box(self, name: str) -> QTableWidgetItem:
        return next(item for item in self._boxes() if item.data(_NAME) == name)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    @property
    def _monitors(self) -> tuple[str, ...]:
        run = self._runner.run
        return self._runner.project.settings.monitor or (run.target.monitors if run else ())

    def _boxes(self) -> list[QTableWidgetItem]:
        items = (self.table.item(row, NODE) for row in range(self.table.rowCount()))
        return [item for item in items if item and item.data(_NAME)]

    def _tick(self, item: QTableWidgetItem) -> None:
        name = item.data(_NAME)
        others = [each for each in self._monitors if each.partition("[")[0] != name]
        self._monitor(others + [name] * (item.checkState() == Qt.CheckState.Checked))

    def _parts_typed(self) -> None:
        if self.parts.isModified() and self._runner.run:
            self.parts.setModified(False)
            parts = split_monitors(self.parts.text())
            try:
                monitored(parts, self._runner.run.target)
                self._monitor([*(each for each in self._monitors if "[" not in each), *parts])
            except InputError as error:
                self.problem.say(str(error))

    def _monitor(self, requests: list[str]) -> None:
        self._ticked = None
        self.problem.say("" if requests else "At least one node must be monitored.")
        if requests:
            self._runner.restart(monitor=tuple(dict.fromkeys(requests)))

    def _show(self) -> None:
        run, updates = self._bench.run, self._bench.updates.rows
        run = run if run and run.target.model else None
        self.advice.say(_ADVICE if run else "The nodes are listed once the model runs.")
        self.parts.setEnabled(run is not None)
        if updates is None and run:
            return
        with QSignalBlocker(self.table):
            if (listed := (run and (run.target, run.method), updates, self._bench.theme)) != self._listed:
                self._listed, self._ticked = listed, None
                self._list(_rows(run, updates or []) if run else [])
            if self._monitors != self._ticked:
                self._show_ticks()

    def _list(self, rows: list[tuple[str, str, str, str]]) -> None:
        self.table.setRowCount(len(rows))
        for row, (name, *texts) in enumerate(rows):
            first = row == 0 or rows[row - 1][0] != name
            if texts[WHY] and any(earlier[2:] == rows[row][2:] for earlier in rows[:row]):
                texts[WHY] = "as above"
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text * (first or column != NODE))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                if column == NODE and first:
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
                    item.setData(_NAME, name)
                if column == WHY:
                    item.setForeground(QColor(self._bench.theme.muted))
                self.table.setItem(row, column, item)
        self._show_ticks()
        self._fit()

    def _show_ticks(self) -> None:
        self._ticked = monitors = self._monitors
        state, stems = Qt.CheckState, {each.partition("[")[0] for each in monitors}
        for item in self._boxes():
            name = item.data(_NAME)
            item.setCheckState(
                state.Checked if name in monitors else state.PartiallyChecked if name in stems else state.Unchecked
            )
        if not self.parts.isModified():
            self.parts.setText(", ".join(each for each in monitors if "[" in each))

    def _fit(self) -> None:
        table = self.table
        for column in NODE, UPDATE:
            table.resizeColumnToContents(column)
            table.setColumnWidth(column, min(table.columnWidth(column) + 8, int(self.width() * (0.36, 0.29)[column])))
        for row in range(table.rowCount()):
            table.setRowHeight(row, table.sizeHintForRow(row) + 5)
