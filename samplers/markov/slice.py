"""Slice sampling, with stepping out and shrinking (Neal 2003, figures 3 and 5)."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov import pictures
from samplers.markov.tuning import DENSE, Scales, Shape, windows
from samplers.steps import MOST_LINES, Canvas, Step
from samplers.tape.blankets import Blankets
from samplers.tape.calling import helper, run
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Matrix, Operation, Record, Reference, Tally, Tape, Vector
from samplers.targets.density import Watcher
from samplers.targets.target import Target

_MOST_STEPS = 64
_WIDTH = 3.5  # in standard deviations


class Slice(Record):
    width: float
    origin: float
    height: float  # the log density at the origin
    level: float
    left: float
    right: float
    end: float
    error: float


@helper
def _height(at: float, x: Cell, density: Tape, whole: int, partner: Cell, sign: int, rest: float) -> float:
    x.value = np.floor(at) if whole else at
    if sign:
        partner.value = rest + sign * x.value
    return run(density)


@Operation
def paired_step(x: Cell, density: Tape, whole: int, cut: Slice, partner: Cell, sign: int, generator: Generator) -> None:
    """Update `x`, and move `partner` by `sign` times as much. A count is the floor of a continuous variable.

    The last point that is evaluated is the one that is kept, so the nodes of the tape are left up to date.
    """
    line = (x, density, whole, partner, sign, partner.value - sign * x.value)
    origin = cut.origin = x.value + (generator.random() if whole else 0.0)
    cut.height = run(density)
    level = cut.level = cut.height - generator.standard_exponential()

    left = origin - cut.width * generator.random()
    right = left + cut.width
    most_left = int(_MOST_STEPS * generator.random())
    steps_left = steps_right = 0
    while steps_left < most_left and _height(left, *line) > level:
        left -= cut.width
        steps_left += 1
    while steps_right < _MOST_STEPS - 1 - most_left and _height(right, *line) > level:
        right += cut.width
        steps_right += 1
    cut.left, cut.right = left, right

    misses = 0
    while True:
        at = left + (right - left) * generator.random() if misses < 1000 else origin
        if _height(at, *line) > level or at == origin or misses == 1000:
            break
        left, right = (at, right) if at < origin else (left, at)
        misses += 1
    cut.end = at
    cut.error = math.log((0.8 + steps_left + steps_right) / (0.5 + misses))


def slice_step(x: Any, density: Reference, whole: Any, cuts: Any) -> Code:
    return paired_step(x, density, whole, cuts, x, 0)


@Operation
def anchor(origin: Vector, distance: Cell, x: Vector) -> None:
    distance.value = 0
    for k in range(len(x)):
        origin[k] = x[k]


@Operation
def go_along(x: Vector, origin: Vector, distance: float, directions: Matrix, which: int) -> None:
    for k in range(len(x)):
        x[k] = origin[k] + distance * directions[k, which]


class Slices:
    """The records of a row of slice updates, and the tuning of their widths."""

    def __init__(self, graph: Graph, count: int) -> None:
        self.cuts = graph.records(Slice, count, width=_WIDTH)
        self.scales = Scales(graph, self.cuts + Slice.offset("width"), self.cuts + Slice.offset("error"))


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.log_density is not None
    graph, size = target.graph.copy(), len(target.names)
    density, axes = Watcher(graph, target), Slices(graph, size)
    tapes = Blankets(graph, target.log_density).tapes(target.unknowns, finish=density)
    along_axes = slice_step(target.unknowns, tapes, target.whole, axes.cuts)
    state = {"widths": axes.scales.state}
    sweep: list[Code] = [along_axes]
    phases = [Phase(int(0.1 * burn_in), Tape([along_axes, axes.scales.code(0.5)]), axes.scales.restart)]
    scales, canvas = axes.scales, Canvas(target)
    explain = partial(_explain_axes, canvas, axes)

    if options["directions"] == "learnt" and 1 < size <= DENSE and not target.whole.any() and burn_in >= 100:
        shape, turned = Shape(graph, target.position), Slices(graph, size)
        origins, distance = graph.blocks(size, size), graph.records(Cell)
        sweep, scales = [], turned.scales
        for which, (origin, cut) in enumerate(zip(origins, turned.cuts, strict=True)):
            line = Tape([go_along(target.position, origin, distance, shape.factor, which), density.code], density.node)
            sweep += [anchor(origin, distance, target.position), slice_step(distance, line, 0, cut)]
        state |= {"shape": shape.state, "turned widths": scales.state}

        def turn(values: Floats) -> None:
            shape.assume(values, values[axes.scales.scales] / _WIDTH)

        def refit(values: Floats) -> None:
            if shape.refit(values, efficiency=0.5):
                values[scales.scales] = _WIDTH
            scales.restart(values)

        def explain_turned(values: Floats, shown: Sequence[str]) -> Step:
            if Tally.at(values).iteration <= int(0.15 * burn_in):
                return _explain_axes(canvas, axes, values, shown)
            points = np.vstack([values[graph.elements(origins)], values[target.unknowns]])
            cuts = [Slice.at(values, cut) for cut in turned.cuts[:MOST_LINES]]
            directions = [step / (cut.end or 1) for cut, step in zip(cuts, np.diff(points, axis=0), strict=False)]
            names = [f"direction {k}" for k in range(1, len(cuts) + 1)]
            return _explain(canvas, shown, zip(cuts, points, directions, names, strict=False))

        explain = partial(explain_turned)
        phases.append(Phase(int(0.15 * burn_in), Tape([along_axes, axes.scales.code()]), turn))
        learning = Tape([*sweep, scales.code(), shape.code])
        phases += [Phase(end, learning, refit) for end in windows(phases[-1].until, int(0.9 * burn_in))]
    phases.append(Phase(burn_in, Tape([*sweep, scales.code()])))
    return Kernel(graph, Tape(sweep), density.tape, tuple(phases), state, witness=density.witness, explain=explain)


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
