"""What an update declares, and how updates are strung into a sweep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from samplers.distributions.improper import FLAT
from samplers.errors import InputError
from samplers.markov.bounds import bounds_of
from samplers.markov.tuning import StepSizes
from samplers.tape.blankets import Blankets
from samplers.tape.flow import Flow, ancestors
from samplers.tape.graph import Graph
from samplers.tape.machine import Code, Reference
from samplers.tape.nodes import LINEAR, Mask, Nodes, distinct, joined, runs
from samplers.targets.target import Target

_BRANCHES = 8
_NONE = np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False)
class Update:
    name: str
    why: str
    moves: Nodes  # the unknowns that it changes
    code: Sequence[Code]
    needs: Nodes = field(default_factory=_NONE.copy)  # nodes that must be up to date before
    leaves: Nodes = field(default_factory=_NONE.copy)  # nodes that it leaves up to date
    sums: Nodes = field(default_factory=_NONE.copy)  # among what it needs, the sums to multiply out
    widths: StepSizes | None = None  # to be tuned


class Joint:
    """A model's joint density, in the copy of its graph where updates are built."""

    def __init__(self, target: Target) -> None:
        assert target.model
        assert target.log_density is not None
        self.target, self.model, self.graph = target, target.model, target.graph.copy()
        _split_long_sums(self.graph, target)
        self.terms, self.weights = self.graph.terms(target.log_density)
        self.bounds = bounds_of(self.graph, target)
        self.blankets = Blankets(self.graph, target.log_density)
        self.flow = self.blankets.flow
        for site in (site for site in self.model.sampled if site.law.family is FLAT and not site.law.limits):
            for member in np.flatnonzero(~self.flow.live[site.x])[:1]:
                cause = f"{site.name(member)} has a flat prior and no data depend on it, so it has no distribution."
                raise InputError(f"{cause} Give it a proper prior, or take it out.", site.place)

    def depending_on(self, unknowns: Nodes) -> Mask:
        return self.flow.mask(self.flow.descendants(unknowns, self.blankets.within))

    def sources(self, nodes: Nodes, among: Mask) -> Mask:
        """Those of `among` that the nodes are worked out from."""
        return self.flow.mask(ancestors(self.graph, nodes, within=among))

    def tapes(self, seeds: Nodes) -> tuple[Reference, Nodes, Nodes]:
        """The conditional density of each row of seeds; what those tapes take as up to date; and what they cover."""
        members = owners, nodes = self.blankets.members(seeds)
        inputs, readers = self.graph.inputs_of(nodes), np.repeat(owners, self.graph.count[nodes])
        size = np.int64(self.graph.size)
        covered, read = np.sort(owners * size + nodes), readers * size + inputs
        outside = covered.take(np.searchsorted(covered, read), mode="clip") != read
        return self.blankets.tapes(seeds, members=members), distinct(inputs[outside]), distinct(nodes)


def _split_long_sums(graph: Graph, target: Target) -> None:
    """Make trees of the sums over many discrete unknowns, so that changing one of them does not add them all up."""
    flow = Flow(graph, [target.log_density])
    nodes = flow.descendants(target.unknowns[target.whole], flow.live & ~flow.mask([target.log_density]))
    while len(nodes := nodes[(graph.kind[nodes] == LINEAR) & (graph.count[nodes] > 2 * _BRANCHES)]):
        counts, edges = -(-graph.count[nodes] // _BRANCHES), graph.edges(nodes)
        sizes = np.minimum(np.repeat(graph.count[nodes], counts) - _BRANCHES * runs(0 * counts, counts), _BRANCHES)
        graph.define(nodes, LINEAR, counts, graph.totals(sizes, graph.inputs[edges], graph.weights[edges]))


def sweep_code(flow: Flow, updates: Iterable[Update]) -> list[Code]:
    """Before each update, just those nodes are worked out that it needs and that have gone out of date."""
    stale, updates = flow.live.copy(), list(updates)
    for _ in range(2):  # the first pass only finds what is stale at the end of a sweep
        steps = []
        for update in updates:
            due = ancestors(flow.graph, update.needs, within=stale)
            stale[due] = False
            stale[flow.descendants(joined([update.moves, due[flow.graph.is_random(due)]]))] = True
            stale[update.leaves] = False
            steps.append(due)
    codes = ((flow.code(due), *update.code) for due, update in zip(steps, updates, strict=True))
    return [code for each in codes for code in each]
