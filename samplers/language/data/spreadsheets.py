"""CSV as spreadsheets save it, or cells pasted from one. Each column is a variable."""

import re
from pathlib import Path

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.formats.delimited.header import Header, find_header, has_content
from samplers.formats.delimited.numbers import EMPTY, GARBLED, NUMBER, TEXT
from samplers.language.data.columns import HEADING, Column, assembled
from samplers.language.data.scanner import NAME, Scanner
from samplers.language.data.sheet import Sheet, lines_from, read_sheet
from samplers.language.data.variables import Data, values_text

FORMAT = "CSV"
_TOP = 1_000  # lines in which to look for the header
_UNKNOWN = (
    "This is not data in a known form. Use list(N = 3, y = c(1, 2, 3)), an R dump, JSON, "
    "or a table of numbers with a name above each column."
)


def read(scanner: Scanner) -> list[Data]:
    """The rest of the text."""
    start = scanner.text.rfind("\n", 0, scanner.at) + 1
    start = scanner.at if scanner.text[start : scanner.at].strip() else start
    lines, above = lines_from(scanner.text, start), scanner.place(start).line - 1
    header, places = _header(scanner, lines, above)
    sheet = read_sheet(scanner, header, lines[header.lines :], above + header.lines)
    if not len(sheet.lines):
        raise InputError("This table has names, but no rows.", places[0])
    columns: list[Column] = []
    for column, heading in enumerate(header.names):
        if (row := _first_fault(sheet.kinds[:, column])) is not None and heading:
            cells, line = [sheet.text(row, n) for n in range(column + 1)], int(sheet.lines[row])
            place = _located(cells, lines[line - above - 1], Place(scanner.source, line, 1))[-1]
            raise InputError(_fault(heading, cells[-1]), place)
        if (values := _column(scanner, heading, sheet, column)) is not None:
            columns.append((_name(scanner, heading), places[column], values))
    if not columns:
        raise scanner.error(_UNKNOWN)
    data = assembled(scanner, columns, FORMAT)
    scanner.at = len(scanner.text)
    return [data]


def _header(scanner: Scanner, lines: list[str], above: int) -> tuple[Header, list[Place]]:
    """With the place of each name."""
    header = find_header(Path(), lines[:_TOP])
    if header is None or not header.named or not header.lines:
        raise scanner.error("These columns have no names. Put a name above each." if header else _UNKNOWN)
    scanner.count_variables(len(header.names), scanner.at)
    if titles := [line.strip(" \t,;") for line in header.preamble if has_content(line)]:
        scanner.note(f"{titles[0][:60]!r} is skipped: the names are read from line {above + header.lines}.")
    places = _located(header.names, lines[header.lines - 1], Place(scanner.source, above + header.lines, 1))
    if "NA" in header.names:
        raise InputError("It is unclear which line holds the names. Separate the cells with commas or tabs.", places[0])
    return header, places


def _located(cells: list[str] | tuple[str, ...], line: str, start: Place) -> list[Place]:
    places, at = [], 0
    for cell in cells:
        at = max(line.find(cell, at), at)
        places.append(Place(start.source, start.line, at + 1, len(cell) or 1))
        at += len(cell)
    return places


def _first_fault(kinds: np.ndarray) -> int | None:
    """A slip in a column of numbers must not pass for a column of text, which would leave its node unobserved."""
    wrong = kinds >= TEXT
    if wrong.any() and 4 * np.count_nonzero((kinds == NUMBER) | (kinds == GARBLED)) >= np.count_nonzero(kinds == TEXT):
        return int(wrong.argmax())
    return None


def _fault(heading: str, cell: str) -> str:
    if re.fullmatch(r"-?\d{1,3}([.,]\d{3})+", cell):
        return f"{cell} in column {heading} is ambiguous. Write numbers with a decimal point and no thousands marks."
    return f"{cell[:30]!r} in column {heading} is not a number. Correct it, or write NA if it is missing."


def _column(scanner: Scanner, heading: str, sheet: Sheet, column: int) -> Floats | None:
    kinds, values = sheet.kinds[:, column], sheet.values[:, column]
    filled = int(np.count_nonzero(kinds != EMPTY))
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
