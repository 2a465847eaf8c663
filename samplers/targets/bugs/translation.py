"""From a model's statements and data to its arrays of nodes and its sites."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.language.syntax import Call, Definition, Loop, ModelText, Stochastic, Variable
from samplers.tape.flow import Flow
from samplers.tape.graph import MAX_NODES, Graph
from samplers.tape.nodes import Mask, Nodes
from samplers.targets.bugs.faults import cycle_error, require_no_cycle
from samplers.targets.bugs.model import UNDEFINED, Array, Site, element_names, sized
from samplers.targets.bugs.relations import Relation, by_name, needs_of, relations_in, sizers, stages
from samplers.targets.bugs.remarks import Remarks
from samplers.targets.bugs.scope import Ints, Plate, Result
from samplers.targets.bugs.unknown_names import unknown_variable
from samplers.targets.expressions import squeezed
from samplers.targets.laws import Law, law_for

Indices = list[Nodes | None]

_DEEPEST = 20  # arrays whose sizes wait for one another


@dataclass(frozen=True)
class _Piece:
    """Some turns of a relation, and the positions that it sets on each."""

    relation: Relation
    plate: Plate
    positions: Ints


class Translation:
    """With `simulate`, data on stochastic nodes are set aside as `observations`, so that those nodes can be drawn."""

    def __init__(self, text: ModelText, data: Mapping[str, Floats], simulate: bool = False) -> None:
        self.graph, self._data, self._simulate = Graph(), data, simulate
        self.arrays: dict[str, Array] = {}
        self.observations: dict[str, float] = {}
        self.remarks = Remarks()
        for relation in relations_in(text.data):
            if isinstance(relation.statement, Stochastic):
                cause = "A data block can only define values. Move this ~ into the model, or simulate the data first."
                raise InputError(cause, relation.left.place)
        self.relations = by_name(relations_in((*text.data, *text.statements)))
        self._declared = {variable.name: variable for variable in text.declarations}
        self._outermost = Plate(self.graph, self._array, self.remarks)
        self._plates: dict[int, list[Plate]] = {}
        self._pieces: dict[str, list[_Piece]] = {}
        self._allocating: list[str] = []
        self._sizing = False
        self._define_all()
        self.sites = [site for name in self.relations for piece in self._pieces[name] for site in self._sites(piece)]

    def _define_all(self) -> None:
        needs = needs_of(self.relations, self._declared)
        early = sizers(self.relations, needs, self._data)
        for names, recurrent in stages(needs | {name: needs[name] - self._data.keys() for name in early}):
            for name in names:
                self._sizing = name in early
                self._define(self._array(self.relations[name][0].left))
            if recurrent:
                self._settle(names)
        self._sizing = False

    def _array(self, variable: Variable) -> Array:
        name = variable.name
        if name in self.arrays:
            return self.arrays[name]
        if name not in self.relations and name not in self._data:
            raise unknown_variable(variable, self.relations, self._data)
        if name in self._data and name in self.relations and (self._sizing or name in self._allocating):
            return Array(name, self.graph.constants(self._data[name]))  # as in `for (i in 1:length(y)) y[i] ~ ...`
        if name in self._allocating or len(self._allocating) > _DEEPEST:
            raise cycle_error(
                self._allocating[self._allocating.index(name) if name in self._allocating else 0 :], variable.place
            )
        self._allocating.append(name)
        self.arrays[name] = self._allocate(name)
        self._allocating.pop()
        return self.arrays[name]

    def _unrolled(self, loops: tuple[Loop, ...]) -> list[Plate]:
        if not loops:
            return [self._outermost]
        if id(loops[-1]) not in self._plates:
            self._plates[id(loops[-1])] = [
                inner for plate in self._unrolled(loops[:-1]) for inner in plate.inside(loops[-1])
            ]
        return self._plates[id(loops[-1])]

    def _allocate(self, name: str) -> Array:
        """Size the array, and give each element its datum or a slot."""
        parts = [
            (relation, plate.take(turns), indices)
            for relation in self.relations.get(name, ())
            for plate in self._unrolled(relation.loops)
            for turns, indices in plate.evenly(partial(_left_indices, relation.left))
        ]
        shape = self._given_shape(name)
        shape = self._shape_from(name, parts) if shape is None else shape
        if math.prod(shape) > MAX_NODES:
            place = (self._declared.get(name) or parts[0][0].left).place
            raise InputError(f"{name} would have more than the limit of {MAX_NODES:,} elements.", place)
        self._pieces[name] = pieces = [_piece(relation, plate, indices, shape) for relation, plate, indices in parts]
        data = np.resize(self._data.get(name, np.nan), shape)
        defined, drawn = (_claimed(name, shape, pieces, kind) for kind in (Definition, Stochastic))
        known = ~np.isnan(data)
        _require_not_data(name, known, pieces)
        if self._simulate:
            aside = np.flatnonzero(known & drawn)
            self.observations |= zip(element_names(name, shape, aside), data.ravel()[aside].tolist(), strict=True)
            known = known & ~drawn
        nodes, free = np.full(shape, UNDEFINED, np.int32), (defined | drawn) & ~known
        nodes[known], nodes[free] = self.graph.constants(data[known]), self.graph.variables(int(free.sum()))
        return Array(name, nodes)

    def _given_shape(self, name: str) -> tuple[int, ...] | None:
        declaration = self._declared.get(name)
        if declaration is None or None in declaration.indices:
            return self._data[name].shape if name in self._data else None
        plate = self._outermost
        sizes = (plate.whole_index(declaration, plate.nodes(size)) for size in declaration.parts)
        shape = tuple(int(size.max(initial=0)) for size in sizes)
        if name in self._data and np.squeeze(self._data[name]).shape != tuple(size for size in shape if size != 1):
            cause = f"{name} is declared {sized(shape)}, but in the data it is {sized(self._data[name].shape)}."
            raise InputError(cause, declaration.place)
        return shape

    def _shape_from(self, name: str, parts: list[tuple[Relation, Plate, Indices]]) -> tuple[int, ...]:
        """The smallest that holds everything that the statements set."""
        extents = [(relation, self._extents(relation, plate, indices)) for relation, plate, indices in parts]
        if not extents:  # its loops have no turns
            return (0,) * max(1, len(self.relations[name][0].left.indices))
        for relation, sizes in extents:
            if len(sizes) != len(extents[0][1]):
                first, count = extents[0][0].left.place.line, len(extents[0][1])
                cause = f"{name} has {len(sizes)} indices here, but {count} on line {first}."
                raise InputError(cause, relation.left.place)
        return tuple(map(max, zip(*(sizes for _, sizes in extents), strict=True)))

    def _extents(self, relation: Relation, plate: Plate, indices: Indices) -> list[int]:
        right: list[int] = []
        if relation.shaped_by_right:
            shapes = [shape for _, shape in plate.evenly(partial(_right_shape, relation.statement))]
            right = list(max(shapes))
        if not indices:
            return right
        extents = []
        for index in indices:
            from_right = right.pop(0) if right and (index is None or index.ndim > 1) else 1
            extents.append(from_right if index is None else int(plate.whole_index(relation.left, index).max(initial=0)))
        return extents

    def _define(self, array: Array) -> None:
        for piece in self._pieces[array.name]:
            if isinstance(statement := piece.relation.statement, Definition):
                for positions, value in _evenly(piece, partial(Plate.nodes, expression=statement.value)):
                    if value.ndim > 1:
                        _require_shape(statement.left, positions.shape[1:], value.shape[1:])
                    value = np.broadcast_to(value.reshape(len(value), -1), (len(positions), positions[0].size)).ravel()
                    self.graph.alias(array.nodes.flat[positions.ravel()], value)  # for those that used it already
                    array.nodes.flat[positions.ravel()] = value

    def _settle(self, names: list[str]) -> None:
        """After a recurrence, work out whatever turns out to depend on the data alone."""
        graph, nodes = self.graph, np.concatenate([self.arrays[name].nodes.ravel() for name in names])
        flow = Flow(graph, nodes[nodes != UNDEFINED])
        require_no_cycle(flow, self.arrays, self.relations)
        flow.settle()

    def _sites(self, piece: _Piece) -> Iterator[Site]:
        statement, array = piece.relation.statement, self.arrays[piece.relation.left.name]
        if not isinstance(statement, Stochastic):
            return
        self._require_data_if_defined(piece)
        nodes = array.nodes.ravel()[piece.positions].reshape(piece.plate.turns, -1)
        observed = self.graph.is_constant(nodes).all(axis=1)
        for is_observed in np.unique(observed):
            turns = np.flatnonzero(observed == is_observed)
            bounds = statement.bounds
            bounds = None if is_observed and bounds and not bounds.truncates else bounds
            part = _Piece(piece.relation, piece.plate.take(turns), piece.positions[turns])
            for positions, law in _evenly(part, partial(_law, replace(statement, bounds=bounds))):
                _require_shape(statement.left, positions.shape[1:], tuple(size for size in law.shape if size != 1))
                censored = bool(bounds and not bounds.truncates)
                yield Site(array, positions.reshape(len(positions), *law.shape), law, statement.left.place, censored)

    def _require_data_if_defined(self, piece: _Piece) -> None:
        array = self.arrays[piece.relation.left.name]
        defined = _claimed(array.name, array.nodes.shape, self._pieces[array.name], Definition).ravel()
        both = piece.positions[defined[piece.positions]]
        for name in array.names(both[~self.graph.is_constant(array.nodes.ravel()[both])][:1]):
            cause = f"{name} is on the left of both <- and ~, which is allowed only if it depends on the data alone."
            raise InputError(cause, piece.relation.left.place)


def _left_indices(left: Variable, plate: Plate) -> Indices:
    return [None if index is None else plate.nodes(index) for index in left.indices]


def _law(statement: Stochastic, plate: Plate) -> Law:
    return law_for(plate, _resolved(statement.distribution, plate), statement.bounds, plate.turns)


def _resolved(call: Call, plate: Plate) -> Call:
    """The third argument of dhyper is the number drawn in JAGS, and the size of the population in BUGS."""
    if call.name != "dhyper" or len(call.arguments) != 4:
        return call
    nodes = np.array(plate.aligned(call.arguments[:3], call.place))
    a, b, c = plate.graph.constant_or(nodes, np.nan)
    if (c < np.maximum(a, b)).any() or (c > a + b).any():
        return replace(call, name="dhyper.bugs" if (c > a + b).any() else "dhyper.jags")
    cause = "dhyper differs between the dialects, and these numbers fit both."
    raise InputError(f"{cause} Write dhyper.jags(n1, n2, drawn, odds) or dhyper.bugs(n, m, N, odds).", call.place)


def _right_shape(statement: Definition | Stochastic, plate: Plate) -> tuple[int, ...]:
    return plate.nodes(statement.value).shape[1:] if isinstance(statement, Definition) else _law(statement, plate).shape


def _piece(relation: Relation, plate: Plate, indices: Indices, shape: tuple[int, ...]) -> _Piece:
    shape = plate.shape_for(relation.left, shape)
    positions = squeezed(plate.positions(relation.left, shape, indices or [None] * len(shape)))
    return _Piece(relation, plate, np.broadcast_to(positions, (plate.turns, *positions.shape[1:])))


def _evenly(piece: _Piece, work: Callable[[Plate], Result]) -> Iterator[tuple[Ints, Result]]:
    if piece.positions.size:
        yield from ((piece.positions[turns], result) for turns, result in piece.plate.evenly(work))


def _claimed(name: str, shape: tuple[int, ...], pieces: list[_Piece], kind: type) -> Mask:
    """Which elements the statements of one kind set. None may be set twice."""
    lines = np.zeros(math.prod(shape), np.int32)
    for piece in (piece for piece in pieces if isinstance(piece.relation.statement, kind)):
        place, positions = piece.relation.left.place, np.sort(piece.positions, axis=None)
        for position in positions[1:][np.diff(positions) == 0][:1]:
            cause = f"{element_names(name, shape, position)[0]} is defined more than once, on several turns of a loop."
            raise InputError(f"{cause} Move it out of the loop, or index it by the loop's counter.", place)
        for position in positions[lines[positions] > 0][:1]:
            cause = f"{element_names(name, shape, position)[0]} is defined twice: here and on line {lines[position]}."
            raise InputError(f"{cause} In BUGS a name gets its value once.", place)
        lines[positions] = place.line
    return (lines > 0).reshape(shape)


def _require_not_data(name: str, known: Mask, pieces: list[_Piece]) -> None:
    for piece in (piece for piece in pieces if isinstance(piece.relation.statement, Definition)):
        for position in piece.positions[known.ravel()[piece.positions]][:1]:
            cause = f"{element_names(name, known.shape, position)[0]} is defined here and is also in the data."
            advice = "Take it out of the data, or make it NA there. If it is an observation, it needs ~ and not <-."
            raise InputError(f"{cause} {advice}", piece.relation.left.place)


def _require_shape(left: Variable, shape: tuple[int, ...], right: tuple[int, ...]) -> None:
    if shape != right:
        cause = f"{left.name} on the left is {sized(shape)}, but the right side is {sized(right)}."
        advice = "Check the indices on both sides." if right else f"Write {left.name}[i], inside a loop."
        raise InputError(f"{cause} {advice}", left.place)
