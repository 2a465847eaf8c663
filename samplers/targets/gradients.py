"""Gradients of log densities."""

import numpy as np

from samplers.tape import arithmetic as ops
from samplers.tape import arrays
from samplers.tape.backwards import MOST_PICKED, SEED, Edges, edges, join, pick_edges, pull_back, sum_edges
from samplers.tape.flow import Flow, ancestors
from samplers.tape.graph import Graph, linear
from samplers.tape.machine import Operation
from samplers.tape.nodes import LINEAR, PASSIVE, Mask, Nodes
from samplers.targets.expressions import expand
from samplers.targets.log_scale import log_if_positive

# The slope of y = f(a, b, c) in each argument. None stands for one that takes no part.
# An operation that is not listed is differenced numerically.
SLOPES: dict[Operation, tuple[str | None, ...]] = {
    ops.absolute: ("sign(a)",),
    ops.acos: ("-1 / sqrt(1 - a^2)",),
    ops.acosh: ("1 / sqrt(a^2 - 1)",),
    ops.asin: ("1 / sqrt(1 - a^2)",),
    ops.asinh: ("1 / sqrt(a^2 + 1)",),
    ops.atan: ("1 / (1 + a^2)",),
    ops.atan2: ("b / (a^2 + b^2)", "-a / (a^2 + b^2)"),
    ops.atanh: ("1 / (1 - a^2)",),
    ops.cos: ("-sin(a)",),
    ops.cosh: ("sinh(a)",),
    ops.exp_minus_abs: (None,),  # softplus answers for it
    ops.erf: ("2 / sqrt(pi) * exp(-a^2)",),
    ops.exp: ("y",),
    ops.expm1: ("y + 1",),
    ops.ifelse: (None, "a != 0", "a == 0"),
    ops.ilogit: ("y - y^2",),
    ops.larger: ("a > b", "a <= b"),
    ops.log: ("1 / a",),
    ops.log1p: ("1 / (1 + a)",),
    ops.log_add: ("exp(a - y)", "exp(b - y)"),
    ops.log_choose: ("digamma(a + 1) - digamma(a - b + 1)", "digamma(a - b + 1) - digamma(b + 1)"),
    ops.log_phi: ("exp(-a^2 / 2 - y) / sqrt(2 * pi)",),
    ops.loggam: ("digamma(a)",),
    ops.over: ("1 / b", "-y / b"),
    ops.phi: ("exp(-a^2 / 2) / sqrt(2 * pi)",),
    ops.power: ("b * a^(b - 1)", "y * log(a)"),
    ops.probit: ("sqrt(2 * pi) * exp(y^2 / 2)",),
    ops.scaled_square: ("2 * (c * (a - b))", "-2 * (c * (a - b))", "(a - b)^2"),
    ops.sin: ("cos(a)",),
    ops.sinh: ("cosh(a)",),
    ops.smaller: ("a < b", "a >= b"),
    ops.softplus: ("logistic_from(a, b)", None),
    ops.sqrt: ("0.5 / y",),
    ops.tan: ("1 + y^2",),
    ops.tanh: ("1 - y^2",),
    ops.times: ("b", "a"),
    ops.within: (None, None, None),
    log_if_positive: ("1", None),
}
STEPS = (*ops.INDICATORS, ops.log_indicator, ops.floor, ops.trunc, arrays.offset)


def gradient(graph: Graph, root: int, variables: Nodes) -> Nodes:
    """The slope of `root` in each of these nodes."""
    flow = Flow(graph, [root])
    active = flow.mask(flow.descendants(variables))
    nodes = np.flatnonzero(active).astype(np.int32)
    parts = [edges(SEED, root)]
    for operation in list(graph.operations):
        if len(group := nodes[graph.made_by(nodes, operation)]):
            parts += _edges(graph, group, operation, active)
    return pull_back(graph, join(parts), variables)


def _edges(graph: Graph, nodes: Nodes, operation: Operation, active: Mask) -> list[Edges]:
    """The chain rule, from these results of one operation to their active inputs."""
    if operation is linear:
        links = sum_edges(graph, nodes)
        return [links.take(active[links.target])]
    if operation is arrays.pick:
        return [pick_edges(graph, nodes, active)]
    if operation in STEPS:
        return []
    parts, inputs = [], graph.inputs_of(nodes).reshape(len(nodes), -1)
    for position, formula in enumerate(SLOPES.get(operation, [""] * inputs.shape[1])):
        chosen = active[inputs[:, position]]
        if formula is None or not chosen.any():
            continue
        known = dict(zip("abc", inputs[chosen].T, strict=False)) | {"y": nodes[chosen]}
        slope = expand(graph, formula, known) if formula else _difference(graph, operation, inputs[chosen], position)
        parts.append(edges(nodes[chosen], inputs[chosen, position], 1.0, slope))
    return parts


def _difference(graph: Graph, operation: Operation, inputs: Nodes, position: int) -> Nodes:
    """Central differences, for tail probabilities. An inexact gradient costs a sampler speed, but not correctness."""
    step = expand(graph, "1e-5 * abs(x) + 1e-9", {"x": inputs[:, position]})
    above, below = list(inputs.T), list(inputs.T)
    above[position], below[position] = (graph.add([inputs[:, position], step], [1, sign]) for sign in (1, -1))
    known = {"a": graph.apply(operation, *above), "b": graph.apply(operation, *below), "h": step}
    return expand(graph, "(a - b) / (2 * h)", known)


def rough(flow: Flow, allowed: Nodes | None = None) -> Mask:
    """The nodes in which the flow's roots jump, or have no gradient here, and all that those are worked out from."""
    graph, nodes = flow.graph, flow.nodes if allowed is None else flow.without(allowed)
    steps = nodes[graph.made_by(nodes, *STEPS)]
    picks, guards = (nodes[graph.made_by(nodes, operation)] for operation in (arrays.pick, ops.within))
    others = nodes[(graph.kind[nodes] > LINEAR) & ~graph.made_by(nodes, arrays.pick)]
    operands = graph.inputs_of(others)
    limits = [graph.input(guards, 1), graph.input(guards, 2)]
    tables = graph.input(picks)
    too_large = tables if graph.count[tables].sum() > MOST_PICKED else tables[:0]
    blocks = operands[(graph.kind[operands] == PASSIVE) & ~_is_element(graph, operands)]
    return flow.mask(ancestors(graph, np.concatenate([steps, graph.input(picks, 1), *limits, too_large, blocks])))


def _is_element(graph: Graph, nodes: Nodes) -> Mask:
    """A block's elements come after its head, so an element's input is an earlier node, and a head's a later one."""
    return np.asarray(graph.inputs[graph.start[nodes]] < nodes)
