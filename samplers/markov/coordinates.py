"""Coordinates in which block samplers move freely: bounds are stretched away, and random effects are rescaled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplers.distributions import normal
from samplers.drawing import put
from samplers.markov.bounds import bounds_of
from samplers.tape.flow import Flow, code_for
from samplers.tape.graph import ONE, Graph
from samplers.tape.machine import Code
from samplers.tape.nodes import Nodes, joined
from samplers.targets.bugs.model import Site
from samplers.targets.expressions import expand
from samplers.targets.target import Target


class Transform(NamedTuple):
    """Formulas between an unknown x and its coordinate u."""

    x: str
    u: str
    log_jacobian: str  # log |dx/du|


_Use = tuple[Transform, np.ndarray, dict[str, Nodes]]  # the positions that it serves, and its other names

# By whether there is a lower and an upper bound.
_UNBOUNDING = {
    (False, False): Transform("u", "x", "0"),
    (True, False): Transform("low + exp(u)", "log(max(x - low, tiny))", "u"),
    (False, True): Transform("high - exp(u)", "log(max(high - x, tiny))", "u"),
    (True, True): Transform(
        "low + (high - low) * ilogit(u)",
        "log(max(x - low, tiny)) - log(max(high - x, tiny))",
        "log(high - low) + u - 2 * softplus(u)",
    ),
}
# Partial non-centring (Gorinova, Moore and Hoffman 2020): c = 0 leaves x as it is, and c = 1 standardises it.
_NON_CENTRING = Transform(
    "mean + exp(-0.5 * c * log(precision)) * (u - (1 - c) * mean)",
    "(x - mean) * exp(0.5 * c * log(precision)) + (1 - c) * mean",
    "-0.5 * c * log(precision)",
)


def random_effects(target: Target) -> list[Site]:
    """The sites of normal unknowns whose precision is itself unknown."""
    graph, sampled = target.graph, target.model.sampled if target.model else ()
    plain = (site for site in sampled if site.law.family is normal.FAMILY and not site.law.limits)
    return [site for site in plain if not graph.is_constant(site.law.parameters["precision"]).any()]


class Coordinates:
    """The block `u` stands for the unknowns `x`. The code `enter` sets u from x.

    Each of the `rescaled` sites has a c in `non_centring`: 1, or else one that is `tunable` and begins at a half.
    `root` takes the place of the target's log density.
    """

    def __init__(
        self,
        graph: Graph,
        target: Target,
        x: Nodes,
        rescaled: Sequence[Site] = (),
        tunable: bool = True,
        root: int | None = None,
    ) -> None:
        self._graph, self._root, self.x = graph, root or target.log_density or 0, x
        parts = (part for site in rescaled for part in site.where(np.isin(site.x, x)))
        self.rescaled = [replace(part, law=part.law.on(graph)) for part in parts]
        self.block, count = graph.block(np.zeros(len(x))), len(self.rescaled)
        self.non_centring = graph.variables(count, 0.5) if tunable else np.full(count, ONE, np.int32)
        self.u = graph.elements(self.block)
        self._transforms = [*self._unbounding(target), *self._rescaling()]  # a later one overrides an earlier
        u_from_x = self._expanded("u")
        self.enter: list[Code] = [code_for(graph, u_from_x), put(self.u, u_from_x)]

    def _unbounding(self, target: Target) -> Iterator[_Use]:
        bounds, at = bounds_of(self._graph, target), target.positions_of(self.x)
        low, high = bounds.low[at], bounds.high[at]
        has_low, has_high = (np.abs(self._graph.constant_or(end, 0)) < 1e308 for end in (low, high))
        for (needs_low, needs_high), transform in _UNBOUNDING.items():
            if len(chosen := np.flatnonzero((has_low == needs_low) & (has_high == needs_high))):
                yield transform, chosen, {"low": low[chosen], "high": high[chosen]}

    def _rescaling(self) -> Iterator[_Use]:
        order = np.argsort(self.x)
        for site, c in zip(self.rescaled, self.non_centring, strict=True):
            yield _NON_CENTRING, order[np.searchsorted(self.x[order], site.x)], site.law.parameters | {"c": c}

    def _expanded(self, field: str) -> Nodes:
        """One of the transforms' formulas, for each unknown."""
        nodes = np.empty(len(self.x), np.int32)
        for transform, chosen, known in self._transforms:
            known = known | {"x": self.x[chosen], "u": self.u[chosen]}
            nodes[chosen] = expand(self._graph, getattr(transform, field), known)
        return nodes

    @contextmanager
    def reparameterised(self) -> Iterator[int]:
        """Meanwhile `x` is worked out from `u`. Yields the log density of `u`, less the terms that don't involve it."""
        graph, root = self._graph, self._root
        with graph.redefining():
            values, log_jacobians, flow = self._expanded("x"), self._expanded("log_jacobian"), Flow(graph, [root])
            terms, weights = graph.terms(root)
            involved = flow.mask(flow.descendants(self.x[flow.live[self.x]]))[terms]
            graph.alias(self.x, values)
            terms = joined([terms[involved], log_jacobians])
            yield graph.grand_total(terms, np.append(weights[involved], np.ones(len(self.x))))

    def codes(self, roots: Nodes) -> tuple[Code, Code]:
        """While reparameterised: the instructions for the nodes that `u` does not change, and for the others."""
        flow = Flow(self._graph, roots)
        moving = flow.descendants(self.u)
        return flow.code(flow.without(moving)), flow.code(moving)
