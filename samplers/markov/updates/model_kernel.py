"""A model's kernel: its sweeps, their trials in burn-in, and the account of which update each node got."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel
from samplers.markov.hamiltonian import Trajectory
from samplers.markov.nuts_block import DIVERGENT
from samplers.markov.updates.sweeps import NUTS, Sweeps
from samplers.markov.updates.trials import SHORTEST, Trials
from samplers.markov.updates.update import Update
from samplers.tape.machine import Tape
from samplers.tape.nodes import Nodes, joined
from samplers.targets.target import Target

_MOST_WATCHED = 60


def model_kernel(target: Target, burn_in: int, nuts_aim: float | None = None) -> Kernel:
    """`nuts_aim` is the acceptance to aim for, if the NUTS block is to be used without any trial."""
    if not target.names:
        return Kernel(target.graph, Tape([]), updates=lambda values: _described(target, []))
    sweeps = Sweeps(target, burn_in >= SHORTEST, nuts_aim)
    trials, nuts, independence = Trials(sweeps, _watched(target), burn_in), sweeps.nuts, sweeps.independence
    state = {f"widths {k}": update.widths.state for k, update in enumerate(sweeps.updates) if update.widths}
    state |= trials.state | (nuts.state if nuts else {}) | (independence.state if independence else {})

    def updates(values: Floats) -> list[tuple[str, str, str]]:
        plan = sweeps.plans[trials.plan(values)]
        if nuts and trials.plan(values) == NUTS and (count := Trajectory.at(values, nuts.trajectory).divergences):
            failed = f"; {count:,.0f} of its paths diverged in one chain, burn-in included"
            failed += ", but the answer does not rest on it alone" * (len(sweeps.plans) > 1)
            plan = [replace(plan[0], why=plan[0].why + failed), *plan[1:]]
        return _described(target, plan)

    # With the plain sweep to relieve it, the answer does not rest on NUTS alone, and a divergence is no finding.
    columns = {DIVERGENT: nuts.divergent} if nuts and len(sweeps.plans) == 1 else {}
    return Kernel(
        sweeps.graph,
        Tape(trials.sweep()),
        sweeps.refresh,
        tuple(trials.phases),
        state,
        columns=columns,
        updates=updates,
    )


def _watched(target: Target) -> Nodes:
    """The unknowns by which sweeps are compared: all of each short array, and a few of each long one."""
    assert target.model
    own = map(target.model.unknowns_in, target.model.arrays.values())
    chosen = joined(nodes if len(nodes) <= 15 else nodes[:: len(nodes) // 2] for nodes in sorted(own, key=len))
    return chosen[:_MOST_WATCHED]


def _described(target: Target, updates: Sequence[Update]) -> list[tuple[str, str, str]]:
    """(nodes, update, why), in the model's order."""
    assert target.model
    rows = []
    for array in target.model.arrays.values():
        own = target.model.unknowns_in(array)
        counts: Counter[tuple[str, str]] = Counter()
        for update in updates if len(own) else ():
            counts[update.name, update.why] += int(np.isin(own, update.moves).sum())
        rows += [(_part_of(array.name, count, len(own)), *how) for how, count in counts.items() if count]
        if drawn := int(sum(site.free.sum() for site in target.model.forward if site.array is array)):
            rows.append((_part_of(array.name, drawn, array.nodes.size), "drawn forwards", "no data depend on it"))
    return rows


def _part_of(name: str, count: int, size: int) -> str:
    return f"{name} ({count:,} of {size:,})" if count < size else name
