"""Which update each unknown of a model gets, and the ways in which those can make up a sweep."""

from dataclasses import replace

import numpy as np

from samplers.errors import InputError
from samplers.markov.coordinates import Coordinates, effects
from samplers.markov.flights import Flights
from samplers.markov.updates.conjugate import conjugate_updates
from samplers.markov.updates.enumeration import enumerations
from samplers.markov.updates.gaussian import gaussian_updates
from samplers.markov.updates.independence import MOST_UNKNOWNS, Independence
from samplers.markov.updates.labels import LabelUpdate, summed_out
from samplers.markov.updates.slicing import rescalings, slices_for
from samplers.markov.updates.update import Joint, Update, sweep_code
from samplers.tape.calling import run
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.machine import Code, Operation, Tally, Tape
from samplers.tape.nodes import Nodes, joined
from samplers.targets.gradients import rough
from samplers.targets.target import Target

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
    singles = joined(site.unknowns for site in target.model.sampled if not site.law.family.constraint)
    singles = np.intersect1d(singles, target.unknowns[~target.whole])
    return singles[~rough(Flow(target.graph, joined([[target.log_density], singles])))[singles]]


class Sweeps:
    """`plans` always has PLAIN, or else NUTS. The others are there only if there is time for `trying` them."""

    def __init__(self, target: Target, trying: bool, only_nuts: float | None) -> None:
        joint = self._joint = Joint(target)
        self.graph, smooth = joint.graph, smooth_unknowns(target)
        blocks = list(gaussian_updates(joint))
        exact = self._tidied([*blocks, *conjugate_updates(joint), *enumerations(joint, blocks)])
        hard = np.setdiff1d(target.unknowns, joined(update.moves for update in exact))
        awkward = list(slices_for(joint, np.setdiff1d(hard, smooth)))

        self.plans: dict[int, list[Update]] = {}
        self.flights: Flights | None = None
        self.independence: Independence | None = None
        try:
            if not only_nuts:
                self.plans[PLAIN] = [*slices_for(joint, np.intersect1d(hard, smooth)), *awkward, *exact]
        except InputError:  # each depends on too many of the others to be updated by itself
            only_nuts = _AIM
        if trying and not only_nuts and (extra := [*rescalings(joint, joined(block.moves for block in blocks))]):
            self.plans[RESCALED] = self.plans[PLAIN] + extra
        labels = [update for update in exact if isinstance(update, LabelUpdate)]
        all_labels = labels and sum(len(update.moves) for update in labels) == target.whole.sum()
        if len(smooth) and (only_nuts or (trying and (all_labels or np.isin(hard, smooth).any()))):
            others = [update for update in exact if not np.isin(update.moves, smooth).all() and update not in labels]
            self._add_blocks(smooth, labels, awkward + others, only_nuts)
        self._schedule()

    def _schedule(self) -> None:
        """Each plan's `codes`, and the tape that must `refresh` the nodes when a chain changes to another."""
        self.updates = list(dict.fromkeys(update for plan in self.plans.values() for update in plan))
        used = joined(nodes for each in self.updates for nodes in (each.needs, each.leaves, each.moves))
        flow = Flow(self.graph, used)
        sweeps = {number: Tape(sweep_code(flow, plan)) for number, plan in self.plans.items()}
        drawn = flow.descendants(flow.nodes[self.graph.is_random(flow.nodes)])
        self.refresh = Tape([flow.code(flow.without(drawn))])

        # Each sweep has places where it sticks, which a short trial can miss. So another relieves it now and then.
        wanted = {NUTS: RESCALED if RESCALED in self.plans else PLAIN, FITTED: NUTS, PLAIN: RESCALED}
        self.backups = {plan: backup for plan, backup in wanted.items() if {plan, backup} <= self.plans.keys()}
        self.periods = self.graph.variables(4, 1e15)
        for plan, backup in self.backups.items():
            relief = Tape([call(self.refresh), _shared(sweeps[backup]), call(self.refresh)])
            sweeps[plan] = Tape([_shared(sweeps[plan]), now_and_then(self.periods[plan], relief)])
        self.codes = {number: _shared(sweep) for number, sweep in sweeps.items()}

    def _add_blocks(
        self, smooth: Nodes, labels: list[LabelUpdate], others: list[Update], only_nuts: float | None
    ) -> None:
        """A block moves with the labels summed out, so they are drawn afresh before anything else uses them."""
        target, root = self._joint.target, summed_out(self._joint, labels) if labels else None
        coordinates = Coordinates(self.graph, target, smooth, effects(target), root=root)
        self.flights = Flights(self.graph, coordinates, only_nuts or _AIM)
        why = "it has a gradient" + ", and moving all such unknowns together did best in burn-in" * (not only_nuts)
        self.plans[NUTS] = [Update("NUTS block", why, smooth, self.flights.code), *labels, *others]
        # A funnel is never normal. And if other unknowns move, a fixed proposal would hold them back from rare states.
        if len(smooth) <= MOST_UNKNOWNS and not (only_nuts or coordinates.rescaled or others):
            self.independence = Independence(self.graph, coordinates)
            why = "the posterior is so near to normal that a proposal fitted to it did best in burn-in"
            self.plans[FITTED] = [Update("Metropolis block", why, smooth, self.independence.code), *labels]

    def _tidied(self, exact: list[Update]) -> list[Update]:
        """Fuse the nodes that the exact draws added. The density's own must stay as they are, for the blankets."""
        if len(derived := joined(update.needs for update in exact if len(update.sums))):
            graph, own = self.graph, self._joint.flow.nodes
            saved = [array[own] for array in (graph.kind, graph.start, graph.count)]
            Flow(graph, derived).settle()
            fuse(graph, derived, whole=joined(update.sums for update in exact))
            graph.kind[own], graph.start[own], graph.count[own] = saved
        return exact
