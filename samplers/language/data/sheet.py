"""A spreadsheet's rows as numbers, without the rows that hold no observation."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.formats.delimited.cells import COMMENT
from samplers.formats.delimited.header import Header
from samplers.formats.delimited.numbers import EMPTY, MISSING, NUMBER, TEXT, NumberReader, is_number
from samplers.language.data.scanner import Scanner
from samplers.language.data.variables import values_text

if TYPE_CHECKING:
    import polars as pl

_BLOCK = 50_000  # characters, or cells, at a time
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    values: Floats  # (rows, width)
    kinds: np.ndarray
    lines: np.ndarray  # each row's line
    cells: "pl.Series"  # every cell that was read, and where each row begins among them
    starts: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Sheet":
        return Sheet(self.values[rows], self.kinds[rows], self.lines[rows], self.cells, self.starts[rows])

    def text(self, row: int, column: int) -> str:
        return str(self.cells[int(self.starts[row]) + column]).strip()


def lines_from(text: str, start: int) -> list[str]:
    """Split a block at a time, so that other threads get their turn."""
    lines = []
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        lines += text[start:end].removesuffix("\n").split("\n")
        start = end
    return lines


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


def read_sheet(scanner: Scanner, header: Header, lines: list[str], above: int) -> Sheet:
    """`lines` are those under the header, and `above` counts the text's lines before them."""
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
    values, kinds = NumberReader(header.separator).read(cells)
    values, kinds = values.reshape(-1, width), kinds.reshape(-1, width)
    sheet = Sheet(values, kinds, np.asarray(numbers), cells, width * np.arange(len(numbers)))
    used = (kinds != EMPTY).any(axis=1)
    if width == 1:
        used |= np.array([lines[number - above - 1] == '""' for number in numbers], bool)  # how pandas writes NA
        if used.any() and not all(line.strip() for line in lines[numbers[used.argmax()] - above : numbers[-1] - above]):
            scanner.note("empty lines are skipped. Write NA for a missing value.")
    return _observations(scanner, sheet[used])


def _observations(scanner: Scanner, sheet: Sheet) -> Sheet:
    """Without a row of units at the top, or totals at the foot."""
    if len(sheet.lines) > 1 and _are_units(sheet.kinds):
        scanner.note(f"line {sheet.lines[0]} is skipped, because it seems to hold units.")
        sheet = sheet[1:]
    elif len(sheet.lines) > 1 and NUMBER not in sheet.kinds[0] and np.sum(sheet.kinds[0] == MISSING) > 1:
        scanner.note(f"line {sheet.lines[0]} has no numbers, so its values are NA. If it holds units, delete it.")
    for _ in range(_summaries(sheet.cells.gather(sheet.starts))):
        scanner.note(f"line {sheet.lines[-1]} is skipped, because its label marks a total or a mean.")
        sheet = sheet[:-1]
    return sheet


def _are_units(kinds: np.ndarray) -> bool:
    """Whether the first row has no numbers, and has words above the numbers or lacks the label that all others have."""
    above = kinds[0, (kinds == NUMBER).any(axis=0)]
    wordy = len(above) > 1 and (above >= TEXT).any()
    unlabelled = ((kinds[0] == EMPTY) & (kinds[1:] == TEXT).all(axis=0)).any()
    return bool(NUMBER not in kinds[0] and (wordy or unlabelled))


def _summaries(labels: "pl.Series") -> int:
    """How many rows at the foot are totals or means. A label that also stands higher up is an ordinary group's."""
    foot = list(takewhile(_SUMMARY.fullmatch, (label.strip() for label in labels.tail(3).reverse())))
    above = labels.head(len(labels) - len(foot)).str.strip_chars()
    return len(foot) if foot and len(above) > 1 and not above.is_in(foot).any() else 0
