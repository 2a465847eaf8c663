"""Finding the separator and the header at the top of a text file, under any comments and titles."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from samplers.formats.delimited.cells import COMMENT
from samplers.formats.delimited.numbers import is_number, is_word

_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 200_000
_ONE_COLUMN = "\x1f"  # a separator that no line holds
_COUNTERS = re.compile(r"\.?(chain|iteration|draw)", re.IGNORECASE)
_UNQUOTED_ELEMENT = re.compile(r"(?<![^,])[^,\[\]]+\[[\d ]*(?:,[\d ]*)+\] *(?![^,])")  # a[1,2] or x[,1] between commas


@dataclass(frozen=True)
class Header:
    path: Path
    preamble: tuple[str, ...]  # the lines above it, without blanks or quotation marks around them
    separator: str
    names: tuple[str, ...]  # "" for a column that has none
    lines: int  # before the first row
    named: bool = True  # by the file, not by us


class _Names(NamedTuple):
    names: list[str]
    row: int  # of the sample: the header, or else the first row of numbers
    is_header: bool = True


def has_content(line: str) -> bool:
    return bool(line.strip(' \t,;"')) and not COMMENT.match(line)


def find_header(path: Path, lines: list[str]) -> Header | None:
    """The header of a file that begins with `lines`, or None if they are not the start of a table of numbers."""
    places = list(islice((place for place, line in enumerate(lines) if has_content(line)), _SAMPLE_LINES))
    if not places:
        return None
    places = places[: max(_SAMPLE_CHARACTERS // max(len(lines[place]) for place in places), 6)]
    sample, comment = [lines[place] for place in places], lines[places[0] - 1] if places[0] else ""
    trials = [_Trial(sample, separator, comment) for separator in _separators(sample)]
    for find in (_Trial.with_header, _Trial.without_header, _Trial.without_rows):
        for trial in trials:
            if found := find(trial):
                place, names = places[found.row], tuple(found.names)
                preamble = tuple(line.strip(' \t"') for line in lines[:place])
                return Header(path, preamble, trial.separator, names, place + found.is_header, names[0] != "column 1")
    return None


def _separators(sample: list[str]) -> list[str]:
    """Those worth trying, the least likely to be part of a value first."""
    body = sample[len(sample) // 2 :]
    common = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in body) >= len(body)]
    spaced = not common or any(re.search(r"\d +-?\d", line) for line in body)
    return [*common, *([" "] if spaced else []), _ONE_COLUMN]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ")
    elif separator == "," and '"' not in line and "[" in line:
        line = _UNQUOTED_ELEMENT.sub(r'"\g<0>"', line)
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # a cell of 100 kB, such as a tree or a line that this separator does not split
        cells = [cell.strip() for cell in line.split(separator)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


class _Trial:
    """The first lines of a file, split at one separator. `comment` is the line above them."""

    def __init__(self, lines: list[str], separator: str, comment: str) -> None:
        self.separator = separator
        self._lines, self._comment = lines, comment
        self._rows = [_split(line, separator) for line in lines]

    def with_header(self) -> _Names | None:
        rows, first = self._rows, self._first_full_row
        if first is None:
            return None
        numbered = rows[0][1:] if rows[0][:1] == [""] else rows[0]
        if len(numbered) > 1 and self.separator != " " and numbered == [str(n) for n in range(len(numbered))]:
            return _Names(rows[0], 0)  # pandas, given no names
        fewest = 1 if self.separator == _ONE_COLUMN else min(2, len(rows[first]))
        candidates = [row for row in range(first) if len(rows[row]) >= fewest and any(map(is_word, rows[row]))]
        if not candidates:
            return None
        if self.separator in (" ", _ONE_COLUMN):  # a title splits into words just as a header does
            header = candidates[-1]
        else:  # rows of units or of group names may lie beside it
            header = max(candidates, key=lambda row: _likeness_to_header(rows[row]))
        return _Names([""] * self._has_row_names(header, first) + rows[header], header)

    def without_header(self) -> _Names | None:
        rows, first = self._rows, self._first_full_row
        if first is None:
            return None
        width = len(rows[first])
        while first and any(map(is_number, rows[first - 1])) and not any(map(is_word, rows[first - 1])):
            first -= 1
        names = _split(self._comment.lstrip("# "), self.separator)  # as numpy.savetxt writes them
        return _Names(names if len(names) == width else [f"column {n + 1}" for n in range(width)], first, False)

    def without_rows(self) -> _Names | None:
        """A run that has only just begun, or whose only rows have no numbers."""
        rows = self._rows
        names = rows[0] if len(rows[0]) > 1 else rows[-1]
        if len(names) < 2 or self.separator == " " or not any(map(is_word, names)):
            return None
        header = rows.index(names)
        words_below = any(is_word(cell) for row in rows[header + 1 :] for cell in row)
        return _Names(names, header) if header < 2 and not words_below else None

    @cached_property
    def _first_full_row(self) -> int | None:
        """The first row with as many numbers as most have. Titles may hold numbers too, but fewer."""
        rows = self._rows
        counts = [sum(map(is_number, row)) for row in rows]
        some = sorted(count for count in counts if count)
        if not some or (self.separator == " " and max(map(len, rows[len(rows) // 2 :])) < 2):
            return None
        if self.separator == _ONE_COLUMN and any(" " in row[0] for row in compress(rows, counts)):
            return None
        return next(row for row, count in enumerate(counts) if count >= some[len(some) // 2])

    def _has_row_names(self, header: int, first: int) -> bool:
        """R's write.table puts no name above them. Between commas, only quotation marks tell them from 1,5."""
        if len(self._rows[first]) != len(self._rows[header]) + 1:
            return False
        if self.separator == "," and not self._lines[first].startswith('"'):
            return False
        cells = [row[0] for row in self._rows[first:] if row]
        return len(set(cells)) == len(cells) and all(cell.isdigit() for cell in cells)


def _likeness_to_header(row: list[str]) -> tuple[int, bool]:
    return sum(map(is_word, set(row))), any(map(_COUNTERS.fullmatch, row))
