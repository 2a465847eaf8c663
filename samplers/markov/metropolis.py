"""Metropolis-Hastings (Metropolis et al. 1953; Hastings 1970)."""

import math
from collections.abc import Callable, Sequence

from numpy.random import Generator

from samplers.drawing import put
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.proposals import RandomWalk, TypedProposal
from samplers.markov.tuning import Scales, Shape, windows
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
    """One Metropolis-Hastings update for each group of unknowns, in turn."""

    def __init__(self, graph: Graph, groups: Nodes, proposals: Sequence[Tape], density: Tape, current: Nodes) -> None:
        count, size = groups.shape
        self.groups = groups
        self.moves = graph.records(Move, count, aim=0.32 if size == 1 else 0.3 if size < 5 else 0.27)
        self.old, self.new = graph.blocks(count, size), graph.blocks(count, size)
        rows = zip(groups, self.old, self.new, proposals, self.moves, strict=True)
        self.code: list[Code] = [
            metropolis(Table(group), old, new, proposal, density, current, move)
            for group, old, new, proposal, move in rows
        ]
        self.errors = self.moves + Move.offset("error")


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    graph = target.graph.copy()
    density, current = Watcher(graph, target), graph.records(Cell)
    begin = Tape([density.code, put(current, density.node)])
    singles = target.unknowns[:, None]
    groups = singles if options["update"] == "each" else singles.T

    if options["proposal"] not in PROPOSAL.choices:
        if options["width"] is not None:
            raise InputError("width has no effect on a typed proposal. Write the step size into the statement.")
        typed = TypedProposal(graph, target, options["proposal"], block=len(groups) == 1)
        updates = Updates(graph, groups, typed.tapes, density.tape, current)
        return Kernel(graph, Tape(updates.code), begin, witness=density.witness, failure=typed.failure)

    normal, tunes = options["proposal"] == "normal", options["width"] is None
    shape = Shape(graph, target.position) if tunes and groups.shape[1] > 1 else None
    walk = RandomWalk(graph, target, groups, normal, options["width"], shape.factor if shape else None)
    updates = Updates(graph, groups, walk.tapes, density.tape, current)
    scales = Scales(graph, walk.widths, updates.errors)
    state = {"widths": scales.state}
    phases: list[Phase] = []
    if shape:  # find each variable's scale by itself, and only then move them together
        single_walk = RandomWalk(graph, target, singles, normal)
        single_updates = Updates(graph, singles, single_walk.tapes, density.tape, current)
        single_scales = Scales(graph, single_walk.widths, single_updates.errors)
        state |= {"shape": shape.state, "single widths": single_scales.state}

        def begin_blocks(values: Floats) -> None:
            shape.assume(values, values[single_walk.widths] / single_walk.usual_width)

        def refit(values: Floats) -> None:
            if shape.refit(values, efficiency=0.7 / len(singles)):
                values[walk.widths] = walk.usual_width
            scales.restart(values)

        phases += _scale_phases(single_updates, single_scales, int(0.15 * burn_in), int(0.25 * burn_in), begin_blocks)
        learning = Tape([*updates.code, scales.code(0.05), shape.code])
        phases += [Phase(end, learning, refit) for end in windows(phases[-1].until, int(0.75 * burn_in))]
    elif tunes:
        phases += _scale_phases(updates, scales, int(0.2 * burn_in), int(0.4 * burn_in), scales.restart)
    if tunes:
        phases.append(Phase(burn_in, Tape([*updates.code, scales.code()])))
    return Kernel(graph, Tape(updates.code), begin, tuple(phases), state, BAND, density.witness)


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
        ),
        Option(
            "update",
            "Update",
            "Move all variables at once (block), or one at a time (each).",
            default="block",
            choices=("block", "each"),
        ),
    ),
)
