"""The summary table. Its selection decides what is plotted."""

import csv
import io
import math
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QTableView, QWidget

from samplers.diagnostics import COLUMNS, Summary, is_sampler_column
from samplers.formats.names import guarded
from workbench.docks.summary_rows import FIRST_ANSWER, HEADINGS, SummaryRows
from workbench.docks.tables import KeepsInk, style_table
from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.state.bench import Bench
from workbench.wording import counted

_PADDING = 10
_WIDEST_NAME = 220
_ROOM_FOR = {"50%": 800, "5%": 660, "95%": 660, "MCSE": 600}  # pixels


class SummaryTable(QTableView):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self.rows = bench, SummaryRows(bench)
        self._widths: dict[int, int] = {}
        self._variables: tuple[str, ...] = ()
        self._syncing = self._has_answers = False
        style_table(self, "Summary")
        self.setModel(self.rows)
        self.setItemDelegate(KeepsInk(self))
        header = self.horizontalHeader()
        for column, place in enumerate((2, 3, 5), FIRST_ANSWER):  # each exact answer goes beside its estimate
            header.moveSection(column, place)
        header.setSortIndicator(*self.rows.order)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy the selected rows").triggered.connect(lambda: self.copy(everything=False))
        self.addAction("Copy the whole table").triggered.connect(lambda: self.copy(everything=True))
        self.selectionModel().selectionChanged.connect(self._selected)
        self.verticalScrollBar().valueChanged.connect(self._fit)
        bench.summarized.connect(self.refresh)
        bench.view_changed.connect(self._view_changed)
        bench.counted.connect(self._watch_variables)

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
            values = (getattr(self._bench.statistics.rows.get(name), column.key, math.nan) for column in COLUMNS)
            writer.writerow([guarded(name), *("" if math.isnan(value) else float(value) for value in values)])
        QApplication.clipboard().setText(text.getvalue())
        self._bench.announced.emit(f"Copied {counted(len(names), 'row')} of the summary.", False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(everything=False)
        elif event.text() == "s" and self.currentIndex().isValid():
            column, ascending = self.currentIndex().column(), Qt.SortOrder.AscendingOrder
            again = self.rows.order == (column, ascending)
            self.horizontalHeader().setSortIndicator(column, Qt.SortOrder.DescendingOrder if again else ascending)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.rows.order = column, order
        self.refresh()
        self.scrollToTop()

    def _watch_variables(self) -> None:
        has_answers = bool(self._bench.scene.exact)
        if (self._bench.draws.names, has_answers) != (self._variables, self._has_answers):
            self._has_answers = has_answers
            self._variables, self._widths = self._bench.draws.names, {}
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
        first, advance = max(self.rowAt(0), 0), self.fontMetrics().horizontalAdvance
        names = self.rows.names[first : first + self.height() // self.verticalHeader().defaultSectionSize() + 1]
        self._bench.in_sight = names
        columns = self._show_columns()
        needed = {
            column: min(
                max(map(advance, (HEADINGS[column], *(self.rows.text(n, column) for n in names)))), _WIDEST_NAME
            )
            + _PADDING * (2 if column == self.rows.order[0] else 1)
            for column in columns
        }
        room, even = self.viewport().width(), self.viewport().width() // len(columns)
        held = {column: max(width, self._widths.get(column, 0)) for column, width in needed.items()}
        self._widths = held if sum(held.values()) <= room else needed
        spare = max(0, room - sum(self._widths.values())) // len(columns)
        for column, width in self._widths.items():
            self.setColumnWidth(column, even if max(self._widths.values()) <= even else width + spare)

    def _show_columns(self) -> list[int]:
        """In a narrow table, some columns make way for a lesson's exact answers."""
        hidden: Sequence[int] = range(FIRST_ANSWER, len(HEADINGS))
        if self._has_answers:
            hidden = [HEADINGS.index(heading) for heading, room in _ROOM_FOR.items() if self.width() < room]
        for column in range(len(HEADINGS)):
            self.setColumnHidden(column, column in hidden)
        return [column for column in range(len(HEADINGS)) if column not in hidden]


def coverage(summary: Summary | None, kept: int) -> str:
    """How many draws the figures cover, of the `kept` that there are by now."""
    if summary is None or not kept:
        return "Working…" if kept else "No kept draws yet"
    covered, chains = sum(summary.draws), counted(len(summary.draws), "chain")
    if not summary.complete:
        return f"Working through {covered:,} kept draws: {len(summary.variables):,} variables done"
    return f"From {'all ' * (covered == kept > 0)}{covered:,} kept draws of {chains}"


class SummaryDock(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.table, self.coverage = SummaryTable(bench), Text(" ", "muted")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setFixedWidth(130)
        self.filter.setAccessibleName("Filter the variables")
        self.filter.setToolTip(tooltip("Show the variables whose names contain this. * stands for anything."))
        self.sampler_columns = QCheckBox("Sampler columns")
        foot = boxes.row(None, self.coverage, self.sampler_columns, self.filter, margins=(6, 5, 6, 5))
        foot.setStretch(0, 1)
        boxes.column(self, self.table, foot, gap=0).setStretch(0, 1)
        self.sampler_columns.hide()
        self.setFocusProxy(self.table)
        self.filter.textChanged.connect(self._filter)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.sampler_columns.toggled.connect(self._filter)
        bench.runner.loaded.connect(self.filter.clear)
        bench.summarized.connect(self._summarized)
        bench.counted.connect(self._count)

    def _filter(self) -> None:
        self.table.rows.pattern, self.table.rows.sampler_columns = self.filter.text(), self.sampler_columns.isChecked()
        self.table.refresh()

    def _summarized(self) -> None:
        self.sampler_columns.setVisible(any(map(is_sampler_column, self._bench.draws.names)))
        self._count()

    def _count(self) -> None:
        bench, summary = self._bench, self._bench.statistics.summary
        notes = summary.notes if summary and not (bench.growing and bench.playback.playing) else ()
        elsewhere = (
            bench.draws.notes if bench.files else bench.run.target.notes if bench.run and bench.run.target.model else ()
        )
        notes = tuple(note for note in notes if note not in elsewhere)  # beside the files, or beneath the model
        self.coverage.say(
            " ".join([coverage(summary, sum(map(len, bench.scene.kept.chains))) + "." * bool(notes), *notes])
        )
