"""The bounds of a target's unknowns, which samplers can respect without working the density out."""

from dataclasses import dataclass

import numpy as np

from samplers.tape import arithmetic
from samplers.tape.flow import ancestors
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes
from samplers.targets.log_scale import log_if_positive
from samplers.targets.target import Target


@dataclass(frozen=True)
class Bounds:
    low: Nodes  # for each unknown
    high: Nodes
    guards: Nodes  # the nodes of the log density that do nothing but enforce them


def bounds_of(graph: Graph, target: Target) -> Bounds:
    if not target.model:
        return _typed_bounds(graph, target)
    guards, (low, high) = _support_guards(graph, target, target.log_density or 0), target.model.limits
    at = target.positions_of(graph.input(guards))
    own = (graph.input(guards, 1) == low[at]) & (graph.input(guards, 2) == high[at])
    return Bounds(low, high, guards[own | target.model.ranges.contain(guards)])


def _support_guards(graph: Graph, target: Target, root: int) -> Nodes:
    """The terms `within(x, low, high)` in which x is an unknown."""
    terms = graph.terms(root)[0]
    guards = terms[graph.made_by(terms, arithmetic.within)]
    return guards[np.isin(graph.input(guards), target.unknowns)]


def _typed_bounds(graph: Graph, target: Target) -> Bounds:
    """A formula's are read from its factors such as `(0 < x < 1)`, and from the supports of its densities."""
    root, unknowns, guards = target.log_density or 0, target.unknowns, []
    if graph.made_by(root, log_if_positive):  # the sign of a density only says where it is not defined
        root, guards = int(graph.input(root)), ancestors(graph, graph.input(root, 1)).tolist()

    inequalities = []  # (node, its smaller side, its larger side)
    for guard in _support_guards(graph, target, root):
        x, low, high = graph.inputs_of(guard)
        inequalities += [(guard, low, x), (guard, x, high)]
    terms = graph.terms(root)[0]
    conditions = terms[graph.made_by(terms, arithmetic.log_indicator)].tolist()
    for node in conditions:
        if graph.made_by(node, arithmetic.less, arithmetic.at_most):
            inequalities.append((node, *graph.inputs_of(node)))
        elif graph.made_by(node, arithmetic.log_indicator, arithmetic.both):
            guards.append(node)
            conditions += graph.inputs_of(node).tolist()

    lows, highs = np.full(len(unknowns), -np.inf), np.full(len(unknowns), np.inf)
    for node, smaller, larger in inequalities:
        if larger in unknowns and graph.is_constant(smaller):
            np.fmax.at(lows, target.positions_of(larger), graph.values[smaller])
            guards.append(node)
        if smaller in unknowns and graph.is_constant(larger):
            np.fmin.at(highs, target.positions_of(smaller), graph.values[larger])
            guards.append(node)
    return Bounds(graph.constants(lows), graph.constants(highs), np.array(guards, np.int32))
