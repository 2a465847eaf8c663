"""What depends on what in a graph, and the tapes that follow from it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.cancelling import checkpoint
from samplers.compiling import compiled
from samplers.tape.encoding import encode
from samplers.tape.graph import Graph
from samplers.tape.machine import Code, Tape
from samplers.tape.nodes import CONSTANT, VARIABLE, Mask, Nodes, distinct, mask_of

Links = tuple[Nodes, Nodes, Nodes]  # node n leads to links[2][links[0][n]:][:links[1][n]]


@compiled
def _reach(found: Nodes, seeds: int, unseen: Mask, start: Nodes, count: Nodes, links: Nodes) -> int:
    """Extend the first `seeds` nodes of `found` with every unseen node that they lead to, and return how many."""
    at, end = 0, seeds
    while at < end:
        for k in range(start[found[at]], start[found[at]] + count[found[at]]):
            if unseen[links[k]]:
                unseen[links[k]] = False
                found[end] = links[k]
                end += 1
        at += 1
    return end


@compiled
def _list_users(nodes: Nodes, start: Nodes, count: Nodes, inputs: Nodes, ends: Nodes, users: Nodes) -> None:
    """A counting sort. `ends` comes as zeros, and is left holding where each node's list in `users` ends."""
    for node in nodes:
        for k in range(start[node], start[node] + count[node]):
            ends[inputs[k]] += 1
    filled = 0
    for node in range(len(ends)):
        ends[node], filled = filled, filled + ends[node]
    for node in nodes:
        for k in range(start[node], start[node] + count[node]):
            users[ends[inputs[k]]] = node
            ends[inputs[k]] += 1


@compiled
def _levels(level: Nodes, waiting: Nodes, ready: Nodes, end: int, start: Nodes, count: Nodes, users: Nodes) -> None:
    """Kahn's sort, from the `end` nodes that are `ready`. A node on or after a cycle is left `waiting`."""
    at = 0
    while at < end:
        node = ready[at]
        for k in range(start[node], start[node] + count[node]):
            user = users[k]
            if level[user] <= level[node]:
                level[user] = level[node] + 1
            waiting[user] -= 1
            if waiting[user] == 0:
                ready[end] = user
                end += 1
        at += 1


def reach(seeds: Any, links: Links, within: Mask) -> Nodes:
    """Those of the seeds that are `within`, and all that they lead to without leaving it."""
    checkpoint()
    seeds = distinct(np.asarray(seeds, np.int32))
    seeds = seeds[within[seeds]]
    found, unseen = np.empty(len(within), np.int32), within.copy()
    found[: len(seeds)], unseen[seeds] = seeds, False
    return found[: _reach(found, len(seeds), unseen, *links)].copy()


def ancestors(graph: Graph, nodes: Any, within: Mask | None = None) -> Nodes:
    """The nodes themselves and all that they are worked out from."""
    return reach(
        nodes, (graph.start, graph.count, graph.inputs), np.ones(graph.size, bool) if within is None else within
    )


class Flow:
    """The part of a graph that `roots` need. It does not follow later changes to that part."""

    def __init__(self, graph: Graph, roots: Any) -> None:
        self.graph, self._size = graph, graph.size
        self.nodes = ancestors(graph, roots)
        self.live = self.mask(self.nodes)

    def mask(self, nodes: Any) -> Mask:
        return mask_of(nodes, self._size)

    @cached_property
    def users(self) -> Links:
        graph = self.graph
        ends, users = np.zeros(len(self.live), np.int32), np.empty(graph.count[self.nodes].sum(), np.int32)
        _list_users(self.nodes, graph.start, graph.count, graph.inputs, ends, users)
        count = np.diff(ends, prepend=np.int32(0))
        return ends - count, count, users

    @cached_property
    def levels(self) -> NDArray[np.int32]:
        """Each node comes at a higher level than its inputs; a node on or after a cycle has level -1."""
        level, waiting = np.zeros(len(self.live), np.int32), self.graph.count[: len(self.live)].copy()
        sources = self.nodes[waiting[self.nodes] == 0]
        _levels(level, waiting, np.resize(sources, len(self.nodes)), len(sources), *self.users)
        level[self.live & (waiting > 0)] = -1
        return level

    def without(self, nodes: Nodes) -> Nodes:
        return self.nodes[~self.mask(nodes)[self.nodes]]

    def descendants(self, nodes: Any, within: Mask | None = None) -> Nodes:
        return reach(nodes, self.users, self.live if within is None else within)

    def ordered(self, nodes: Nodes) -> Nodes:
        """Inputs before their users, and otherwise like with like, so that few instructions cover them."""
        return nodes[np.lexsort((nodes, self.graph.kind[nodes], self.levels[nodes]))]

    def code(self, nodes: Nodes | None = None) -> Code:
        return encode(self.graph, self.ordered(self.nodes if nodes is None else nodes))

    def settle(self) -> None:
        """Work out whatever depends on constants alone, as some nodes turn out to once all are defined."""
        graph = self.graph
        varying = self.nodes[(graph.kind[self.nodes] == VARIABLE) | graph.is_random(self.nodes)]
        fixed = np.flatnonzero(self.live & ~self.mask(self.descendants(varying))).astype(np.int32)
        Tape([self.code(fixed)])(graph.values)
        graph.kind[fixed], graph.count[fixed] = CONSTANT, 0


def code_for(graph: Graph, roots: Any, draws: bool = True) -> Code:
    """Instructions that work `roots` out from the variables. Without `draws`, random nodes keep their values."""
    flow = Flow(graph, roots)
    return flow.code(flow.nodes if draws else flow.nodes[~graph.is_random(flow.nodes)])


def tape_for(graph: Graph, root: Any) -> Tape:
    return Tape([code_for(graph, root)], result=int(np.ravel(root)[0]))
