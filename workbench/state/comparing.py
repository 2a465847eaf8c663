"""A pinned run, and the efficiency by which it is compared with the next."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from samplers.diagnostics import Summary
from samplers.draws import Draws
from samplers.errors import InputError
from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.targets.source import Source
from samplers.targets.target import Target
from workbench.background import Background

_TIMED = 0.06  # CPU seconds


def seconds_per_iteration(target: Target, settings: Settings, stop: threading.Event) -> float:
    """Of a spare chain at full speed. A run's own clock would mostly measure its pace, or its overheads."""
    spare = replace(settings, chains=settings.chains[:1], draws=10**10, thin=10**7)
    try:
        with Run(target, spare, threads=1) as run:
            run.resume()
            while not (run.wait(0.01) or stop.is_set()) and run.timing["sampling_cpu_s"] < _TIMED:
                pass
    except InputError:
        return math.nan
    iterations = sum(walker.iteration - run.burn_in for walker in run.walkers)
    return run.timing["sampling_cpu_s"] / iterations if iterations > 0 else math.nan


@dataclass(eq=False)
class Record:
    """What is compared of a run."""

    facts: Mapping[str, str]  # what was run
    ess_per_draw: Mapping[str, float]
    seconds: float = math.nan  # for one iteration of one chain

    def ess_per_second(self, name: str) -> float:
        return self.ess_per_draw.get(name, math.nan) / self.seconds


def facts_of(run: Run, title: str) -> dict[str, str]:
    given = {option.label: run.settings.options.get(option.name, option.default) for option in run.method.options}
    unset = {option.label: run.plan.kernel.chosen.get(option.name, option.unset) for option in run.method.options}
    values = {label: unset[label] if value is None else value for label, value in given.items()}
    values |= {constant.name: constant.value for constant in run.target.constants}
    texts = {name: value if isinstance(value, str) else f"{value:.6g}" for name, value in values.items()}
    return {"Example": title or "your own", "Sampler": run.method.title, **texts}


def ess_per_draw(summary: Summary | None, kept: Draws) -> dict[str, float]:
    """Draws that thinning left out are counted too, because they had to be made."""
    if summary is None or not kept.chains or not any(summary.draws):
        return {}
    used = sum(summary.draws) if kept.weighted else min(summary.draws) * len(summary.draws)
    return {name: row.ess_bulk / (max(used, 1) * kept.chains[0].step) for name, row in summary.variables.items()}


class Comparison:
    """Runs are timed, one at a time, only while one is pinned."""

    def __init__(self) -> None:
        self.draws: Draws | None = None  # the pinned run's kept draws
        self.pinned: Record | None = None
        self.source: Source | None = None  # of the project in which it was pinned, as that was opened
        self.seconds = math.nan  # for one iteration of the run on screen
        self._worker: Background[float] = Background("timing")
        self._stop = threading.Event()
        self._timed: Run | None = None
        self._timing_the_pinned = False

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def pin(self, run: Run, kept: Draws, record: Record, source: Source) -> None:
        self.source = source
        self.draws, self.pinned = replace(kept, chains=tuple(filter(len, kept.chains))), record
        self._time(run)
        self._timing_the_pinned = True

    def unpin(self) -> None:
        self._abandon()
        self.draws = self.pinned = self.source = self._timed = None

    def poll(self, run: Run | None) -> None:
        if self.pinned and (seconds := self._worker.take()) is not None:
            self.seconds = seconds
            if self._timing_the_pinned:
                self.pinned.seconds, self._timing_the_pinned = seconds, False
        if self.pinned and run and run is not self._timed and not self._timing_the_pinned:
            self._time(run)

    def close(self) -> None:
        self._abandon()
        self._worker.close()

    def _time(self, run: Run) -> None:
        self._abandon()
        self._timed, self.seconds, self._stop = run, math.nan, threading.Event()
        self._worker.submit(partial(seconds_per_iteration, run.target, run.settings, self._stop))

    def _abandon(self) -> None:
        self._stop.set()
        self._worker.cancel()
