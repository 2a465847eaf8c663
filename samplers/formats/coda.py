"""CODA, from JAGS, OpenBUGS and WinBUGS: an index, and for each chain a file of iterations and values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from samplers.draws import Chain, Draws, Floats
from samplers.errors import InputError
from samplers.formats.combining import FileDraws
from samplers.formats.delimited.cells import CellReader, LineError
from samplers.formats.delimited.header import has_content
from samplers.formats.delimited.numbers import MISSING, is_number
from samplers.formats.delimited.tail import Rewritten, Tail
from samplers.formats.layout import Format
from samplers.formats.limits import require_room
from samplers.formats.names import distinct
from samplers.formats.progress import Progress
from samplers.formats.text import codec_of, read_text, reading
from samplers.store import Store

CODA = Format("CODA")
ENTRY = re.compile(r'\s*"?([^\W\d][^\s"]*(?:, \S+)*)"?\s+([0-9]{1,15})\s+([0-9]{1,15})\s*')
_UNSIGNED = re.compile(r" *\d+(?:[.,]\d+)?(?:e\+?\d+)? *", re.IGNORECASE)
_GLANCE_BYTES = 2048


def first_lines(path: Path) -> list[str]:
    with suppress(InputError), reading(path) as file:
        start = file.read(_GLANCE_BYTES)
        lines = start.decode(codec_of(start, path), errors="replace").removeprefix("\ufeff").splitlines()
        return list(filter(has_content, lines[:-1] if len(start) == _GLANCE_BYTES else lines))[:3]
    return []


def separator_of(path: Path) -> str | None:
    """That of a chain file, which may have been saved again by a spreadsheet or a script. None for any other file."""
    lines = [line.replace('"', "") for line in first_lines(path)]
    for separator in " ;,":
        rows = [line.split(separator.strip() or None) for line in lines]
        if rows and all(len(row) == 2 and _is_iteration(row[0]) for row in rows) and is_number(rows[0][1].strip()):
            return separator
    return None


def _is_iteration(cell: str) -> bool:
    return bool(_UNSIGNED.fullmatch(cell)) and float(cell.replace(",", ".")).is_integer()


def read(path: Path, index: Path, following: bool, progress: Progress) -> FileDraws:
    entries = read_index(index)
    iterations, values = _pairs(path, following, progress)
    if len(values) != (lines := max(end for _, _, end in entries)):
        raise InputError(f"{path} has {len(values):,} values, but its index {index.name} lists {lines:,}.")
    names, spans = distinct([name for name, _, _ in entries]), [slice(start - 1, end) for _, start, end in entries]
    grid = iterations[spans[0]]  # every iteration at which any variable was monitored
    for name, span in zip(names, spans, strict=True):
        if not np.all(rising := np.diff(iterations[span]) > 0):
            cause = f"the iterations of {name} go back, so {index.name} is not this file's index."
            raise LineError(path, span.start + int(rising.argmin()) + 2, cause)
        if not np.array_equal(grid, iterations[span]):
            grid = np.union1d(grid, iterations[span])
    require_room(path, columns=len(names), values=len(names) * len(grid))
    series = {name: (iterations[span], values[span]) for name, span in zip(names, spans, strict=True)}
    return FileDraws(path, CODA, _on_grid(series, grid))


def _on_grid(series: dict[str, tuple[Floats, Floats]], grid: Floats) -> Draws:
    """From each variable's iterations and values. NaN fills the iterations that one lacks."""
    table, sparse = np.full((len(series), len(grid)), np.nan), set()
    for row, (name, (iterations, values)) in zip(table, series.items(), strict=True):
        partial = len(values) < len(grid)
        row[np.searchsorted(grid, iterations) if partial else slice(None)] = values
        if partial and not np.isnan(values).any():  # a NaN of its own must not pass for a gap
            sparse.add(name)
    table.flags.writeable = False
    chain = Chain(1, table, first=int(grid[0]), step=max(int(np.median(np.diff(grid))), 1) if len(grid) > 1 else 1)
    notes = ("The variables were monitored at different iterations. Each is summarised by its own values.",)
    return Draws(tuple(series), (chain,), notes=notes if sparse else (), sparse=frozenset(sparse))


def read_index(index: Path) -> list[tuple[str, int, int]]:
    """Each variable's name, first line and last line."""
    entries = []
    for number, line in enumerate(read_text(index).split("\n"), 1):
        match = ENTRY.fullmatch(line)
        if match and 1 <= int(match[2]) <= int(match[3]):
            entries.append((match[1], int(match[2]), int(match[3])))
        elif has_content(line):
            raise LineError(index, number, "a line of a CODA index is a name, its first line and its last line.")
    if not entries:
        raise InputError(f"The CODA index {index} is empty.")
    return entries


def _pairs(path: Path, following: bool, progress: Progress) -> Floats:
    reader, store, tail = CellReader(path, separator_of(path) or " ", 2), Store(2), Tail(path)
    for block in _blocks(tail, following):
        rows = reader.read(block)
        if np.any(bad := ~(np.abs(rows.values[:, 0]) < 2**53) | (rows.kinds[:, 1] > MISSING)):
            raise LineError(path, rows.lines[bad.argmax()], "a line of a CODA file is an iteration and a number.")
        store.append(rows.values.T)
        progress(tail.offset / tail.size)
    return store.filled


def _blocks(tail: Tail, following: bool) -> Iterator[bytes]:
    try:
        yield from tail.blocks()
    except Rewritten:
        raise InputError(f"{tail.path} is being rewritten.") from None
    if tail.unfinished and (tail.idle() or not following):
        yield tail.unfinished + b"\n"
