"""Metropolis-Hastings (Metropolis et al. 1953; Hastings 1970)."""

import math
from collections.abc import Sequence
from dataclasses import replace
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
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Ints, Operation, Record, Table, Tally, Tape, Values, Vector
from samplers.tape.nodes import Nodes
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
    graph, size = target.graph.copy(), len(target.names)
    density, current = Watcher(graph, target), graph.records(Cell)
    kernel = partial(Kernel, graph, begin=Tape([density.code, put(current, density.node)]), witness=density.witness)
    updates_for = partial(Updates, graph, target, density=density.tape, current=current)
    groups = np.arange(size, dtype=np.int32).reshape((size, 1) if options["update"] == "each" else (1, size))
    normal = options["proposal"] == "normal"

    if options["proposal"] not in PROPOSAL.choices:
        if options["width"] is not None:
            raise InputError("width has no effect on a typed proposal. Write the step size into the statement.")
        updates = updates_for(typed := TypedProposal(graph, target, groups, options["proposal"]))
        return kernel(Tape(updates.code), failure=typed.failure, explain=updates.explain)
    if options["width"] is not None:
        updates = updates_for(RandomWalk(graph, target, groups, normal, options["width"]))
        return kernel(Tape(updates.code), band=BAND, explain=updates.explain)

    # Each variable's scale is found by itself first. The gain stays high while the chain finds the mass.
    updates = updates_for(walk := RandomWalk(graph, target, groups.reshape(size, 1), normal))
    scales, share = Scales(graph, walk.widths, updates.errors), 0.4 if len(groups) == size else 0.25
    phases = (
        Phase(int(0.6 * share * burn_in), Tape([*updates.code, scales.code(0.5)])),
        Phase(int(share * burn_in), Tape([*updates.code, scales.code(0.1)]), scales.restart),
        Phase(burn_in, Tape([*updates.code, scales.code()])),
    )
    singly = kernel(
        Tape(updates.code), tuning=phases, state={"widths": scales.state}, band=BAND, explain=updates.explain
    )
    if len(groups) == size:
        return singly
    shape = Shape(graph, target.position)
    together = RandomWalk(graph, target, groups, normal, shape=shape)
    return _together(singly, walk, updates_for(together), together, shape)


def _together(singly: Kernel, first: RandomWalk, updates: Updates, walk: RandomWalk, shape: Shape) -> Kernel:
    """The kernel that takes over to move all the variables at once, in a shape that it learns."""
    scales, (rough, last, whole) = Scales(singly.graph, walk.widths, updates.errors), singly.tuning

    def refit(values: Floats) -> None:
        if shape.refit(values, efficiency=0.7 / len(first.widths)):
            values[walk.widths] = walk.usual_width
        scales.restart(values)

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        early = Tally.at(values).iteration <= last.until
        return (singly.explain if early and singly.explain else updates.explain)(values, shown)

    learning = Tape([*updates.code, scales.code(0.05), shape.code])
    phases = (
        rough,
        replace(last, then=lambda values: shape.assume(values, values[first.widths] / first.usual_width)),
        *(Phase(end, learning, refit) for end in windows(last.until, int(0.75 * whole.until))),
        Phase(whole.until, Tape([*updates.code, scales.code()])),
    )
    state = {**singly.state, "shape": shape.state, "block width": scales.state}
    return replace(singly, sweep=Tape(updates.code), tuning=phases, state=state, explain=explain)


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
