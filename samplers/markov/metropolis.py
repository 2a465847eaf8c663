"""Metropolis-Hastings (Metropolis et al. 1953; Hastings 1970)."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from samplers.drawing import put
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.pictures import move_lines, move_marks
from samplers.markov.proposals import Proposal, RandomWalk, TypedProposal
from samplers.markov.tuning import Scales, Shape, windows
from samplers.steps import Canvas, Step
from samplers.tape.calling import run
from samplers.tape.graph import Graph, Nodes
from samplers.tape.machine import Cell, Code, Ints, Operation, Record, Table, Tally, Tape, Values, Vector
from samplers.targets.density import Watcher
from samplers.targets.target import Target

BAND = (0.2, 0.4)


class Move(Record):
    aim: float  # the acceptance rate that tuning seeks
    log_old: float
    log_new: float
    log_q: float  # log Q(old | new) - log Q(new | old)
    u: float
    accepted: float
    error: float


@Operation
def metropolis(
    moved: Ints,
    old: Vector,
    new: Vector,
    propose: Tape,
    density: Tape,
    current: Cell,
    move: Move,
    values: Values,
    tally: Tally,
    generator: Generator,
) -> None:
    """One update of the slots `moved`. `propose` changes them in place, and `current` is their log density."""
    for k in range(len(moved)):
        old[k] = values[moved[k]]
    move.log_q = run(propose)
    move.log_old, move.log_new = current.value, run(density)
    chance = math.exp(move.log_new - move.log_old + move.log_q)
    move.u = generator.random()
    move.accepted = move.u < chance
    for k in range(len(moved)):
        new[k] = values[moved[k]]
        values[moved[k]] = new[k] if move.accepted else old[k]
    current.value = move.log_new if move.accepted else move.log_old
    tally.proposed += 1
    tally.accepted += move.accepted
    move.error = 3 * ((min(chance, 1.0) if chance > 0 else 0.0) - move.aim)


class Updates:
    """One Metropolis-Hastings update for each of a proposal's groups of unknowns, in turn."""

    def __init__(self, graph: Graph, target: Target, proposal: Proposal, density: Tape, current: Nodes) -> None:
        self._graph, self._canvas, self._proposal = graph, Canvas(target), proposal
        count, size = proposal.groups.shape
        self._moves = graph.records(Move, count, aim=0.32 if size == 1 else 0.3 if size < 5 else 0.27)
        self._old, self._new = graph.blocks(count, size), graph.blocks(count, size)
        rows = zip(target.unknowns[proposal.groups], self._old, self._new, proposal.tapes, self._moves, strict=True)
        self.code: list[Code] = [
            metropolis(Table(moved), old, new, propose, density, current, move)
            for moved, old, new, propose, move in rows
        ]
        self.errors = self._moves + Move.offset("error")

    def explain(self, values: Floats, shown: Sequence[str]) -> Step:
        canvas, lines, marks = self._canvas, [], []
        olds, news = (values[self._graph.elements(blocks)] for blocks in (self._old, self._new))
        point = olds.ravel().copy()
        for row, group in enumerate(self._proposal.groups):
            move, proposed = Move.at(values, self._moves[row]), point.copy()
            proposed[group] = news[row]
            names = [canvas.target.names[k] for k in group]
            if len(group) > 1 or len(point) == 1 or names[0] in shown[:2]:
                lines += move_lines(move, olds[row], news[row], names, self._proposal.log_back(values, row))
                marks += self._proposal.marks(canvas, shown, values, row, point)
                marks += move_marks(canvas, shown, move, point, proposed)
            point = proposed if move.accepted else point
        return canvas.step(lines, marks)


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    graph = target.graph.copy()
    density, current = Watcher(graph, target), graph.records(Cell)
    kernel = partial(Kernel, graph, begin=Tape([density.code, put(current, density.node)]), witness=density.witness)
    updates_for = partial(Updates, graph, target, density=density.tape, current=current)
    singles = np.arange(len(target.names), dtype=np.int32)[:, None]
    groups = singles if options["update"] == "each" else singles.T

    if options["proposal"] not in PROPOSAL.choices:
        if options["width"] is not None:
            raise InputError("width has no effect on a typed proposal. Write the step size into the statement.")
        updates = updates_for(typed := TypedProposal(graph, target, groups, options["proposal"]))
        return kernel(Tape(updates.code), failure=typed.failure, explain=updates.explain)

    normal, tunes = options["proposal"] == "normal", options["width"] is None
    shape = Shape(graph, target.position) if tunes and groups.shape[1] > 1 else None
    updates = first_updates = updates_for(walk := RandomWalk(graph, target, groups, normal, options["width"], shape))
    scales = Scales(graph, walk.widths, updates.errors)
    state = {"widths": scales.state}
    phases: list[Phase] = []
    if shape:  # find each variable's scale by itself, and only then move them together
        first_updates = updates_for(single_walk := RandomWalk(graph, target, singles, normal))
        single_scales = Scales(graph, single_walk.widths, first_updates.errors)
        state |= {"shape": shape.state, "single widths": single_scales.state}

        def begin_blocks(values: Floats) -> None:
            shape.assume(values, values[single_walk.widths] / single_walk.usual_width)

        def refit(values: Floats) -> None:
            if shape.refit(values, efficiency=0.7 / len(singles)):
                values[walk.widths] = walk.usual_width
            scales.restart(values)

        phases += _scale_phases(first_updates, single_scales, int(0.15 * burn_in), int(0.25 * burn_in), begin_blocks)
        learning = Tape([*updates.code, scales.code(0.05), shape.code])
        phases += [Phase(end, learning, refit) for end in windows(phases[-1].until, int(0.75 * burn_in))]
    elif tunes:
        phases += _scale_phases(updates, scales, int(0.2 * burn_in), int(0.4 * burn_in), scales.restart)
    if tunes:
        phases.append(Phase(burn_in, Tape([*updates.code, scales.code()])))

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        return (first_updates if Tally.at(values).iteration <= 0.25 * burn_in else updates).explain(values, shown)

    return kernel(Tape(updates.code), tuning=tuple(phases), state=state, band=BAND, explain=explain)


def _scale_phases(
    updates: Updates, scales: Scales, rough: int, end: int, then: Callable[[Floats], None]
) -> list[Phase]:
    """The gain stays high at first, because the best step keeps changing while a chain finds the mass."""
    return [
        Phase(rough, Tape([*updates.code, scales.code(0.5)])),
        Phase(end, Tape([*updates.code, scales.code(0.1)]), then),
    ]


PROPOSAL = Option(
    "proposal",
    "Proposal",
    "How a move is proposed: a uniform or normal step from the current point, or any typed distribution Q.",
    default="uniform",
    choices=("uniform", "normal"),
    statements="x_new ~ normal(x, 1)",
)

METHOD = Method(
    "metropolis",
    "Metropolis-Hastings",
    "Proposes a move, and accepts it with a probability that depends on the ratio of the densities.",
    needs_density,
    build,
    (
        PROPOSAL,
        Option(
            "width",
            "Width L",
            "The full width of a uniform step, or the sd of a normal one. Leave it out to have it tuned in burn-in.",
            unset="tuned",
            least=0,
            applies=lambda target, options: options["proposal"] in PROPOSAL.choices,
        ),
        Option(
            "update",
            "Update",
            "Move all variables at once (block), or one at a time (each).",
            default="block",
            choices=("block", "each"),
            applies=lambda target, options: len(target.names) > 1,
        ),
    ),
)
