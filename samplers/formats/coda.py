"""CODA, from JAGS, OpenBUGS and WinBUGS: an index, and for each chain a file of iterations and values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from samplers.draws import Chain, Draws, Floats
from samplers.errors import InputError
from samplers.formats.cells import CellReader, LineError
from samplers.formats.layout import Format
from samplers.formats.limits import require_room
from samplers.formats.names import distinct
from samplers.formats.part import Part
from samplers.formats.progress import Progress
from samplers.formats.spelling import MISSING, is_number
from samplers.formats.tail import Rewritten, Tail, encoding_of
from samplers.formats.text import read_text, reading
from samplers.store import Store

CODA = Format("CODA")
_ENTRY = re.compile(r'\s*"?([^\W\d][^\s"]*(?:, \S+)*)"?\s+([0-9]{1,15})\s+([0-9]{1,15})\s*')


def with_indexes(paths: list[Path]) -> list[tuple[Path, Path | None]]:
    """The files to read, each with its index if it is CODA. An index or a chain file alone brings all of its run."""
    indexes = [path for path in paths if _is_index(path)]
    found = {path: _index_for(path, indexes) if _is_chain(path) else None for path in paths if path not in indexes}
    if len(paths) == 1:
        indexes = list(filter(None, found.values())) or indexes
    for index in indexes:
        if len(paths) == 1 or index not in found.values():
            run = {chain: _index_for(chain, [index]) for chain in _chains_for(index)}
            if not run and not found:
                raise InputError(f"{index} is a CODA index, but its chain files are not beside it. Open them with it.")
            found = {path: own for path, own in found.items() if path not in run} | run
    return list(found.items())


def read(path: Path, index: Path, following: bool, progress: Progress) -> Part:
    entries = _entries(index)
    iterations, values = _pairs(path, following, progress)
    if len(values) != (lines := max(end for _, _, end in entries)):
        raise InputError(f"{path} has {len(values):,} values, but its index {index.name} lists {lines:,}.")
    spans = [slice(start - 1, end) for _, start, end in entries]
    grid = iterations[spans[0]]
    for (name, start, _), span in zip(entries, spans, strict=True):
        if not np.all(rising := np.diff(iterations[span]) > 0):
            cause = f"the iterations of {name} go back, so {index.name} is not this file's index."
            raise LineError(path, start + int(rising.argmin()) + 1, cause)
        if not np.array_equal(grid, iterations[span]):
            grid = np.union1d(grid, iterations[span])
    require_room(path, 1, len(entries), len(entries) * len(grid))
    table = np.full((len(entries), len(grid)), np.nan)
    names, sparse = distinct([name for name, _, _ in entries]), []
    for name, row, span in zip(names, table, spans, strict=True):
        partial = len(values[span]) < len(grid)
        row[np.searchsorted(grid, iterations[span]) if partial else slice(None)] = values[span]
        if partial and not np.isnan(values[span]).any():  # a NaN of its own must not pass for a gap
            sparse.append(name)
    table.flags.writeable = False
    chain = Chain(1, table, first=int(grid[0]), step=max(int(np.median(np.diff(grid))), 1) if len(grid) > 1 else 1)
    notes = ("The variables were monitored at different iterations. Each is summarised by its own values.",)
    return Part(path, CODA, Draws(names, (chain,), notes=notes if sparse else (), sparse=frozenset(sparse)))


def _entries(index: Path) -> list[tuple[str, int, int]]:
    entries = []
    for number, line in enumerate(read_text(index).split("\n"), 1):
        match = _ENTRY.fullmatch(line)
        if match and 1 <= int(match[2]) <= int(match[3]):
            entries.append((match[1], int(match[2]), int(match[3])))
        elif line.strip():
            raise LineError(index, number, "a line of a CODA index is a name, its first line and its last line.")
    if not entries:
        raise InputError(f"The CODA index {index} is empty.")
    return entries


def _pairs(path: Path, following: bool, progress: Progress) -> Floats:
    reader, store, tail = CellReader(path, " ", 2), Store(2), Tail(path)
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


def _first_lines(path: Path) -> list[str]:
    with suppress(InputError), reading(path) as file:
        start = file.read(2048)
        lines = start.decode(encoding_of(start, path), errors="replace").removeprefix("\ufeff").splitlines()
        return [line for line in lines[: -1 if len(start) == 2048 else None] if line.strip()]
    return []


def _is_index(path: Path) -> bool:
    entries = [_ENTRY.fullmatch(line) for line in _first_lines(path)[:3]]
    starts, ends = ([int(entry[group]) for entry in entries if entry] for group in (2, 3))
    return bool(entries) and entries[0] is not None and starts == [1, *(end + 1 for end in ends[:-1])]


def _is_chain(path: Path) -> bool:
    rows = [line.split() for line in _first_lines(path)[:3]]
    return bool(rows) and all(len(row) == 2 and row[0].isdigit() for row in rows) and is_number(rows[0][1])


def _run_of(path: Path) -> str:
    """What the names of a run's files share: `coda` of CODAindex.txt and coda1.txt, `line` of line1.out."""
    return re.sub(r"[-_. ]?(index|(chain)?[-_ ]?\d*)$", "", path.stem.lower(), count=1)


def _relatives(path: Path) -> list[Path]:
    with suppress(OSError):
        found = [other for other in path.parent.iterdir() if _run_of(other) == _run_of(path) and other.is_file()]
        return sorted(found, key=lambda other: (len(other.name), other.name))
    return []


def _index_for(chain: Path, given: list[Path]) -> Path | None:
    related = [path for path in _relatives(chain) if _is_index(path)]
    own = [path for path in related if path.stem == chain.stem]
    found = own or [path for path in given if path in related] or related or given
    if not found and re.search(r"coda|chain\d+\.txt$|\.out$", chain.name, re.IGNORECASE):
        raise InputError(f"{chain} looks like CODA, but its index is not beside it. Open the two together.")
    return found[0] if found else None


def _chains_for(index: Path) -> list[Path]:
    """The chain files beside it, but for those that have a different index of their own."""
    chains = {path: _index_for(path, [index]) or index for path in _relatives(index) if _is_chain(path)}
    return [path for path, own in chains.items() if own == index or _entries(own) == _entries(index)]
