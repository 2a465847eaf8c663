"""A run is a handle on chains that are being sampled. The window, the command line and the library share it."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import psutil

from samplers.chains import scouts
from samplers.chains.starts import starts_for
from samplers.chains.walker import Plan, Walker, stream
from samplers.draws import Draws, MissedMode
from samplers.errors import InputError
from samplers.methods import method_for, read_options
from samplers.running.monitors import monitored
from samplers.running.settings import Settings
from samplers.running.workers import Workers, cores
from samplers.steps import Step
from samplers.targets.target import Start, Target

DEFAULT_BURN_IN = 1000


class TooLarge(InputError):
    """The draws would not fit in memory. They would if only every `thin`-th were stored."""

    def __init__(self, needed: float, free: float, thin: int) -> None:
        sizes = f"{needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free"
        super().__init__(f"This run needs {sizes}. It would fit with thinning of {thin:,}.")
        self.thin = thin


class Run:
    """It is made paused, and must be closed. Control it from one thread at a time; `snapshot` is safe from any.

    With `mend_starts`, a start that doesn't suit the target is replaced instead of refused.
    """

    def __init__(self, target: Target, settings: Settings, mend_starts: bool = False, threads: int = 0) -> None:
        began = time.thread_time()
        self.method = method_for(target, settings.sampler, settings.options)
        self.target = target = target.simulation() if self.method.simulates else target
        self._settings = settings
        self.missed: tuple[MissedMode, ...] | None = None
        usual = 0 if self.method.independent else DEFAULT_BURN_IN
        self.burn_in = usual if settings.burn_in is None else settings.burn_in
        kernel = self.method.build(target, read_options(self.method, settings.options), self.burn_in)
        columns = monitored(settings.monitor or target.monitors, target)
        columns |= kernel.columns
        self.names = tuple(columns)
        self.plan = Plan(target, kernel, np.array([*columns.values()], np.int32), self.burn_in, settings.thin)
        self._require_room(len(settings.chains), self.burn_in + settings.draws, held=0)

        self._starts = starts_for(target)
        starts = {} if self.method.independent else settings.starts or _numbered(target.inits, settings.chains)
        starts = {number: self._mended(number, start) if mend_starts else start for number, start in starts.items()}
        self._settings = replace(settings, starts={number: start for number, start in starts.items() if start})
        walkers = [self._walker(number, starts.get(number, {})) for number in settings.chains]
        # A Python function holds the GIL, and may not be re-entrant.
        threads = 1 if target.python else threads or cores()
        self._workers = Workers(min(threads, max(len(walkers), 4)), self.burn_in + settings.draws)
        for walker in walkers:
            self._workers.put(walker.number, walker)
        self._setup_seconds = time.thread_time() - began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> Settings:
        """Settings that would make this run again as it now stands, with every start spelt out."""
        starts = {walker.number: walker.start for walker in self.walkers}
        return replace(self._settings, chains=tuple(starts), starts=starts, draws=self.planned - self.burn_in)

    @property
    def walkers(self) -> list[Walker]:
        return self._workers.walkers

    @property
    def planned(self) -> int:
        """The iteration at which every chain will stop."""
        return self._workers.end

    @property
    def running(self) -> bool:
        return self._workers.running

    @property
    def finished(self) -> bool:
        return self._workers.finished

    @property
    def timing(self) -> dict[str, float]:
        """CPU seconds, over all threads."""
        spent = {stage: sum(walker.seconds[stage] for walker in self.walkers) for stage in ("burn_in", "sampling")}
        return {f"{stage}_cpu_s": seconds for stage, seconds in {"setup": self._setup_seconds, **spent}.items()}

    def snapshot(self) -> Draws:
        """Every row so far, burn-in included. Nothing is copied."""
        chains, notes = tuple(walker.chain for walker in self.walkers), self.target.notes
        notes += tuple(
            f"No {name} was given, so this was used: {value}" for name, value in self.plan.kernel.chosen.items()
        )
        draws = Draws(self.names, chains, self.method.independent, notes)
        if missed := self.missed:
            self.missed = tuple(mode for mode in missed if not mode.reached_by(draws.kept(self.burn_in))) or None
        return replace(draws, missed=self.missed)

    def last_step(self, number: int, shown: Sequence[str]) -> Step | None:
        """What chain `number` just did, drawn in the plane of the first two variables that are `shown`."""
        values = next((walker.latest for walker in self.walkers if walker.number == number), None)
        return None if values is None or not self.plan.kernel.explain else self.plan.kernel.explain(values, shown)

    def updates(self) -> list[tuple[str, str, str]]:
        """For a model: (nodes, their update, why). Chains choose in burn-in, so each may add rows of its own."""
        rows = (row for walker in self.walkers[:8] for row in self.plan.kernel.updates(walker.values))
        return list({row[:2]: row for row in rows}.values())

    @property
    def scouting_objection(self) -> str | None:
        return "Only Markov chains can miss a mode." if self.method.independent else scouts.objection(self.target)

    def scout(self) -> tuple[MissedMode, ...]:
        """Search for mass that the chains have not reached. It may take seconds. Later snapshots carry the answer."""
        if objection := self.scouting_objection:
            raise InputError(f"Missed modes cannot be looked for. {objection}")
        self.missed = scouts.search(self.target, self.kept(), self.walkers, self._settings.seed)
        return self.missed

    def kept(self) -> Draws:
        return self.snapshot().kept(self.burn_in)

    def failures(self) -> list[str]:
        stopped = (walker for walker in self.walkers if walker.error)
        return [f"Chain {each.number} stopped after {each.iteration:,} iterations. {each.error}" for each in stopped]

    def resume(self) -> None:
        self._workers.set(running=True)

    def pause(self) -> None:
        self._workers.set(running=False)

    def step(self) -> None:
        """Pause, and let each chain make one more iteration."""
        if self._workers.running or self.finished:
            self.pause()
        self._workers.set(running=False, steps=1)

    def set_pace(self, per_second: float | None) -> None:
        """Iterations a second for each chain. None is full speed."""
        self._workers.set(pace=per_second or math.inf)

    def extend(self, iterations: int) -> None:
        self._require_room(len(self.walkers), self.planned + iterations, self._held())
        self._workers.set(end=self.planned + iterations)

    def wait(self, timeout: float | None = None) -> bool:
        """Until the run has finished, or has come to rest after a pause or a step. False if the time ran out."""
        return self._workers.wait(timeout)

    def start_chain(self, start: Start | None = None, number: int | None = None) -> int:
        """Add a chain, or begin chain `number` again. Values that `start` leaves out are found."""
        chains = self.settings.chains
        number = number or max(chains, default=0) + 1
        count = len(replace(self._settings, chains=tuple({*chains, number})).chains)
        self._require_room(count, self.planned, self._held())
        self._workers.put(number, self._walker(number, start or {}))
        self.missed = None
        return number

    def remove_chain(self, number: int) -> None:
        self._workers.put(number, None)

    def close(self) -> None:
        """Stop the threads. The draws stay."""
        self._workers.close()

    def _walker(self, number: int, given: Start) -> Walker:
        seed, others = self._settings.seed, [start for _, start in sorted(self._settings.starts.items())]
        start = {} if self.method.independent else self._starts.complete(given, others, stream(seed, number, 1))
        return Walker(self.plan, number, start, stream(seed, number))

    def _mended(self, number: int, start: Start) -> Start:
        known = {name: value for name, value in start.items() if name in self.target.places}
        try:
            return known and self._starts.complete(known, (), stream(self._settings.seed, number, 1))
        except InputError:
            return {}

    def _held(self) -> int:
        return sum(walker.chain.values.nbytes for walker in self.walkers)

    def _require_room(self, chains: int, iterations: int, held: int) -> None:
        """Diagnostics need the room of a few more columns."""
        needed = 8 * chains * (len(self.names) + 4) * self.plan.rows(iterations)
        free = 0.8 * psutil.virtual_memory().available + held - 8 * chains * self.plan.kernel.graph.size
        if free <= 0:
            raise InputError(f"{chains:,} chains of so large a model do not fit in memory. Run fewer at a time.")
        if needed > free:
            thin = self.plan.thin * needed / free
            magnitude = 10 ** math.floor(math.log10(thin))
            raise TooLarge(needed, free, math.ceil(thin / magnitude) * magnitude)


def _numbered(inits: Sequence[Start], chains: Sequence[int]) -> dict[int, Start]:
    """One for each chain, if there are as many. Otherwise they are those of chains 1, 2, ... of the whole run."""
    return dict(zip(chains, inits, strict=True) if len(inits) == len(chains) > 1 else enumerate(inits, 1))
