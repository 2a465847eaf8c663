"""The viewer that shows each array as it was read."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QTableView, QWidget

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.language.data import Data, read_sets
from samplers.targets.source import Text as Values
from samplers.targets.source import read
from workbench.background import Background
from workbench.docks.tables import style_table
from workbench.editors import boxes
from workbench.editors.labels import Line
from workbench.wording import extent_of

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_MOST_LISTED = 500


def _spelt(value: float) -> str:
    return "NA" if math.isnan(value) else f"{value:.10g}"


class Cells(QAbstractTableModel):
    """The last index runs across, and the others down. A vector is one column."""

    def __init__(self) -> None:
        super().__init__()
        self._name, self._array, self._grid = "", np.empty(0), np.empty((0, 0))

    def show_array(self, name: str, array: Floats) -> None:
        self.beginResetModel()
        self._name, self._array = name, array
        self._grid = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 1) if array.size else np.empty((0, 0))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._grid)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return int(self._grid.shape[1])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return _spelt(self._grid[index.row(), index.column()]) if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shape = self._array.shape
        if role != Qt.ItemDataRole.DisplayRole or section >= self._grid.shape[orientation == Qt.Orientation.Horizontal]:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return f"[{',' * (len(shape) - 1)}{section + 1}]" if len(shape) > 1 else self._name
        if len(shape) < 2:
            return f"[{section + 1}]" * len(shape)
        return f"[{''.join(f'{index + 1},' for index in np.unravel_index(section, shape[:-1]))}]"


def _read(values: Values, inits: bool) -> Sequence[Data] | None:
    try:
        return [] if not values.text.strip() else read_sets(values.text, values.name) if inits else [read(values)]
    except InputError:  # the run's set-up meets it too, and says what it is
        return None


class ArrayViewer(QWidget):
    """It reads for itself, so that data can be checked while the model still has a mistake."""

    def __init__(self, inits: bool) -> None:
        super().__init__()
        self._inits = inits
        self._values: Values | None = None
        self._arrays: list[tuple[str, Floats]] = []
        self._reader = Background[tuple[Sequence[Data] | None]]("arrays")
        self.caption, self.names, self.table, self.cells = Line("muted"), QListWidget(), QTableView(), Cells()
        self.caption.setContentsMargins(8, 4, 8, 4)
        self.names.setAccessibleName("Arrays")
        self.names.setFrameShape(self.table.Shape.NoFrame)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 19))
        style_table(self.table, "The array as it was read")
        self.table.setModel(self.cells)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.table.verticalHeader().show()
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        boxes.column(self, self.caption, boxes.row(None, self.names, self.table, gap=1), gap=0)
        self.names.currentRowChanged.connect(self._show_array)

    def follow(self, values: Values) -> None:
        """Call it often."""
        if values != self._values:
            self._values = values
            self._reader.submit(partial(lambda *given: (_read(*given),), values, self._inits))
        elif answer := self._reader.take():
            self._list(answer[0])

    def shut_down(self) -> None:
        self._reader.close()

    def _list(self, sets: Sequence[Data] | None) -> None:
        chosen = self._arrays[self.names.currentRow()][0] if self._arrays else None
        named = (
            (f"{number}: " * (len(sets or ()) > 1) + name, array)
            for number, data in enumerate(sets or (), 1)
            for name, array in data.arrays.items()
        )
        self.names.clear()
        self._arrays = [*islice(named, _MOST_LISTED)]
        self.names.addItems([extent_of(n, a.shape) if a.ndim else f"{n} = {_spelt(float(a))}" for n, a in self._arrays])
        ranks = [(name == chosen, array.ndim) for name, array in self._arrays]
        self.names.setCurrentRow(ranks.index(max(ranks)) if ranks else -1)  # a matrix is likeliest to be misread
        if sets:
            lists = f", for {len(sets):,} chains" * (len(sets) > 1)
            self.caption.say(f"As read: {sets[0].format}{lists}")
        else:
            self.caption.say(
                "This text cannot be read yet." if sets is None else "Each array is shown here as it was read."
            )

    def _show_array(self, row: int) -> None:
        name, array = self._arrays[row] if row >= 0 else ("", np.empty(0))
        self.cells.show_array(name, array)
        texts = [str(self.cells.headerData(0, Qt.Orientation.Horizontal)) + "0", *map(_spelt, array.flat[:200])]
        self.table.horizontalHeader().setDefaultSectionSize(max(map(self.fontMetrics().horizontalAdvance, texts)) + 16)
