"""What names and indices mean inside a model, on every turn of the loops around a statement at once."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from samplers.distributions import DISTRIBUTIONS
from samplers.errors import InputError
from samplers.language.syntax import Call, Expression, Loop, Product, Variable
from samplers.tape import arithmetic, arrays
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes, distinct_rows, runs
from samplers.targets.array_functions import ARRAY_FUNCTIONS, Uneven, fixed_whole, require_even, require_room, span
from samplers.targets.bugs.model import UNDEFINED, Array, sized
from samplers.targets.bugs.remarks import Remarks, SampledIndex
from samplers.targets.bugs.unknown_names import MISSING_FUNCTIONS
from samplers.targets.expressions import Scope, located, require_arguments, squeezed
from samplers.targets.functions import FUNCTIONS, OPERATORS
from samplers.targets.laws import law_for, show

MAX_TURNS = 20_000_000

Ints = NDArray[np.int64]
Result = TypeVar("Result")

# JAGS's dnorm(x, ...), pnorm, qnorm and logdensity.norm, and their kin: name -> (prefix, distribution)
DISTRIBUTION_FUNCTIONS = {
    prefix + name[1:]: (prefix, name)
    for name, (family, _) in DISTRIBUTIONS.items()
    if name.startswith("d") and family.draw
    for prefix in ("d", "logdensity.", *("p", "q") * bool(family.log_tail))
}


class Plate(Scope):
    """`counters` holds each loop counter's value on each of the `turns`."""

    functions = FUNCTIONS | OPERATORS | ARRAY_FUNCTIONS

    def __init__(
        self,
        graph: Graph,
        array: Callable[[Variable], Array],
        remarks: Remarks,
        counters: Mapping[str, Ints] = {},
        turns: int = 1,
    ) -> None:
        super().__init__(graph)
        self._array, self._remarks, self.counters, self.turns = array, remarks, counters, turns

    def take(self, turns: Ints) -> "Plate":
        counters = {name: at[turns] for name, at in self.counters.items()}
        return Plate(self.graph, self._array, self._remarks, counters, len(turns))

    def evenly(self, work: Callable[["Plate"], Result]) -> Iterator[tuple[Ints, Result]]:
        """Do the work on all turns together if it can be, and else on groups that are alike. Yields their turns too."""
        waiting = [np.arange(self.turns)] * bool(self.turns)
        while waiting:
            turns = waiting.pop()
            try:
                result = work(self.take(turns))
            except Uneven as uneven:
                order = np.argsort(uneven.labels, kind="stable")
                waiting += reversed(np.split(turns[order], np.flatnonzero(np.diff(uneven.labels[order])) + 1))
            else:
                yield turns, result

    def inside(self, loop: Loop) -> list["Plate"]:
        return [inner for _, inner in self.evenly(lambda plate: plate._unroll(loop)) if inner.turns]

    def _unroll(self, loop: Loop) -> "Plate":
        over, listed = loop.over, None
        with located(over.place):
            if isinstance(over, Call) and over.name == ":":
                ends = [self.nodes(end) for end in over.arguments]
                first, lengths = (np.broadcast_to(each, self.turns) for each in span(self.graph, *ends))
            else:
                listed = fixed_whole(self.graph, self.nodes(over), "What a loop runs over")
                first, lengths = np.zeros(self.turns, np.int64), np.full(self.turns, listed[0].size)
        if (total := lengths.sum(dtype=float)) > MAX_TURNS:
            raise InputError(f"This loop has {total:,.0f} turns, more than the limit of {MAX_TURNS:,}.", over.place)
        inner = self.take(np.repeat(np.arange(self.turns), lengths))
        counter = runs(first, lengths) if listed is None else np.resize(listed, inner.turns)
        return Plate(
            self.graph, self._array, self._remarks, {**inner.counters, loop.counter.name: counter}, inner.turns
        )

    def where(self, turn: int) -> str:
        """Such as ` when i = 3`."""
        counters = " and ".join(f"{name} = {at[turn]}" for name, at in self.counters.items())
        return f" when {counters}" * bool(counters)

    def nodes(self, expression: Expression) -> Nodes:
        nodes = super().nodes(expression)
        if isinstance(expression, Call | Product):
            lost = self.graph.is_constant(nodes) & ~np.isfinite(self.graph.values[nodes])
            if lost.any():
                self._remark_on(expression, nodes, tuple(np.argwhere(lost)[0]))
        return nodes

    def _remark_on(self, expression: Call | Product, nodes: Nodes, first: tuple[int, ...]) -> None:
        what = "a division" if isinstance(expression, Product) else expression.name
        turn = self.where(first[0]) if len(nodes) > 1 else ""
        said = f"On line {expression.place.line}, {what} gives {show(self.graph.values[nodes[first]])}{turn}"
        self._remarks.non_finite.setdefault(int(nodes[first]), said)

    def variable(self, variable: Variable) -> Nodes:
        if variable.name in self.counters and not variable.indices:
            return self.graph.constants(self.counters[variable.name])
        array = self._array(variable)
        shape = self.shape_for(variable, array.nodes.shape)
        given = variable.indices or (None,) * len(shape)
        indices = [None if index is None else self._index(index) for index in given]
        sampled = [axis for axis, index in enumerate(indices) if index is not None and not self._is_fixed(index)]
        if not sampled:
            positions = self.positions(variable, shape, indices)
            nodes = array.nodes.ravel()[positions]
            if (nodes == UNDEFINED).any():
                turn, *_ = first = tuple(np.argwhere(nodes == UNDEFINED)[0])
                (name,) = array.names(positions[first])
                cause = f"{name} is needed{self.where(turn)}, but has no value: it is NA or missing in the data"
                raise InputError(f"{cause}, and no statement defines it. Give it a value or a prior.", variable.place)
            return squeezed(nodes)
        return self._picked(variable, array, shape, indices, sampled)

    @staticmethod
    def shape_for(variable: Variable, shape: tuple[int, ...]) -> tuple[int, ...]:
        """R's files don't tell a number from a vector of one."""
        shape = (1,) * len(variable.indices) if variable.indices and math.prod(shape) == 1 else shape
        if variable.indices and len(variable.indices) != len(shape):
            needs = f"{len(shape)} {'index' if len(shape) == 1 else 'indices'}"
            cause = f"{variable.name} is {sized(shape)}, so it needs {needs}, not {len(variable.indices)}."
            raise InputError(cause, variable.place)
        return shape

    def _index(self, index: Expression) -> Nodes:
        nodes = self.nodes(index)
        if nodes.ndim > 2:
            raise InputError("An index must be a number, a range or a vector.", index.place)
        return nodes

    def _is_fixed(self, index: Nodes) -> bool:
        fixed = np.asarray(self.graph.is_constant(index).reshape(len(index), -1).all(axis=1))
        require_even(fixed.astype(int))
        return bool(fixed[0])

    def whole_index(self, variable: Variable, index: Nodes) -> Ints:
        """Shaped (turns, count)."""
        with located(variable.place):
            return fixed_whole(self.graph, index, f"An index of {variable.name}").reshape(len(index), index[0].size)

    def positions(self, variable: Variable, shape: tuple[int, ...], indices: Iterable[Nodes | None]) -> Ints:
        """Positions in the flattened array, shaped (turns, count for the first index, count for the second, ...)."""
        axes = [
            np.arange(1, size + 1)[None] if index is None else self.whole_index(variable, index)
            for size, index in zip(shape, indices, strict=True)
        ]
        turns = max(map(len, axes), default=1)
        with located(variable.place):
            require_room(turns, *(axis.shape[1] for axis in axes))
        positions = np.zeros(turns, np.int64)
        for size, axis in zip(shape, axes, strict=True):
            for turn, _ in np.argwhere((axis < 1) | (axis > size))[:1]:
                raise InputError(self._outside(variable, shape, axes, turn), variable.place)
            positions = positions[..., None] * size + (axis - 1).reshape(len(axis), *(1,) * (positions.ndim - 1), -1)
        return positions

    def _outside(self, variable: Variable, shape: tuple[int, ...], axes: list[Ints], turn: int) -> str:
        name, rows = variable.name, [axis[turn % len(axis)] for axis in axes]
        wanted = ",".join(f"{row.min()}:{row.max()}" if len(row) > 1 else "".join(map(str, row)) for row in rows)
        nested = [each.name for part in variable.parts for each in part.variables() if each.indices]
        if any((row < 1).any() for row in rows):
            advice = f"Indices count from 1: check the values of {nested[0]}." if nested else "Indices count from 1."
        elif math.prod(shape) == 1:
            advice = "Take the index away, or define it for each turn of the loop."
        else:
            advice = f"Check the values of {nested[0]}." if nested else "Check the loop's limit against the data."
        return f"{name}[{wanted}] is needed{self.where(turn)}, but {name} is {sized(shape)}. {advice}"

    def _picked(
        self, variable: Variable, array: Array, shape: tuple[int, ...], indices: list[Nodes | None], sampled: list[int]
    ) -> Nodes:
        """With indices that are sampled: each element is picked from a table of all that it could be."""
        graph = self.graph
        choices = [
            SampledIndex(variable, x, shape[axis])
            for axis, x in enumerate(indices)
            if axis in sampled and x is not None
        ]
        if len(indices) > 1 and any(choice.nodes.ndim > 1 for choice in choices):
            raise InputError("An index that is sampled must be one number.", variable.place)
        self._remarks.indices += choices
        first = graph.constants([1.0])
        corners = self.positions(variable, shape, [first if axis in sampled else x for axis, x in enumerate(indices)])
        offsets = self.positions(variable, shape, [None if axis in sampled else first for axis in range(len(shape))])
        if not corners.size:
            return squeezed(np.zeros(corners.shape, np.int32))
        distinct, which = distinct_rows(corners.reshape(-1, 1))
        require_room(len(distinct), offsets.size)
        tables = array.nodes.ravel()[corners.reshape(-1, 1)[distinct] + offsets.ravel()]
        heads = graph.pack(np.where(tables == UNDEFINED, graph.constants(np.nan), tables))[which].reshape(corners.shape)
        at = choices[0].nodes
        for choice in choices[1:]:
            at = graph.apply(arrays.offset, at, choice.nodes, graph.constants(choice.size))
        return squeezed(graph.apply(arrays.pick, heads, at.reshape(at.shape + (1,) * (heads.ndim - at.ndim))))

    def call(self, call: Call) -> Nodes:
        if call.name not in DISTRIBUTION_FUNCTIONS or call.name in self.functions:
            return super().call(call)
        prefix, name = DISTRIBUTION_FUNCTIONS[call.name]
        if prefix == "d" and len(call.arguments) == len(DISTRIBUTIONS[name][1].parameters):
            raise InputError(f"{name} is a distribution: write ~ before it, not <-, and nothing around it.", call.place)
        require_arguments(call, ["p" if prefix == "q" else "x", *DISTRIBUTIONS[name][1].parameters])
        law, x = law_for(self, replace(call, name=name, arguments=call.arguments[1:])), self.nodes(call.arguments[0])
        if x[0].size != math.prod(law.shape):
            raise InputError(f"The first argument of {call.name} has {x[0].size} elements.", call.place)
        if prefix == "q":
            return self.graph.apply(law.family.operations.quantile, x, *law.parameters.values())
        logarithm = law.log_mass((self.graph.constants([-np.inf]), x)) if prefix == "p" else law.log_density(x)
        return logarithm if prefix == "logdensity." else self.graph.apply(arithmetic.exp, logarithm)

    def unknown_function(self, call: Call, others: Iterable[str] = ()) -> InputError:
        if call.name in MISSING_FUNCTIONS:
            return InputError(f"{call.name}() is not supported. {MISSING_FUNCTIONS[call.name]}", call.place)
        error = super().unknown_function(call, DISTRIBUTION_FUNCTIONS)
        return InputError(
            f"{error.cause} Indices go in square brackets." if len(call.name) < 4 else error.cause, call.place
        )
