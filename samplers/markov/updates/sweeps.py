"""Which update each unknown of a model gets, and the ways in which those can make up a sweep."""

from dataclasses import replace

import numpy as np

from samplers.errors import InputError
from samplers.markov.coordinates import Coordinates, random_effects
from samplers.markov.nuts_block import NutsBlock
from samplers.markov.updates.conjugate import conjugate_updates
from samplers.markov.updates.enumeration import enumerations
from samplers.markov.updates.gaussian import gaussian_updates
from samplers.markov.updates.independence import MOST_UNKNOWNS, Independence
from samplers.markov.updates.labels import LabelUpdate, summed_out
from samplers.markov.updates.rescaling import rescaling
from samplers.markov.updates.slicing import slices_for
from samplers.markov.updates.update import Joint, Update, sweep_code
from samplers.tape.calling import run
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.machine import Code, Operation, Tally, Tape
from samplers.tape.nodes import Nodes, joined
from samplers.targets.gradients import rough
from samplers.targets.target import Target

# The plans for a sweep: exact draws and slices; those and a rescaling; a NUTS block; a Metropolis block. The numbers
# are saved in projects.
PLAIN, RESCALED, NUTS, FITTED = range(4)
_AIM = 0.8  # the acceptance for which NUTS is tuned


@Operation
def call(tape: Tape) -> None:
    run(tape)


@Operation
def now_and_then(period: float, tape: Tape, tally: Tally) -> None:
    if tally.iteration % period == period - 1:
        run(tape)


def _shared(tape: Tape) -> Code:
    """A call in place of a copy, which for a large model takes hundreds of megabytes. The tape counts its own work."""
    return replace(call(tape), work=0)


def smooth_unknowns(target: Target) -> Nodes:
    """Those that a gradient can move: continuous, free of constraints, and with no jump in the density."""
    assert target.model
    singles = np.intersect1d(target.model.singles, target.unknowns[~target.whole])
    return singles[~rough(Flow(target.graph, joined([[target.log_density], singles])))[singles]]


class Sweeps:
    """`plans` always has PLAIN, or else NUTS. The others are there only if there is time for `trying` them.

    With a `nuts_aim`, which is the acceptance to tune for, NUTS is the only plan.
    """

    def __init__(self, target: Target, trying: bool, nuts_aim: float | None) -> None:
        joint = self._joint = Joint(target)
        self.graph, smooth = joint.graph, smooth_unknowns(target)
        self.plans: dict[int, list[Update]] = {}
        self.nuts: NutsBlock | None = None
        self.independence: Independence | None = None

        blocks = list(gaussian_updates(joint))
        exact = self._fused([*blocks, *conjugate_updates(joint), *enumerations(joint, blocks)])
        inexact = np.setdiff1d(target.unknowns, joined(update.moves for update in exact))
        rough_slices = list(slices_for(joint, np.setdiff1d(inexact, smooth)))
        if not nuts_aim:
            try:
                self.plans[PLAIN] = [*slices_for(joint, np.intersect1d(inexact, smooth)), *rough_slices, *exact]
            except InputError:  # each depends on too many of the others to be updated by itself
                nuts_aim = _AIM
        if trying and not nuts_aim and (extra := rescaling(joint, joined(block.moves for block in blocks))):
            self.plans[RESCALED] = [*self.plans[PLAIN], extra]

        # A block may win if it spares some slicing, or if every discrete unknown can be summed out of it.
        labels = [update for update in exact if isinstance(update, LabelUpdate)]
        sums_all_out = labels and sum(len(update.moves) for update in labels) == target.whole.sum()
        if len(smooth) and (nuts_aim or (trying and (sums_all_out or np.isin(inexact, smooth).any()))):
            others = [update for update in exact if not np.isin(update.moves, smooth).all() and update not in labels]
            self._add_blocks(smooth, labels, rough_slices + others, nuts_aim)
        self._schedule()

    def _schedule(self) -> None:
        """Make each plan's `codes`, and the tape that must `refresh` the nodes when a chain changes to another."""
        self.updates = list(dict.fromkeys(update for plan in self.plans.values() for update in plan))
        used = joined(nodes for each in self.updates for nodes in (each.needs, each.leaves, each.moves))
        flow = Flow(self.graph, used)
        sweeps = {number: Tape(sweep_code(flow, plan)) for number, plan in self.plans.items()}
        drawn = flow.descendants(flow.nodes[self.graph.is_random(flow.nodes)])
        self.refresh = Tape([flow.code(flow.without(drawn))])

        # Each sweep has places where it sticks, which a short trial can miss. So another relieves it now and then.
        wanted = {NUTS: RESCALED if RESCALED in self.plans else PLAIN, FITTED: NUTS, PLAIN: RESCALED}
        self.backups = {plan: backup for plan, backup in wanted.items() if {plan, backup} <= self.plans.keys()}
        self.periods = self.graph.variables(4, 1e15)  # for each plan, the iterations between reliefs
        for plan, backup in self.backups.items():
            relief = Tape([call(self.refresh), _shared(sweeps[backup]), call(self.refresh)])
            sweeps[plan] = Tape([_shared(sweeps[plan]), now_and_then(self.periods[plan], relief)])
        self.codes = {number: _shared(sweep) for number, sweep in sweeps.items()}

    def _add_blocks(
        self, smooth: Nodes, labels: list[LabelUpdate], others: list[Update], nuts_aim: float | None
    ) -> None:
        """A block moves with the labels summed out, so they are drawn afresh before anything else uses them."""
        target, root = self._joint.target, summed_out(self._joint, labels) if labels else None
        coordinates = Coordinates(self.graph, target, smooth, random_effects(target), root=root)
        self.nuts = NutsBlock(self.graph, coordinates, nuts_aim or _AIM)
        why = "it has a gradient" + ", and moving all such unknowns together did best in burn-in" * (not nuts_aim)
        self.plans[NUTS] = [Update("NUTS block", why, smooth, self.nuts.code), *labels, *others]
        # A funnel is never normal. And if other unknowns move, a fixed proposal would hold them back from rare states.
        if len(smooth) <= MOST_UNKNOWNS and not (nuts_aim or coordinates.rescaled or others):
            self.independence = Independence(self.graph, coordinates)
            why = "the posterior is so near to normal that a proposal fitted to it did best in burn-in"
            self.plans[FITTED] = [Update("Metropolis block", why, smooth, self.independence.code), *labels]

    def _fused(self, exact: list[Update]) -> list[Update]:
        """Fuse the nodes that the exact draws added. The density's own must stay as they are, for the blankets."""
        if len(derived := joined(update.needs for update in exact if len(update.sums))):
            graph, own = self.graph, self._joint.flow.nodes
            saved = [array[own] for array in (graph.kind, graph.start, graph.count)]
            Flow(graph, derived).settle()
            fuse(graph, derived, whole=joined(update.sums for update in exact))
            graph.kind[own], graph.start[own], graph.count[own] = saved
        return exact
