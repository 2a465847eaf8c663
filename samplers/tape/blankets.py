"""For each variable, a tape that works out only the terms of a log density that depend on it."""

from collections.abc import Callable

import numpy as np

from samplers.compiling import compiled
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.encoding import encode_tapes
from samplers.tape.flow import Flow
from samplers.tape.graph import Graph
from samplers.tape.machine import Reference
from samplers.tape.nodes import LINEAR, Nodes

MAX_BLANKETS = 30_000_000  # nodes in all the tapes together


@compiled
def _gather(seeds: Nodes, seen: Nodes, start: Nodes, count: Nodes, users: Nodes, found: Nodes, sizes: Nodes) -> bool:
    """Write each row of seeds and its descendants to `found`, one row after another. False if they don't fit."""
    end = 0
    for owner in range(len(seeds)):
        first = at = end
        if end + seeds.shape[1] > len(found):
            return False
        for k in range(seeds.shape[1]):
            if k == 0 or seeds[owner, k] != seeds[owner, k - 1]:
                found[end] = seeds[owner, k]
                end += 1
        while at < end:
            for k in range(start[found[at]], start[found[at]] + count[found[at]]):
                if seen[users[k]] < owner:
                    if end == len(found):
                        return False
                    seen[users[k]] = owner
                    found[end] = users[k]
                    end += 1
            at += 1
        sizes[owner] = end - first
    return True


class Blankets:
    """A tape brings the nodes that it covers up to date, and takes the rest as being so."""

    def __init__(self, graph: Graph, log_density: int) -> None:
        self.graph, self.flow = graph, Flow(graph, [log_density])
        self.weights: Floats = np.zeros(graph.size)
        self.within = self.flow.live.copy()
        np.add.at(self.weights, *graph.terms(log_density))
        self.within[log_density] = graph.kind[log_density] != LINEAR

    def members(self, seeds: Nodes) -> tuple[Nodes, Nodes]:
        """Each row of seeds with its descendants, as (row, node) pairs in the order in which to work them out."""
        seeds = np.ascontiguousarray(seeds.reshape(len(seeds), -1))
        found, sizes = np.empty(MAX_BLANKETS, np.int32), np.empty(len(seeds), np.int32)
        seen = np.where(self.within, -1, len(seeds)).astype(np.int32)
        fits = _gather(seeds, seen, *self.flow.users, found, sizes)
        if not fits or self.graph.count[found[: sizes.sum()]].sum() > 2 * MAX_BLANKETS:
            raise InputError("Too many variables each depend on too many others for one-at-a-time updates.")
        owners = np.repeat(np.arange(len(seeds), dtype=np.int32), sizes)
        nodes = found[: len(owners)]
        order = np.lexsort((nodes, self.graph.kind[nodes], self.flow.levels[nodes], owners))
        return owners[order], nodes[order]

    def tapes(
        self, seeds: Nodes, finish: Callable[[Nodes], Nodes] | None = None, members: tuple[Nodes, Nodes] | None = None
    ) -> Reference:
        """One for each row of seeds. `finish` puts one more node on each sum."""
        owners, nodes = members or self.members(seeds)
        rows, is_term = np.arange(len(seeds)), self.weights[nodes] != 0
        sums = self.graph.variables(len(seeds))
        counts = np.bincount(owners[is_term], minlength=len(seeds))
        self.graph.define(sums, LINEAR, counts, nodes[is_term], self.weights[nodes[is_term]])
        last = [sums, finish(sums)] if finish else [sums]
        owners, nodes = np.concatenate([owners, *[rows] * len(last)]), np.concatenate([nodes, *last])
        order = np.argsort(owners, kind="stable")
        return encode_tapes(self.graph, nodes[order], owners[order])
