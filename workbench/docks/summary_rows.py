"""The rows of the summary table: which variables, in what order, and what each cell says."""

import math
from fnmatch import fnmatchcase
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from samplers.diagnostics import ALL_COLUMNS, cell, doubt, is_judged
from workbench.docks.answers import ANSWERS, answer, answer_cell, answer_doubt
from workbench.editors.labels import tooltip
from workbench.state.bench import Bench

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = (*ALL_COLUMNS, *ANSWERS)
HEADINGS = ("variable", *(column.heading for column in _COLUMNS))
FIRST_ANSWER = 1 + len(ALL_COLUMNS)

_ROOT = QModelIndex()
_DISPLAY, _TIP, _INK, _ALIGN = (
    int(getattr(Qt.ItemDataRole, f"{role}Role")) for role in ("Display", "ToolTip", "Foreground", "TextAlignment")
)
_LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter | side for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_SELECTING = "The selected rows are plotted. Ctrl-click or Shift-click to select several."


class SummaryRows(QAbstractTableModel):
    """It sorts and filters a list of names itself: a proxy would call Python for each comparison."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.names: list[str] = []
        self.pattern, self.sampler_columns = "", False
        self._sorted_by: int | None = None
        self._descending = False

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _ALIGN) or orientation != Qt.Orientation.Horizontal:
            return None
        if role == _TIP:
            return tooltip(_COLUMNS[section - 1].explanation if section else _SELECTING)
        return self.heading(section) if role == _DISPLAY else _RIGHT if section else _LEFT

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _INK, _ALIGN):
            return None
        name, column = self.names[index.row()], index.column()
        if role == _ALIGN:
            return _RIGHT if column else _LEFT
        if role == _DISPLAY:
            return self.text(name, column)
        if not column:
            return tooltip(name) if role == _TIP else None
        if not (row := self._bench.statistics.rows.get(name)):
            return None
        value, key = self.value(name, column), _COLUMNS[column - 1].key
        why = doubt(row, key) if column < FIRST_ANSWER else answer_doubt(value, key)
        if role == _TIP:
            return tooltip(f"{value:.10g}\n{why or ''}".strip())
        return QColor(self._bench.theme.warning) if why else None

    def heading(self, column: int) -> str:
        return ("▾ " if self._descending else "▴ ") * (column == self._sorted_by) + HEADINGS[column]

    def sort_by(self, column: int | None) -> None:
        """The worst first; the next time, the other way round; and then not at all."""
        worst_is_high = column is not None and HEADINGS[column] in ("R-hat", "MCSE")
        if column != self._sorted_by:
            self._sorted_by, self._descending = column, worst_is_high
        elif self._descending == worst_is_high:
            self._descending = not self._descending
        else:
            self._sorted_by = None
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(HEADINGS) - 1)

    def value(self, name: str, column: int) -> float:
        row, key = self._bench.statistics.rows.get(name), _COLUMNS[column - 1].key
        if column >= FIRST_ANSWER:
            return answer(self._bench.scene.exact.get(name), row, key)
        return getattr(row, key, math.nan)

    def text(self, name: str, column: int) -> str:
        if not column:
            return name
        row, key = self._bench.statistics.rows.get(name), _COLUMNS[column - 1].key
        if column >= FIRST_ANSWER:
            value = self.value(name, column)
            return "! " * bool(answer_doubt(value, key)) + answer_cell(value, key)
        if row is None or not any(map(len, self._bench.scene.kept.chains)):
            return "–"
        return "! " * bool(doubt(row, key)) + cell(row, key)

    def arrange(self) -> bool:
        """Bring the rows up to date. True if they are now other rows, or in another order."""
        names = self._sorted(self._matching())
        if names == self.names:
            return False
        self.beginResetModel()
        self.names = names
        self.endResetModel()
        return True

    def _matching(self) -> list[str]:
        """`*` stands for anything. Brackets stand for themselves, because names are full of them."""
        names, wanted = list(self._bench.draws.variables), self.pattern.strip().casefold()
        if not self.sampler_columns:
            names = [name for name in names if is_judged(name)]
        if "*" in wanted:
            pattern = wanted.replace("[", "[[]")
            return [name for name in names if fnmatchcase(name.casefold(), pattern)]
        return [name for name in names if wanted in name.casefold()] if wanted else names

    def _sorted(self, names: list[str]) -> list[str]:
        """Values that are not available come last, either way."""
        column, descending = self._sorted_by, self._descending
        if column is None:
            return names
        if column == 0:  # by array; its elements are in order already
            return sorted(
                names[:: -1 if descending else 1],
                key=lambda name: name.partition("[")[0].casefold(),
                reverse=descending,
            )
        values = {name: value for name in names if not math.isnan(value := self.value(name, column))}
        return sorted(values, key=values.__getitem__, reverse=descending) + [n for n in names if n not in values]
