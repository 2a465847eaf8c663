"""Which update each unknown of a model gets, and the ways in which those can make up a sweep."""

import numpy as np

from samplers.errors import InputError
from samplers.markov.coordinates import Coordinates, effects
from samplers.markov.flights import Flights
from samplers.markov.updates.conjugate import conjugate_updates
from samplers.markov.updates.enumeration import enumerations
from samplers.markov.updates.gaussian import gaussian_updates
from samplers.markov.updates.independence import MOST_UNKNOWNS, Independence
from samplers.markov.updates.slicing import paired_slices, rescalings, single_slices
from samplers.markov.updates.update import Joint, Update, sweep_code
from samplers.tape.calling import run
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.tape.graph import Nodes
from samplers.tape.machine import Operation, Tally, Tape
from samplers.targets.bugs.roles import free, joined
from samplers.targets.gradients import rough
from samplers.targets.target import Target

PLAIN, RESCALED, NUTS, FITTED = range(4)


@Operation
def call(tape: Tape) -> None:
    run(tape)


@Operation
def now_and_then(period: float, tape: Tape, tally: Tally) -> None:
    if tally.iteration % period == period - 1:
        run(tape)


def smooth_unknowns(target: Target) -> Nodes:
    """Those that a gradient can move: continuous, free of constraints, and with no jump in the density."""
    assert target.model
    singles = joined(site.rows[free(site)] for site in target.model.sampled if not site.law.family.constraint)
    singles = np.intersect1d(singles, target.unknowns[~target.whole])
    return singles[~rough(Flow(target.graph, joined([[target.log_density], singles])))[singles]]


class Sweeps:
    """`plans` always has PLAIN, or else NUTS. The others are there only if there is time for `trying` them."""

    def __init__(self, target: Target, trying: bool, only_nuts: float | None) -> None:
        joint = self._joint = Joint(target)
        self.graph, blocks = joint.graph, list(gaussian_updates(joint))
        exact: list[Update] = [*blocks, *conjugate_updates(joint), *enumerations(joint, blocks)]
        self._tidy(exact)
        hard, smooth = np.setdiff1d(target.unknowns, joined(update.moves for update in exact)), smooth_unknowns(target)
        tied = (
            part for site in joint.model.constrained for part in site.split(np.isin(site.rows, hard).any(axis=1))[0]
        )
        always = [*(update for site in tied for update in paired_slices(joint, site))]
        always += single_slices(joint, np.setdiff1d(np.intersect1d(hard, joint.singles), smooth))

        self.plans: dict[int, list[Update]] = {}
        if not only_nuts:
            try:
                self.plans[PLAIN] = [*single_slices(joint, np.intersect1d(hard, smooth)), *always, *exact]
            except InputError:  # each depends on too many of the others to be updated by itself
                only_nuts = 0.8
        if trying and not only_nuts and (extra := [*rescalings(joint, joined(block.moves for block in blocks))]):
            self.plans[RESCALED] = self.plans[PLAIN] + extra
        self.flights: Flights | None = None
        self.independence: Independence | None = None
        if only_nuts or (trying and np.isin(hard, smooth).any()):
            self._add_blocks(
                smooth, always + [each for each in exact if not np.isin(each.moves, smooth).all()], only_nuts
            )

        self.updates = list(dict.fromkeys(update for plan in self.plans.values() for update in plan))
        flow = Flow(
            self.graph, joined(nodes for each in self.updates for nodes in (each.needs, each.leaves, each.moves))
        )
        self.codes = {number: sweep_code(flow, plan) for number, plan in self.plans.items()}
        self.refresh = Tape([flow.code(flow.without(flow.descendants(flow.nodes[self.graph.is_random(flow.nodes)])))])
        self._add_backups()

    def _add_backups(self) -> None:
        """Each sweep has places where it sticks, which a short trial can miss. So another relieves it now and then."""
        wanted = {NUTS: RESCALED if RESCALED in self.plans else PLAIN, FITTED: NUTS, PLAIN: RESCALED}
        self.backups = {plan: backup for plan, backup in wanted.items() if {plan, backup} <= self.plans.keys()}
        self.periods = self.graph.variables(4, 1e15)
        for plan, backup in self.backups.items():
            relief = Tape([call(self.refresh), *self.codes[backup], call(self.refresh)])
            self.codes[plan].append(now_and_then(self.periods[plan], relief))

    def _add_blocks(self, smooth: Nodes, others: list[Update], only_nuts: float | None) -> None:
        target = self._joint.target
        coordinates = Coordinates(self.graph, target, smooth, effects(target))
        self.flights = Flights(self.graph, coordinates, only_nuts or 0.8)
        why = "it has a gradient" + ", and moving all such unknowns together did best in burn-in" * (not only_nuts)
        self.plans[NUTS] = [Update("NUTS block", why, smooth, self.flights.code), *others]
        if len(smooth) <= MOST_UNKNOWNS and not only_nuts and not coordinates.rescaled:  # a funnel is never normal
            self.independence = Independence(self.graph, coordinates)
            why = "the posterior is so near to normal that a proposal fitted to it did best in burn-in"
            self.plans[FITTED] = [Update("Metropolis block", why, smooth, self.independence.code), *others]

    def _tidy(self, exact: list[Update]) -> None:
        """Fuse the nodes that the exact draws added. The density's own must stay as they are, for the blankets."""
        if len(derived := joined(update.needs for update in exact if len(update.sums))):
            graph, own = self.graph, self._joint.flow.nodes
            saved = [array[own] for array in (graph.kind, graph.start, graph.count)]
            Flow(graph, derived).settle()
            fuse(graph, derived, whole=joined(update.sums for update in exact))
            graph.kind[own], graph.start[own], graph.count[own] = saved
