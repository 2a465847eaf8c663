"""The inverse-CDF method: x = F⁻¹(u), with F worked out numerically."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Options, needs_density
from samplers.steps import Plane, Step, mark
from samplers.tape.history import History
from samplers.tape.machine import Cell, Ints, Operation, Table, Tape, Vector
from samplers.targets.survey import Survey
from samplers.targets.target import Target


@Operation
def invert(x: Cell, u: Cell, edges: Vector, cdf: Vector, guide: Ints, whole: int, generator: Generator) -> None:
    """`guide` gives a cell at or before the right one for each of many equal stretches of u (Chen and Asau 1974)."""
    u.value = generator.random()
    cell = guide[int(u.value * len(guide))]
    while cdf[cell + 1] <= u.value:
        cell += 1
    at = edges[cell] + (edges[cell + 1] - edges[cell]) * (u.value - cdf[cell]) / (cdf[cell + 1] - cdf[cell])
    x.value = np.floor(at) if whole else at


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    graph, survey, (name,), whole = target.graph.copy(), Survey(target), target.names, int(target.whole[0])
    guide = np.searchsorted(survey.cdf, np.arange(2**15) / 2**15, side="right") - 1
    u, table = graph.records(Cell), (graph.block(survey.edges), graph.block(survey.cdf), Table(guide))
    history = History(graph, [*target.unknowns, *u])
    curves = {"F": lambda xs: np.interp(np.floor(xs) + 1 if whole else xs, survey.edges, survey.cdf)}
    plane = Plane(name, f"F({name})", curves, survey.bulk, (0, 1.03))

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        xs, us = history.rows(values)[-200:].T
        left = survey.bulk[0]
        marks = (
            mark("points", "guide", left, us),
            mark("points", "kept", xs, 0),
            mark("arrow", "guide", [left, xs[-1]], us[-1], label="u"),
            mark("arrow", "kept", xs[-1], [us[-1], 0], label=name),
        )
        return Step((f"u = {us[-1]:.4f}, uniform between 0 and 1", f"{name} = F⁻¹(u) = {xs[-1]:.4g}"), marks, plane)

    return Kernel(graph, Tape([invert(target.unknowns, u, *table, whole), history.code]), explain=explain)


def objection(target: Target) -> str | None:
    several = f"It needs a density of one variable, and this target has {len(target.names):,}."
    return needs_density(target) or (several if len(target.names) > 1 else None)


METHOD = Method(
    "inverse-cdf",
    "Inverse CDF",
    "Draws u uniformly, and finds the x at which the distribution function reaches u.",
    objection,
    build,
    independent=True,
)
