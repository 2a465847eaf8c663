"""The sufficient statistics of some unknowns, found by following the joint density's terms back to them.

A node can enter the log density as itself, as its logarithm, or as the logarithm of one minus it, each times a
coefficient that is free of the unknowns. If nothing else reaches an unknown, its conditional is of a known family.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samplers.markov.updates.update import Joint
from samplers.tape import arithmetic, arrays
from samplers.tape.backwards import MOST_PICKED, NO_EDGES, SEED, Edges, edges, join, pick_edges, pull_back
from samplers.tape.graph import ONE, linear
from samplers.tape.nodes import VARIABLE, Nodes, distinct, joined, without

# The ways in which a node x can enter: as x, log(x), log(1 - x) or log(1 + x). A place is a node with a way.
PLAIN, LOG, LOG_COMPLEMENT, _LOG_SUCCESSOR = range(4)
_FORMS = {LOG: (0, 1), LOG_COMPLEMENT: (1, -1), _LOG_SUCCESSOR: (1, 1)}  # log(a + b * node)
_DEEPEST = 100


def _place(nodes: np.ndarray, way: int | np.ndarray) -> np.ndarray:
    return 4 * nodes.astype(np.int64) + way


class Statistics:
    """`rows` are the unknowns, a row for each member. The log determinant of a row counts as its first one's LOG."""

    def __init__(self, joint: Joint, rows: Nodes, unknowns: Nodes) -> None:
        self._joint, self._graph, self._rows = joint, joint.graph, rows
        self._active = joint.depending_on(unknowns)
        # The draw is truncated to the unknowns' own limits. That will not do for a limit that is among the unknowns.
        x, low, high = (joint.graph.input(joint.bounds.guards, position) for position in range(3))
        own_limits = joint.bounds.guards[np.isin(x, unknowns) & ~self._active[low] & ~self._active[high]]
        chosen = self._active[joint.terms] & ~np.isin(joint.terms, own_limits)
        parts = [edges(SEED, _place(joint.terms[chosen], PLAIN), joint.weights[chosen])]
        self._dead_ends: list[Nodes] = []
        self._reached = frontier = distinct(parts[0].target)
        for _ in range(_DEEPEST):
            if not len(frontier):
                break
            parts.append(join(list(self._steps(frontier))))
            frontier = without(parts[-1].target, self._reached)
            self._reached = np.append(self._reached, frontier)
        self._edges = join(parts)
        self._failed = joint.sources(joined([frontier // 4, *self._dead_ends]).astype(np.int32), self._active)

    def only(self, ways: tuple[int, ...]) -> np.ndarray:
        """Which members enter the density in no way but these."""
        others = (np.isin(_place(self._rows, way), self._reached) for way in range(4) if way not in ways)
        return np.asarray(~np.any([self._failed[self._rows], *others], axis=(0, 2)))

    def coefficients(self, *ways: int) -> Nodes:
        """Shaped (ways, members, elements)."""
        return pull_back(self._graph, self._edges, np.array([_place(self._rows, way) for way in ways]))

    def _steps(self, places: np.ndarray) -> Iterator[Edges]:
        graph, nodes, ways = self._graph, (places // 4).astype(np.int32), places % 4
        keys = _place(graph.kind[nodes], ways)
        for key in distinct(keys):
            (kind, way), group = divmod(key, 4), nodes[keys == key]
            if kind != VARIABLE:
                step = self._step(group, way)
                self._dead_ends.append(without(group, step.source // 4))
                yield step.take(step.target >= 0)

    def _step(self, nodes: Nodes, way: int) -> Edges:
        """The edges that lead on from these nodes of one kind. A node that has none is a dead end."""
        graph, operation = self._graph, self._graph.operation_of(nodes[0])
        if operation is linear:
            return self._through_sums(nodes, way)
        if operation is arrays.pick:
            return self._through_picks(nodes, way)
        if operation is arithmetic.times:
            return join([self._through_factor(nodes, way, position) for position in (0, 1)])
        if operation is arithmetic.over:
            return self._through_factor(nodes, way, 0)
        if way != PLAIN or operation is None:
            return NO_EDGES
        if operation in (arithmetic.log, arithmetic.log1p):
            onward = LOG if operation is arithmetic.log else _LOG_SUCCESSOR
            return edges(_place(nodes, way), _place(graph.input(nodes), onward))
        if operation is arithmetic.scaled_square:
            nodes = nodes[~self._active[graph.input(nodes, 0)] & ~self._active[graph.input(nodes, 1)]]
            squares = graph.apply(operation, graph.input(nodes, 0), graph.input(nodes, 1), ONE)
            return edges(_place(nodes, way), _place(graph.input(nodes, 2), way), 1.0, squares)
        if operation is arithmetic.within:  # that a matrix is positive definite
            return edges(_place(nodes[self._determinant_of(graph.input(nodes)) >= 0], way), -1)
        first = self._determinant_of(nodes)
        return edges(_place(nodes[first >= 0], way), _place(first[first >= 0], LOG))

    def _through_picks(self, nodes: Nodes, way: int) -> Edges:
        graph = self._graph
        nodes = nodes[~self._active[graph.input(nodes, 1)]]
        if graph.count[graph.input(nodes)].sum() >= MOST_PICKED:
            return NO_EDGES
        links = pick_edges(graph, nodes, self._active)
        return edges(_place(links.source, way), _place(links.target, way), 1.0, links.factor)

    def _through_sums(self, nodes: Nodes, way: int) -> Edges:
        """A logarithm passes through a + b * x only if that is a positive multiple of x or of 1 - x."""
        graph = self._graph
        at, users = graph.edges(nodes), np.repeat(np.arange(len(nodes)), graph.count[nodes])
        inputs, weights = graph.inputs[at], graph.weights[at]
        active, constant = self._active[inputs], graph.is_constant(inputs)
        if way == PLAIN:
            return edges(_place(nodes[users[active]], way), _place(inputs[active], way), weights[active])
        lone = active & (np.bincount(users, ~constant)[users] == 1)
        shift = np.bincount(users, np.where(constant, weights * graph.values[inputs], 0))[users]
        a, b = _FORMS[way][0] + _FORMS[way][1] * shift, _FORMS[way][1] * weights
        onward = np.select([(a == 0) & (b > 0), (a > 0) & (a == -b)], [LOG, LOG_COMPLEMENT], -1)
        chosen = lone & (onward >= 0)
        return edges(_place(nodes[users[chosen]], way), _place(inputs[chosen], onward[chosen]))

    def _through_factor(self, nodes: Nodes, way: int, position: int) -> Edges:
        """A logarithm's coefficient is already zero where the other factor is. A complement needs it to be 0 or 1."""
        graph = self._graph
        inner, other = graph.input(nodes, position), graph.input(nodes, 1 - position)
        divides, ranges = graph.made_by(nodes[0], arithmetic.over), self._joint.model.ranges
        fits: dict[int, Any] = {
            PLAIN: True,
            LOG: ranges.low[other] >= 0,
            LOG_COMPLEMENT: ranges.is_binary(other) & ~divides,
        }
        chosen = self._active[inner] & ~self._active[other] & fits.get(way, False)
        other = graph.apply(arithmetic.over, ONE, other[chosen]) if divides else other[chosen]
        return edges(_place(nodes[chosen], way), _place(inner[chosen], way), 1.0, ONE if way == LOG else other)

    def _determinant_of(self, nodes: Nodes) -> Nodes:
        """For each node that is the log determinant of a whole row, that row's first unknown; else -1."""
        graph, rows = self._graph, {row.tobytes(): row[0] for row in self._rows} if self._rows.shape[1] > 1 else {}
        first = np.full(len(nodes), -1, np.int32)
        for k in np.flatnonzero(graph.made_by(nodes, arrays.logdet)):
            copies = graph.elements(graph.input(nodes[k]))
            plain = (graph.count[copies] == 1).all() and (graph.weights[graph.start[copies]] == 1).all()
            first[k] = rows.get(graph.input(copies).tobytes(), -1) if plain else -1
        return first
