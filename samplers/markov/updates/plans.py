"""A model's kernel."""

from collections.abc import Sequence

import numpy as np

from samplers.kernel import Kernel
from samplers.markov.flights import DIVERGENT
from samplers.markov.updates.sweeps import NUTS, Sweeps
from samplers.markov.updates.trials import SHORTEST, Trials
from samplers.markov.updates.update import Update
from samplers.tape.graph import Nodes
from samplers.tape.machine import Tape
from samplers.targets.bugs.roles import free, joined
from samplers.targets.expressions import expand
from samplers.targets.target import Target

_MOST_WATCHED = 60


def model_kernel(target: Target, burn_in: int, only_nuts: float | None = None) -> Kernel:
    """`only_nuts` is the acceptance to aim for, if the NUTS block is to be used without any trial."""
    if not target.names:
        return Kernel(target.graph, Tape([]), updates=lambda values: _described(target, []))
    sweeps = Sweeps(target, burn_in >= SHORTEST, only_nuts)
    trials, flights, independence = Trials(sweeps, _watched(target), burn_in), sweeps.flights, sweeps.independence
    state = {f"widths {k}": update.scales.state for k, update in enumerate(sweeps.updates) if update.scales}
    state |= trials.state | (flights.state if flights else {}) | (independence.state if independence else {})
    columns = {}
    if flights:
        known = {"plan": trials.choice, "divergent": flights.divergent}
        columns[DIVERGENT] = int(expand(sweeps.graph, f"(plan == {NUTS}) * divergent", known))
    return Kernel(
        sweeps.graph,
        Tape(trials.sweep()),
        sweeps.refresh,
        tuple(trials.phases),
        state,
        columns=columns,
        updates=lambda values: _described(target, sweeps.plans[trials.plan(values)]),
    )


def _watched(target: Target) -> Nodes:
    """The unknowns by which sweeps are compared: all of each short array, and a few of each long one."""
    assert target.model
    own = (
        joined(site.rows[free(site)] for site in target.model.sampled if site.array is array)
        for array in target.model.arrays.values()
    )
    chosen = joined(nodes if len(nodes) <= 15 else nodes[:: len(nodes) // 2] for nodes in sorted(own, key=len))
    return chosen[:_MOST_WATCHED]


def _described(target: Target, updates: Sequence[Update]) -> list[tuple[str, str, str]]:
    """(nodes, update, why), in the model's order."""
    assert target.model
    rows = []
    for array in target.model.arrays.values():
        own = joined(site.rows[free(site)] for site in target.model.sampled if site.array is array)
        for update in updates if len(own) else ():
            if count := int(np.isin(own, update.moves).sum()):
                rows.append(
                    (array.name + f" ({count:,} of {len(own):,})" * (count < len(own)), update.name, update.why)
                )
        if drawn := int(sum(free(site).sum() for site in target.model.forward if site.array is array)):
            part = f" ({drawn:,} of {array.nodes.size:,})" * (drawn < array.nodes.size)
            rows.append((array.name + part, "drawn forwards", "no data depend on it"))
    return rows
