"""Parallel tempering (Geyer 1991), with swaps in alternating pairs and a ladder that tunes itself.

Rung k holds a replica that samples the density to the power beta[k]. Only the replica with beta = 1 is recorded.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.slicer import Slices, slice_step
from samplers.markov.tuning import Scales
from samplers.steps import Canvas, Step, mark, point_text
from samplers.tape.arithmetic import times
from samplers.tape.arrays import copy
from samplers.tape.blankets import Blankets
from samplers.tape.calling import run
from samplers.tape.flow import code_for
from samplers.tape.machine import Cell, Ints, Matrix, Operation, Table, Tally, Tape, Values, Vector
from samplers.targets.density import Watcher
from samplers.targets.target import Target

_AIM = 0.45  # the rate of swaps between neighbours that tuning seeks
_WIDEST_GAP = 3.0  # in log beta; a flat target would otherwise widen it for ever


@Operation
def enter(x: Vector, beta: Cell, replicas: Matrix, betas: Vector, rung: int) -> None:
    beta.value = betas[rung]
    copy(x, replicas[rung])


@Operation
def leave(x: Vector, log_density: float, replicas: Matrix, logs: Vector, rung: int) -> None:
    logs[rung] = log_density
    copy(replicas[rung], x)


@Operation
def leap(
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
    replicas: Matrix, logs: Vector, betas: Vector, errors: Vector, swapped: Vector, tally: Tally, generator: Generator
) -> None:
    for k in range(len(betas) - 1):
        errors[k] = math.exp(min(0.0, (betas[k] - betas[k + 1]) * (logs[k + 1] - logs[k]))) - _AIM
        swapped[k] = math.nan
    for k in range(int(tally.iteration) % 2, len(betas) - 1, 2):
        swapped[k] = generator.random() < errors[k] + _AIM
        tally.proposed += 1
        tally.accepted += swapped[k]
        for j in range(replicas.shape[1] if swapped[k] else 0):
            replicas[k, j], replicas[k + 1, j] = replicas[k + 1, j], replicas[k, j]


@Operation
def space(betas: Vector, gaps: Vector) -> None:
    for k in range(len(gaps)):
        gaps[k] = min(gaps[k], _WIDEST_GAP)
        betas[k + 1] = betas[k] * math.exp(-gaps[k])


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.log_density is not None
    graph, x, size, root = target.graph.copy(), target.position, len(target.names), target.log_density
    rungs = min(options["rungs"] or math.ceil(6 + 3 * math.sqrt(size)), 200)
    replicas, betas, beta = (
        graph.block(np.zeros((rungs, size))),
        graph.block(np.exp(-np.arange(rungs))),
        graph.variables(1),
    )
    logs, gaps, errors, swapped = (graph.block(np.ones(count)) for count in (rungs, rungs - 1, rungs - 1, rungs - 1))
    watcher, density, slices = Watcher(graph, target), code_for(graph, [root]), Slices(graph, rungs * size)
    blankets, cuts = Blankets(graph, root), slices.cuts.reshape(rungs, size)
    cold = blankets.tapes(target.unknowns, finish=watcher)
    hot = blankets.tapes(target.unknowns, finish=lambda sums: graph.apply(times, beta, sums))

    sweep = []
    for rung in range(rungs):
        sweep += [enter(x, beta, replicas, betas, rung), density]
        sweep += [slice_step(target.unknowns, hot if rung else cold, target.whole, cuts[rung])]
        if rung == rungs - 1:
            widths, old = Table(slices.scales.scales[-size:]), graph.block(np.zeros(size))
            sweep += [leap(x, old, Tape([density], root), beta, widths, Table(target.whole))]
        sweep += [density, leave(x, root, replicas, logs, rung)]
    sweep += [swap(replicas, logs, betas, errors, swapped), enter(x, beta, replicas, betas, 0)]

    ladder = Scales(graph, graph.elements(gaps), graph.elements(errors))
    phases = tuple(
        Phase(int(share * burn_in), Tape([*sweep, slices.scales.code(gain), ladder.code(gain / 2), space(betas, gaps)]))
        for share, gain in ((0.1, 0.5), (0.5, 0.1), (1, 0.0))
    )
    canvas = Canvas(target)

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        points = values[graph.elements(replicas)].reshape(rungs, size)
        powers, chances, done = (values[graph.elements(block)] for block in (betas, errors, swapped))
        lines = [f"β from 1 to {powers[-1]:.2g} on {rungs} rungs; the recorded replica is at {point_text(points[0])}"]
        lines += [
            f"swap β = {powers[k]:.2g} and {powers[k + 1]:.2g}: chance {chances[k] + _AIM:.2f}, "
            + ("done" if done[k] else "refused")
            for k in np.flatnonzero(~np.isnan(done))
        ]
        sizes = 0.7 ** np.arange(rungs)
        if canvas.flat:
            heights = canvas.height(canvas.log_density(points))
            return canvas.step(lines, [mark("points", "guide", points[:, 0], heights, sizes=sizes, label="replicas")])
        return canvas.step(lines, canvas.project(shown, "points", "guide", points, sizes=sizes, label="replicas"))

    state = {"widths": slices.scales.state, "ladder": ladder.state, "betas": graph.elements(betas)}
    state["replicas"] = graph.elements(replicas)
    begin = Tape([leave(x, root, replicas, logs, np.arange(rungs))])
    return Kernel(graph, Tape(sweep), begin, phases, state, witness=watcher.witness, explain=explain)


METHOD = Method(
    "tempering",
    "Parallel tempering",
    "Runs flattened copies of the target beside each chain, and swaps with them, which carries it between modes.",
    needs_density,
    build,
    (Option("rungs", "Rungs", "How many copies, the target included.", unset="by size", least=1, whole=True),),
)
