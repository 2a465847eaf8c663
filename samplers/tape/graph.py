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
from samplers.tape.encoding import encode
from samplers.tape.machine import Operation, Record, Tally, Tape, Terms, Values
from samplers.tape.nodes import CONSTANT, LINEAR, PASSIVE, VARIABLE, Mask, Nodes, distinct_rows, runs

MAX_NODES = 50_000_000
MAX_INPUTS = 200_000_000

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
            if isinstance(value, np.ndarray):
                in_use = self._used if name in ("inputs", "weights") else self.size
                setattr(twin, name, _with_room(value[:in_use], 2 * in_use + 1))
            else:
                setattr(twin, name, copy.copy(value))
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

    def _kind_of(self, operation: Operation) -> int:
        if operation not in self.operations:
            self.operations.append(operation)
        return LINEAR + self.operations.index(operation)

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

    def extended(self, values: Floats) -> Floats:
        """A copy of a chain's values, with the slots that have been made since."""
        return np.append(values, self.values[len(values) : self.size])

    def value(self, nodes: Any) -> Floats:
        """Safe for nodes that are made in the call; `values[...]` would index the array from before it grew."""
        return np.asarray(self.values[nodes])

    def is_constant(self, nodes: Any) -> Mask:
        return np.asarray(self.kind[nodes] == CONSTANT)

    def is_fixed_at(self, nodes: Any, value: float) -> Mask:
        return np.asarray(self.is_constant(nodes) & (self.values[nodes] == value))

    def constant_or(self, nodes: Any, default: float) -> Floats:
        """The values of those that are constants, and `default` for the others."""
        return np.where(self.is_constant(nodes), self.values[nodes], default)

    def is_random(self, nodes: Any) -> Mask:
        return self.made_by(nodes, *(operation for operation in self.operations if operation.random))

    def made_by(self, nodes: Any, *operations: Operation) -> Mask:
        """Whether each node is the result of one of these operations."""
        wanted = np.zeros(LINEAR + len(self.operations), bool)
        wanted[[self._kind_of(operation) for operation in operations if operation in self.operations]] = True
        return np.asarray(wanted[self.kind[nodes]])

    def operation_of(self, node: int) -> Operation | None:
        return self.operations[self.kind[node] - LINEAR] if self.kind[node] >= LINEAR else None

    def input(self, nodes: Any, position: Any = 0) -> Nodes:
        return np.asarray(self.inputs[self.start[nodes] + position])

    def inputs_of(self, nodes: Any) -> Nodes:
        """All the inputs of each node in turn."""
        return self.inputs[self.edges(np.ravel(nodes))]

    def packed(self, heads: Any) -> Nodes:
        """The nodes of which `pack` made these blocks, shaped as `elements` are."""
        copies = self.elements(heads)
        return np.where(self.is_constant(copies), copies, self.input(copies))

    def edges(self, nodes: Nodes) -> NDArray[np.int64]:
        """Where these nodes' inputs are in `inputs` and `weights`, node by node."""
        return runs(self.start[nodes], self.count[nodes])

    def terms(self, node: int) -> tuple[Nodes, Floats]:
        """The terms of a sum and their weights. Any other node is its own only term."""
        if self.kind[node] != LINEAR:
            return np.array([node], np.int32), np.ones(1)
        edges = self.edges(np.array([node]))
        return self.inputs[edges], self.weights[edges]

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
        varying = np.repeat(nodes, self.count[nodes])[~self.is_constant(self.inputs_of(nodes))]
        ready = nodes[~np.isin(nodes, varying)] if len(varying) else nodes
        if len(ready):
            Tape([encode(self, ready)])(self.values)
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
            if self.is_constant(nodes).all():  # their inputs are no longer needed
                self._used -= table[first].size
            self._made[key] = nodes[which]
        return self._made[key].copy()

    def apply(self, operation: Operation, *arguments: Any) -> Nodes:
        """The operation's result, element by element. Each random draw is a node of its own."""
        table = np.stack(np.broadcast_arrays(*arguments), axis=-1, dtype=np.int32)
        rows, kind = table.reshape(-1, len(arguments)), self._kind_of(operation)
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
        needed = ~self.is_fixed_at(table, 0).all(axis=0)
        table, weights = table[:, needed], weights.reshape(shape)[:, needed]
        copies = table.shape[1] == 1 and (weights == 1).all()
        return (table if copies else self._make(LINEAR, table, weights)).reshape(terms.shape[:-1])

    def add(self, terms: Sequence[Any], weights: Any = 1.0) -> Nodes:
        """The weighted sum of some arrays of nodes, element by element."""
        return self.total(np.stack(np.broadcast_arrays(*terms), axis=-1), weights)

    def totals(self, counts: Any, terms: Nodes, weights: Any = 1.0) -> Nodes:
        """Weighted sums of unequal lengths: `terms` holds `counts` terms for each in turn."""
        nodes = self._new(LINEAR, len(counts))
        self.define(nodes, LINEAR, counts, terms, weights)
        self.fold(nodes)
        return nodes

    def grand_total(self, terms: Nodes, weights: Any = 1.0) -> int:
        """One weighted sum, as a new node."""
        return int(self.totals([len(terms)], terms, weights)[0])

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
            self.define(heads, self._kind_of(operation), len(arguments), table[first])
            self.define(elements.ravel(), PASSIVE, 1, np.repeat(heads, elements.shape[1]))
            if not operation.random:
                self.fold(heads)
                self.fold(elements.ravel())
            self._made[key] = elements[which].reshape(-1, *shape)
        return self._made[key].copy()

    def rename(self, mapping: Nodes) -> None:
        """Let every user of node n use `mapping[n]` instead."""
        self.inputs[: self._used] = mapping[self.inputs[: self._used]]

    @contextmanager
    def redefining(self) -> Iterator[None]:
        """Afterwards the older nodes mean what they did before. The slots and tapes that were made meanwhile stay."""
        size, made = self.size, dict(self._made)
        saved = [array[:size].copy() for array in (self.kind, self.start, self.count)]
        yield
        self.kind[:size], self.start[:size], self.count[:size] = saved
        self._made = made
