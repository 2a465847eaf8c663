"""The chains, and a field for starting another."""

from PySide6.QtWidgets import (
    QLineEdit,
    QToolButton,
    QWidget,
)

from workbench.docks.chain_table import ChainTable
from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.state.bench import Bench


class Chains(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._runner, self._edits = bench.runner, bench.edits
        self.table, self.problem = ChainTable(bench), Text(tone="problem")
        self.entry, self.add = QLineEdit(), QToolButton()
        self.entry.setAccessibleName("Start of a new chain")
        self.entry.setToolTip(tooltip("Type a start, such as x=1, y=2. Values that you leave out are found."))
        self.add.setText("Add chain")
        foot = boxes.column(None, self.problem, boxes.row(None, self.entry, self.add), margins=(10, 5, 10, 5))
        boxes.column(self, self.table, foot, gap=0).setStretch(0, 1)
        self.setFocusProxy(self.table)
        self.entry.returnPressed.connect(self.add.click)
        self.add.clicked.connect(self._add)
        self._runner.changed.connect(self._show)

    def _add(self) -> None:
        self._edits.type_start(self.entry.text())
        self.entry.selectAll()

    def _show(self) -> None:
        run = self._runner.run
        self.problem.say(str(self._edits.start_refusal or ""))
        for widget in (self.entry, self.add):
            widget.setVisible(run is not None and not run.method.independent)
            widget.setEnabled(run is not None)
        if run and run.target.model:
            self.entry.setPlaceholderText("Start (optional)")
        elif run:
            self.entry.setPlaceholderText("Start, such as " + ", ".join(f"{name}=1" for name in run.target.names[:2]))
