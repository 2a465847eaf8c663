"""What is known about each node's value, whatever the variables are."""

from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.tape import arithmetic, arrays
from samplers.tape.flow import Flow
from samplers.tape.graph import Graph
from samplers.tape.nodes import CONSTANT, LINEAR, PASSIVE, VARIABLE, Mask, Nodes

_DEEPEST = 60  # levels; nothing is assumed of nodes above
_FIXED: dict[Any, tuple[float, float]] = {
    **dict.fromkeys((*arithmetic.INDICATORS, arithmetic.ilogit, arithmetic.phi), (0, 1)),
    **dict.fromkeys((arithmetic.exp, arithmetic.sqrt, arithmetic.absolute), (0, np.inf)),
}


class Ranges:
    """Interval arithmetic, from the supports of the `variables`."""

    def __init__(self, flow: Flow, variables: Nodes, low: Floats, high: Floats, whole: Mask) -> None:
        self._graph = graph = flow.graph
        constant, values = graph.kind[: graph.size] == CONSTANT, graph.values[: graph.size]
        self.low, self.high = np.where(constant, values, -np.inf), np.where(constant, values, np.inf)
        self.whole = constant & (values == np.floor(values))
        self.low[variables], self.high[variables], self.whole[variables] = low, high, whole
        nodes = flow.ordered(flow.nodes[(flow.levels[flow.nodes] > 0) & (flow.levels[flow.nodes] <= _DEEPEST)])
        breaks = np.flatnonzero((np.diff(flow.levels[nodes]) != 0) | (np.diff(graph.kind[nodes]) != 0)) + 1
        with np.errstate(all="ignore"):
            for group in np.split(nodes, breaks) if len(nodes) else ():
                self._extend(group[graph.count[group] > 0])

    def is_binary(self, nodes: Nodes) -> Mask:
        return np.asarray(self.whole[nodes] & (self.low[nodes] >= 0) & (self.high[nodes] <= 1))

    def _extend(self, nodes: Nodes) -> None:
        """Work out the ranges of these nodes, which are all of one kind, from those of their inputs."""
        graph, kind, operation = self._graph, self._graph.kind[nodes[0]], self._graph.operation_of(nodes[0])
        edges, firsts = graph.edges(nodes), np.cumsum(graph.count[nodes]) - graph.count[nodes]
        inputs, weights = graph.inputs[edges], graph.weights[edges]
        ends = np.array([self.low[inputs], self.high[inputs]])
        whole: Any = np.logical_and.reduceat(self.whole[inputs] & (weights == np.floor(weights)), firsts)
        if kind == LINEAR:
            ends = np.sort(np.where(weights == 0, 0, weights * ends), axis=0)
            low, high = np.add.reduceat(ends, firsts, axis=1)
        elif kind == PASSIVE:  # a table's undefined elements are NaN, and are never picked
            low, high = np.fmin.reduceat(ends[0], firsts), np.fmax.reduceat(ends[1], firsts)
        elif operation is arrays.pick:
            (low, high), whole = ends[:, ::2], self.whole[inputs[::2]]
        elif operation is arithmetic.times:
            products = np.nan_to_num(ends[:, None, ::2] * ends[None, :, 1::2], posinf=np.inf, neginf=-np.inf)
            low, high = products.min(axis=(0, 1)), products.max(axis=(0, 1))
            low = np.where(inputs[::2] == inputs[1::2], np.maximum(low, 0), low)
        elif operation in (arithmetic.over, arithmetic.power):
            positive = (ends[0, ::2] >= 0) & ((ends[0, 1::2] >= 0) | (operation is arithmetic.power))
            low, high, whole = np.where(positive, 0, -np.inf), np.inf, False
        else:
            (low, high), whole = _FIXED.get(operation, (-np.inf, np.inf)), operation in arithmetic.INDICATORS
        self.low[nodes], self.high[nodes], self.whole[nodes] = low, high, whole

    def contain(self, guards: Nodes) -> Mask:
        """Which `within` nodes always hold. A density is zero of itself where a positive parameter is 0."""
        x, low, high = (self._graph.input(guards, position) for position in range(3))
        lowest, highest = self.high[low], self.low[high]
        above = (self.low[x] >= np.where(np.abs(lowest) < 1e-300, 0, lowest)) | (lowest < -1e308)
        return np.asarray(above & ((self.high[x] <= highest) | (highest > 1e308)))


def drop_guards(graph: Graph, flow: Flow, ranges: Ranges) -> None:
    """Leave out the checks that cannot fail. Those on variables stay: they are what holds them in their supports."""
    guards = flow.nodes[graph.made_by(flow.nodes, arithmetic.within)]
    idle = guards[ranges.contain(guards) & (graph.kind[graph.input(guards)] != VARIABLE)]
    graph.kind[idle], graph.count[idle], graph.values[idle] = CONSTANT, 0, 0
