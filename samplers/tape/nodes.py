"""Arrays of nodes, and what is done with them everywhere."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.compiling import compiled

Nodes = NDArray[np.int32]
Mask = NDArray[np.bool_]

# What a node is. Kinds from LINEAR on are operations. A PASSIVE node has inputs but no instruction: it is the head of
# a block that its elements fill, or an element of a block that its head's operation fills.
CONSTANT, VARIABLE, PASSIVE, LINEAR = range(4)


def joined(arrays: Iterable[Any]) -> Nodes:
    return np.concatenate([[], *(np.ravel(each) for each in arrays)], dtype=np.int32, casting="unsafe")


def mask_of(nodes: Any, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[nodes] = True
    return mask


def distinct(numbers: Any) -> NDArray[Any]:
    """Sorted, for numbers that are not negative. On a million `np.unique`, which hashes, takes ten times as long."""
    ordered = np.sort(numbers, axis=None)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def without(numbers: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    """`np.setdiff1d`, without its hashing."""
    return distinct(numbers[~np.isin(numbers, others, kind="table")])


def runs(starts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.int64]:
    """The ranges of `counts[i]` numbers from `starts[i]`, end to end."""
    numbers = np.empty(counts.sum(), np.int64)
    _fill_runs(numbers, np.array(starts, np.int64), np.array(counts, np.int64))
    return numbers


@compiled
def _fill_runs(numbers: NDArray[np.int64], starts: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
    at = 0
    for run in range(len(counts)):
        for k in range(counts[run]):
            numbers[at] = starts[run] + k
            at += 1


def distinct_rows(table: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first occurs, in order, and which of those each row equals."""
    if len(table) < 2 or not table.size:
        return np.arange(min(len(table), 1)), np.zeros(len(table), np.intp)
    whole_rows = np.ascontiguousarray(table).view(f"S{table.shape[1] * table.itemsize}").ravel()
    _, first, which = np.unique(whole_rows, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[which]
