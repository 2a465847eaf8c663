import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.tape import algebra, arithmetic
from samplers.tape.blankets import Blankets
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.tape.machine import Operation, Tape
from samplers.targets.typed import typed_target
from tests.answers import evaluate, value_of


def test_constants_fold_and_equal_nodes_are_shared():
    graph = Graph()
    x = graph.variables(2)
    assert graph.is_constant(graph.apply(arithmetic.exp, graph.constants([1.0, 2.0]))).all()
    first, second, again = graph.apply(arithmetic.exp, x[[0, 1, 0]])
    assert first == again != second


def test_a_cycle_has_no_level():
    graph = Graph()
    a, b = graph.variables(2)
    graph.alias([a, b], [b, a])
    assert Flow(graph, [a]).levels[a] == -1


STEPS = st.lists(st.tuples(st.sampled_from("+*/s"), st.integers(0, 99), st.integers(0, 99)), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(STEPS)
def test_fusing_keeps_every_value(steps):
    graph = Graph()
    nodes = [*graph.variables(3, [0.3, -1.2, 2.0]), graph.constants(1.5)]
    for kind, i, j in steps:
        a, b = nodes[i % len(nodes)], nodes[j % len(nodes)]
        builders = {
            "+": (graph.add, [a, b], [0.7, -0.4]),
            "*": (algebra.multiply, graph, a, graph.apply(arithmetic.sin, b)),
            "/": (graph.apply, arithmetic.over, a, graph.constants(3.0)),
            "s": (graph.apply, arithmetic.sin, a),
        }
        nodes.append(builders[kind][0](*builders[kind][1:]))
    before = evaluate(graph, np.array(nodes))
    fuse(graph, nodes[-2:])
    assert evaluate(graph, np.array(nodes)) == pytest.approx(before, abs=1e-12)


def test_fusing_shortens_a_predictor_but_never_tips_a_step():
    target = typed_target(log_density="exp(((a + 2*b) - c/4) * 3 + 1)")
    assert np.count_nonzero(target.graph.count[Flow(target.graph, [target.log_density]).nodes]) == 2
    assert [value_of("floor((k - 1) / 49)", k=1 + 49 * n) for n in range(1, 9)] == list(range(1, 9))


def test_a_blanket_holds_only_what_depends_on_its_variable():
    target = typed_target(log_density="sin(a * b) + cos(b) + sin(c)")
    owners, _ = Blankets(target.graph.copy(), target.log_density).members(target.unknowns)
    assert np.bincount(owners).tolist() == [3, 4, 2]


def test_division_by_zero_is_infinite_and_exceptions_cross_instructions():
    def fail(x: float) -> float:
        if x > 0:
            raise ValueError("positive")
        return 1 / x

    graph, operation = Graph(), Operation(fail, name="test_fail")
    x, out = graph.variables(2)
    assert Tape([operation(out, x)], out)(graph.values) == np.inf
    graph.values[x] = 1
    with pytest.raises(ValueError, match="positive"):
        Tape([operation(out, x)], out)(graph.values)
