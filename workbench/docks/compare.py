"""The pinned run beside the one on screen: how they differ, and how efficient each is."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPushButton, QTableWidget, QTableWidgetItem, QWidget

from workbench.docks.tables import style_table
from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.state.bench import Bench
from workbench.state.comparing import Record
from workbench.wording import brief

_HINT = "Pin a run, then change the sampler or the target. Its curves and its efficiency stay, to compare with."
_PER_DRAW = "Bulk ESS over the draws that were made after burn-in, including any that thinning left out."
_PER_SECOND = "Bulk ESS for one second of one core, timed on a spare chain at full speed. It varies a little by chance."


def _figure(value: float) -> str:
    return brief(value) if math.isfinite(value) else "…"


def _row(name: str, tip: str, before: float, now: float) -> tuple[str, ...]:
    if not (before > 0 and now > 0):
        return tip, name, _figure(before), _figure(now)
    way, ratio = ("more", now / before) if now >= before else ("less", before / now)
    return tip, name, _figure(before), f"{_figure(now)}, {ratio:,.{int(ratio < 9.95)}f}× {way}"


def rows_for(pinned: Record, now: Record, names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Each is a tooltip, and then three cells."""
    both = [key for key in pinned.facts if key in now.facts and pinned.facts[key] != now.facts[key]]
    rows: list[tuple[str, ...]] = [("", key, pinned.facts[key], now.facts[key]) for key in both or ["Sampler"]]
    for name in names:
        per_draw = (record.ess_per_draw.get(name, math.nan) for record in (pinned, now))
        rows.append(_row(f"{name}: ESS/draw", _PER_DRAW, *per_draw))
        rows.append(_row(f"{name}: ESS/second", _PER_SECOND, pinned.ess_per_second(name), now.ess_per_second(name)))
    return rows


class CompareDock(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.rows: list[tuple[str, ...]] = []
        self.table, self.hint = QTableWidget(0, 3), Text(_HINT, "muted")
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        style_table(self.table, "Comparison")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setHorizontalHeaderLabels(["", "pinned", "this run"])
        self.table.setMinimumHeight(60)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.table.hide()
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.hint.setContentsMargins(6, 8, 10, 8)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.pin, self.unpin = QPushButton("Pin this run"), QPushButton("Unpin")
        buttons = boxes.row(None, self.pin, self.unpin, margins=(6, 4, 6, 6))
        buttons.addStretch()
        column = boxes.column(self, self.hint, self.table, buttons, gap=0, margins=(4, 0, 0, 0))
        column.setStretch(1, 1000)
        column.addStretch(1)
        self.setFocusProxy(self.pin)
        self.pin.clicked.connect(lambda: bench.pin(True))
        self.unpin.clicked.connect(lambda: bench.pin(False))
        bench.counted.connect(self._show)

    def _show(self) -> None:
        pinned = self._bench.comparison.pinned
        now = self._bench.record() if pinned else None
        rows = rows_for(pinned, now, self._bench.scene.plotted) if pinned and now else []
        self.pin.setEnabled(self._bench.can_pin)
        self.pin.setText("Pin this run instead" if pinned else "Pin this run")
        self.unpin.setVisible(pinned is not None)
        if rows == self.rows:
            return
        self.rows = rows
        self.hint.setVisible(not rows)
        self.table.setVisible(bool(rows))
        self.table.setRowCount(len(rows))
        for row, (tip, *cells) in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(tip or text))
                self.table.setItem(row, column, item)
