"""The graph from which tapes are cut. A node is a slot, and the graph is built a whole plate of nodes at a time."""

import copy
import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.cancelling import checkpoint
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.machine import Code, Operation, Record, Reference, Tally, Tape, Terms, Values, Words, address_words

Nodes = NDArray[np.int32]
Mask = NDArray[np.bool_]

MAX_NODES = 50_000_000
MAX_INPUTS = 200_000_000

# What a node is. Kinds from LINEAR on are operations. A PASSIVE node has inputs but no instruction: it is the head of
# a block that its elements fill, or an element of a block that its head's operation fills.
CONSTANT, VARIABLE, PASSIVE, LINEAR = range(4)
ZERO, ONE = Tally.size(), Tally.size() + 1


@Operation
def linear(terms: Terms, values: Values) -> float:
    """A weighted sum. Minus infinity wins over anything, because on the log scale it is a factor of zero."""
    total = 0.0
    for k in range(len(terms)):
        total += terms[k].weight * values[terms[k].slot]
    if math.isnan(total):
        for k in range(len(terms)):
            if terms[k].weight * values[terms[k].slot] == -math.inf:
                return -math.inf
    return total


def runs(starts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.int64]:
    """The ranges of `counts[i]` numbers from `starts[i]`, end to end."""
    ends = np.cumsum(counts)
    return np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)


def distinct_rows(table: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first occurs, in order, and which of those each row equals."""
    if len(table) < 2 or not table.size:
        return np.arange(min(len(table), 1)), np.zeros(len(table), np.intp)
    whole_rows = np.ascontiguousarray(table).view(f"S{table.shape[1] * table.itemsize}").ravel()
    _, first, which = np.unique(whole_rows, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[which]


def _digest(array: NDArray[Any]) -> tuple[tuple[int, ...], bytes]:
    return array.shape, hashlib.sha1(array.tobytes(), usedforsecurity=False).digest()


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


class Graph:
    """Node `n` is of `kind[n]`, and its inputs are `inputs[start[n]:][:count[n]]`, with `weights` if it is a sum.

    Whatever depends on constants alone is worked out at once, and a node that is asked for twice is made once.
    """

    def __init__(self) -> None:
        self.operations = [linear]
        self.size = self._used = 0
        self.values, self.weights = np.zeros(0), np.zeros(0)
        self.kind, self.start, self.count, self.inputs = (np.zeros(0, np.int32) for _ in range(4))
        self.simplexes: set[tuple[int, ...]] = set()  # rows of variables that are known to sum to one
        self._made: dict[Any, Nodes] = {}
        self.variables(Tally.size())
        self._new(CONSTANT, 2)
        self.values[ONE] = 1

    def copy(self) -> "Graph":
        twin = copy.copy(self)
        for name, value in vars(self).items():
            in_use = self._used if name in ("inputs", "weights") else self.size
            setattr(
                twin,
                name,
                _with_room(value[:in_use], 2 * in_use + 1) if isinstance(value, np.ndarray) else copy.copy(value),
            )
        return twin

    def _new(self, kind: int, count: int) -> Nodes:
        checkpoint()
        first, size = self.size, self.size + count
        if size > MAX_NODES:
            raise InputError(f"This needs more than the limit of {MAX_NODES:,} values and operations.")
        arrays = (_with_room(array, size) for array in (self.values, self.kind, self.start, self.count))
        self.values, self.kind, self.start, self.count = arrays
        self.kind[first:size] = kind
        self.size = size
        return np.arange(first, size, dtype=np.int32)

    def kind_of(self, operation: Operation) -> int:
        """-1 if no node has been made with it."""
        return LINEAR + self.operations.index(operation) if operation in self.operations else -1

    def _enrolled(self, operation: Operation) -> int:
        self.operations += [operation] * (operation not in self.operations)
        return self.kind_of(operation)

    def constants(self, values: Any) -> Nodes:
        distinct, which = np.unique(np.asarray(values, np.float64), return_inverse=True)
        key = _digest(distinct)
        if key not in self._made:
            self._made[key] = self._new(CONSTANT, len(distinct))
            self.values[self._made[key]] = distinct
        return self._made[key][which].reshape(np.shape(values))

    def variables(self, count: int, value: Any = 0.0) -> Nodes:
        """Slots that samplers write to."""
        nodes = self._new(VARIABLE, count)
        self.values[nodes] = value
        return nodes

    def records(self, record: type[Record], count: int = 1, **values: Any) -> Nodes:
        """The first slots of `count` new records."""
        firsts = self.variables(count * record.size())[:: record.size()]
        for name, value in values.items():
            self.values[firsts + record.offset(name)] = value
        return firsts

    def blocks(self, count: int, rows: int, columns: int = 1) -> Nodes:
        """The heads of `count` new vectors or matrices of variables."""
        heads = self.variables(count * (2 + rows * columns))[:: 2 + rows * columns]
        self.values[heads], self.values[heads + 1] = rows, columns
        return heads

    def block(self, values: Any) -> int:
        """The head of a new vector or matrix of variables, with these values at first."""
        (head,) = self.blocks(1, *np.shape(values))
        self.values[self.elements(head)] = np.ravel(values)
        return int(head)

    def elements(self, heads: Any) -> Nodes:
        """The slots of blocks of one size, row by row, along a new last axis."""
        first = np.ravel(heads)[0]
        size = int(self.values[first] * self.values[first + 1])
        return np.add.outer(heads, np.arange(2, 2 + size)).astype(np.int32)

    def value(self, nodes: Any) -> Floats:
        """Safe for nodes that are made in the call; `values[...]` would index the array from before it grew."""
        return np.asarray(self.values[nodes])

    def is_constant(self, nodes: Any) -> Mask:
        return np.asarray(self.kind[nodes] == CONSTANT)

    def is_random(self, nodes: Any) -> Mask:
        return np.isin(
            self.kind[nodes], [LINEAR + k for k, operation in enumerate(self.operations) if operation.random]
        )

    def made_by(self, nodes: Any, operation: Operation) -> Mask:
        return np.asarray(self.kind[nodes] == self.kind_of(operation))

    def input(self, nodes: Any, position: Any = 0) -> Nodes:
        return np.asarray(self.inputs[self.start[nodes] + position])

    def edges(self, nodes: Nodes) -> NDArray[np.int64]:
        """Where these nodes' inputs are in `inputs` and `weights`, node by node."""
        return runs(self.start[nodes], self.count[nodes])

    def define(self, nodes: Nodes, kind: int, counts: Any, inputs: Nodes, weights: Any = 1.0) -> None:
        """Give nodes a new meaning. `inputs` holds `counts` inputs for each in turn."""
        first, used = self._used, self._used + inputs.size
        if used > MAX_INPUTS:
            raise InputError(f"This needs more than the limit of {MAX_INPUTS:,} links between values.")
        self.inputs, self.weights = _with_room(self.inputs, used), _with_room(self.weights, used)
        self.inputs[first:used], self.weights[first:used] = inputs.ravel(), np.ravel(weights)
        self._used = used
        self.kind[nodes], self.count[nodes] = kind, counts
        self.start[nodes] = first + np.cumsum(self.count[nodes]) - self.count[nodes]

    def alias(self, nodes: Any, originals: Any) -> None:
        """Make each node a copy of another."""
        self.define(np.ravel(nodes), LINEAR, 1, np.ravel(originals))

    def fold(self, nodes: Nodes) -> None:
        """Work out those of `nodes` whose inputs are all constants. None may be an input of another."""
        varying = np.repeat(nodes, self.count[nodes])[~self.is_constant(self.inputs[self.edges(nodes)])]
        ready = nodes[~np.isin(nodes, varying)] if len(varying) else nodes
        if len(ready):
            Tape([self.code(ready)])(self.values)
            self.kind[ready], self.count[ready] = CONSTANT, 0

    def _make(self, kind: int, table: Nodes, weights: Floats | None = None) -> Nodes:
        """One node for each row of inputs."""
        rows = table if weights is None else np.hstack([table, np.ascontiguousarray(weights).view(np.int32)])
        key = (kind, _digest(rows))
        if key not in self._made:
            first, which = distinct_rows(rows)
            nodes = self._new(kind, len(first))
            self.define(nodes, kind, table.shape[1], table[first], 1.0 if weights is None else weights[first])
            self.fold(nodes)
            self._used -= table[first].size * bool(self.is_constant(nodes).all())
            self._made[key] = nodes[which]
        return self._made[key].copy()

    def apply(self, operation: Operation, *arguments: Any) -> Nodes:
        """The operation's result, element by element. Each random draw is a node of its own."""
        table = np.stack(np.broadcast_arrays(*arguments), axis=-1, dtype=np.int32)
        rows, kind = table.reshape(-1, len(arguments)), self._enrolled(operation)
        if not operation.random:
            return self._make(kind, rows).reshape(table.shape[:-1])
        nodes = self._new(kind, len(rows))
        self.define(nodes, kind, len(arguments), rows)
        return nodes.reshape(table.shape[:-1])

    def total(self, terms: Nodes, weights: Any = 1.0) -> Nodes:
        """Weighted sums along the last axis. A weight of zero leaves its term out, whatever its value."""
        terms, weights = np.broadcast_arrays(terms, np.asarray(weights, np.float64))
        shape = (math.prod(terms.shape[:-1]), terms.shape[-1])
        table = np.where(weights == 0, ZERO, terms).astype(np.int32).reshape(shape)
        needed = ~(self.is_constant(table) & (self.values[table] == 0)).all(axis=0)
        table, weights = table[:, needed], weights.reshape(shape)[:, needed]
        copies = table.shape[1] == 1 and (weights == 1).all()
        return (table if copies else self._make(LINEAR, table, weights)).reshape(terms.shape[:-1])

    def add(self, terms: Sequence[Any], weights: Any = 1.0) -> Nodes:
        return self.total(np.stack(np.broadcast_arrays(*terms), axis=-1), weights)

    def totals(self, counts: Any, terms: Nodes, weights: Any = 1.0) -> Nodes:
        """Weighted sums of unequal lengths: `terms` holds `counts` terms for each in turn."""
        nodes = self._new(LINEAR, len(counts))
        self.define(nodes, LINEAR, counts, terms, weights)
        self.fold(nodes)
        return nodes

    def pack(self, arrays: Nodes) -> Nodes:
        """The head of a block that holds a copy of each array, for arrays shaped (count, rows[, columns])."""
        key = (PASSIVE, _digest(arrays))
        if key not in self._made:
            table = arrays.reshape(len(arrays), -1)
            first, which = distinct_rows(table)
            heads = self.blocks(len(first), *arrays.shape[1:])
            elements = self.elements(heads)
            self.alias(elements, table[first])
            self.fold(elements.ravel())
            self.define(heads, PASSIVE, table.shape[1], elements)
            self.fold(heads)
            self._made[key] = heads[which]
        return self._made[key].copy()

    def apply_block(self, operation: Operation, shape: tuple[int, ...], *arguments: Any) -> Nodes:
        """Like `apply`, for an operation that fills its first operand, a block of this shape."""
        table = np.stack(np.broadcast_arrays(*arguments), axis=-1, dtype=np.int32)
        key = (operation, shape, _digest(table))
        if operation.random or key not in self._made:
            first, which = (np.arange(len(table)),) * 2 if operation.random else distinct_rows(table)
            heads = self.blocks(len(first), *shape)
            elements = self.elements(heads)
            self.define(heads, self._enrolled(operation), len(arguments), table[first])
            self.define(elements.ravel(), PASSIVE, 1, np.repeat(heads, elements.shape[1]))
            if not operation.random:
                self.fold(heads)
                self.fold(elements.ravel())
            self._made[key] = elements[which].reshape(-1, *shape)
        return self._made[key].copy()

    def rename(self, mapping: Nodes) -> None:
        """Let every user of node n use `mapping[n]` instead."""
        self.inputs[: self._used] = mapping[self.inputs[: self._used]]

    def work(self, nodes: Nodes) -> NDArray[np.int64]:
        costs = np.array([0] * LINEAR + [operation.cost + 2 for operation in self.operations])
        return np.asarray(costs[self.kind[nodes]] + self.count[nodes] * (self.kind[nodes] >= LINEAR))

    @contextmanager
    def redefining(self) -> Iterator[None]:
        """Afterwards the older nodes mean what they did before. The slots and tapes that were made meanwhile stay."""
        size, made = self.size, dict(self._made)
        saved = [array[:size].copy() for array in (self.kind, self.start, self.count)]
        yield
        self.kind[:size], self.start[:size], self.count[:size] = saved
        self._made = made

    def code(self, nodes: Nodes) -> Code:
        """Instructions that work these nodes out in the given order."""
        nodes = nodes[self.kind[nodes] >= LINEAR]
        return Code(self._words(nodes, np.zeros(len(nodes), bool))[0], work=int(self.work(nodes).sum()))

    def tapes(self, nodes: Nodes, owners: NDArray[Any]) -> Reference:
        """A tape for each run of equal `owners`, as one operand with many rows. Each gives its last node."""
        active = self.kind[nodes] >= LINEAR
        nodes, firsts = nodes[active], np.diff(owners[active], prepend=-1) != 0
        words, rows = self._words(nodes, firsts)
        words, starts = np.append(words, np.zeros(2, np.int32)), rows[firsts] - 5
        words[starts] = nodes[np.roll(firsts, -1)]
        words[starts + 1] = np.add.reduceat(self.work(nodes) + 1, np.flatnonzero(firsts)) + 10
        return Reference(address_words(words.ctypes.data + 4 * starts), words)

    def _words(self, nodes: Nodes, firsts: Mask) -> tuple[Words, NDArray[np.int64]]:
        """The words, and where each node's row is. Neighbours of one kind share an instruction.

        Each of the `firsts` has four blank words before it, to end one tape and begin the next.
        """
        kinds, counts = self.kind[nodes], self.count[nodes]
        sums, opens = kinds == LINEAR, firsts | (np.diff(kinds, prepend=-1) != 0)
        widths = np.where(sums, 2 + 3 * counts, 1 + counts)
        rows = np.cumsum(widths + 3 * opens + 4 * firsts) - widths
        words = np.zeros(rows[-1] + widths[-1] if len(nodes) else 0, np.int32)

        used, which = np.unique(kinds[opens], return_inverse=True)
        addresses = address_words([self.operations[kind - LINEAR].address for kind in used])[which]
        words[rows[opens] - 3], words[rows[opens] - 2] = addresses.T
        words[rows[opens] - 1] = np.diff(np.flatnonzero(opens), append=len(nodes))
        words[rows] = nodes
        words[runs(rows[~sums] + 1, counts[~sums])] = self.inputs[self.edges(nodes[~sums])]

        edges = self.edges(nodes[sums])
        terms = np.column_stack([self.inputs[edges], self.weights[edges].view(np.int32).reshape(-1, 2)])
        words[rows[sums] + 1] = counts[sums]
        words[runs(rows[sums] + 2, 3 * counts[sums])] = terms.ravel()
        return words, rows
