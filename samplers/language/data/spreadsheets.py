"""CSV as spreadsheets save it, or cells pasted from one. Each column is a variable."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.formats.cells import COMMENT
from samplers.formats.header import Header, find_header
from samplers.formats.spelling import EMPTY, GARBLED, NUMBER, TEXT, Spelling, is_number
from samplers.language.data.columns import HEADING, Column, assembled
from samplers.language.data.scanner import NAME, Scanner
from samplers.language.data.variables import Data, values_text

if TYPE_CHECKING:
    import polars as pl

FORMAT = "CSV"
_BLOCK = 50_000  # characters of lines, or cells, at a time
_TOP = 1_000  # lines in which to look for the header
_UNKNOWN = (
    "This is not data in a known form. Use list(N = 3, y = c(1, 2, 3)), an R dump, JSON, "
    "or a table of numbers with a name above each column."
)


@dataclass(frozen=True)
class _Sheet:
    values: Floats  # (rows, width)
    kinds: np.ndarray
    lines: np.ndarray  # each row's line
    cells: "pl.Series"  # every cell that was read, and where each row begins among them
    starts: np.ndarray


def read(scanner: Scanner) -> list[Data]:
    """The rest of the text."""
    start = scanner.text.rfind("\n", 0, scanner.at) + 1
    start = scanner.at if scanner.text[start : scanner.at].strip() else start
    lines, above = _lines(scanner.text, start), scanner.place(start).line - 1
    header = find_header(Path(), lines[:_TOP])
    if header is None or not header.named or not header.lines:
        raise scanner.error("These columns have no names. Put a name above each." if header else _UNKNOWN)
    scanner.count_variables(len(header.names), start)
    places = _located(header.names, lines[header.lines - 1], Place(scanner.source, above + header.lines, 1))
    sheet = _sheet(scanner, header, lines[header.lines :], above + header.lines)
    if not len(sheet.lines):
        raise InputError("This table has names, but no rows.", places[0])

    def place(row: int, column: int) -> Place:
        line = int(sheet.lines[row])
        cells = sheet.cells.slice(int(sheet.starts[row]), column + 1).to_list()
        return _located(cells, lines[line - above - 1], Place(scanner.source, line, 1))[-1]

    columns: list[Column] = []
    for column, heading in enumerate(header.names):
        if (row := _first_fault(sheet.kinds[:, column])) is not None and heading:
            raise InputError(_fault(heading, sheet.cells[int(sheet.starts[row]) + column]), place(row, column))
        if (values := _column(scanner, heading, sheet, column)) is not None:
            columns.append((_name(scanner, heading), places[column], values))
    if not columns:
        raise scanner.error(_UNKNOWN)
    data = assembled(scanner, columns, FORMAT)
    scanner.at = len(scanner.text)
    return [data]


def _lines(text: str, start: int) -> list[str]:
    lines = []
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        lines += text[start:end].removesuffix("\n").split("\n")
        start = end
    return lines


def _located(cells: list[str] | tuple[str, ...], line: str, start: Place) -> list[Place]:
    places, at = [], 0
    for cell in map(str.strip, cells):
        at = max(line.find(cell, at), at)
        places.append(Place(start.source, start.line, at + 1, len(cell) or 1))
        at += len(cell)
    return places


def _rows(scanner: Scanner, header: Header, lines: list[str], above: int) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, padded to the width of the header."""
    width, spaced = len(header.names), header.separator == " "
    source = (line.replace("\t", " ").strip() for line in lines) if spaced else lines
    reader = csv.reader(source, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = above
    try:
        for row in reader:
            first, line = line + 1, above + reader.line_num
            if not row or (row[0][:1] == "#" and _is_comment(row)):
                continue
            if len(row) != width:
                if "".join(row[width:]).strip() or (spaced and len(row) < width):
                    cause = f"This row has {values_text(len(row))}, but the header names {width}."
                    raise InputError(cause, Place(scanner.source, first, 1))
                scanner.reserve(max(width - len(row), 0), scanner.at)
                row = row[:width] + [""] * (width - len(row))
            yield first, row
    except csv.Error:
        cause = "This row cannot be split into cells. Look for a stray quotation mark."
        raise InputError(cause, Place(scanner.source, line + 1, 1)) from None


def _is_comment(row: list[str]) -> bool:
    """`#N/A` is a missing value, and `#1,5` is a row with a label."""
    return bool(COMMENT.match(row[0])) and (row[0][1:2] in ("", " ", "#") or not any(map(is_number, row[1:])))


def _sheet(scanner: Scanner, header: Header, lines: list[str], above: int) -> _Sheet:
    import polars as pl

    blocks, numbers, width = [], array("q"), len(header.names)
    block: list[str] = []
    for number, row in _rows(scanner, header, lines, above):
        numbers.append(number)
        block += row
        if len(block) > _BLOCK:
            blocks.append(pl.Series(block, dtype=pl.String))
            block = []
    cells = pl.concat([*blocks, pl.Series(block, dtype=pl.String)])
    values, kinds = (part.reshape(-1, width) for part in Spelling(header.separator).read(cells))
    used = (kinds != EMPTY).any(axis=1)
    if width == 1:
        used |= np.array([lines[number - above - 1] == '""' for number in numbers], bool)  # how pandas writes NA
        if used.any() and not all(line.strip() for line in lines[numbers[used.argmax()] - above : numbers[-1] - above]):
            scanner.note("empty lines are skipped. Write NA for a missing value.")
    if len(kinds) > 1 and _are_units(kinds):
        used[0] = False
        scanner.note(f"line {numbers[0]} is skipped, because it holds words and no numbers.")
    return _Sheet(values[used], kinds[used], np.asarray(numbers)[used], cells, np.flatnonzero(used) * width)


def _are_units(kinds: np.ndarray) -> bool:
    """Whether the first row has no numbers, and words above every column of numbers."""
    above = kinds[0, (kinds == NUMBER).any(axis=0)]
    return len(above) > 1 and bool((above >= TEXT).any() and np.isin(above, (EMPTY, TEXT, GARBLED)).all())


def _first_fault(kinds: np.ndarray) -> int | None:
    """A slip in a column of numbers must not pass for a column of text, which would leave its node unobserved."""
    wrong = kinds >= TEXT
    if wrong.any() and 4 * np.count_nonzero((kinds == NUMBER) | (kinds == GARBLED)) >= np.count_nonzero(kinds == TEXT):
        return int(wrong.argmax())
    return None


def _fault(heading: str, cell: str) -> str:
    if re.fullmatch(r"-?\d{1,3}([.,]\d{3})+", cell := cell.strip()):
        return f"{cell} in column {heading} is ambiguous. Write numbers with a decimal point and no thousands marks."
    return f"{cell[:30]!r} in column {heading} is not a number. Correct it, or write NA if it is missing."


def _column(scanner: Scanner, heading: str, sheet: _Sheet, column: int) -> Floats | None:
    kinds, values = sheet.kinds[:, column], sheet.values[:, column]
    filled = np.count_nonzero(kinds != EMPTY)
    if not heading or (kinds >= TEXT).any():
        if filled:
            why = "holds text" if heading else "has no name"
            scanner.note(f"column {heading or column + 1} is skipped, because it {why}.")
        return None
    if 0 < filled <= len(kinds) / 2 and (kinds[:filled] != EMPTY).all() and not HEADING.fullmatch(heading):
        scanner.note(f"column {heading} is read as {values_text(filled)}. To make it longer, write NA in its cells.")
        return values[:filled].copy() if filled > 1 else np.array(values[0])
    if kinds[-1] == EMPTY:
        scanner.note(f"the empty cells at the end of column {heading} are read as NA.")
    return values.copy()


def _name(scanner: Scanner, heading: str) -> str:
    if re.fullmatch(NAME, heading) or HEADING.fullmatch(heading):
        return heading
    name = re.sub(r"[^\w.]+", ".", heading).strip("._")
    name = name if name[:1].isalpha() else f"X{name}"
    scanner.note(f"column {heading!r} is called {name} in the model.")
    return name
