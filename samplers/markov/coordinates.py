"""Coordinates in which block samplers move freely: bounds are stretched away, and random effects are rescaled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from samplers.distributions import normal
from samplers.drawing import put
from samplers.tape import arithmetic
from samplers.tape.flow import Flow, ancestors, code_for
from samplers.tape.graph import ONE, Graph
from samplers.tape.machine import Code
from samplers.tape.nodes import Nodes, joined
from samplers.targets.bugs.model import Site
from samplers.targets.expressions import expand
from samplers.targets.log_scale import log_if_positive
from samplers.targets.target import Target

# (x from u, u from x, log |dx/du|), by whether there is a lower and an upper bound
_STRETCHES = {
    (False, False): ("u", "x", "0"),
    (True, False): ("low + exp(u)", "log(max(x - low, tiny))", "u"),
    (False, True): ("high - exp(u)", "log(max(high - x, tiny))", "u"),
    (True, True): (
        "low + (high - low) * ilogit(u)",
        "log(max(x - low, tiny)) - log(max(high - x, tiny))",
        "log(high - low) + u - 2 * softplus(u)",
    ),
}
# Partial non-centring (Gorinova, Moore and Hoffman 2020): c = 0 leaves x as it is, and c = 1 standardises it.
_RESCALE = (
    "mean + exp(-0.5 * c * log(precision)) * (u - (1 - c) * mean)",
    "(x - mean) * exp(0.5 * c * log(precision)) + (1 - c) * mean",
    "-0.5 * c * log(precision)",
)


@dataclass(frozen=True)
class Box:
    """The limits of each unknown, and the nodes of the log density that do nothing but enforce them."""

    low: Nodes
    high: Nodes
    walls: Nodes


def box_of(graph: Graph, target: Target) -> Box:
    """A formula's limits are read from its factors such as `(0 < x < 1)`."""
    root, unknowns, walls = target.log_density or 0, target.unknowns, []
    if graph.made_by(root, log_if_positive):  # the sign of a density only says where it is not defined
        root, walls = int(graph.input(root)), ancestors(graph, graph.input(root, 1)).tolist()
    terms = graph.terms(root)[0]
    guards = terms[graph.made_by(terms, arithmetic.within)]
    guards = guards[np.isin(graph.input(guards), unknowns)]
    if target.model:
        low, high = target.model.limits
        at = graph.input(guards) - unknowns[0]
        own = (graph.input(guards, 1) == low[at]) & (graph.input(guards, 2) == high[at])
        return Box(low, high, guards[own | target.model.ranges.contain(guards)])
    limits = np.tile([[-np.inf], [np.inf]], len(unknowns))
    pairs = [(guard, *graph.input(guard, np.array(order))) for guard in guards for order in ((1, 0), (0, 2))]
    waiting = terms[graph.made_by(terms, arithmetic.log_indicator)].tolist()
    for node in waiting:
        if graph.made_by(node, arithmetic.less) or graph.made_by(node, arithmetic.at_most):
            pairs.append((node, *graph.input(node, np.arange(2))))
        elif graph.made_by(node, arithmetic.log_indicator) or graph.made_by(node, arithmetic.both):
            walls.append(node)
            waiting += graph.inputs_of(node).tolist()
    for node, below, above in pairs:
        for end, pick, (x, limit) in ((0, max, (above, below)), (1, min, (below, above))):
            if x in unknowns and graph.is_constant(limit):
                limits[end, x - unknowns[0]] = pick(limits[end, x - unknowns[0]], graph.values[limit])
                walls.append(node)
    return Box(graph.constants(limits[0]), graph.constants(limits[1]), np.array(walls, np.int32))


def effects(target: Target) -> list[Site]:
    """The sites of normal unknowns whose precision is itself unknown."""
    graph, sampled = target.graph, target.model.sampled if target.model else ()
    plain = (site for site in sampled if site.law.family is normal.FAMILY and not site.law.limits)
    return [site for site in plain if not graph.is_constant(site.law.parameters["precision"]).any()]


class Coordinates:
    """The block `u` stands for the unknowns `x`. Each of the `rescaled` sites has one of the `shares`, its c.

    They begin at `share` and can be tuned; with None they are fixed at 1. `root` takes the place of the target's
    log density.
    """

    def __init__(
        self,
        graph: Graph,
        target: Target,
        x: Nodes,
        rescaled: Sequence[Site] = (),
        share: float | None = 0.5,
        root: int | None = None,
    ) -> None:
        self._graph, self._root, self.x = graph, root or target.log_density or 0, x
        parts = (part for site in rescaled for part in site.split(np.isin(site.x, x))[0])
        self.rescaled = [replace(part, law=part.law.on(graph)) for part in parts]
        self.block, self.shares = graph.block(np.zeros(len(x))), np.full(len(self.rescaled), ONE, np.int32)
        if share is not None:
            self.shares = graph.variables(len(self.rescaled), share)
        self.u = graph.elements(self.block)
        box, at = box_of(graph, target), x - target.unknowns[0]
        low, high = box.low[at], box.high[at]
        below, above = (~graph.is_constant(end) | (np.abs(graph.values[end]) < 1e308) for end in (low, high))
        self._maps = [
            (formulas, chosen, {"low": low[chosen], "high": high[chosen]})
            for bounds, formulas in _STRETCHES.items()
            if len(chosen := np.flatnonzero((below == bounds[0]) & (above == bounds[1])))
        ]
        order = np.argsort(x)
        for site, c in zip(self.rescaled, self.shares, strict=True):
            known = site.law.parameters | {"c": c}
            self._maps.append((_RESCALE, order[np.searchsorted(x[order], site.x)], known))
        inverse = self._mapped(1)
        self.enter: list[Code] = [code_for(graph, inverse), put(self.u, inverse)]

    def _mapped(self, which: int) -> Nodes:
        nodes = np.empty(len(self.x), np.int32)
        for formulas, chosen, known in self._maps:
            nodes[chosen] = expand(self._graph, formulas[which], known | {"x": self.x[chosen], "u": self.u[chosen]})
        return nodes

    @contextmanager
    def view(self) -> Iterator[int]:
        """Meanwhile `x` is worked out from `u`. Yields the log density of `u`, less the terms that don't involve it."""
        graph, root = self._graph, self._root
        with graph.redefining():
            values, log_slopes, flow = self._mapped(0), self._mapped(2), Flow(graph, [root])
            terms, weights = graph.terms(root)
            involved = flow.mask(flow.descendants(self.x[flow.live[self.x]]))[terms]
            graph.alias(self.x, values)
            terms = joined([terms[involved], log_slopes])
            yield graph.grand_total(terms, np.append(weights[involved], np.ones(len(self.x))))

    def codes(self, roots: Nodes) -> tuple[Code, Code]:
        """Within the view: the instructions for the nodes that stay as they are while `u` moves, and for the others."""
        flow = Flow(self._graph, roots)
        moving = flow.descendants(self.u)
        return flow.code(flow.without(moving)), flow.code(moving)
