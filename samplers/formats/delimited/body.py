"""The rows under a header, sorted into chains."""

from itertools import pairwise

import numpy as np

from samplers.draws import Draws, Floats
from samplers.formats.combining import FileDraws
from samplers.formats.delimited.cells import CellReader, LineError, Rows
from samplers.formats.delimited.columns import Columns
from samplers.formats.delimited.growing import GrowingChain
from samplers.formats.delimited.header import Header
from samplers.formats.delimited.numbers import GARBLED, NUMBER, TEXT
from samplers.formats.delimited.summary_rows import SummaryRows
from samplers.formats.layout import Layout
from samplers.formats.limits import require_room

_LONG_CHAIN = 2**21  # rows. Only in columns that span several huge pages does spare room cost no memory
_DISORDERED = (
    "the iteration numbers keep repeating or going back. Sort the rows by iteration. "
    "If they hold several chains, give the column that tells them apart the name `chain`."
)

Label = float | str  # what a file calls a chain


class Body:
    def __init__(self, header: Header, layout: Layout) -> None:
        require_room(header.path, columns=len(header.names))
        self.reader = CellReader(header.path, header.separator, len(header.names), header.lines)
        self.layout = layout
        self.rows = 0
        self._header, self._summaries = header, SummaryRows(layout)
        self._columns = Columns(header, layout, self.reader.read(b"\n"))  # an empty line, in the header's place
        self._chains: list[tuple[Label, GrowingChain]] = []
        self._open: dict[Label, GrowingChain] = {}  # the latest under each label

    def add(self, rows: Rows, share: float) -> None:
        """Take in `reader`'s next rows. They are `share` of the whole file, which tells how much room it will need."""
        rows = self._without_headings(self._summaries.without(rows))
        if not len(rows):
            return
        if not self.rows:
            self._columns = Columns(self._header, self.layout, rows)
        groups = self._groups(rows)
        capacity = 0 if self.rows else self._capacity(int(len(rows) / share), len(groups))
        values, iterations = self._columns.values(rows), self._columns.iterations(rows)
        for label, picked in groups:
            if label not in self._open:
                self._begin(label, capacity)
            lines = rows.lines[picked]
            own = self._counted(label, len(lines)) if iterations is None else iterations[picked]
            self._extend(label, own, values[:, picked], lines)
        self.rows += len(rows)

    def _capacity(self, expected_rows: int, chains: int) -> int:
        """The rows to reserve for each chain of the first block. Refuses a file that will not fit."""
        require_room(self._header.path, values=expected_rows * len(self._columns.names))
        others_may_follow = self.layout.chain is not None and chains == 1
        return 0 if others_may_follow and expected_rows < _LONG_CHAIN else int(1.1 * expected_rows / chains)

    def _without_headings(self, rows: Rows) -> Rows:
        """Leave out a row of units under the header, and the header where a resumed run repeats it."""
        if not rows.kinds.any():
            return rows
        numberless = ~np.any((rows.kinds == NUMBER) | (rows.kinds == GARBLED), axis=1)
        wordy = numberless & (np.mean(rows.kinds == TEXT, axis=1) > 0.5)
        units = numberless & (rows.lines == self._header.lines + 1)
        for row in np.flatnonzero(wordy & ~units).tolist():
            if tuple(rows.text(row, column) for column in range(rows.values.shape[1])) != self._header.names:
                raise LineError(self._header.path, rows.lines[row], "here are words, where a row of numbers should be.")
            if self.layout.chain is None and self._columns.iteration is None:
                cause = "the header comes again. Keep each chain in a file of its own, or add a column named chain."
                raise LineError(self._header.path, rows.lines[row], cause)
        return rows[~(wordy | units)] if np.any(wordy | units) else rows

    def _groups(self, rows: Rows) -> list[tuple[Label, slice | np.ndarray]]:
        """Each chain's label, and its rows."""
        column = self.layout.chain
        if column is None:
            return [(1, slice(None))]
        labels = numbers = rows.values[:, column]
        if np.all(labels == labels[0]):
            return [(labels[0], slice(None))]
        if np.isnan(labels).any():
            texts = rows.texts(column)
            if len(blank := rows.lines[(texts == "").to_numpy()]):
                raise LineError(self._header.path, blank[0], "the row does not say which chain it is in.")
            labels = texts.rank("dense").to_numpy()
        order = np.argsort(labels, kind="stable")
        groups = np.split(order, np.flatnonzero(labels[order][1:] != labels[order][:-1]) + 1)
        groups.sort(key=lambda group: group[0])
        return [(rows.text(g[0], column) if np.isnan(numbers[g[0]]) else numbers[g[0]], g) for g in groups]

    def _begin(self, label: Label, capacity: int = 0) -> None:
        require_room(self._header.path, chains=len(self._chains) + 1)
        last = len(self._chains[-1][1]) if self._chains else 0  # chains tend to be equally long
        self._open[label] = GrowingChain(len(self._columns.names), max(capacity, last))
        self._chains.append((label, self._open[label]))

    def _counted(self, label: Label, rows: int) -> Floats:
        """The next iterations of a chain whose file does not give them."""
        return 1 + self.layout.thin * (len(self._open[label]) + np.arange(rows, dtype=np.float64))

    def _extend(self, label: Label, iterations: Floats, values: Floats, lines: np.ndarray) -> None:
        turns = np.flatnonzero(np.diff(iterations) <= 0) + 1
        if len(turns) > max(3, len(iterations) // 10):
            raise LineError(self._header.path, lines[turns[0]], _DISORDERED)
        for start, end in pairwise([0, *turns, len(iterations)]):
            if self._open[label].starts_again(iterations[start]):
                self._begin(label)
            self._open[label].extend(iterations[start:end], values[:, start:end])

    def snapshot(self, notes: list[str]) -> FileDraws:
        """The chains so far. Later blocks leave them as they are."""
        path, found = self._header.path, self._chains or [(1, GrowingChain(len(self._columns.names)))]
        notes = [*notes, *self._summaries.notes(), *self._columns.notes()]
        if not self._header.named:
            notes.append("there is no header, so the columns are named by position.")
        if len(self._chains) > len(self._open):
            notes.append("where the iteration numbers start again, a new chain is taken to begin.")
        notes = [f"{path.name}: {note}" for note in notes]
        chains = []
        for place, (label, growing) in enumerate(found, 1):
            numbered = not isinstance(label, str) and float(label).is_integer()
            chains.append(growing.snapshot(int(label) if numbered else place, self.layout.warmup))
            where = f"{path.name}, chain {int(label) if numbered else label}" if len(found) > 1 else path.name
            notes += [f"{where}: {note}" for note in growing.notes()]
        draws = Draws(self._columns.names, tuple(chains), notes=tuple(notes))
        return FileDraws(path, self.layout.format, draws, self.layout.model)
