"""One chain: its values, its generator and its rows."""

import threading
import time
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence
from threadpoolctl import ThreadpoolController

from samplers.compiling import compiled
from samplers.draws import Chain, Floats, Sampling
from samplers.kernel import Kernel
from samplers.store import Store
from samplers.tape.calling import run
from samplers.tape.flow import Flow
from samplers.tape.machine import Tally, Tape, generator_address
from samplers.tape.nodes import Nodes
from samplers.targets.python import last_failure
from samplers.targets.target import Start, Target

_ITERATION, _DISCARDED, _HALTED = map(Tally.offset, ("iteration", "discarded", "halted"))


_one_hook = threading.Lock()  # the limit on BLAS is the whole process's
_blas = cache(ThreadpoolController)


def stream(seed: int, chain: int, purpose: int = 0) -> Generator:
    """Each chain's numbers depend on the seed and its own number alone. Starts and scouts have other `purpose`s."""
    return Generator(SFC64(SeedSequence(seed, spawn_key=(chain, purpose))))


@compiled
def _advance(
    sweep: int,
    values: Floats,
    generator: int,
    recording: tuple[int, Nodes, Floats, int, int],
    row: int,
    until: int,
    sweeps: int,
) -> tuple[int, int]:
    """Run at most `sweeps` sweeps, up to iteration `until`. Returns the rows now filled and the sweeps left over."""
    address = np.int64(values.ctypes.data)
    record, columns, rows, first, thin = recording
    while sweeps > 0 and values[_ITERATION] < until:
        sweeps -= 1
        run((sweep, address, generator))
        if values[_HALTED]:
            break
        if not values[_DISCARDED]:
            values[_ITERATION] += 1
            if values[_ITERATION] == first + row * thin:
                run((record, address, generator))
                for k in range(len(columns)):
                    rows[k, row] = values[columns[k]]
                row += 1
    return row, sweeps


@dataclass(frozen=True, eq=False)
class Plan:
    """What the chains of a run have in common."""

    target: Target
    kernel: Kernel
    columns: Nodes
    burn_in: int = 0
    thin: int = 1

    @cached_property
    def record(self) -> Tape:
        """Derived quantities are worked out only for the iterations that are stored."""
        flow = Flow(self.kernel.graph, self.columns)
        return Tape([replace(flow.code(flow.without(self.kernel.fresh)), work=0)])  # or thinning would sway tuning

    @property
    def first(self) -> int:
        """The first iteration that is stored. The first one after burn-in always is."""
        return self.burn_in % self.thin + 1

    def stretch(self, now: int, end: int) -> tuple[Tape, int]:
        """The sweep to run after iteration `now`, and the iteration at which its phase, burn-in or the run ends."""
        if phase := next((phase for phase in self.kernel.tuning if phase.until > now), None):
            return phase.sweep, min(end, phase.until)
        return self.kernel.sweep, min(end, self.burn_in) if now < self.burn_in else end

    def rows(self, iterations: int) -> int:
        return max(0, (iterations - self.first) // self.thin + 1)


class Walker:
    """One thread at a time may advance it. Any thread may read `chain`."""

    def __init__(self, plan: Plan, number: int, start: Start, generator: Generator) -> None:
        self.plan, self.number, self.start, self.generator = plan, number, start, generator
        self._record, graph = plan.record, plan.kernel.graph
        self.values = graph.values[: graph.size].copy()
        self.tally = Tally.at(self.values)
        self.store = Store(len(plan.columns))
        self.seconds = {"burn_in": 0.0, "sampling": 0.0}
        self.error: str | None = None
        self.still = threading.Lock()  # whoever holds it sees the chain between two sweeps
        if start:
            self.values[plan.target.unknowns] = [start[name] for name in plan.target.names]
        plan.kernel.begin(self.values, generator)
        self.publish()

    @property
    def iteration(self) -> int:
        return int(self.tally.iteration)

    def advance(self, sweeps: int, end: int) -> None:
        """Run at most `sweeps` sweeps, and not past iteration `end`."""
        with self.still:
            self._sweep(sweeps, end)

    def _sweep(self, sweeps: int, end: int) -> None:
        plan, generator = self.plan, generator_address(self.generator)
        recording = self._record.address, plan.columns, self.store.reserve(plan.rows(end)), plan.first, plan.thin
        while sweeps > 0 and self.iteration < end and not self.error:
            began, now = time.thread_time(), self.iteration
            if now == plan.burn_in and now and not self.tally.discarded:  # the acceptance rate begins afresh
                self.tally.accepted = self.tally.proposed = 0
            sweep, until = plan.stretch(now, end)
            self.store.rows, sweeps = _advance(
                sweep.address, self.values, generator, recording, self.store.rows, until, sweeps
            )
            if self.tally.halted:
                self.error = last_failure() if self.tally.halted < 0 else plan.kernel.failure(self.values)
            if self.iteration > now:
                self._end_phases()
            self.seconds["burn_in" if now < plan.burn_in else "sampling"] += time.thread_time() - began
        self.publish()

    def _end_phases(self) -> None:
        for phase in self.plan.kernel.tuning:
            if phase.then and phase.until == self.iteration:
                with _one_hook, _blas().limit(limits=1):  # its threads would change the rounding, and so the draws
                    phase.then(self.values)

    def publish(self) -> None:
        """Freeze what other threads may read: `chain`, and the `latest` values for explaining the last step."""
        plan, tally, witness = self.plan, self.tally, self.plan.kernel.witness
        seen = witness is not None and tally.non_finite
        sampling = Sampling(
            self.start,
            self.iteration,
            sum(self.seconds.values()),
            float(tally.accepted / tally.proposed) if tally.proposed else 1.0 if self.iteration else None,
            int(tally.proposed),
            plan.kernel.band,
            int(tally.non_finite),
            plan.target.named(self.values[plan.kernel.graph.elements(witness)]) if seen else None,
            self.error,
            **plan.kernel.remarks(self.values),
        )
        self.latest = self.values.copy() if plan.kernel.explain and (self.iteration or tally.proposed) else None
        warmup = plan.rows(plan.burn_in) if plan.kernel.tuning else 0
        self.chain = Chain(self.number, self.store.filled, warmup, plan.first, plan.thin, sampling, self.store.lineage)
