"""Rows that a spreadsheet's user has added to the draws, labelled "Mean", "SD" or the like."""

import numpy as np
from numpy.typing import NDArray

from samplers.formats.delimited.cells import Rows
from samplers.formats.delimited.numbers import GARBLED, NUMBER, STATISTIC, TEXT
from samplers.formats.layout import Layout
from samplers.formats.names import listed

_MOST = 20  # rows of statistics. A column of text with more such words labels the draws, as a chain called "max" does


class SummaryRows:
    def __init__(self, layout: Layout) -> None:
        self._unnamed = np.array([not name for name in layout.names])
        self._data: NDArray[np.bool_] | None = None  # the columns in which draws have such words
        self._found: list[str] = []

    def without(self, rows: Rows) -> Rows:
        """The other rows, in which the name of a statistic is ordinary text."""
        if self._data is None and len(rows):
            first = rows.kinds[: (len(rows) + 1) // 2]
            self._data = np.any(first > TEXT, axis=0) & ~np.any(first == NUMBER, axis=0)
        if self._data is None or rows.kinds.max(initial=0) <= TEXT:
            return rows
        named = rows.kinds == STATISTIC
        self._data |= (named.sum(axis=0) > _MOST) & ~np.any(rows.kinds == NUMBER, axis=0)
        labels = (named | ((rows.kinds == GARBLED) & self._unnamed)) & ~self._data  # "2.5%" is garbled
        summary = labels.any(axis=1) & np.any(rows.kinds == NUMBER, axis=1)
        for row in np.flatnonzero(summary).tolist():
            self._found.append(f"{rows.text(row, int(labels[row].argmax()))[:40]!r} on line {rows.lines[row]}")
        rows.kinds[named] = TEXT
        return rows[~summary] if summary.any() else rows

    def notes(self) -> list[str]:
        return [f"rows of statistics are not draws, and are left out: {listed(self._found)}."] if self._found else []
