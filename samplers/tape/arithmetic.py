"""The operations on single numbers, and the shortcuts that are taken when they are applied."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from samplers.tape import arrays, special
from samplers.tape.calling import helper
from samplers.tape.graph import ONE, ZERO, Graph, linear
from samplers.tape.machine import Operation, costing
from samplers.tape.nodes import Mask, Nodes

_TOLERANCE = 16 * np.finfo(np.float64).eps
_COSTS = {"fabs": 0, "floor": 0, "trunc": 0, "sqrt": 3}
_LOG_GAMMAS = np.array([math.lgamma(n) for n in range(1, 2049)])


def _of_one_number(function: Any) -> Operation:
    def body(x: float) -> float:
        return float(function(x))

    return Operation(body, name=function.__name__, cost=_COSTS.get(function.__name__, 15))


absolute, exp, expm1, floor, log, log1p, sqrt, trunc = map(
    _of_one_number, (math.fabs, math.exp, math.expm1, np.floor, math.log, math.log1p, math.sqrt, np.trunc)
)
sin, cos, tan, asin, acos, atan, sinh, cosh, tanh = map(
    _of_one_number, (math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.sinh, math.cosh, math.tanh)
)
asinh, acosh, atanh, erf = map(_of_one_number, (math.asinh, math.acosh, math.atanh, math.erf))


@Operation
def times(a: float, b: float) -> float:
    """Zero times anything is zero, so that a false indicator wins."""
    product = a * b
    return 0.0 if math.isnan(product) and (a == 0 or b == 0) else product


@Operation
def over(a: float, b: float) -> float:
    return a / b


@costing(35)
def power(a: float, b: float) -> float:
    return math.pow(a, b)


@costing(30)
def atan2(y: float, x: float) -> float:
    return math.atan2(y, x)


@costing(16)
def ilogit(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@helper
def log_add_exp(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high + math.log1p(math.exp(low - high)) if low != -math.inf else high


log_add = Operation(log_add_exp, cost=35)


@costing(12)
def decay(x: float) -> float:
    return math.exp(-abs(x))


@costing(12)
def softplus(x: float, decayed: float) -> float:
    """log(1 + exp(x)), from the `decay` of x, which its slope needs too."""
    return max(x, 0.0) + (math.log(1 + decayed) if decayed > 1e-5 else decayed * (1 - decayed / 2))


@Operation
def logistic_from(x: float, decayed: float) -> float:
    return (1.0 if x > 0 else decayed) / (1 + decayed)


@costing(50)
def digamma(x: float) -> float:
    return float(special.digamma(x))


@costing(30)
def phi(x: float) -> float:
    return 0.5 * math.erfc(-x / math.sqrt(2))


@costing(70)
def log_phi(x: float) -> float:
    return float(special.log_ndtr(x))


@costing(60)
def probit(p: float) -> float:
    return float(special.ndtri(p))


@helper
def _log_gamma(x: float) -> float:
    """Counts come up so often that theirs are looked up."""
    return float(_LOG_GAMMAS[int(x) - 1]) if 1 <= x <= len(_LOG_GAMMAS) and x == int(x) else math.lgamma(x)


loggam = Operation(_log_gamma, cost=25)


@helper
def log_ways(n: float, k: float) -> float:
    return _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1) if 0 <= k <= n else -math.inf


log_choose = Operation(log_ways, cost=20)


@Operation
def scaled_square(x: float, centre: float, scale: float) -> float:
    return scale * (x - centre) ** 2


@Operation
def less(a: float, b: float) -> float:
    return 1.0 if a < b else 0.0


@Operation
def at_most(a: float, b: float) -> float:
    return 1.0 if a <= b else 0.0


@Operation
def equals(a: float, b: float) -> float:
    return 1.0 if a == b or abs(a - b) < _TOLERANCE * min(abs(a), abs(b)) else 0.0


@Operation
def both(a: float, b: float) -> float:
    return 1.0 if a != 0 and b != 0 else 0.0


@Operation
def either(a: float, b: float) -> float:
    return 1.0 if a != 0 or b != 0 else 0.0


@Operation
def smaller(a: float, b: float) -> float:
    return a if a < b or math.isnan(a) else b


@Operation
def larger(a: float, b: float) -> float:
    return a if a > b or math.isnan(a) else b


@Operation
def ifelse(condition: float, yes: float, no: float) -> float:
    return yes if condition != 0 else no


@Operation
def within(x: float, low: float, high: float) -> float:
    """The logarithm of an indicator."""
    return 0.0 if low <= x <= high else -math.inf


@Operation
def log_indicator(holds: float) -> float:
    return 0.0 if holds else -math.inf


INDICATORS = (less, at_most, equals, both, either)

Case = tuple[Mask | bool, Callable[..., Any]]


def by_case(arguments: list[Any], *cases: Case) -> Nodes:
    """Build each element by the first case that holds for it. A case is given its own elements of the arguments."""
    result = np.full(arguments[0].shape, -1, np.int32)
    for holds, build in cases:
        if (chosen := (result < 0) & holds).any():
            result[chosen] = build(*(argument[chosen] for argument in arguments))
    return result


def _is(graph: Graph, nodes: Nodes, value: float) -> Mask:
    return np.asarray(graph.is_constant(nodes) & (graph.values[nodes] == value))


def multiply(graph: Graph, a: Any, b: Any) -> Nodes:
    def of_exponentials(a: Nodes, b: Nodes) -> Nodes:
        """Apart, one could underflow while the other overflows, and their product would wrongly be zero."""
        return graph.apply(exp, graph.add([graph.input(a), graph.input(b)]))

    a, b = np.broadcast_arrays(a, b)
    a, b = np.where(graph.is_constant(b), b, a), np.where(graph.is_constant(b), a, b)  # a constant goes first
    return by_case(
        [a, b],
        (_is(graph, a, 1), lambda a, b: b),
        (_is(graph, a, 0) | _is(graph, b, 0), lambda a, b: ZERO),
        (graph.is_constant(a) & np.isfinite(graph.values[a]), lambda a, b: graph.add([b], graph.values[a, None])),
        (graph.made_by(a, exp) & graph.made_by(b, exp), of_exponentials),
        (True, lambda a, b: graph.apply(times, a, b)),
    )


def raise_to(graph: Graph, base: Any, exponent: Any) -> Nodes:
    base, exponent = np.broadcast_arrays(base, exponent)
    return by_case(
        [base, exponent],
        (_is(graph, exponent, 0), lambda a, _: ONE),
        (_is(graph, exponent, 1), lambda a, _: a),
        (_is(graph, exponent, 2), lambda a, _: graph.apply(times, a, a)),
        (_is(graph, exponent, 0.5), lambda a, _: graph.apply(sqrt, a)),
        (_is(graph, exponent, -1), lambda a, _: graph.apply(over, ONE, a)),
        (_is(graph, exponent, -2), lambda a, _: graph.apply(over, ONE, graph.apply(times, a, a))),
        (True, lambda a, b: graph.apply(power, a, b)),
    )


def choose(graph: Graph, condition: Nodes, yes: Nodes, no: Nodes) -> Nodes:
    return by_case(
        [condition, yes, no],
        (graph.is_constant(condition), lambda test, yes, no: np.where(graph.values[test] != 0, yes, no)),
        (True, lambda *each: graph.apply(ifelse, *each)),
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
            return graph.apply(log, x)
        copies = graph.elements(heads)
        logs = logarithm(graph, np.where(graph.is_constant(copies), copies, graph.input(copies)), depth - 1)
        return graph.apply(arrays.pick, graph.pack(logs)[which], graph.input(x, 1))

    multiple, product = (graph.made_by(x, operation) & (depth > 0) for operation in (linear, times))
    multiple[multiple] = (graph.count[x[multiple]] == 1) & (graph.weights[graph.start[x[multiple]]] > 0)
    product[product] = graph.made_by(graph.input(x[product]), exp) | graph.made_by(graph.input(x[product], 1), exp)
    return by_case(
        [x],
        (graph.made_by(x, exp), graph.input),
        (graph.made_by(x, ilogit), lambda p: graph.add([graph.input(p), log_complement(graph, p)])),
        (graph.made_by(x, phi), lambda p: graph.apply(log_phi, graph.input(p))),
        (np.any([graph.made_by(x, each) for each in INDICATORS], axis=0), lambda x: graph.apply(log_indicator, x)),
        (multiple, of_multiple),
        (product, of_product),
        (graph.made_by(x, arrays.pick) & (depth > 0), of_pick),
        (True, lambda x: graph.apply(log, x)),
    )


def add_logs(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    """log(exp(a) + exp(b))"""
    a, b = np.broadcast_arrays(a, b)
    nothing = [(_is(graph, a, -np.inf), lambda a, b: b), (_is(graph, b, -np.inf), lambda a, b: a)]
    return by_case([a, b], *nothing, (True, lambda a, b: graph.apply(log_add, a, b)))


def soften(graph: Graph, x: Nodes) -> Nodes:
    return graph.apply(softplus, x, graph.apply(decay, x))


def log_complement(graph: Graph, p: Nodes) -> Nodes:
    """log(1 - p)"""
    return by_case(
        [p],
        (graph.made_by(p, ilogit), lambda p: graph.add([soften(graph, graph.input(p))], -1)),
        (graph.made_by(p, phi), lambda p: graph.apply(log_phi, graph.add([graph.input(p)], -1))),
        (True, lambda p: graph.apply(log1p, graph.add([p], -1))),
    )


def require_within(graph: Graph, x: Any, low: Any, high: Any) -> Nodes:
    """`within`, left out where it only says that x is finite, which the density will show."""
    x, low, high = np.broadcast_arrays(x, low, high)
    unbounded = (
        graph.is_constant(low) & graph.is_constant(high) & (graph.values[low] < -1e308) & (graph.values[high] > 1e308)
    )
    cases = (unbounded & ~graph.is_constant(x), lambda *_: ZERO), (True, lambda *each: graph.apply(within, *each))
    return by_case([x, low, high], *cases)
