"""Which columns of a text file are variables, and what to make of the cells in them that are not numbers."""

import numpy as np

from samplers.draws import LOG_WEIGHT, Floats
from samplers.errors import InputError
from samplers.formats.delimited.cells import LineError, Rows
from samplers.formats.delimited.header import Header
from samplers.formats.delimited.numbers import EMPTY, GARBLED, NUMBER, TEXT
from samplers.formats.layout import Layout
from samplers.formats.names import distinct, listed

_LONG_FORM = {("parameter", "value"), ("variable", "value"), (".variable", ".value")}  # of ggmcmc, pandas, tidybayes


class Columns:
    """Settled by the file's first rows. A column is left out only if they hold text in it, and no number."""

    def __init__(self, header: Header, layout: Layout, first: Rows) -> None:
        self._path, self._headings = header.path, layout.names
        self.iteration = None if layout.iteration_in_doubt and not _counts_upwards(first, layout) else layout.iteration
        picks, self._text = _numbers_and_text(header, layout, first, counters=(layout.chain, self.iteration))
        self.names = distinct([layout.names[column] for column in picks])
        _require_variables(header, self.names, self._text)
        self._picks = np.array(picks)
        together = picks == list(range(picks[0], picks[-1] + 1))
        self._span = slice(picks[0], picks[-1] + 1) if together else self._picks  # a slice copies nothing
        self._missing = np.zeros(len(picks), dtype=np.int64)
        self._first_text = ""

    def values(self, rows: Rows) -> Floats:
        """The variables, shaped (columns, rows)."""
        values = rows.values.T[self._span]
        if rows.kinds.any():
            self._check_cells(rows, rows.kinds[:, self._picks])
        if (nans := np.isnan(values)).any():
            self._missing += nans.sum(axis=1)
        return values

    def iterations(self, rows: Rows) -> Floats | None:
        """None if no column counts them."""
        if (column := self.iteration) is None:
            return None
        values = rows.values[:, column]
        if not np.all(whole := (np.abs(values) < 2**53) & (values == np.rint(values))):
            row = int(whole.argmin())
            cause = f"{self._headings[column]} is {rows.text(row, column)[:40]!r}, but must be a whole number."
            raise LineError(self._path, rows.lines[row], cause)
        return values

    def _check_cells(self, rows: Rows, kinds: np.ndarray) -> None:
        if len(garbled := np.argwhere(kinds == GARBLED)):
            row, column = garbled[0]
            cause = f"{self._cell(rows, row, column)}, which is not a number, or could be read as more than one."
            advice = "Save numbers in one plain form, such as -1234.5."
            raise LineError(self._path, rows.lines[row], f"{cause} {advice}")
        if not self._first_text and len(texts := np.argwhere(kinds == TEXT)):
            row, column = texts[0]
            self._first_text = f"on line {rows.lines[row]}, {self._cell(rows, row, column)}"

    def _cell(self, rows: Rows, row: int, column: int) -> str:
        return f"{self.names[column]} is {rows.text(row, self._picks[column])[:40]!r}"

    def notes(self) -> list[str]:
        notes = []
        if self._text:
            notes.append(f"columns of text are left out: {listed(self._text)}.")
        if counts := [f"{self._missing[at]:,} in {self.names[at]}" for at in np.flatnonzero(self._missing)]:
            notes.append(f"some values are missing or NaN: {listed(counts)}.")
        if self._first_text:
            notes.append(f"text among numbers counts as missing; {self._first_text}.")
        return notes


def _numbers_and_text(
    header: Header, layout: Layout, first: Rows, counters: tuple[int | None, ...]
) -> tuple[list[int], list[str]]:
    """The columns that are variables, with any weights last, and the names of those that hold text."""
    text = np.any(first.kinds == TEXT, axis=0) & ~np.any(first.kinds == NUMBER, axis=0)
    blank = np.all(first.kinds == EMPTY, axis=0)
    named = [column for column, name in enumerate(layout.names) if name and column not in counters]
    used = [column for column in named if header.names[column] or not blank[column]]
    numbers = [column for column in used if not text[column]]
    numbers.sort(key=lambda column: layout.names[column] == LOG_WEIGHT)
    return numbers, [layout.names[column] for column in used if text[column]]


def _require_variables(header: Header, names: tuple[str, ...], text: list[str]) -> None:
    if not set(names) - {LOG_WEIGHT}:
        raise InputError(f"{header.path} has no variable with numbers. Its columns are {listed(header.names)}.")
    for label in text:
        if (label.lower(), names[-1].lower()) in _LONG_FORM:
            raise InputError(f"{header.path} has a row for each {label} of each draw. Give each its own column.")


def _counts_upwards(rows: Rows, layout: Layout) -> bool:
    """Whether the supposed iteration column holds whole numbers that rise, as good as always, within a chain."""
    values = rows.values[:, layout.iteration]
    if layout.chain is not None and len(rows):
        labels = rows.texts(layout.chain)
        values = values[(labels == labels[0]).to_numpy()]
    return bool(np.all(values == np.rint(values)) and np.sum(np.diff(values) <= 0) <= len(values) // 10)
