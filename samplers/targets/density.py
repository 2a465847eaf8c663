"""A target's log density: as a tape for samplers, and over arrays of points for everyone else."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from samplers.compiling import compiled
from samplers.draws import Floats
from samplers.tape.calling import run
from samplers.tape.flow import code_for, tape_for
from samplers.tape.graph import Graph
from samplers.tape.machine import Code, Operation, Tally, Tape, Vector
from samplers.tape.nodes import Nodes
from samplers.targets.target import Target


@Operation
def watch(log_density: float, x: Vector, witness: Vector, tally: Tally) -> float:
    """NaN and plus infinity are rejected, but never silently: each is counted, and the first point is kept."""
    if log_density < math.inf:
        return log_density
    if tally.non_finite == 0:
        for k in range(len(x)):
            witness[k] = x[k]
    tally.non_finite += 1
    return -math.inf


class Watcher:
    """Passes a target's log density, or a part of it, through `watch`, in a sampler's copy of the graph."""

    def __init__(self, graph: Graph, target: Target) -> None:
        self._graph, self._target = graph, target
        self.witness = graph.block(np.zeros(len(target.names)))

    def __call__(self, log_density: Any) -> Nodes:
        return self._graph.apply(watch, log_density, self._target.position, self.witness)

    @cached_property
    def node(self) -> int:
        return int(self(self._target.log_density))

    @cached_property
    def code(self) -> Code:
        return code_for(self._graph, [self.node])

    @cached_property
    def tape(self) -> Tape:
        return Tape([self.code], self.node)


@compiled
def _evaluate(tape: int, values: Floats, inputs: Nodes, points: Floats, results: Floats) -> None:
    for row in range(len(points)):
        for k in range(len(inputs)):
            values[inputs[k]] = points[row, k]
        results[row] = run((tape, np.int64(values.ctypes.data), 0))


class Evaluator:
    """A node as a function of points shaped (..., len(inputs)). Any thread may call it."""

    def __init__(self, graph: Graph, node: int, inputs: Nodes) -> None:
        self._tape: Tape = tape_for(graph, node)
        self._values, self._inputs = graph.values[: graph.size].copy(), np.array(inputs, np.int32)

    def __call__(self, points: Floats, values: Floats | None = None) -> Floats:
        """`values`, if given, is worked in, so that the caller can see the last point's other nodes."""
        rows = np.array(points, np.float64, order="C").reshape(math.prod(np.shape(points)[:-1]), len(self._inputs))
        results = np.empty(len(rows))
        _evaluate(self._tape.address, self.values() if values is None else values, self._inputs, rows, results)
        return results.reshape(np.shape(points)[:-1])

    def values(self) -> Floats:
        return self._values.copy()


def log_density_of(target: Target) -> Evaluator:
    assert target.log_density is not None
    return Evaluator(target.graph, target.log_density, target.unknowns)
