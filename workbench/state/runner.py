"""The project as it is being edited, and the run that follows it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from samplers.cancelling import Cancelled
from samplers.errors import InputError
from samplers.project import Project
from samplers.running.run import Run
from samplers.saving import Work
from samplers.targets.source import Source
from workbench.state.builder import Builder
from workbench.state.building import Built, Order, ValidSource
from workbench.state.playback import Playback
from workbench.state.unsaved import UnsavedDraws

_CANCELLED = InputError("The set-up was cancelled. Press Restart to begin it again.")


class Runner(QObject):
    """An edit changes `project` at once. `run` follows when it has been built, or stays as it is if that fails."""

    loaded = Signal()  # another project altogether
    reverted = Signal()  # the project is the run's again
    restarting = Signal()  # a new run has been asked for
    changed = Signal()  # the project, the run, an error, or the playback

    def __init__(self) -> None:
        super().__init__()
        self.project = self.original = Project()  # as it is now, and as it was loaded
        self.built = Built()  # the latest that has a run
        self.valid: ValidSource | None = None  # the latest source that had no error
        self.error: InputError | None = None  # why the run is not that of the project
        self.target_failed = False  # whether that error is in the target, and not in the settings
        self.saved: Work | None = None  # draws that the next run is to take up
        self.builder, self.playback = Builder(), Playback(self.changed.emit)
        self.unsaved = UnsavedDraws(lambda: self.run.walkers if self.run else [])
        self.waiting: list[Callable[[], None]] = []  # changes that would discard costly draws, until the user agrees
        self._trusted = True
        self._typed = False  # whether the text was last changed by typing, and not by a slider
        self._edited = False  # whether the project has been changed since it was loaded
        self._new_inits = False  # whether the inits are yet to set the number of chains
        self._fresh = True  # no run has been made of this project yet

    @property
    def run(self) -> Run | None:
        return self.built.run

    @property
    def own_run(self) -> Run | None:
        """None while the run on screen is another project's, whose starts and length must not pass to this one."""
        return None if self._fresh and self.busy else self.run

    @property
    def busy(self) -> bool:
        return self.builder.wanted or self.builder.jobs.busy

    @property
    def stale(self) -> bool:
        """Whether the run on screen is an earlier one, because the project has an error."""
        return self.error is not None and self.run is not None

    @property
    def in_step(self) -> bool:
        """Whether the run is that of the project as it now stands."""
        return self.run is not None and not (self.builder.building or self.error or self._request in self.waiting)

    @property
    def can_slide(self) -> bool:
        """Sliders wait while typing has broken the text, but not if one of them has: it must be able to go back."""
        return self.valid is not None and not (self._typed and self.target_failed)

    def load(self, project: Project, saved: Work | None = None, trusted: bool = True) -> None:
        """With `saved`, the run is paused where that left off. Python code that is not `trusted` is not run."""
        self.unsaved.settle()
        self.project = self.original = project
        self.saved, self.valid, self.error, self.waiting = saved, None, None, []
        self._trusted, self._typed, self._new_inits, self._fresh = trusted, True, False, True
        self.playback.reset(project.lesson.pace or 0)
        self._request(edited=False)
        self.loaded.emit()

    def unload(self) -> None:
        """Have no project and no run."""
        self.builder.abandon()
        self.builder.close_runs()
        self.playback.drive(None)
        self.project = self.original = Project()
        self.built, self.waiting = Built(), []
        self.valid = self.saved = self.error = None
        self.loaded.emit()
        self.changed.emit()

    def type_source(self, source: Source, reload: bool = False) -> None:
        """With `reload`, the user has asked for a Python file to be run, or run again.

        The starts stay those from before the typing, since a half-typed target must not leave its own behind. But a
        model's inits take their place.
        """
        before = self.project.source
        self._new_inits |= source.inits != before.inits
        if source.inits or before.inits:
            self.note(starts={})
        self.project, self._typed = replace(self.project, source=source), True
        if reload:
            self.valid, self._trusted = None, True
        self._request()

    def slide(self, name: str, value: float) -> None:
        """Retype a constant, unless the text has just been broken by typing."""
        source = self.project.source
        with suppress(InputError):
            self.project = replace(self.project, source=source.with_constant(source.constants(), name, value))
            self._typed = False
            self.restart()

    def set_sampler(self, name: str, options: Mapping[str, str | float]) -> None:
        self.restart(sampler=name, options=options)

    def restart(self, **settings: Any) -> None:
        """Begin again from the starts on screen, with any changes to the `Settings`."""
        if self.run and self.in_step and not self.run.method.independent:
            self.note(starts=self.run.settings.starts)
        self.note(**settings)
        self._request()

    def note(self, **settings: Any) -> None:
        """Change the `Settings` for the next run. This one goes on as it is."""
        self.project = replace(self.project, settings=replace(self.project.settings, **settings))

    def cancel(self) -> None:
        """Give up the set-up that is under way."""
        self.builder.abandon()
        self.error, self.target_failed = _CANCELLED, False
        self.changed.emit()

    def go_ahead(self) -> None:
        """Make the changes that are waiting."""
        waiting, self.waiting = self.waiting, []
        if self._request in waiting:
            self.unsaved.settle()
        for change in waiting:
            change()
        self.changed.emit()

    def back_out(self) -> None:
        """Drop the changes that are waiting."""
        waiting, self.waiting = self.waiting, []
        if self.run and self._request in waiting:
            settings = replace(self.run.settings, burn_in=self.project.settings.burn_in)
            self.project = replace(self.built.project, settings=settings)
            self.reverted.emit()
        self.changed.emit()

    def poll(self) -> None:
        self.builder.jobs.poll()
        self._build_if_due()
        if self.error and (preparation := self.builder.preparation) and preparation.slow:
            self.error = None  # or an earlier text's mistake would seem not to have been mended
            self.changed.emit()

    def close(self) -> None:
        self.builder.close()

    def _request(self, edited: bool = True) -> None:
        """A project's own starts are refused if they are invalid. Those that an edit has spoilt are replaced."""
        self._edited = edited
        if self.error is _CANCELLED:
            self.error = None
        if self.unsaved.costly():
            self.waiting = [self._request]
        else:
            self.waiting = []
            self.builder.want()
            self.restarting.emit()
            self._build_if_due()
        self.changed.emit()

    def _build_if_due(self) -> None:
        if not self.builder.due:
            return
        if self.saved and _apart_from_burn_in(self.saved.project) != _apart_from_burn_in(self.project):
            self.saved = None
        order = Order(
            self.project,
            self.original,
            self.valid,
            self.saved,
            trusted=self._trusted,
            untuned=self._untuned,
            edited=self._edited,
            new_inits=self._new_inits,
        )
        self.builder.begin(order, self._receive)

    @property
    def _untuned(self) -> bool:
        """Whether this project's run has a sampler that doesn't tune."""
        return not self._fresh and self.run is not None and not self.run.plan.kernel.tuning

    def _receive(self, built: Built) -> None:
        cancelled = isinstance(built.error, Cancelled)
        error = None if cancelled else built.error
        self.valid = built.valid or self.valid
        if built.run:
            self._adopt(built, built.run)
        if built.valid and not cancelled:
            self.saved = None
        if not self.builder.wanted:
            unexpected = InputError(f"This could not be built, through a fault in the program: {error!r}")
            self.error = error if error is None or isinstance(error, InputError) else unexpected
            self.target_failed = built.valid is None
        self.changed.emit()
        if error and not isinstance(error, InputError):
            raise error

    def _adopt(self, built: Built, run: Run) -> None:
        if self._untuned and run.plan.kernel.tuning:  # it was given a long burn-in; keep that, but spare the wait
            self.note(burn_in=max(run.burn_in, self.project.settings.burn_in or 0))
            self.playback.hurry(run.burn_in)
        self.built = built
        self._fresh &= self.builder.wanted
        if self._new_inits and built.project.source.inits == self.project.source.inits:
            self._new_inits = False
            self.note(chains=run.settings.chains)
        if self.saved:
            self.playback.playing = run.finished  # paused, if there is anything to pause
            self.unsaved.settle()
        self.playback.drive(run)
        self.builder.close_runs(before=run)


def _apart_from_burn_in(project: Project | None) -> Project | None:
    return project and replace(project, settings=replace(project.settings, burn_in=None))
