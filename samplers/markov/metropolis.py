"""Metropolis-Hastings (Metropolis et al. 1953; Hastings 1970)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.drawing import put
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.pictures import move_lines, move_marks
from samplers.markov.proposals import Proposal, RandomWalk, TypedProposal
from samplers.markov.tuning import Covariance, StepSizes, windows
from samplers.steps import Canvas, Step
from samplers.tape.calling import run
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Ints, Operation, Record, Table, Tally, Tape, Values, Vector
from samplers.tape.nodes import Nodes
from samplers.targets.density import Watcher
from samplers.targets.target import Target

BAND = (0.2, 0.4)


class Move(Record):
    """The numbers of the last update, which its explanation and the tuning read."""

    aim: float  # the acceptance rate that tuning seeks
    log_old: float  # log π(old)
    log_new: float  # log π(new)
    log_q: float  # log Q(old | new) - log Q(new | old)
    u: float
    accepted: float
    error: float  # positive if the steps should grow


@Operation
def metropolis(
    x: Ints,
    old: Vector,
    new: Vector,
    propose: Tape,
    log_density: Tape,
    log_current: Cell,
    move: Move,
    values: Values,
    tally: Tally,
    generator: Generator,
) -> None:
    """One update of the unknowns `values[x]`, whose log density is `log_current`."""
    # Propose a new point from Q(new | old), in place of the old one.
    for k in range(len(x)):
        old[k] = values[x[k]]
    move.log_q = run(propose)

    # Accept it with probability min(1, r), where r = π(new) Q(old | new) / (π(old) Q(new | old)).
    move.log_old, move.log_new = log_current.value, run(log_density)
    r = math.exp(move.log_new - move.log_old + move.log_q)
    move.u = generator.random()
    move.accepted = move.u < r

    # Otherwise the old point repeats.
    for k in range(len(x)):
        new[k] = values[x[k]]
        values[x[k]] = new[k] if move.accepted else old[k]
    log_current.value = move.log_new if move.accepted else move.log_old

    tally.proposed += 1
    tally.accepted += move.accepted
    chance = min(r, 1.0) if r > 0 else 0.0  # r may be NaN
    move.error = 3 * (chance - move.aim)


class Updates:
    """One Metropolis-Hastings update for each of a proposal's groups of unknowns, in turn."""

    def __init__(self, graph: Graph, target: Target, density: Watcher, log_current: Nodes, proposal: Proposal) -> None:
        self._graph, self._canvas, self._proposal = graph, Canvas(target), proposal
        self._begin, self._witness = Tape([density.code, put(log_current, density.node)]), density.witness
        count, size = proposal.groups.shape
        self._moves = graph.records(Move, count, aim=0.32 if size == 1 else 0.3 if size < 5 else 0.27)
        self._old, self._new = graph.blocks(count, size), graph.blocks(count, size)
        rows = zip(target.unknowns[proposal.groups], self._old, self._new, proposal.tapes, self._moves, strict=True)
        self.code = [
            metropolis(Table(x), old, new, propose, density.tape, log_current, move)
            for x, old, new, propose, move in rows
        ]
        self.errors = self._moves + Move.offset("error")

    def kernel(self, **details: Any) -> Kernel:
        return Kernel(self._graph, Tape(self.code), self._begin, witness=self._witness, explain=self.explain, **details)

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
    updates_for = partial(Updates, graph, target, Watcher(graph, target), graph.records(Cell))
    each, block = np.arange(size, dtype=np.int32)[:, None], np.arange(size, dtype=np.int32)[None]
    groups, normal = each if options["update"] == "each" else block, options["proposal"] == "normal"

    if options["proposal"] not in PROPOSAL.choices:
        if options["width"] is not None:
            raise InputError("width has no effect on a typed proposal. Write the step size into the statement.")
        typed = TypedProposal(graph, target, groups, options["proposal"])
        return updates_for(typed).kernel(failure=typed.failure)
    if options["width"] is not None:
        return updates_for(RandomWalk(graph, target, groups, normal, options["width"])).kernel(band=BAND)

    # The width is to be tuned. Even for a block, each variable's scale is first found by itself.
    singly = RandomWalk(graph, target, each, normal)
    if len(groups) == size:
        return _tuned_singly(graph, updates_for(singly), singly, 0.4 * burn_in, burn_in)
    first = _tuned_singly(graph, updates_for(singly), singly, 0.25 * burn_in, burn_in)
    covariance = Covariance(graph, target.position)
    together = RandomWalk(graph, target, block, normal, covariance=covariance)
    return _tuned_together(first, singly, updates_for(together), together, covariance)


def _tuned_singly(graph: Graph, updates: Updates, walk: RandomWalk, settling: float, burn_in: int) -> Kernel:
    """The gain stays high for the first `settling` iterations, while the chain finds the mass."""
    widths = StepSizes(graph, walk.widths, updates.errors)
    phases = (
        Phase(int(0.6 * settling), Tape([*updates.code, widths.code(0.5)])),
        Phase(int(settling), Tape([*updates.code, widths.code(0.1)]), widths.restart),
        Phase(burn_in, Tape([*updates.code, widths.code()])),
    )
    return updates.kernel(tuning=phases, state={"widths": widths.state}, band=BAND)


def _tuned_together(
    first: Kernel, singly: RandomWalk, updates: Updates, walk: RandomWalk, covariance: Covariance
) -> Kernel:
    """Take over from `first` once it has settled, and learn the covariance."""
    width, (searching, settling, rest) = StepSizes(first.graph, walk.widths, updates.errors), first.tuning

    def take_over(values: Floats) -> None:
        covariance.assume(values, values[singly.widths] / singly.usual_width)

    def refit(values: Floats) -> None:
        if covariance.refit(values, efficiency=0.7 / len(singly.widths)):
            values[walk.widths] = walk.usual_width
        width.restart(values)

    learning = Tape([*updates.code, width.code(0.05), covariance.code])
    phases = (
        searching,
        replace(settling, then=take_over),
        *(Phase(end, learning, refit) for end in windows(settling.until, int(0.75 * rest.until))),
        Phase(rest.until, Tape([*updates.code, width.code()])),
    )
    state = {**first.state, "shape": covariance.state, "block width": width.state}
    explain = first.explain_until(settling.until, updates.explain)
    return replace(first, sweep=Tape(updates.code), tuning=phases, state=state, explain=explain)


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
