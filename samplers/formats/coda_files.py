"""Telling CODA's files from others, and finding those of one run."""

import re
from contextlib import suppress
from pathlib import Path

from samplers.errors import InputError
from samplers.formats.coda import ENTRY, first_lines, read_index, separator_of


def with_indexes(paths: list[Path]) -> dict[Path, Path | None]:
    """The files to read, each with its index if it is CODA. An index or a chain file alone brings all of its run."""
    indexes = [path for path in paths if _is_index(path)]
    found = {path: _index_for(path, indexes) if separator_of(path) else None for path in paths if path not in indexes}
    alone = len(paths) == 1
    if alone:
        indexes += filter(None, found.values())
    for index in indexes:
        if alone or index not in found.values():
            run = {chain: _index_for(chain, [index]) for chain in _chains_for(index, paths)}
            if not run and not any(found.values()):
                raise InputError(f"{index} is a CODA index, but its chain files are not beside it. Open them with it.")
            found = {path: own for path, own in found.items() if path not in run} | run
    return found


def _is_index(path: Path) -> bool:
    entries = [ENTRY.fullmatch(line) for line in first_lines(path)]
    starts, ends = ([int(entry[group]) for entry in entries if entry] for group in (2, 3))
    return bool(entries) and entries[0] is not None and starts == [1, *(end + 1 for end in ends[:-1])]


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


def _chains_for(index: Path, given: list[Path]) -> list[Path]:
    """The chain files beside it, but for those that have a different index of their own.

    Of a file and its copy, as `coda1.txt` and `coda1.csv`, only one counts: the one given, or else the original.
    """
    beside = list(filter(separator_of, _relatives(index)))
    preferred = {path.stem: path for path in sorted(beside, key=lambda path: (path in given, path.suffix != ".csv"))}
    chains = {path: _index_for(path, [index]) or index for path in beside if preferred[path.stem] == path}
    return [path for path, own in chains.items() if own == index or read_index(own) == read_index(index)]
