"""The summary table. Its selection decides what is plotted."""

import csv
import io
import math
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from samplers.diagnostics import ALL_COLUMNS
from samplers.formats.names import guarded
from workbench.docks.summary_rows import FIRST_ANSWER, HEADINGS, SummaryRows
from workbench.docks.tables import KeepsInk, style_table
from workbench.state.bench import Bench
from workbench.wording import counted

_PADDING = 10
_WIDEST_NAME = 220
INTERVALS = {"90% interval": ("5%", "95%"), "95% interval": ("2.5%", "97.5%")}
_SPARED = {  # the columns that make way in turn when there is no room, without a lesson's answers and with them
    False: (("50%",), ("tail ESS",)),
    True: (("50%",), ("5%", "95%", "2.5%", "97.5%"), ("MCSE",), ("tail ESS",)),
}


class SummaryTable(QTableView):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self.rows = bench, SummaryRows(bench)
        self._widths: dict[int, int] = {}
        self._spared = 0  # how far down `_SPARED` it has had to go; columns come back only with more room
        self.interval = next(iter(INTERVALS))
        self._variables: tuple[str, ...] = ()
        self._syncing = self._has_answers = False
        style_table(self, "Summary")
        self.setModel(self.rows)
        self.setItemDelegate(KeepsInk(self))
        header = self.horizontalHeader()
        for column, place in enumerate((2, 3, 5), FIRST_ANSWER):  # each exact answer goes beside its estimate
            header.moveSection(column, place)
        for wider, beside in zip(INTERVALS["95% interval"], INTERVALS["90% interval"], strict=True):
            header.moveSection(*(header.visualIndex(HEADINGS.index(heading)) for heading in (wider, beside)))
        header.sectionClicked.connect(self._sort)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy the selected rows").triggered.connect(lambda: self.copy(everything=False))
        self.addAction("Copy the whole table").triggered.connect(lambda: self.copy(everything=True))
        self.selectionModel().selectionChanged.connect(self._selected)
        self.verticalScrollBar().valueChanged.connect(self._fit)
        bench.summarized.connect(self.refresh)
        bench.view_changed.connect(self._view_changed)
        bench.counted.connect(self._watch_variables)
        bench.highlighted.connect(self._show_highlight)
        bench.runner.loaded.connect(self._loaded)

    def refresh(self) -> None:
        scrolled, current = self.verticalScrollBar().value(), self.currentIndex()
        name = self.rows.names[current.row()] if current.isValid() else None
        if self.rows.arrange():
            self._show_selection()
            if name in self.rows.names:
                index = self.rows.index(self.rows.names.index(name), current.column())
                self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.verticalScrollBar().setValue(scrolled)
        self._fit()
        self.viewport().update()

    def copy(self, everything: bool) -> None:
        """With tabs, for a spreadsheet, and at full precision."""
        chosen, text = set(self._bench.view.selected), io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(HEADINGS[:FIRST_ANSWER])
        names = [name for name in self.rows.names if everything or name in chosen]
        for name in names:
            values = (getattr(self._bench.statistics.rows.get(name), column.key, math.nan) for column in ALL_COLUMNS)
            writer.writerow([guarded(name), *("" if math.isnan(value) else float(value) for value in values)])
        QApplication.clipboard().setText(text.getvalue())
        self._bench.announced.emit(f"Copied {counted(len(names), 'row')} of the summary.", False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(everything=False)
        elif event.text() == "s" and self.currentIndex().isValid():
            self._sort(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spared = 0
        self._fit()

    def _sort(self, column: int) -> None:
        self.rows.sort_by(column)
        self.refresh()
        self.scrollToTop()

    def _loaded(self) -> None:
        self.rows.sort_by(None)

    def _show_highlight(self) -> None:
        finding = self._bench.view.finding
        if finding and finding.variables and finding.variables[0] in self.rows.names:
            self.scrollTo(self.rows.index(self.rows.names.index(finding.variables[0]), 0))

    def _watch_variables(self) -> None:
        has_answers = bool(self._bench.scene.exact)
        if (self._bench.draws.names, has_answers) != (self._variables, self._has_answers):
            self._has_answers = has_answers
            self._variables, self._widths, self._spared = self._bench.draws.names, {}, 0
            self.refresh()

    def _in_selection(self) -> list[str]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return [name for span in spans for name in self.rows.names[span.top() : span.bottom() + 1]]

    def _selected(self) -> None:
        """What was selected before stays first, so that the order of clicks picks the scatter's axes."""
        if not self._syncing and (names := dict.fromkeys(self._in_selection())):
            self._bench.select([*dict.fromkeys(name for name in self._bench.view.selected if name in names) | names])

    def _view_changed(self) -> None:
        if set(self._in_selection()) != set(self._bench.view.selected):
            self._show_selection()

    def _show_selection(self) -> None:
        chosen, selection, row = set(self._bench.view.selected), QItemSelection(), 0
        for selected, names in groupby(self.rows.names, chosen.__contains__):
            first, row = row, row + len([*names])
            if selected:
                selection.select(self.rows.index(first, 0), self.rows.index(row - 1, len(HEADINGS) - 1))
        self._syncing = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False

    def _fit(self) -> None:
        """Columns fit the rows in sight and share what is left. To keep still, they shrink only if they must."""
        first, room = max(self.rowAt(0), 0), self.viewport().width()
        names = self.rows.names[first : first + self.height() // self.verticalHeader().defaultSectionSize() + 1]
        self._bench.in_sight = names
        unwanted = [end for title, ends in INTERVALS.items() if title != self.interval for end in ends]
        columns = range(len(HEADINGS) if self._has_answers else FIRST_ANSWER)
        needed = {column: self._needed(column, names) for column in columns if HEADINGS[column] not in unwanted}
        for place, spared in enumerate(_SPARED[self._has_answers], 1):
            if place <= self._spared or sum(needed.values()) > room:
                needed = {column: width for column, width in needed.items() if HEADINGS[column] not in spared}
                self._spared = max(self._spared, place)
        held = {column: max(width, self._widths.get(column, 0)) for column, width in needed.items()}
        self._widths = held if sum(held.values()) <= room else needed
        even, spare = room // len(needed), max(0, room - sum(self._widths.values())) // len(needed)
        for column in range(len(HEADINGS)):
            self.setColumnHidden(column, column not in needed)
        for column, width in self._widths.items():
            self.setColumnWidth(column, even if max(self._widths.values()) <= even else width + spare)

    def _needed(self, column: int, names: Sequence[str]) -> int:
        texts = self.rows.heading(column), *(self.rows.text(name, column) for name in names)
        return min(max(map(self.fontMetrics().horizontalAdvance, texts)), _WIDEST_NAME) + _PADDING
