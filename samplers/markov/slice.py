"""Slice sampling along the axes, or along directions that are learnt in burn-in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov import pictures
from samplers.markov.slicer import USUAL_WIDTH, Slice, Slices, slice_step
from samplers.markov.tuning import DENSE, Shape, windows
from samplers.steps import MOST_LINES, Canvas, Step
from samplers.tape.blankets import Blankets
from samplers.tape.machine import Cell, Matrix, Operation, Tally, Tape, Vector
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
    turns = options["directions"] == "learnt" and 1 < size <= DENSE and not target.whole.any() and burn_in >= 100
    density, axes = Watcher(graph, target), Slices(graph, size)
    tapes = Blankets(graph, target.log_density).tapes(target.unknowns, finish=density)
    sweep = slice_step(target.unknowns, tapes, target.whole, axes.cuts)
    phases = (
        Phase(int(0.1 * burn_in), Tape([sweep, axes.scales.code(0.5)]), axes.scales.restart),
        Phase(int(0.15 * burn_in) if turns else burn_in, Tape([sweep, axes.scales.code()])),
    )
    state, explain = {"widths": axes.scales.state}, partial(_explain_axes, Canvas(target), axes)
    kernel = Kernel(graph, Tape([sweep]), density.tape, phases, state, witness=density.witness, explain=explain)
    return _turned(kernel, target, density, axes, burn_in) if turns else kernel


def _turned(kernel: Kernel, target: Target, density: Watcher, axes: Slices, burn_in: int) -> Kernel:
    """The kernel that takes over once the axes have given the scales."""
    graph, size, canvas, (rough, last) = kernel.graph, len(target.names), Canvas(target), kernel.tuning
    shape, slices = Shape(graph, target.position), Slices(graph, size)
    origins, distance, scales, sweep = graph.blocks(size, size), graph.records(Cell), slices.scales, []
    for which, (origin, cut) in enumerate(zip(origins, slices.cuts, strict=True)):
        line = Tape([go_along(target.position, origin, distance, shape.factor, which), density.code], density.node)
        sweep += [anchor(origin, distance, target.position), slice_step(distance, line, 0, cut)]

    def refit(values: Floats) -> None:
        if shape.refit(values, efficiency=0.5):
            values[scales.scales] = USUAL_WIDTH
        scales.restart(values)

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        if Tally.at(values).iteration <= last.until:
            return _explain_axes(canvas, axes, values, shown)
        points = np.vstack([values[graph.elements(origins)], values[target.unknowns]])
        cuts = [Slice.at(values, cut) for cut in slices.cuts[:MOST_LINES]]
        directions = [step / (cut.end or 1) for cut, step in zip(cuts, np.diff(points, axis=0), strict=False)]
        names = [f"direction {k}" for k in range(1, len(cuts) + 1)]
        return _explain(canvas, shown, zip(cuts, points, directions, names, strict=False))

    learning = Tape([*sweep, scales.code(), shape.code])
    phases = (
        rough,
        replace(last, then=lambda values: shape.assume(values, values[axes.scales.scales] / USUAL_WIDTH)),
        *(Phase(end, learning, refit) for end in windows(last.until, int(0.9 * burn_in))),
        Phase(burn_in, Tape([*sweep, scales.code()])),
    )
    state = {**kernel.state, "shape": shape.state, "turned widths": scales.state}
    return replace(kernel, sweep=Tape(sweep), tuning=phases, state=state, explain=explain)


def _explain_axes(canvas: Canvas, slices: Slices, values: Floats, shown: Sequence[str]) -> Step:
    origins, ends = (values[slices.cuts + Slice.offset(field)] for field in ("origin", "end"))
    every, names = np.arange(len(origins)), canvas.target.names
    lines = [
        (Slice.at(values, slices.cuts[k]), np.where(every < k, ends, origins), 1.0 * (every == k), names[k])
        for k in sorted(canvas.axes(shown)) or every[:2]
    ]
    return _explain(canvas, shown, lines)


def _explain(canvas: Canvas, shown: Sequence[str], lines: Iterable[tuple[Slice, Floats, Floats, str]]) -> Step:
    parts = [pictures.slice_step(canvas, shown, *line) for line in lines]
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
