"""Lines of separated values, as arrays.

polars reads a narrow, regular block by column. Any other is read as one long column of text cells. So 20,000 columns
cost no more than 10, no column's type is guessed, and a short row is seen, not padded.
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
from samplers.formats.delimited.numbers import EMPTY, NUMBER, SPREADSHEET_ERROR, NumberReader

if TYPE_CHECKING:
    import polars as pl

# A spreadsheet may put a comment in quotation marks. ``` is a fence that was copied from Markdown.
COMMENT = re.compile(rf' *(?:(?!(?i:{SPREADSHEET_ERROR}))#|"# |"#"[,;\t]*$|```).*', re.MULTILINE)
_COMMENT_LINE = re.compile(f"\n{COMMENT.pattern}".encode(), re.MULTILINE)  # far quicker to search for than ^
_LINE_END = "-0e-00"  # a cell that stands for one. It is a number, so that it needs no special reading
_NARROW = 500  # columns

Split = tuple["pl.Series", NDArray[np.int64], NDArray[np.int64]]  # every cell, and where each line's start and end


class LineError(InputError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


@dataclass(frozen=True)
class Rows:
    values: Floats  # (rows, width)
    kinds: NDArray[np.uint8]  # (rows, width): NUMBER, EMPTY and so on
    lines: NDArray[np.int64]  # each row's line in the file
    places: NDArray[np.int64]  # and in the block
    split: Callable[[], Split]  # the block as text, which few need

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Rows":
        return Rows(self.values[rows], self.kinds[rows], self.lines[rows], self.places[rows], self.split)

    def text(self, row: int, column: int) -> str:
        cells, starts, _ = self.split()
        return str(cells[int(starts[self.places[row]] + column)]).strip()

    def texts(self, column: int) -> "pl.Series":
        cells, starts, _ = self.split()
        return cells.gather(starts[self.places] + column).str.strip_chars()


class CellReader:
    """Reads a file's blocks in order, leaving out comments and empty rows. " " separates by any run of blanks."""

    def __init__(self, path: Path, separator: str, width: int, line: int = 1) -> None:
        self._path, self._separator, self._width = path, separator, width
        self._numbers = NumberReader(separator)
        self._text_columns: list[int] = []  # those in which the last block had more than numbers
        self._trailing = 0  # the empty cells at the end of each of its rows
        self.line = line  # of the next block

    def read(self, block: bytes) -> Rows:
        block = self._tidied(block)
        return self._read_by_column(block) or self._read_by_cell(block)

    def _tidied(self, block: bytes) -> bytes:
        if b"#" in block or b"`" in block:
            block = _COMMENT_LINE.sub(b"\n", b"\n" + block)[1:]
        return _single_spaced(block) if self._separator == " " else block

    def _read_by_column(self, block: bytes) -> Rows | None:
        """The rows, if the block is like the last one, and has no empty cell that might be a short row's padding."""
        import polars as pl

        commas, width = self._numbers.decimal == ",", self._width + self._trailing
        if width > _NARROW or (commas and b"." in block):
            return None
        if block.startswith((b"\n", b"x")):  # polars would skip the one, and may take the other for zlib's mark
            return None
        schema = {f"column_{n}": pl.String if n in self._text_columns else pl.Float64 for n in range(width)}
        try:
            table = pl.read_csv(block, has_header=False, separator=self._separator, schema=schema, decimal_comma=commas)
        except pl.exceptions.PolarsError:
            return None
        if table.null_count().row(0) != (0,) * self._width + (table.height,) * self._trailing:
            return None
        if b'"' in block and table.height != block.count(b"\n"):
            return None
        values = np.empty((self._width, table.height))
        kinds = np.zeros(values.shape, np.uint8)
        for column, cells in enumerate(table.get_columns()[: self._width]):
            if column in self._text_columns:
                values[column], kinds[column] = self._numbers.read(cells)
            else:
                values[column] = cells.to_numpy()
        if self._text_columns and np.any(np.all(kinds == EMPTY, axis=0)):
            return None
        places = np.arange(table.height)
        lines, self.line = self.line + places, self.line + table.height
        return Rows(values.T, kinds.T, lines, places, cache(lambda: self._split(block)))

    def _read_by_cell(self, block: bytes) -> Rows:
        cells, starts, ends = self._split(block)
        values, kinds = self._numbers.read(cells)
        places = np.flatnonzero(self._rows_in_use(kinds, starts, ends))
        picks = starts[places, None] + np.arange(self._width)
        rows = Rows(values[picks], kinds[picks], self.line + places, places, lambda: (cells, starts, ends))
        self.line += len(ends)
        if len(rows):
            self._text_columns = np.flatnonzero(rows.kinds.any(axis=0)).tolist()
            self._trailing = int((ends - starts)[places[-1]]) - self._width
        return rows

    def is_complete(self, line: bytes) -> bool:
        """Whether a last line that lacks its line end has every value."""
        try:
            cells, _, _ = self._split(self._tidied(line + b"\n"))
        except InputError:
            return False
        kinds = self._numbers.read(cells)[1][:-1]
        closed = line.endswith(b'"') or len(kinds) > self._width
        return len(kinds) >= self._width and (closed or kinds[-1] == NUMBER or cells[-2].isalpha())

    def _split(self, block: bytes) -> Split:
        """polars is told that the separator ends a line, so that every cell is a row of one column."""
        import polars as pl

        separator = self._separator
        marked = block.replace(b"\n", f"{separator}{_LINE_END}{separator}".encode())
        try:
            cells = pl.read_csv(
                f"cell{separator}".encode() + marked,
                eol_char=separator,
                separator="\n",
                quote_char='"' if b'"' in block else None,
                schema={"cell": pl.String},
                empty_string_is_null=False,
            )["cell"].fill_null("")
        except pl.exceptions.PolarsError as error:
            raise self._unreadable(block) from error
        ends = (cells == _LINE_END).arg_true().to_numpy().astype(np.int64)
        if len(ends) * (len(_LINE_END) + 1) != len(marked) - len(block):
            raise self._unreadable(block)
        return cells, np.concatenate([[0], ends[:-1] + 1]), ends

    def _unreadable(self, block: bytes) -> InputError:
        lines = block.decode().split("\n")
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


def _single_spaced(block: bytes) -> bytes:
    block = block.replace(b"\t", b" ")
    while b"  " in block:
        block = block.replace(b"  ", b" ")
    return block.replace(b"\n ", b"\n").lstrip(b" ")
