"""Building arithmetic in a graph, with the shortcuts that constants and inverse functions allow."""

from collections.abc import Callable
from typing import Any

import numpy as np

from samplers.tape import arithmetic as ops
from samplers.tape import arrays
from samplers.tape.graph import ONE, ZERO, Graph, linear
from samplers.tape.nodes import Mask, Nodes

Case = tuple[Mask | bool, Callable[..., Any]]


def by_case(arguments: list[Any], *cases: Case) -> Nodes:
    """Build each element by the first case that holds for it. A case is given its own elements of the arguments."""
    result = np.full(arguments[0].shape, -1, np.int32)
    for holds, build in cases:
        if (chosen := (result < 0) & holds).any():
            result[chosen] = build(*(argument[chosen] for argument in arguments))
    return result


def multiply(graph: Graph, a: Any, b: Any) -> Nodes:
    def of_exponentials(a: Nodes, b: Nodes) -> Nodes:
        """Apart, one could underflow while the other overflows, and their product would wrongly be zero."""
        return graph.apply(ops.exp, graph.add([graph.input(a), graph.input(b)]))

    a, b = np.broadcast_arrays(a, b)
    a, b = np.where(graph.is_constant(b), b, a), np.where(graph.is_constant(b), a, b)  # a constant goes first
    return by_case(
        [a, b],
        (graph.is_fixed_at(a, 1), lambda a, b: b),
        (graph.is_fixed_at(a, 0) | graph.is_fixed_at(b, 0), lambda a, b: ZERO),
        (graph.is_constant(a) & np.isfinite(graph.values[a]), lambda a, b: graph.add([b], graph.values[a, None])),
        (graph.made_by(a, ops.exp) & graph.made_by(b, ops.exp), of_exponentials),
        (True, lambda a, b: graph.apply(ops.times, a, b)),
    )


def raise_to(graph: Graph, base: Any, exponent: Any) -> Nodes:
    base, exponent = np.broadcast_arrays(base, exponent)
    return by_case(
        [base, exponent],
        (graph.is_fixed_at(exponent, 0), lambda a, _: ONE),
        (graph.is_fixed_at(exponent, 1), lambda a, _: a),
        (graph.is_fixed_at(exponent, 2), lambda a, _: graph.apply(ops.times, a, a)),
        (graph.is_fixed_at(exponent, 0.5), lambda a, _: graph.apply(ops.sqrt, a)),
        (graph.is_fixed_at(exponent, -1), lambda a, _: graph.apply(ops.over, ONE, a)),
        (graph.is_fixed_at(exponent, -2), lambda a, _: graph.apply(ops.over, ONE, graph.apply(ops.times, a, a))),
        (True, lambda a, b: graph.apply(ops.power, a, b)),
    )


def if_else(graph: Graph, condition: Nodes, yes: Nodes, no: Nodes) -> Nodes:
    return by_case(
        [condition, yes, no],
        (graph.is_constant(condition), lambda test, yes, no: np.where(graph.values[test] != 0, yes, no)),
        (True, lambda *each: graph.apply(ops.ifelse, *each)),
    )


def logarithm(graph: Graph, x: Nodes, depth: int = 4) -> Nodes:
    """A link and its inverse cancel, also under a positive factor, which is quicker and does not underflow."""

    def of_multiple(x: Nodes) -> Nodes:
        factor = graph.constants(np.log(graph.weights[graph.start[x]]))
        return graph.add([factor, logarithm(graph, graph.input(x), depth - 1)])

    def of_product(x: Nodes) -> Nodes:
        return graph.add([logarithm(graph, graph.input(x, position), depth - 1) for position in (0, 1)])

    def of_pick(x: Nodes) -> Nodes:
        """A table that is picked from many times has its logarithms taken once."""
        heads, which = np.unique(graph.input(x), return_inverse=True)
        if np.ptp(sizes := graph.values[heads]) or len(x) < 2 * sizes.sum():
            return graph.apply(ops.log, x)
        logs = logarithm(graph, graph.packed(heads), depth - 1)
        return graph.apply(arrays.pick, graph.pack(logs)[which], graph.input(x, 1))

    multiple, product = (graph.made_by(x, operation) & (depth > 0) for operation in (linear, ops.times))
    multiple[multiple] = (graph.count[x[multiple]] == 1) & (graph.weights[graph.start[x[multiple]]] > 0)
    product[product] = graph.made_by(graph.input(x[product]), ops.exp) | graph.made_by(
        graph.input(x[product], 1), ops.exp
    )
    return by_case(
        [x],
        (graph.made_by(x, ops.exp), graph.input),
        (graph.made_by(x, ops.ilogit), lambda p: graph.add([graph.input(p), log_complement(graph, p)])),
        (graph.made_by(x, ops.phi), lambda p: graph.apply(ops.log_phi, graph.input(p))),
        (graph.made_by(x, *ops.INDICATORS), lambda x: graph.apply(ops.log_indicator, x)),
        (multiple, of_multiple),
        (product, of_product),
        (graph.made_by(x, arrays.pick) & (depth > 0), of_pick),
        (True, lambda x: graph.apply(ops.log, x)),
    )


def add_logs(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    """log(exp(a) + exp(b))"""
    a, b = np.broadcast_arrays(a, b)
    nothing = [(graph.is_fixed_at(a, -np.inf), lambda a, b: b), (graph.is_fixed_at(b, -np.inf), lambda a, b: a)]
    return by_case([a, b], *nothing, (True, lambda a, b: graph.apply(ops.log_add, a, b)))


def log1p_exp(graph: Graph, x: Nodes) -> Nodes:
    return graph.apply(ops.softplus, x, graph.apply(ops.exp_minus_abs, x))


def log_complement(graph: Graph, p: Nodes) -> Nodes:
    """log(1 - p)"""
    return by_case(
        [p],
        (graph.made_by(p, ops.ilogit), lambda p: graph.add([log1p_exp(graph, graph.input(p))], -1)),
        (graph.made_by(p, ops.phi), lambda p: graph.apply(ops.log_phi, graph.add([graph.input(p)], -1))),
        (True, lambda p: graph.apply(ops.log1p, graph.add([p], -1))),
    )


def require_within(graph: Graph, x: Any, low: Any, high: Any) -> Nodes:
    """`within`, left out where it only says that x is finite, which the density will show."""
    x, low, high = np.broadcast_arrays(x, low, high)
    unbounded = (graph.constant_or(low, 0) < -1e308) & (graph.constant_or(high, 0) > 1e308)
    cases = (unbounded & ~graph.is_constant(x), lambda *_: ZERO), (True, lambda *each: graph.apply(ops.within, *each))
    return by_case([x, low, high], *cases)


def log_choose(graph: Graph, n: Nodes, k: Nodes) -> Nodes:
    """With one trial it is 0 wherever k is possible."""
    one_trial = graph.is_fixed_at(n, 1)
    return by_case(
        [n, k],
        (one_trial & ~graph.is_constant(k), lambda n, _: graph.constants(0.0)),
        (True, lambda n, k: graph.apply(ops.log_choose, n, k)),
    )
