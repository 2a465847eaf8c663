"""Slice sampling along the axes, or along directions that are learnt in burn-in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov import pictures
from samplers.markov.slicer import USUAL_WIDTH, Slice, Slices, slice_step
from samplers.markov.tuning import DENSE, Covariance, windows
from samplers.steps import MOST_LINES, Canvas, Step
from samplers.tape.blankets import Blankets
from samplers.tape.machine import Cell, Matrix, Operation, Tape, Vector
from samplers.tape.nodes import Nodes
from samplers.targets.density import Watcher
from samplers.targets.target import Target


@Operation
def anchor(origin: Vector, distance: Cell, x: Vector) -> None:
    distance.value = 0
    for k in range(len(x)):
        origin[k] = x[k]


@Operation
def go_along(x: Vector, origin: Vector, distance: float, directions: Matrix, which: int) -> None:
    for k in range(len(x)):
        x[k] = origin[k] + distance * directions[k, which]


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.log_density is not None
    graph, size = target.graph.copy(), len(target.names)
    learns = options["directions"] == "learnt" and 1 < size <= DENSE and not target.whole.any() and burn_in >= 100
    density, axes = Watcher(graph, target), Slices(graph, size)
    tapes = Blankets(graph, target.log_density).tapes(target.unknowns, finish=density)
    sweep = slice_step(target.unknowns, tapes, target.whole, axes.records)
    phases = (
        Phase(int(0.1 * burn_in), Tape([sweep, axes.widths.code(0.5)]), axes.widths.restart),
        Phase(int(0.15 * burn_in) if learns else burn_in, Tape([sweep, axes.widths.code()])),
    )
    state, explain = {"widths": axes.widths.state}, partial(_explain_axes, Canvas(target), axes)
    kernel = Kernel(graph, Tape([sweep]), density.tape, phases, state, witness=density.witness, explain=explain)
    return _along_learnt_directions(kernel, target, density, axes, burn_in) if learns else kernel


def _along_learnt_directions(kernel: Kernel, target: Target, density: Watcher, axes: Slices, burn_in: int) -> Kernel:
    """Take over once the axes have given the scales, and slice along the columns of the covariance's factor."""
    graph, x, size, (searching, settling) = kernel.graph, target.position, len(target.names), kernel.tuning
    covariance, slices = Covariance(graph, x), Slices(graph, size)
    origins, distance, widths, sweep = graph.blocks(size, size), graph.records(Cell), slices.widths, []
    for which, (origin, record) in enumerate(zip(origins, slices.records, strict=True)):
        line = Tape([go_along(x, origin, distance, covariance.factor, which), density.code], density.node)
        sweep += [anchor(origin, distance, x), slice_step(distance, line, 0, record)]

    def take_over(values: Floats) -> None:
        covariance.assume(values, values[axes.widths.sizes] / USUAL_WIDTH)

    def refit(values: Floats) -> None:
        if covariance.refit(values, efficiency=0.5):
            values[widths.sizes] = USUAL_WIDTH
        widths.restart(values)

    learning = Tape([*sweep, widths.code(), covariance.code])
    phases = (
        searching,
        replace(settling, then=take_over),
        *(Phase(end, learning, refit) for end in windows(settling.until, int(0.9 * burn_in))),
        Phase(burn_in, Tape([*sweep, widths.code()])),
    )
    state = {**kernel.state, "shape": covariance.state, "turned widths": widths.state}
    path = np.vstack([graph.elements(origins), target.unknowns])
    explain = kernel.explain_until(settling.until, partial(_explain_directions, Canvas(target), slices, path))
    return replace(kernel, sweep=Tape(sweep), tuning=phases, state=state, explain=explain)


def _explain_directions(canvas: Canvas, slices: Slices, path: Nodes, values: Floats, shown: Sequence[str]) -> Step:
    """`path` has a row of slots for the point before each update, and one for the point after the last."""
    lines, points = [], values[path]
    for k, slot in enumerate(slices.records[:MOST_LINES]):
        record = Slice.at(values, slot)
        lines.append((record, points[k], (points[k + 1] - points[k]) / (record.end or 1), f"direction {k + 1}"))
    return _explain(canvas, shown, lines)


def _explain_axes(canvas: Canvas, slices: Slices, values: Floats, shown: Sequence[str]) -> Step:
    origins, ends = (values[slices.records + Slice.offset(field)] for field in ("origin", "end"))
    every, names = np.arange(len(origins)), canvas.target.names
    lines = [
        (Slice.at(values, slices.records[k]), np.where(every < k, ends, origins), 1.0 * (every == k), names[k])
        for k in sorted(canvas.axes(shown)) or every[:2]
    ]
    return _explain(canvas, shown, lines)


def _explain(canvas: Canvas, shown: Sequence[str], lines: Iterable[tuple[Slice, Floats, Floats, str]]) -> Step:
    parts = [pictures.slice_picture(canvas, shown, *line) for line in lines]
    return canvas.step([text for texts, _ in parts for text in texts], [mark for _, marks in parts for mark in marks])


METHOD = Method(
    "slice",
    "Slice sampling",
    "Draws a level under the density, then a point uniformly from where the density is above that level.",
    needs_density,
    build,
    (
        Option(
            "directions",
            "Directions",
            "Move along the axes, or along directions learnt in burn-in, which undo the correlations.",
            default="learnt",
            choices=("learnt", "axes"),
            applies=lambda target, options: len(target.names) > 1,
        ),
    ),
)
