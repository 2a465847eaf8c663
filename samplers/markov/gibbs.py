"""Gibbs sampling (Geman and Geman 1984): draw each variable from its distribution given the others."""

from collections.abc import Sequence

import numpy as np

from samplers.drawing import Drawing, put
from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Options
from samplers.markov import slice
from samplers.markov.pictures import law_marks
from samplers.markov.updates.model_kernel import model_kernel
from samplers.steps import MOST_LINES, Canvas, Step
from samplers.tape.machine import Tape
from samplers.targets.target import Target


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    if target.model:
        return model_kernel(target, burn_in)
    if not target.conditionals:  # each conditional is then the density along an axis
        return slice.build(target, {"directions": "axes"}, burn_in)
    graph, slots = target.graph.copy(), target.unknowns
    statements = [(target.names[each.variable], slots[each.variable], each.law) for each in target.conditionals]
    drawing = Drawing(graph, target, statements)
    before, canvas = graph.variables(len(slots)), Canvas(target)

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        lines: list[str] = []
        values, marks = values.copy(), []
        draws, values[slots] = values[np.ravel(drawing.draws)], values[before]
        for each, (name, slot, law), draw in zip(target.conditionals, drawing.statements, draws, strict=True):
            old = values[slots]
            if len(lines) < MOST_LINES or name in shown[:2]:
                law = law.frozen_at(values)
                lines.append(f"{name} ~ {law.describe()}  gave  {draw:.4g}")
                marks += law_marks(canvas, shown, old, each.variable, law, f"{name} given {_others(target, name)}")
            values[slot] = draw
            marks += canvas.project(shown, "arrow", "kept", [old, values[slots]])
        return canvas.step(lines, marks)

    return Kernel(graph, Tape([put(before, slots), *drawing.code]), failure=drawing.failure, explain=explain)


def _others(target: Target, name: str) -> str:
    return next(other for other in target.names if other != name) if len(target.names) == 2 else "the rest"


METHOD = Method(
    "gibbs",
    "Gibbs",
    "Draws each variable in turn from its full conditional: the typed one, or one derived from the joint.",
    lambda target: None,
    build,
    node_by_node=True,
)
