"""Parallel tempering (Geyer 1991), with swaps in alternating pairs and a ladder that tunes itself.

Rung k holds a replica that samples the density to the power beta[k]. Only the replica with beta = 1 is recorded.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.slicer import Slices, slice_step
from samplers.markov.tuning import StepSizes
from samplers.steps import Canvas, Step, mark, point_text
from samplers.tape.arithmetic import times
from samplers.tape.arrays import copy
from samplers.tape.blankets import Blankets
from samplers.tape.calling import run
from samplers.tape.flow import code_for
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Ints, Matrix, Operation, Table, Tally, Tape, Values, Vector
from samplers.targets.density import Watcher
from samplers.targets.target import Target

_AIM = 0.45  # the rate of swaps between neighbours that tuning seeks
_WIDEST_GAP = 3.0  # in log beta; a flat target would otherwise widen it for ever
_MOST_RUNGS = 200


@Operation
def load(x: Vector, beta: Cell, replicas: Matrix, betas: Vector, rung: int) -> None:
    beta.value = betas[rung]
    copy(x, replicas[rung])


@Operation
def store(x: Vector, log_density: float, replicas: Matrix, log_densities: Vector, rung: int) -> None:
    log_densities[rung] = log_density
    copy(replicas[rung], x)


@Operation
def jump(
    x: Vector, old: Vector, density: Tape, beta: float, widths: Ints, whole: Ints, values: Values, generator: Generator
) -> None:
    """Metropolis jumps of very mixed sizes. Flattening cannot bridge a gap where the density is zero; these can."""
    current = run(density)
    for _ in range(4):
        copy(old, x)
        size = 10 ** (2 * generator.random() - 0.5)
        for k in range(len(x)):
            step = size * values[widths[k]] * (generator.random() - 0.5)
            x[k] += np.rint(step) if whole[k] else step
        proposed = run(density)
        if proposed < math.inf and math.log(generator.random()) < beta * (proposed - current):
            current = proposed
        else:
            copy(x, old)


@Operation
def swap(
    replicas: Matrix,
    log_densities: Vector,
    betas: Vector,
    errors: Vector,
    swapped: Vector,
    tally: Tally,
    generator: Generator,
) -> None:
    """Offer a swap to every other pair of neighbours. `errors` is left as each pair's chance, less the aim."""
    for k in range(len(betas) - 1):
        errors[k] = math.exp(min(0.0, (betas[k] - betas[k + 1]) * (log_densities[k + 1] - log_densities[k]))) - _AIM
        swapped[k] = math.nan
    for k in range(int(tally.iteration) % 2, len(betas) - 1, 2):
        swapped[k] = generator.random() < errors[k] + _AIM
        tally.proposed += 1
        tally.accepted += swapped[k]
        for j in range(replicas.shape[1] if swapped[k] else 0):
            replicas[k, j], replicas[k + 1, j] = replicas[k + 1, j], replicas[k, j]


@Operation
def set_betas(betas: Vector, gaps: Vector) -> None:
    for k in range(len(gaps)):
        gaps[k] = min(gaps[k], _WIDEST_GAP)
        betas[k + 1] = betas[k] * math.exp(-gaps[k])


class Ladder:
    """Each rung's replica, its log density and its beta; and the gaps between rungs, in log beta."""

    def __init__(self, graph: Graph, target: Target, rungs: int) -> None:
        self._graph, self._canvas, self._x, self._root = graph, Canvas(target), target.position, target.log_density
        self._replicas = graph.block(np.zeros((rungs, len(target.names))))
        self._betas, self._log_densities = graph.block(np.exp(-np.arange(rungs))), graph.block(np.ones(rungs))
        self._gaps, self._errors, self._swapped = (graph.block(np.ones(rungs - 1)) for _ in range(3))
        self._tuning = StepSizes(graph, graph.elements(self._gaps), graph.elements(self._errors))
        self.beta = graph.variables(1)  # that of the replica that has been loaded into the unknowns
        self.swap = swap(self._replicas, self._log_densities, self._betas, self._errors, self._swapped)
        self.state = {
            "ladder": self._tuning.state,
            "betas": graph.elements(self._betas),
            "replicas": graph.elements(self._replicas),
        }

    def load(self, rung: int) -> Code:
        return load(self._x, self.beta, self._replicas, self._betas, rung)

    def store(self, rungs: Any) -> Code:
        return store(self._x, self._root, self._replicas, self._log_densities, rungs)

    def tune(self, least_gain: float) -> list[Code]:
        return [self._tuning.code(least_gain), set_betas(self._betas, self._gaps)]

    def explain(self, values: Floats, shown: Sequence[str]) -> Step:
        blocks = (self._replicas, self._betas, self._errors, self._swapped)
        replicas, betas, errors, swapped = (values[self._graph.elements(block)] for block in blocks)
        canvas, rungs, points = self._canvas, len(betas), replicas.reshape(len(betas), -1)
        lines = [
            f"{rungs} copies sample π to the power β, from 1 down to {betas[-1]:.2g}",
            f"Only that with β = 1 is recorded; it is at {point_text(points[0])}",
        ]
        for k in np.flatnonzero(~np.isnan(swapped)):
            outcome = "done" if swapped[k] else "refused"
            lines.append(f"swap β = {betas[k]:.2g} and {betas[k + 1]:.2g}: chance {errors[k] + _AIM:.2f}, {outcome}")
        sizes = 0.7 ** np.arange(rungs)
        if canvas.flat:
            heights = canvas.height(canvas.log_density(points))
            return canvas.step(lines, [mark("points", "guide", points[:, 0], heights, sizes=sizes, label="copies")])
        return canvas.step(lines, canvas.project(shown, "points", "guide", points, sizes=sizes, label="copies"))


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.log_density is not None
    graph, size, root = target.graph.copy(), len(target.names), target.log_density
    rungs = min(options["rungs"] or math.ceil(6 + 3 * math.sqrt(size)), _MOST_RUNGS)
    ladder, slices, watcher = Ladder(graph, target, rungs), Slices(graph, rungs * size), Watcher(graph, target)
    density, blankets = code_for(graph, [root]), Blankets(graph, root)
    cold = blankets.tapes(target.unknowns, finish=watcher)
    hot = blankets.tapes(target.unknowns, finish=lambda sums: graph.apply(times, ladder.beta, sums))

    sweep = []
    for rung, records in enumerate(slices.records.reshape(rungs, size)):
        sweep += [ladder.load(rung), density, slice_step(target.unknowns, hot if rung else cold, target.whole, records)]
        if rung == rungs - 1:
            widths, old = Table(slices.widths.sizes[-size:]), graph.block(np.zeros(size))
            sweep += [jump(target.position, old, Tape([density], root), ladder.beta, widths, Table(target.whole))]
        sweep += [density, ladder.store(rung)]
    sweep += [ladder.swap, ladder.load(0)]

    phases = tuple(
        Phase(int(share * burn_in), Tape([*sweep, slices.widths.code(gain), *ladder.tune(gain / 2)]))
        for share, gain in ((0.1, 0.5), (0.5, 0.1), (1, 0.0))
    )
    begin, state = Tape([ladder.store(np.arange(rungs))]), {"widths": slices.widths.state, **ladder.state}
    return Kernel(graph, Tape(sweep), begin, phases, state, witness=watcher.witness, explain=ladder.explain)


METHOD = Method(
    "tempering",
    "Parallel tempering",
    "Runs flattened copies of the target beside each chain, and swaps with them, which carries it between modes.",
    needs_density,
    build,
    (
        Option(
            "rungs", "Copies", "The rungs of the ladder, the target included.", unset="automatic", least=1, whole=True
        ),
    ),
)
