"""Running a graph backwards, as more nodes of the same graph. Gradients and sufficient statistics are both found so."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samplers.tape.arithmetic import equals, times
from samplers.tape.graph import ONE, ZERO, Graph
from samplers.tape.nodes import LINEAR, Mask, Nodes

SEED = -1
MOST_PICKED = 5_000_000  # the most edges that are worth making for picks


class Edges(NamedTuple):
    """Each adds `weight * factor` times the total at `source` to the total at `target`. The total at SEED is 1."""

    source: NDArray[np.int64]
    target: NDArray[np.int64]
    weight: NDArray[np.float64]
    factor: Nodes

    def take(self, at: Any) -> "Edges":
        return Edges(self.source[at], self.target[at], self.weight[at], self.factor[at])


def edges(source: Any, target: Any, weight: Any = 1.0, factor: Any = ONE) -> Edges:
    arrays = np.broadcast_arrays(source, target, weight, factor)
    return Edges(*(array.ravel().astype(kind) for array, kind in zip(arrays, "qqdi", strict=True)))


NO_EDGES = edges([], [])


def join(parts: list[Edges]) -> Edges:
    return Edges(*map(np.concatenate, zip(NO_EDGES, *parts, strict=True)))


def sum_edges(graph: Graph, sums: Nodes) -> Edges:
    """From each sum to each of its terms."""
    at = graph.edges(sums)
    return edges(np.repeat(sums, graph.count[sums]), graph.inputs[at], graph.weights[at])


def pick_edges(graph: Graph, picks: Nodes, active: Mask) -> Edges:
    """From each pick to each active element of its table, by the indicator that it is the one picked."""
    picks = picks[active[graph.input(picks)]]
    tables = graph.input(picks)
    sizes, elements = graph.count[tables], graph.inputs_of(tables)
    source, number = np.repeat(picks, sizes), elements - np.repeat(tables, sizes) - 1
    source, number, elements = (column[active[elements]] for column in (source, number, elements))
    if not len(source):
        return NO_EDGES
    return edges(source, elements, 1.0, graph.apply(equals, graph.input(source, 1), graph.constants(number)))


def pull_back(graph: Graph, links: Edges, wanted: Any) -> Nodes:
    """The nodes that hold the totals at the `wanted` places. They are long-winded until they have been fused."""
    places, which = np.unique(links.target, return_inverse=True)
    totals = graph.variables(len(places))

    def total_at(at: Any) -> Nodes:
        found = np.searchsorted(places, at)
        return np.where(np.append(places, SEED)[found] == at, np.append(totals, ZERO)[found], ZERO).astype(np.int32)

    terms = np.where(links.source == SEED, ONE, total_at(links.source)).astype(np.int32)
    scaled = links.factor != ONE
    if scaled.any():
        terms[scaled] = graph.apply(times, terms[scaled], links.factor[scaled])
    order = np.argsort(which, kind="stable")
    graph.define(totals, LINEAR, np.bincount(which), terms[order], links.weight[order])
    return total_at(wanted)
