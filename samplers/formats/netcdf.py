"""ArviZ's netCDF, which is HDF5 with arrays shaped (chain, draw, ...)."""

import math
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from samplers.draws import Chain, Draws, Floats
from samplers.errors import InputError
from samplers.formats.combining import FileDraws
from samplers.formats.layout import Format
from samplers.formats.limits import require_room
from samplers.formats.names import distinct
from samplers.formats.progress import Progress, stretch
from samplers.formats.text import reading

NETCDF = Format("ArviZ netCDF")
SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SAMPLER_COLUMNS = {  # under Stan's names, which the diagnostics and plots know
    "lp": "lp__",
    "acceptance_rate": "accept_stat__",
    "step_size": "stepsize__",
    "tree_depth": "treedepth__",
    "n_steps": "n_leapfrog__",
    "diverging": "divergent__",
    "energy": "energy__",
}
_BLOCK_VALUES = 2**20


def read(path: Path, progress: Progress) -> FileDraws:
    import h5py

    # Given a path, HDF5 would lock the file against the sampler, or clash with ArviZ's lock in this process.
    with reading(path) as raw:
        try:
            with h5py.File(raw, "r") as file:
                return FileDraws(path, NETCDF, _draws(path, file, progress))
        except InputError:
            raise
        except (OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError) as error:  # h5py raises them all
            raise InputError(f"{path} is damaged, or is still being written: {error}") from error


def _draws(path: Path, file: Any, progress: Progress) -> Draws:
    arrays = _arrays(file, "")
    if all(name.endswith("__") for name in arrays):
        raise InputError(f"{path} has no posterior group of chains and draws. Save it with ArviZ's to_netcdf.")
    chains, draws = next(iter(arrays.values())).shape[:2]
    arrays = {name: array for name, array in arrays.items() if array.shape[:2] == (chains, draws)}
    early = {name: array for name, array in _arrays(file, "warmup_").items() if name in arrays}
    warmup = max((array.shape[1] for array in early.values()), default=0)
    widths = [math.prod(array.shape[2:]) for array in arrays.values()]
    columns = sum(widths)
    require_room(path, chains=chains, columns=columns, values=chains * columns * (warmup + draws))
    values = np.empty((chains, columns, warmup + draws))
    for (name, array), (start, end) in zip(arrays.items(), pairwise([0, *accumulate(widths)]), strict=True):
        if name in early and early[name].shape == (chains, warmup, *array.shape[2:]):
            _copy(early[name], values[:, start:end, :warmup], stretch(progress, start / columns, start / columns))
        else:
            values[:, start:end, :warmup] = np.nan
        _copy(array, values[:, start:end, warmup:], stretch(progress, start / columns, end / columns))
    values.flags.writeable = False
    names = [_element(name, index) for name, array in arrays.items() for index in np.ndindex(array.shape[2:])]
    return Draws(distinct(names), tuple(Chain(number, own, warmup) for number, own in enumerate(values, 1)))


def _arrays(file: Any, prefix: str) -> dict[str, Any]:
    statistics = _members(file, f"{prefix}sample_stats")
    sampler = {column: statistics[name] for name, column in _SAMPLER_COLUMNS.items() if name in statistics}
    return _members(file, f"{prefix}posterior") | sampler


def _members(file: Any, name: str) -> dict[str, Any]:
    """A group's numeric arrays over chains and draws. Links and arrays that point into other files are not followed."""
    import h5py

    def own(parent: Any, key: str, kind: type) -> bool:
        return isinstance(parent.get(key, getlink=True), h5py.HardLink) and isinstance(parent[key], kind)

    group = file[name] if own(file, name, h5py.Group) else {}
    arrays = {key: group[key] for key in group if own(group, key, h5py.Dataset)}
    axes = [arrays[key] for key in ("chain", "draw") if key in arrays]
    if any(axis.ndim != 1 for axis in axes):  # one chain was selected, and the arrays have lost that axis
        return {}
    leading = tuple(map(len, axes))
    return {
        key: array
        for key, array in arrays.items()
        if array.ndim >= 2 and array.size and array.shape[: len(leading)] == leading and array.dtype.kind in "biuf"
        if not array.external and not array.is_virtual
    }


def _copy(array: Any, target: Floats, progress: Progress) -> None:
    """From (chain, draw, ...) to (chain, element, draw), in whole chunks, so that each is decompressed once."""
    chains, width, draws = target.shape
    together, chunk = array.chunks[:2] if array.chunks else (1, 1)
    rows = max(_BLOCK_VALUES // (width * together * chunk), 1) * chunk
    blocks = [(chain, row) for chain in range(0, chains, together) for row in range(0, draws, rows)]
    for done, (chain, row) in enumerate(blocks, 1):
        block = array[chain : chain + together, row : row + rows]
        target[chain : chain + together, :, row : row + rows] = block.reshape(*block.shape[:2], width).swapaxes(1, 2)
        progress(done / len(blocks))


def _element(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{','.join(str(place + 1) for place in index)}]" if index else name
