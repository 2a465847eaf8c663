"""What every format is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats
from samplers.errors import InputError, Place

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Data:
    """`Y[i, j]` is `arrays["Y"][i - 1, j - 1]`. A single number has shape (), and NA is NaN."""

    arrays: dict[str, Floats]
    places: dict[str, Place]  # where each name is written
    format: str  # for people
    notes: tuple[str, ...] = ()
    # For an array that a table gives column by column: which columns it gave. The axis of the rows has length 1.
    columns: dict[str, Mask] = field(default_factory=dict)


Entry = tuple[str, Place, Floats | str]  # a name, and its array or what it holds instead


def collected(entries: Iterable[Entry], format: str) -> Data:
    """One set of variables, with a note for each entry that is no data."""
    notes = []
    arrays: dict[str, Floats] = {}
    places: dict[str, Place] = {}
    for name, place, value in entries:
        if name.startswith(".RNG."):
            notes.append(f"{place.source}: {name} is ignored, because the run's own seed sets the random numbers.")
        elif isinstance(value, str):
            notes.append(f"{place.source}: {name} is skipped, because it holds {value}.")
        elif name in places and not np.array_equal(arrays[name], value, equal_nan=True):
            raise InputError(f"{name} is given twice, with different values: here, and at {places[name]}.", place)
        else:
            arrays[name], places[name] = value, places.get(name, place)
    return Data(arrays, places, format, tuple(notes))


def size_text(shape: Iterable[int]) -> str:
    return " x ".join(f"{length:,}" for length in shape)


def values_text(count: int) -> str:
    return f"{count:,} value{'' if count == 1 else 's'}"
