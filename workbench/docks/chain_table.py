"""The table of chains: each one's colour, start, draws and acceptance rate, and whatever has gone wrong with it."""

from itertools import islice
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from samplers.draws import Chain, Sampling
from samplers.targets.target import Start, Target, describe
from workbench.docks.tables import style_table
from workbench.editors.labels import tooltip
from workbench.icons import swatch
from workbench.state.bench import Bench
from workbench.theme import blend
from workbench.wording import brief

NUMBER, START, DRAWS, ACCEPTED, REMOVE = range(5)
_HEADINGS = {
    "": "Untick a chain to leave it out of the plots, the table, the verdict and the kept draws.",
    "start": "Where the chain began. Double-click to type another start.",
    "iterations": "Iterations so far, burn-in included.",
    "accepted": "The share of proposals that were accepted. The green band is the range that suits the sampler.",
    " ": "Remove the chain (Delete).",
}
_DATA, _ORIGIN = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_FEWEST_TO_MARK = 100  # proposals; the rate of fewer is outside the band by chance too often
_MOST_IN_START = 50  # variables; the rest keep their values when a start is retyped


def trouble(sampling: Sampling | None) -> str:
    if sampling is None:
        return ""
    said = [f"Stopped. {sampling.error}"] if sampling.error else []
    if sampling.non_finite:
        where = f", first at {describe(sampling.non_finite_at)}" if sampling.non_finite_at else ""
        said.append(f"Density undefined at {sampling.non_finite:,} rejected points{where}.")
    return " ".join(said)


def origin(start: Start, target: Target) -> str:
    """Where a model's start came from. Its values would be too many to read."""
    for number, inits in enumerate(target.inits, 1):
        if inits and all(start.get(name) == value for name, value in inits.items()):
            return f"inits {number}" + " + generated" * (len(inits) < len(start))
    return ""


class Gauge(QStyledItemDelegate):
    """The acceptance rate, as a number over a scale that shows the band."""

    def __init__(self, bench: Bench, parent: QWidget) -> None:
        super().__init__(parent)
        self._bench = bench

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if not (data := index.data(_DATA)):
            return
        (rate, low, high), theme = data, self._bench.theme
        track = QRectF(option.rect.left() + 5, option.rect.bottom() - 4, option.rect.width() - 9, 3)
        band = QRectF(track.left() + low * track.width(), track.top(), (high - low) * track.width(), 3)
        painter.fillRect(track, QColor(blend(theme.base, theme.border, 0.7)))
        painter.fillRect(band, QColor(blend(theme.base, theme.good, 0.8)))
        painter.fillRect(QRectF(track.left() + rate * (track.width() - 2), track.top() - 2, 2, 6), QColor(theme.text))


class StartCell(QStyledItemDelegate):
    """A start is shown by its origin, if it has one, and edited by its values."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        option.text = index.data(_ORIGIN) or option.text
        if not index.flags() & Qt.ItemFlag.ItemIsEditable:  # the files of one run differ in how their names end
            option.textElideMode = Qt.TextElideMode.ElideMiddle
            option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText


class ChainTable(QTableWidget):
    """A chain in trouble has a second row, which says why."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(0, len(_HEADINGS))
        self._bench = bench
        self._rows: list[tuple[int, bool]] = []  # a chain's number, and whether this is its second row
        self._shown: object = None
        style_table(self, "Chains")
        self.setWordWrap(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked | QAbstractItemView.EditTrigger.EditKeyPressed)
        self.setItemDelegateForColumn(ACCEPTED, Gauge(bench, self))
        self.setItemDelegateForColumn(START, StartCell(self))
        for column, (heading, tip) in enumerate(_HEADINGS.items()):
            item = QTableWidgetItem(heading)
            item.setToolTip(tooltip(tip))
            item.setTextAlignment(_alignment(column))
            self.setHorizontalHeaderItem(column, item)
        advance = self.fontMetrics().horizontalAdvance
        for column, width in {NUMBER: 42 + advance("00"), ACCEPTED: advance("accepted") + 9, REMOVE: 20}.items():
            self.setColumnWidth(column, width)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionResizeMode(START, QHeaderView.ResizeMode.Stretch)
        self.cellClicked.connect(self._clicked)
        self.itemChanged.connect(self._edited)
        self.verticalScrollBar().valueChanged.connect(self._refresh)
        bench.counted.connect(self._refresh)
        bench.runner.loaded.connect(lambda: self._lay_out([]))

    def cell(self, number: int, column: int, second_row: bool = False) -> QTableWidgetItem:
        item = self.item(self._rows.index((number, second_row)), column)
        assert item
        return item

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentRow(), event.key()
        if row < 0 or self.state() == QAbstractItemView.State.EditingState:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(row)
        elif key == Qt.Key.Key_Space:
            self._bench.show_chain(self._rows[row][0], self._rows[row][0] in self._bench.view.hidden)
        elif (
            key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)
            and self._bench.run
            and not self.isColumnHidden(START)
        ):
            self.editItem(self.cell(self._rows[row][0], START))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._shown = None

    def _remove(self, row: int) -> None:
        self._bench.edits.remove_chain(self._rows[row][0])

    def _clicked(self, row: int, column: int) -> None:
        if column == REMOVE:
            self._remove(row)
        elif column != NUMBER:
            self._bench.look(followed=self._rows[row][0])

    def _edited(self, item: QTableWidgetItem) -> None:
        number, self._shown = self._rows[item.row()][0], None
        if item.column() == NUMBER:
            self._bench.show_chain(number, item.checkState() == Qt.CheckState.Checked)
        else:
            with QSignalBlocker(self):
                item.setData(_DATA, None)
            self._bench.edits.type_start(item.text(), number)

    def _refresh(self) -> None:
        bench = self._bench
        state = bench.draws, self._followed(), bench.view.hidden, bench.theme, self.verticalScrollBar().value()
        if state == self._shown or not self.isVisible():
            return
        self._shown, chains = state, {chain.number: chain for chain in bench.draws.chains}
        rows = [
            (n, second) for n, chain in chains.items() for second in (False, True)[: 1 + bool(trouble(chain.sampling))]
        ]
        self._show_columns()
        with QSignalBlocker(self):
            if rows != self._rows:
                added = 0 < len(self._rows) < len(rows) and not rows[-1][1]
                self._lay_out(rows)
                if added:
                    self.scrollToBottom()
            first = max(self.rowAt(0), 0)
            for row, (number, second) in [*enumerate(rows)][first : first + self.height() // 16 + 1]:
                (self._fill_trouble if second else self._fill)(row, chains[number])

    def _followed(self) -> int | None:
        return self._bench.scene.followed.number if self._bench.scene.followed else None

    def _show_columns(self) -> None:
        """Independent draws have no start, and only some are ever thrown away. A file's chain has only its file."""
        draws, run, files = self._bench.draws, self._bench.run, self._bench.files is not None
        proposes = any(chain.sampling and chain.sampling.proposals for chain in draws.chains)
        sweeps = bool(run and run.target.model and run.method.node_by_node)
        self.setColumnHidden(START, draws.independent)
        self.setColumnHidden(ACCEPTED, (draws.independent and not proposes) or sweeps or files)
        self.setColumnHidden(REMOVE, files)
        count = "draws" if draws.independent or files else "iterations"
        for column, heading in (START, "file" if files else "start"), (DRAWS, count):
            if item := self.horizontalHeaderItem(column):
                item.setText(heading)
                item.setToolTip(tooltip(_HEADINGS.get(heading, "") * (not files)))
        mode = QHeaderView.ResizeMode
        self.horizontalHeader().setSectionResizeMode(DRAWS, mode.Stretch if draws.independent else mode.Fixed)
        if not draws.independent:
            self.setColumnWidth(DRAWS, self.fontMetrics().horizontalAdvance("iterations") + 6)

    def _lay_out(self, rows: list[tuple[int, bool]]) -> None:
        self._rows, self._shown, flag = rows, self._shown if rows else None, Qt.ItemFlag
        self.clearSpans()
        self.setRowCount(len(rows))
        extra = {NUMBER: flag.ItemIsUserCheckable, START: flag.ItemIsEditable}
        for row, (_, second) in enumerate(rows):
            self.setRowHeight(row, self.verticalHeader().defaultSectionSize())
            for column in range(len(_HEADINGS)):
                item = QTableWidgetItem("×" if column == REMOVE else "")
                item.setFlags(
                    flag.ItemIsEnabled | (flag.NoItemFlags if second else extra.get(column, flag.NoItemFlags))
                )
                item.setTextAlignment(_alignment(column))
                self.setItem(row, column, item)
            if second:
                self.setSpan(row, 0, 1, len(_HEADINGS))

    def _fill(self, row: int, chain: Chain) -> None:
        theme, hidden, sampling = self._bench.theme, chain.number in self._bench.view.hidden, chain.sampling
        number, start, draws, accepted, remove = (self.cell(chain.number, column) for column in range(len(_HEADINGS)))
        number.setText(str(chain.number))
        number.setIcon(swatch(theme.chain_colour(chain.number)))
        number.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
        if files := self._bench.files:
            self._fill_file(start, files.source_of(chain.number))
        else:
            self._fill_start(start, sampling.start if sampling else {})
        count = sampling.iterations if sampling else len(chain)
        draws.setText(f"{count:,}" if count < 100_000 else brief(count))
        draws.setToolTip(f"{count:,}")
        rate, band = (sampling.acceptance, sampling.band) if sampling else (None, None)
        judged = band if sampling and sampling.proposals >= _FEWEST_TO_MARK else None
        mark = "" if rate is None or not judged else "▾ " if rate < judged[0] else "▴ " if rate > judged[1] else ""
        accepted.setText("" if rate is None else f"{mark}{rate:.{int(0 < rate < 0.0995)}%}")
        accepted.setData(_DATA, (rate, *band) if band and rate is not None else None)
        accepted.setToolTip(f"This sampler does best from {band[0]:.0%} to {band[1]:.0%}." if band else "")
        for item in (number, start, draws):
            item.setForeground(QColor(theme.muted if hidden else theme.text))
        accepted.setForeground(QColor(theme.muted if hidden else theme.warning if mark else theme.text))
        for item in (number, start, draws, accepted, remove):
            item.setBackground(QColor(blend(theme.base, theme.accent, 0.1 * (chain.number == self._followed()))))
        remove.setForeground(QColor(theme.muted))
        remove.setToolTip(f"Remove chain {chain.number}")

    def _fill_file(self, item: QTableWidgetItem, path: Path | None) -> None:
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setData(_ORIGIN, "")
        item.setText(path.name if path else "")
        item.setToolTip(tooltip(str(path or "")))

    def _fill_start(self, item: QTableWidgetItem, start: Start) -> None:
        """For a model, the plotted variables come first."""
        target = self._bench.run.target if self._bench.run and self._bench.run.target.model else None
        first = [name for name in self._bench.scene.plotted if target and name in start]
        values = {name: start[name] for name in (*first, *islice(start, 6 if target else _MOST_IN_START))}
        text = ",\N{NO-BREAK SPACE}".join(f"{name}={value:.4g}" for name, value in values.items())
        if text != item.data(_DATA):  # or it would wipe what is being typed
            item.setData(_DATA, text)
            item.setData(_ORIGIN, origin(start, target) if target else "")
            item.setText(text)
            more = f", and {len(start) - len(values):,} more" * (len(start) > len(values))
            item.setToolTip(tooltip(describe(values, _MOST_IN_START) + more))

    def _fill_trouble(self, row: int, chain: Chain) -> None:
        item, text, theme = self.cell(chain.number, 0, second_row=True), trouble(chain.sampling), self._bench.theme
        item.setText(text)
        item.setForeground(QColor(theme.error if chain.sampling and chain.sampling.error else theme.warning))
        room = self.viewport().rect().adjusted(0, 0, -12, 0)
        self.setRowHeight(row, self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() + 6)


def _alignment(column: int) -> Qt.AlignmentFlag:
    align = Qt.AlignmentFlag
    across = {DRAWS: align.AlignRight, ACCEPTED: align.AlignRight, REMOVE: align.AlignHCenter}
    return across.get(column, align.AlignLeft) | align.AlignVCenter
