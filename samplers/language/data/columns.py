"""Columns with headings such as `y`, `y[]` and `x[,2]`, as arrays."""

import math
import re
from collections.abc import Iterable

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.language.data.limits import require_dimensions
from samplers.language.data.scanner import NAME, Scanner
from samplers.language.data.variables import Data, Mask

HEADING = re.compile(rf"({NAME}) ?\[((?: *[0-9]{{1,18}} *,){{0,99}} *(?:, *[0-9]{{1,18}} *){{0,99}})\]")

Index = tuple[int | None, ...]  # None where the rows run
Column = tuple[str, Place, Floats]


def assembled(scanner: Scanner, columns: Iterable[Column], format: str) -> Data:
    named: dict[str, dict[Index, Column]] = {}
    for column in columns:
        heading, place, _ = column
        name, index = _parsed(heading, place)
        siblings = named.setdefault(name, {})
        if index in siblings:
            raise InputError(f"Two columns are called {heading}: here, and at {siblings[index][1]}.", place)
        first = next(iter(siblings), index)
        if (len(first), first.index(None)) != (len(index), index.index(None)):
            raise InputError(f"{heading} and {siblings[first][0]} cannot be columns of one array.", place)
        siblings[index] = column
    data = Data({}, {}, format)
    for name, siblings in named.items():
        index, (_, data.places[name], data.arrays[name]) = next(iter(siblings.items()))
        if len(index) > 1:
            data.arrays[name], data.columns[name] = _matrix(scanner, siblings, index.index(None))
    return data


def _parsed(heading: str, place: Place) -> tuple[str, Index]:
    if not (match := HEADING.fullmatch(heading)):
        return heading, (None,)
    index = tuple(int(part) - 1 if part.strip() else None for part in match[2].split(","))
    require_dimensions(len(index), place)
    if -1 in index:
        raise InputError(f"{heading} has an index of 0, but indices begin at 1.", place)
    return match[1], index


def _matrix(scanner: Scanner, columns: dict[Index, Column], axis: int) -> tuple[Floats, Mask]:
    across = [1 + max(index or 0 for index in indices) for indices in zip(*columns, strict=True)]
    rows = max(values.size for _, _, values in columns.values())
    scanner.reserve(rows * math.prod(across), scanner.at)
    array, given = np.full((*across[:axis], rows, *across[axis + 1 :]), np.nan), np.zeros(across, bool)
    for index, (_, _, values) in columns.items():
        where = tuple(slice(values.size) if part is None else part for part in index)
        array[where], given[where] = values, True
    return array, given
