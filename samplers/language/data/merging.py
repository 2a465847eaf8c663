"""Several files that feed one model."""

import math
from collections.abc import Iterable

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.language.data.limits import MOST_VALUES, too_many_values
from samplers.language.data.variables import Data, Mask, size_text, values_text


def merge(datas: Iterable[Data]) -> Data:
    """Everything in `datas`. A name may recur with the same values, or with other columns of a table's matrix."""
    datas = list(datas)
    givers: dict[str, list[Data]] = {}
    for data in datas:
        for name in data.arrays:
            givers.setdefault(name, []).append(data)
    joined = {name: _joined(name, parts) for name, parts in givers.items()}
    return Data(
        {name: array for name, (array, _) in joined.items()},
        {name: parts[0].places[name] for name, parts in givers.items()},
        " and ".join(dict.fromkeys(data.format for data in datas if data.format)),
        tuple(dict.fromkeys(note for data in datas for note in data.notes)),
        {name: given for name, (_, given) in joined.items() if given is not None},
    )


def _joined(name: str, parts: list[Data]) -> tuple[Floats, Mask | None]:
    if len(parts) == 1:
        return parts[0].arrays[name], parts[0].columns.get(name)
    shape = _common_shape(name, parts)
    if math.prod(shape) > MOST_VALUES:
        raise too_many_values(parts[-1].places[name])
    values, owners = np.full(shape, np.nan), np.full(shape, -1, np.int32)
    for number, part in enumerate(parts):
        array = np.atleast_1d(part.arrays[name])
        corner, given = tuple(map(slice, array.shape)), part.columns.get(name, np.True_)
        old, owner = values[corner], owners[corner]
        if np.any(clash := given & (owner >= 0) & (old != array) & ~(np.isnan(old) & np.isnan(array))):
            at = tuple(map(int, np.unravel_index(clash.argmax(), clash.shape)))
            node = f"{name}[{','.join(str(index + 1) for index in at)}]" if values.size > 1 else name
            raise _twice(name, part, f"{node} is {_shown(array[at])}", parts[owner[at]], _shown(old[at]))
        np.copyto(old, array, where=given)
        np.copyto(owner, number, where=given)
    if all(name in part.columns for part in parts):
        return values, owners.max(axis=_rows_axis(name, parts[0]), keepdims=True) >= 0
    return values if any(part.arrays[name].ndim for part in parts) else values.reshape(()), None


def _common_shape(name: str, parts: list[Data]) -> tuple[int, ...]:
    """Only a table's array may grow, and only by columns."""
    shapes = [part.arrays[name].shape or (1,) for part in parts]
    common = tuple(map(max, zip(*shapes, strict=False)))
    for part, shape in zip(parts, shapes, strict=True):
        for axis in _rows_axis(name, part) if name in part.columns else range(len(shape)):
            if len(shape) != len(common) or shape[axis] != common[axis]:
                other = next(parts[n] for n, rival in enumerate(shapes) if rival != shape)
                first, second = sorted((part, other), key=parts.index)
                raise _twice(name, second, f"it has {_extent(second.arrays[name])}", first, _extent(first.arrays[name]))
    return common


def _rows_axis(name: str, part: Data) -> tuple[int]:
    given, array = part.columns[name], part.arrays[name]
    return (max(range(array.ndim), key=lambda axis: (given.shape[axis] == 1) * array.shape[axis]),)


def _twice(name: str, second: Data, here: str, first: Data, there: str) -> InputError:
    cause = f"{name} is given twice, with different values: {here} here, but {there} at {first.places[name]}."
    return InputError(cause, second.places[name])


def _extent(array: Floats) -> str:
    return f"{size_text(array.shape)} values" if array.ndim > 1 else values_text(array.size)


def _shown(value: float) -> str:
    return "NA" if np.isnan(value) else repr(float(value)).removesuffix(".0")
