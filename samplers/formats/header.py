"""Finding the separator and the header at the top of a text file, under any comments and titles."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from samplers.formats.cells import COMMENT
from samplers.formats.spelling import is_number, is_word

SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 200_000
_ONE_COLUMN = "\x1f"
_COUNTERS = re.compile(r"\.?(chain|iteration|draw)", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    path: Path
    preamble: tuple[str, ...]  # the lines above it
    separator: str
    names: tuple[str, ...]  # "" for a column that has none
    lines: int  # before the first row
    named: bool = True  # by the file, not by us


def has_content(line: str) -> bool:
    return bool(line.strip(' \t,;"')) and not COMMENT.match(line)


def find_header(path: Path, lines: list[str]) -> Header | None:
    """The header of a file that begins with `lines`, or None if they are not the start of a table of numbers."""
    numbers = list(islice((number for number, line in enumerate(lines) if has_content(line)), SAMPLE_LINES))
    if not numbers:
        return None
    numbers = numbers[: max(_SAMPLE_CHARACTERS // max(len(lines[number]) for number in numbers), 6)]
    sample = [lines[number] for number in numbers]
    tables = {separator: [_split(line, separator) for line in sample] for separator in _separators(sample)}
    for find in (_named, _unnamed, _without_rows):
        for separator, rows in tables.items():
            if found := find(rows, separator, lines[: numbers[0]]):
                row, names, in_sample = found
                preamble, skipped = tuple(lines[: numbers[row]]), numbers[row] + in_sample
                return Header(path, preamble, separator, tuple(names), skipped, named=names[0] != "column 1")
    return None


_Found = tuple[int, list[str], bool] | None  # a row of the sample, the names, and whether that row is the header


def _separators(sample: list[str]) -> list[str]:
    """Those worth trying, the least likely to be part of a value first."""
    body = sample[len(sample) // 2 :]
    common = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in body) >= len(body)]
    spaced = not common or any(re.search(r"\d +-?\d", line) for line in body)
    return [*common, *([" "] if spaced else []), _ONE_COLUMN]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ")
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # a cell of 100 kB, such as a tree or a line that this separator does not split
        cells = [cell.strip() for cell in line.split(separator)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _first_full_row(rows: list[list[str]], separator: str) -> int | None:
    """The first row with as many numbers as most have. Titles may hold numbers too, but fewer."""
    counts = [sum(map(is_number, row)) for row in rows]
    some = sorted(count for count in counts if count)
    if not some or (separator == " " and max(map(len, rows[len(rows) // 2 :])) < 2):
        return None
    if separator == _ONE_COLUMN and any(" " in row[0] for row, count in zip(rows, counts, strict=True) if count):
        return None
    return next(row for row, count in enumerate(counts) if count >= some[len(some) // 2])


def _named(rows: list[list[str]], separator: str, comments: list[str]) -> _Found:
    first = _first_full_row(rows, separator)
    if first is None:
        return None
    numbered = rows[0][1:] if rows[0][:1] == [""] else rows[0]
    if len(numbered) > 1 and separator != " " and numbered == [str(n) for n in range(len(numbered))]:
        return 0, rows[0], True  # pandas, given no names
    fewest = 1 if separator == _ONE_COLUMN else min(2, len(rows[first]))
    candidates = [row for row in range(first) if len(rows[row]) >= fewest and any(map(is_word, rows[row]))]
    if not candidates:
        return None
    if separator in (" ", _ONE_COLUMN):  # a title splits into words just as a header does
        row = candidates[-1]
    else:  # rows of units or of group names may lie beside it
        row = max(candidates, key=lambda row: (_distinct_words(rows[row]), any(map(_COUNTERS.fullmatch, rows[row]))))
    has_row_names = len(rows[first]) == len(rows[row]) + 1 and _are_row_names([r[0] for r in rows[first:]], separator)
    return row, [""] * has_row_names + rows[row], True


def _distinct_words(row: list[str]) -> int:
    return sum(map(is_word, set(row)))


def _are_row_names(cells: list[str], separator: str) -> bool:
    """R's write.table puts no name above them."""
    return separator != "," and len(set(cells)) == len(cells) and all(cell.isdigit() for cell in cells)


def _unnamed(rows: list[list[str]], separator: str, comments: list[str]) -> _Found:
    first = _first_full_row(rows, separator)
    if first is None:
        return None
    width = len(rows[first])
    while first and any(map(is_number, rows[first - 1])) and not any(map(is_word, rows[first - 1])):
        first -= 1
    names = _split(comments[-1].lstrip("# "), separator) if comments else []  # as numpy.savetxt writes them
    return first, names if len(names) == width else [f"column {n + 1}" for n in range(width)], False


def _without_rows(rows: list[list[str]], separator: str, comments: list[str]) -> _Found:
    """A run that has only just begun, or whose only rows have no numbers."""
    names = rows[0] if len(rows[0]) > 1 else rows[-1]
    if len(names) < 2 or separator == " " or not any(map(is_word, names)):
        return None
    row = rows.index(names)
    return (row, names, True) if row < 2 and not any(is_word(cell) for r in rows[row + 1 :] for cell in r) else None
