"""The project as it is being edited, and the run that follows it."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, islice
from typing import Any

from PySide6.QtCore import QObject, Signal

from samplers.cancelling import Cancelled
from samplers.chains.walker import Walker
from samplers.errors import InputError
from samplers.lessons import Exact
from samplers.project import Project
from samplers.running.run import Run
from samplers.running.settings import read_start
from samplers.saving import Work
from samplers.targets.source import Source
from samplers.targets.target import Start
from workbench.scene import Truth
from workbench.state.building import Built, Mending, Understood, build
from workbench.state.errands import Errands
from workbench.state.open_runs import OpenRuns
from workbench.state.preparing import Preparation
from workbench.state.stakes import Stakes

PACES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 100_000, 1_000_000, None)  # None: full speed
SLOW_PACE = 5  # the fastest at which single steps can be followed
_LONGEST_TUNING = 5  # seconds that the pace may make a burn-in last, when a change of sampler has lengthened it
_LULL = 0.15  # seconds from one run's arrival until an edit counts as a lone one
_CANCELLED = InputError("The set-up was cancelled. Press Restart to begin it again.")
_UNTRUSTED = "The Python file has not been run. If you trust it, press Run the file."


def _notch(pace: float) -> int | None:
    """The slowest pace that is at least as fast."""
    return next(each for each in PACES if each is None or each >= pace)


class Runner(QObject):
    """An edit changes `project` at once. `run` follows when it has been built, or stays as it is if that fails."""

    loaded = Signal()  # another project altogether
    reverted = Signal()  # the project is the run's again
    changed = Signal()  # the project, the run, an error, the pace, or whether it is playing

    def __init__(self) -> None:
        super().__init__()
        self.project = self.original = Project()  # as it is now, and as it was loaded
        self.run: Run | None = None
        self.truth: Truth | None = None  # of the run's target
        self.exact: Mapping[str, Exact] = {}  # those of the lesson's answers that hold for the run
        self.understood: Understood | None = None  # the latest source that had no error
        self.error: InputError | None = None  # why the run is not that of the project
        self.target_failed = False  # whether that error is in the target, and not in the settings
        self.refusal: InputError | None = None  # why the run was not made longer
        self._refused_draws = 0
        self.start_refusal: InputError | None = None  # why the last chain that was asked for did not start
        self.playing = True
        self.stepped = False  # whether it was paused by a step
        self.pace: int | None = None
        self.held = False  # build nothing yet: the samplers are being compiled
        self.made_from = self.project  # what the run was built from
        self.saved: Work | None = None  # draws that the next run is to take up
        self.stakes = Stakes()
        self.waiting: list[Callable[[], None]] = []  # changes that would cost precious draws, until the user agrees
        self.ask: Callable[[Callable[[], object]], object] = lambda go: go()  # whether the project may be replaced
        self._untrusted = False
        self._errands = Errands("runner")
        self.preparation: Preparation | None = None  # of the run that is being built
        self._adopted_at = 0.0
        self._wanted = self._typed = self._mend_starts = False
        self._new_inits = False  # whether the inits are yet to set the number of chains
        self._fresh = True  # no run has been made of this project yet
        self._open = OpenRuns()  # only the errands' thread touches it

    @property
    def busy(self) -> bool:
        return self._wanted or self._errands.busy

    @property
    def stale(self) -> bool:
        """Whether the run on screen is an earlier one, because the project has an error."""
        return self.error is not None and self.run is not None

    @property
    def slow(self) -> bool:
        """Whether the user is watching single steps."""
        unhurried = self.pace is not None and self.pace <= SLOW_PACE
        return self.run is not None and (self.stepped or (unhurried and not self.run.finished))

    @property
    def in_step(self) -> bool:
        """Whether the run is that of the project as it now stands."""
        return self.run is not None and not (
            self._wanted or self.preparation or self.error or self._request in self.waiting
        )

    @property
    def walkers(self) -> list[Walker]:
        return self.run.walkers if self.run else []

    @property
    def can_slide(self) -> bool:
        """Sliders wait while typing has broken the text, but not if one of them has: it must be able to go back."""
        return self.understood is not None and not (self._typed and self.target_failed)

    @property
    def wanted_draws(self) -> int:
        """The length that was last asked for, even if it was refused."""
        return self._refused_draws if self.refusal else self.project.settings.draws

    @property
    def _own_run(self) -> Run | None:
        """None while the run on screen is another project's, whose starts and length must not pass to this one."""
        return None if self._fresh and self.busy else self.run

    def load(self, project: Project, saved: Work | None = None, trusted: bool = True) -> None:
        """With `saved`, the run is paused where that left off. Python code that is not `trusted` is not run."""
        self.stakes.settling(self.walkers)()
        self.saved, self._untrusted, self.waiting = saved, not trusted, []
        self.project, self.playing, self.understood = project, True, None
        self._typed, self.error, self._new_inits = True, None, False
        self.original, self.stepped, self._fresh = project, False, True
        self.pace = _notch(project.lesson.pace or math.inf)
        self._request(mend_starts=False)
        self.loaded.emit()

    def unload(self) -> None:
        """Have no project and no run."""
        self._abandon()
        self._errands.submit(self._open.close)
        self.project = self.original = self.made_from = Project()
        self.waiting, self.exact = [], {}
        self.run = self.truth = self.understood = self.saved = self.error = self.refusal = self.start_refusal = None
        self.loaded.emit()
        self.changed.emit()

    def cancel(self) -> None:
        """Give up the set-up that is under way."""
        self._abandon()
        self.error, self.target_failed = _CANCELLED, False
        self.changed.emit()

    def drop_old_error(self) -> None:
        """During a slow set-up, an earlier text's mistake would seem not to have been mended."""
        if self.error and self.preparation and self.preparation.slow:
            self.error = None
            self.changed.emit()

    def go_ahead(self) -> None:
        """Make the changes that are waiting."""
        waiting, self.waiting = self.waiting, []
        if self._request in waiting:
            self.stakes.settling(self.walkers)()
        for change in waiting:
            change()
        self.changed.emit()

    def back_out(self) -> None:
        """Drop the changes that are waiting."""
        waiting, self.waiting = self.waiting, []
        if self.run and self._request in waiting:
            settings = replace(self.run.settings, burn_in=self.project.settings.burn_in)
            self.project = replace(self.made_from, settings=settings)
            self.reverted.emit()
        self.changed.emit()

    def type_source(self, source: Source, reload: bool = False) -> None:
        """The starts stay those from before the typing: a half-typed target must not leave its own behind.

        But a model's inits take their place.
        """
        before = self.project.source
        self._new_inits |= source.inits != before.inits
        if source.inits or before.inits:
            self._note(starts={})
        self.project, self._typed = replace(self.project, source=source), True
        self.understood, self._untrusted = (None, False) if reload else (self.understood, self._untrusted)
        self._request()

    def slide(self, name: str, value: float) -> None:
        """Retype a constant, unless the text has just been broken by typing."""
        source = self.project.source
        with suppress(InputError):
            self.project = replace(self.project, source=source.with_constant(source.constants(), name, value))
            self._typed = False
            self.restart()

    def restart(self, **settings: Any) -> None:
        """Begin again from the starts on screen, with any changes to the `Settings`."""
        if self.run and self.in_step and not self.run.method.independent:
            self._note(starts=self.run.settings.starts)
        self._note(**settings)
        self._request()

    def set_sampler(self, name: str, options: Mapping[str, str | float]) -> None:
        self.restart(sampler=name, options=options)

    def set_burn_in(self, iterations: int) -> None:
        """For the next run, which tunes for that long. This one goes on as it is."""
        self._note(burn_in=iterations)

    def set_draws(self, draws: int) -> None:
        """Move the end of the run, unless the chains have passed it."""
        run = self.run
        if not run or self.busy or self.error or any(each.iteration > run.burn_in + draws for each in run.walkers):
            self.restart(draws=draws)
        else:
            self._extend(run, run.burn_in + draws - run.planned)

    def run_more(self, iterations: int | None = None) -> None:
        """By default, as many again."""
        if run := self._own_run:
            self._extend(run, iterations or max(run.planned - run.burn_in, 100))
            self.play(self.playing or self.refusal is None)

    def play(self, playing: bool) -> None:
        self.playing, self.stepped = playing, self.stepped and not playing
        if self.run:
            self.run.resume() if playing else self.run.pause()
        self.changed.emit()

    def step(self) -> None:
        self.playing, self.stepped = False, True
        if self.run:
            self.run.step()
        self.changed.emit()

    def set_pace(self, pace: int | None) -> None:
        self.pace = pace
        if self.run:
            self.run.set_pace(pace)
        self.changed.emit()

    def start_chain(self, start: Start, number: int | None = None) -> None:
        """Add a chain, or begin chain `number` again. The others go on."""
        self._change_chains(lambda run: run.start_chain(start, number), [number])

    def move_start(self, number: int, values: Start) -> None:
        """Variables that `values` leaves out start where they did."""
        self._change_chains(
            lambda run: run.start_chain({**run.settings.starts.get(number, {}), **values}, number), [number]
        )

    def type_start(self, text: str, number: int | None = None) -> None:
        """As `move_start`, or without a number as `start_chain`, from text such as `x=1, y=2`."""
        try:
            self.move_start(number, read_start(text)) if number else self.start_chain(read_start(text))
        except InputError as error:
            self.start_refusal = error.with_traceback(None)
            self.changed.emit()

    def remove_chain(self, number: int) -> None:
        self._change_chains(lambda run: run.remove_chain(number), [number])

    def set_chain_count(self, wanted: int) -> None:
        if (run := self._own_run) and not self.error:
            self._change_chains(partial(_recount, wanted), run.settings.chains[wanted:])
        else:
            have = self.project.settings.chains
            self.restart(chains=(*have, *islice(count(max(have, default=0) + 1), wanted))[:wanted])

    @property
    def about_to_restart(self) -> bool:
        """Whether a lone edit has only just been made. The edits of a slider in motion follow too closely to count."""
        return bool(self.preparation and self.preparation.young and self.preparation.began > self._adopted_at + _LULL)

    def poll(self) -> None:
        self._errands.poll()
        self._build_if_wanted()

    def close(self) -> None:
        self.held = True
        self._abandon()
        self._errands.close()
        self._open.close()

    def _abandon(self) -> None:
        if self.preparation:
            self.preparation.cancelled = True
        self._errands.forget()
        self._wanted, self.preparation = False, None

    def _note(self, **settings: Any) -> None:
        self.project = replace(self.project, settings=replace(self.project.settings, **settings))

    def _request(self, mend_starts: bool = True) -> None:
        """A project's own starts are refused if they are invalid. Those that an edit has spoilt are replaced."""
        self._mend_starts = mend_starts
        self.error = None if self.error is _CANCELLED else self.error
        if not self.stakes.high(self.walkers):
            self._wanted, self.refusal, self.start_refusal, self.waiting = True, None, None, []
            self._build_if_wanted()
        else:
            self.waiting = [self._request]
        self.changed.emit()

    def _build_if_wanted(self) -> None:
        """One at a time, and then only the latest, so that a slider in motion still gets its answers."""
        if self._wanted and self.preparation:
            self.preparation.superseded = True
        if not self._wanted or self.preparation or self.held:
            return
        self._wanted, self.preparation, project = False, Preparation(), self.project
        if self.saved and _apart_from_burn_in(self.saved.project) != _apart_from_burn_in(project):
            self.saved = None
        untuned = not self._fresh and self.run is not None and not self.run.plan.kernel.tuning
        mending = Mending(untuned, self._mend_starts, self._new_inits)
        job = partial(build, project, self.original, self.understood, mending, self.saved)
        if self._untrusted and project.source.python:
            job = partial(Built, error=InputError(_UNTRUSTED))
        self._errands.submit(
            partial(self._open.build, partial(self.preparation.do, job)), partial(self._adopt, project)
        )

    def _adopt(self, project: Project, built: Built | InputError) -> None:
        assert isinstance(built, Built)
        self.preparation, error = None, None if isinstance(built.error, Cancelled) else built.error
        self.understood, self._adopted_at = built.understood or self.understood, time.monotonic()
        if built.run and built.understood:
            self._allow_for_tuning(built.run)
            self.run, self.truth, self.exact = built.run, built.understood.truth, built.exact
            if self.run.method.name == "composition":  # it draws from the prior, and the truth is the posterior's
                self.truth = None
            self._fresh &= self._wanted
            self.made_from = project
            if self._new_inits and project.source.inits == self.project.source.inits:
                self._new_inits = False
                self._note(chains=self.run.settings.chains)
            self.run.set_pace(self.pace)
            if self.saved:
                self.playing = self.run.finished  # paused, if there is anything to pause
                self.stakes.settling(self.walkers)()
            if self.playing:
                self.run.resume()
            self._errands.submit(partial(self._open.close, before=self.run))
        self.saved = None if built.understood and not isinstance(built.error, Cancelled) else self.saved
        if not self._wanted:
            unexpected = InputError(f"This could not be built, through a fault in the program: {error!r}")
            self.error = error if error is None or isinstance(error, InputError) else unexpected
            self.target_failed = built.understood is None
        self.changed.emit()
        if error and not isinstance(error, InputError):
            raise error

    def _allow_for_tuning(self, new: Run) -> None:
        """A sampler that begins to tune has been given a long burn-in. Keep that, but spare the user the wait."""
        old = self.run
        if self._fresh or not old or old.plan.kernel.tuning or not new.plan.kernel.tuning:
            return
        self._note(burn_in=max(new.burn_in, self.project.settings.burn_in or 0))
        if self.pace and self.playing:
            self.pace = _notch(max(self.pace, new.burn_in / _LONGEST_TUNING))

    def _extend(self, run: Run, iterations: int) -> None:
        try:
            run.extend(iterations)
            self._note(draws=run.planned - run.burn_in)
            self._wanted |= self.preparation is not None  # the run that is being built is too short
            self.refusal = None
        except InputError as error:
            self.refusal, self._refused_draws = error.with_traceback(None), run.planned + iterations - run.burn_in
        self.changed.emit()

    def _change_chains(self, change: Callable[[Run], object], ended: Sequence[int | None]) -> None:
        """`ended` has the numbers of the chains whose draws it costs."""
        if not (run := self._own_run):
            return
        submit = partial(self._errands.submit, partial(change, run), partial(self._chains_changed, run))
        if self.stakes.high(walker for walker in self.walkers if walker.number in ended):
            self.waiting.append(submit)
            self.changed.emit()
        else:
            submit()

    def _chains_changed(self, run: Run, answer: object) -> None:
        if not self._own_run:
            return
        self.start_refusal = answer.with_traceback(None) if isinstance(answer, InputError) else None
        self._note(chains=run.settings.chains, **{} if run.method.independent else {"starts": run.settings.starts})
        self._wanted |= self.preparation is not None or run is not self.run  # an edit overtook it
        self.changed.emit()


def _apart_from_burn_in(project: Project | None) -> Project | None:
    return project and replace(project, settings=replace(project.settings, burn_in=None))


def _recount(wanted: int, run: Run) -> None:
    for number in run.settings.chains[wanted:]:
        run.remove_chain(number)
    for _ in range(wanted - len(run.walkers)):
        run.start_chain()
