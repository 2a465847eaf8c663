"""Lines of separated values, as arrays.

A narrow block of nothing but plain numbers goes straight through polars. Any other is read as one long column of
text cells. So 20,000 columns cost no more than 10, no column's type is guessed, and a short row is seen, not padded.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.formats.spelling import EMPTY, NUMBER, SPREADSHEET_ERROR, Spelling

if TYPE_CHECKING:
    import polars as pl

COMMENT = re.compile(rf"(?!(?i:{SPREADSHEET_ERROR}))(?:#|```).*")
_COMMENT_LINE = re.compile(f"\n{COMMENT.pattern}")  # far quicker to search for than ^
_LINE_END = "-0e-00"  # a cell that stands for one. It is a number, so that it needs no special reading
_NARROW = 500


class LineError(InputError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


@dataclass(frozen=True)
class Rows:
    values: Floats  # (rows, width)
    kinds: NDArray[np.uint8]  # (rows, width)
    lines: NDArray[np.int64]  # each row's line in the file
    starts: NDArray[np.int64]  # each row's first cell in `cells`
    cells: Callable[[], "pl.Series"]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Rows":
        return Rows(self.values[rows], self.kinds[rows], self.lines[rows], self.starts[rows], self.cells)

    def text(self, row: int, column: int) -> str:
        return str(self.cells()[int(self.starts[row] + column)]).strip()

    def texts(self, column: int) -> "pl.Series":
        return self.cells().gather(self.starts + column).str.strip_chars()


class CellReader:
    """Reads a file's blocks in order, leaving out comments and empty rows. " " separates by any run of blanks."""

    def __init__(self, path: Path, separator: str, width: int, line: int = 1) -> None:
        self._path, self._separator, self._width = path, separator, width
        self._spelling = Spelling(separator)
        self._plain = True  # whether the last block was, and so the next is likely to be
        self.line = line  # of the next block

    def read(self, block: str) -> Rows:
        worth_trying = self._plain and self._width <= _NARROW and self._spelling.decimal != "," and "#" not in block
        return (self._read_plain(block) if worth_trying else None) or self._read_any(block)

    def _read_plain(self, block: str) -> Rows | None:
        import polars as pl

        schema = {f"column_{column}": pl.Float64 for column in range(self._width)}
        try:
            table = pl.read_csv(block.encode(), has_header=False, separator=self._separator, schema=schema)
        except pl.exceptions.PolarsError:
            return None
        if block[0] == "\n" or not table.height or any(table.null_count().row(0)):
            return None
        rows, kinds = np.arange(table.height), np.zeros(table.shape, np.uint8)
        lines, self.line = self.line + rows, self.line + table.height
        return Rows(table.to_numpy(), kinds, lines, rows * (self._width + 1), cache(lambda: self._split(block)[0]))

    def _read_any(self, block: str) -> Rows:
        cells, ends = self._split(block)
        values, kinds = self._spelling.read(cells)
        starts = np.concatenate([[0], ends[:-1] + 1])
        lines = self.line + np.arange(len(ends))
        used = self._rows_in_use(kinds, starts, ends)
        picks = starts[used, None] + np.arange(self._width)
        rows = Rows(values[picks], kinds[picks], lines[used], starts[used], lambda: cells)
        self.line += len(ends)
        self._plain = not rows.kinds.any() and bool(np.all((ends - starts)[used] == self._width))
        return rows

    def is_complete(self, line: str) -> bool:
        """Whether a last line that lacks its line end has every value."""
        try:
            cells, _ = self._split(line + "\n")
        except InputError:
            return False
        kinds = self._spelling.read(cells)[1][:-1]
        closed = line.endswith('"') or len(kinds) > self._width
        return len(kinds) >= self._width and (closed or kinds[-1] == NUMBER or cells[-2].isalpha())

    def _split(self, block: str) -> tuple["pl.Series", NDArray[np.int64]]:
        """Every cell, with one more after each line, and where those are."""
        import polars as pl

        if "#" in block or "`" in block:
            block = _COMMENT_LINE.sub("\n", f"\n{block}")[1:]
        if self._separator == " ":
            block = _single_spaced(block)
        content, separator = block.encode(), self._separator
        marked = content.replace(b"\n", f"{separator}{_LINE_END}{separator}".encode())
        try:
            cells = pl.read_csv(
                f"cell{separator}".encode() + marked,
                eol_char=separator,
                separator="\n",
                quote_char='"' if '"' in block else None,
                schema={"cell": pl.String},
                empty_string_is_null=False,
            )["cell"].fill_null("")
        except pl.exceptions.PolarsError as error:
            raise self._unreadable(block) from error
        ends = (cells == _LINE_END).arg_true().to_numpy().astype(np.int64)
        if len(ends) * (len(_LINE_END) + 1) != len(marked) - len(content):
            raise self._unreadable(block)
        return cells, ends

    def _unreadable(self, block: str) -> InputError:
        lines = block.split("\n")
        suspects = [row for row, line in enumerate(lines) if line.count('"') % 2 or _LINE_END in line]
        row = suspects[0] if suspects else next((row for row, line in enumerate(lines) if '"' in line), 0)
        cause = "it cannot be split into values. Look for a stray quotation mark, or a line break inside a cell."
        return LineError(self._path, self.line + row, cause)

    def _rows_in_use(self, kinds: NDArray[np.uint8], starts: np.ndarray, ends: np.ndarray) -> NDArray[np.bool_]:
        """Which lines are not empty. Each must fill the width, and have only empty cells beyond it."""
        filled = np.concatenate([[0], np.cumsum(kinds != EMPTY)])
        used = filled[ends] > filled[starts]
        beyond = filled[ends] > filled[np.minimum(starts + self._width, ends)]
        if np.any(wrong := used & (beyond | (ends - starts < self._width))):
            row = int(wrong.argmax())
            cause = f"the table has {self._width} columns, but this line has {ends[row] - starts[row]}."
            raise LineError(self._path, self.line + row, cause)
        return used


def _single_spaced(block: str) -> str:
    block = block.replace("\t", " ")
    while "  " in block:
        block = block.replace("  ", " ")
    return block.replace("\n ", "\n").lstrip(" ")
