"""Fisher's noncentral hypergeometric distribution. The dialects order its arguments differently."""

import math

import numpy as np
from numpy.random import Generator

from samplers.distributions.family import POSITIVE, Family, Rule, Spelling
from samplers.tape.algebra import logarithm, multiply
from samplers.tape.arithmetic import log_add_exp, log_choose, log_ways
from samplers.tape.calling import helper
from samplers.tape.graph import Graph
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes

_COUNT = Rule("0", "1e7", "from 0 to 10 million")
MAX_VALUES = 100_000  # every one of them is summed for the normalising constant


@helper
def _log_weight(x: float, n1: float, n2: float, drawn: float, odds: float) -> float:
    return log_ways(n1, x) + log_ways(n2, drawn - x) + x * math.log(odds)


@helper
def _log_sum(low: float, high: float, n1: float, n2: float, drawn: float, odds: float) -> float:
    total, x = -math.inf, max(low, 0.0, drawn - n2)
    if not min(n1, drawn) - x < MAX_VALUES:
        return math.nan
    while x <= min(high, n1, drawn, 1e7):
        total = log_add_exp(total, _log_weight(x, n1, n2, drawn, odds))
        x += 1
    return total


@Operation
def normaliser(n1: float, n2: float, drawn: float, odds: float) -> float:
    return _log_sum(0.0, n1, n1, n2, drawn, odds)


def log_density(graph: Graph, x: Nodes, n1: Nodes, n2: Nodes, drawn: Nodes, odds: Nodes) -> Nodes:
    ways = [graph.apply(log_choose, n1, x), graph.apply(log_choose, n2, graph.add([drawn, x], [1, -1]))]
    tilt = multiply(graph, x, logarithm(graph, odds))
    return graph.add([*ways, tilt, graph.apply(normaliser, n1, n2, drawn, odds)], [1, 1, 1, -1])


def draw(generator: Generator, n1: float, n2: float, drawn: float, odds: float) -> float:
    total, left, x = _log_sum(0.0, n1, n1, n2, drawn, odds), generator.random(), max(0.0, drawn - n2)
    while x + 1 <= min(n1, drawn):
        left -= math.exp(_log_weight(x, n1, n2, drawn, odds) - total)
        if left < 0:
            break
        x += 1
    return x


def log_tail(x: float, upper: bool, n1: float, n2: float, drawn: float, odds: float) -> float:
    low, high = (np.floor(x) + 1, n1) if upper else (0.0, x)
    return _log_sum(low, high, n1, n2, drawn, odds) - _log_sum(0.0, n1, n1, n2, drawn, odds)


_JAGS = {"n1": _COUNT, "n2": _COUNT, "drawn": Rule("0", "n1 + n2", "from 0 to n1 + n2"), "odds": POSITIVE}
_BUGS = {"n": _COUNT, "m": _COUNT, "N": Rule("max(n, m)", "1e7", "at least n and m"), "odds": POSITIVE}

FAMILY = Family(
    (Spelling(("dhyper.jags", "dhyper"), _JAGS), Spelling(("dhyper.bugs",), _BUGS, ("n", "N - n", "m", "odds"))),
    log_density,
    draw,
    log_tail,
    support=("max(0, drawn - n2)", "min(n1, drawn)"),
    whole=True,
    requires={
        f"log(min(n1, drawn) - max(0, drawn - n2) < {MAX_VALUES})": f"at most {MAX_VALUES:,} values may be possible"
    },
)
