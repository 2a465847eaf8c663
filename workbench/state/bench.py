"""The one object that the docks watch."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from samplers.cancelling import Cancelled
from samplers.diagnostics import Finding
from samplers.draws import Draws
from samplers.errors import InputError
from samplers.formats.progress import Progress
from samplers.running.run import Run
from samplers.saving import Files, Slicing, Work
from workbench.scene import MOST_PLOTTED, Highlight, Scene
from workbench.state.comparing import Comparison, Record, ess_per_draw, facts_of
from workbench.state.feed import Feed, Stored
from workbench.state.following import Follower
from workbench.state.plotted import first_plotted
from workbench.state.runner import Runner
from workbench.state.scouting import Scouting
from workbench.state.statistics import LiveSummary
from workbench.state.task import Task
from workbench.state.updates import Updates
from workbench.state.watching import Watched, Watching
from workbench.theme import LIGHT, Theme

Answer = TypeVar("Answer")

_COUNTERS = 0.1  # seconds between changes of the numbers on screen; no one can read them faster


@dataclass(frozen=True)
class View:
    """How the draws are looked at. No change here makes a new run."""

    burn_in: int = 0
    thin: int = 1
    selected: tuple[str, ...] = ()
    hidden: frozenset[int] = frozenset()  # chains, by number
    fit_burn_in: bool = False
    finding: Finding | None = None  # the one that is highlighted
    followed: int = 1  # the chain whose steps are shown
    steps: bool = True  # whether they are


class Bench(QObject):
    """`tick` is called by the window's one timer. Nothing else brings news from another thread."""

    framed = Signal()  # every tick
    counted = Signal()  # a few times a second, and after any change
    view_changed = Signal()
    summarized = Signal()
    theme_changed = Signal()
    announced = Signal(str, bool)  # a passing message, and whether it is of a failure
    failed = Signal(str)  # why a task came to nothing

    def __init__(self) -> None:
        super().__init__()
        self.runner = Runner()
        self.statistics = LiveSummary()
        self.follower, self.scouting, self.comparison = Follower(), Scouting(), Comparison()
        self.updates = Updates()
        self.view = View()
        self.theme = LIGHT
        self.feed: Feed | None = None
        self.draws = Draws((), ())  # every row of every chain
        self.scene = Scene(self.draws)
        self.growing = False  # whether more draws are to come, now or after a pause
        self.files: Files | None = None  # if the chains are another sampler's; the runner then has no project
        self.watching: Watching | None = None
        self.usual_burn_in = False  # whether the burn-in is the files' format's own, and keeps up with them
        self.task: Task | None = None
        self._opening: Slicing | None = None  # the view that the next run is to have
        self.in_sight: Sequence[str] = ()  # the variables in the table's visible rows, which are summarized first
        self._chosen: tuple[str, ...] = ()  # the user's own selection, which outlives a half-typed target
        self._count_at = 0.0
        self.runner.loaded.connect(self._loaded)
        self.runner.changed.connect(self._run_changed)

    @property
    def settled(self) -> bool:
        """Whether the summary is that of the project and the view as they now stand."""
        return not self.runner.busy and self.statistics.covers(self.scene.kept, self.growing)

    @property
    def warm_up(self) -> int:
        """The last iteration that can never be kept."""
        return min((chain.iteration(chain.warmup - 1) for chain in self.draws.chains if chain.warmup), default=0)

    @property
    def run(self) -> Run | None:
        """The run whose draws are on screen, if they are a run's."""
        return self.runner.run if self.runner.run is self.feed else None

    @property
    def followed(self) -> int:
        """The number of the chosen chain or, if that is gone or hidden, of the first."""
        numbers = [chain.number for chain in self.scene.draws.chains]
        return self.view.followed if self.view.followed in numbers else next(iter(numbers), 0)

    @property
    def stepping(self) -> bool:
        """Whether single steps are being shown, with their arithmetic."""
        return self.view.steps and self.run is not None and self.runner.slow

    @property
    def can_scout(self) -> bool:
        ready = not self.scouting.busy and any(map(len, self.scene.kept.chains))
        return ready and self.run is not None and not self.run.scouting_objection

    @property
    def can_pin(self) -> bool:
        summary = self.statistics.summary
        return bool(self.run and summary and any(summary.draws) and any(map(len, self.scene.kept.chains)))

    @property
    def paths(self) -> tuple[Path, ...]:
        """Of the chain files, with any that were found beside those that were named."""
        named = self.files.paths if self.files else ()
        found = (path.absolute() for path in self.watching.imported.sources) if self.watching else ()
        return tuple(dict.fromkeys((*named, *found)))

    @property
    def slicing(self) -> Slicing:
        """The view, as a project stores it."""
        view = self.view
        burn_in = None if self.usual_burn_in or not self.feed else view.burn_in
        return Slicing(burn_in, view.thin, view.selected, tuple(sorted(view.hidden)), view.fit_burn_in)

    def open(self, work: Work, watched: Watched | None = None, trusted: bool = False) -> None:
        """Show this in place of everything else."""
        self.runner.unload()
        if work.project:
            self.runner.load(work.project, work if work.draws else None, trusted)
        self.files, self.watching, view = work.files, Watching(*watched) if watched else None, work.view
        self.feed = self.watching or Stored(work.draws or Draws((), ()))
        self._opening, self._chosen = view, view.selected
        self.usual_burn_in = watched is not None and view.burn_in is None
        self.look(burn_in=work.burn_in, thin=view.thin, fit_burn_in=view.fit_burn_in)
        self._pull()
        self.look(hidden=frozenset(view.hidden), selected=self._selection())
        self.runner.changed.emit()

    def tick(self) -> None:
        self.runner.poll()
        self._pull()
        self._poll_run()
        self.framed.emit()
        if time.monotonic() >= self._count_at:
            self._count_at = time.monotonic() + _COUNTERS
            self.counted.emit()
        if self.statistics.poll(self.scene.kept, self.growing, (*self.scene.selected, *self.in_sight)):
            self._follow_finding()
            self.summarized.emit()
        self._poll_task()

    def look(self, **changes: Any) -> None:
        """Change fields of the view."""
        if (view := replace(self.view, **changes)) != self.view:
            self.view = view
            self._compose()
            self.view_changed.emit()

    def set_burn_in(self, iterations: int) -> None:
        self.usual_burn_in = False
        self.runner.set_burn_in(iterations)
        self.look(burn_in=iterations)

    def select(self, names: Sequence[str]) -> None:
        self._chosen = tuple(names)
        self.look(selected=self._chosen)

    def show_chain(self, number: int, shown: bool) -> None:
        self.look(hidden=self.view.hidden - {number} if shown else self.view.hidden | {number})

    def highlight(self, finding: Finding | None) -> None:
        """Bring a finding's variables into the plots, and dim what it is not about."""
        if finding and finding.variables and finding.variables[0] not in self.scene.plotted:
            self.select([*dict.fromkeys((*finding.variables[:2], *self.view.selected))][:2])
        self.look(finding=finding)

    def scout(self) -> None:
        if self.run:
            self.scouting.begin(self.run)
            self._count_at = 0.0

    def record(self) -> Record | None:
        """The figures by which the run on screen is compared."""
        if not self.run:
            return None
        per_draw = ess_per_draw(self.statistics.summary, self.scene.kept)
        return Record(facts_of(self.run, self.runner.project.lesson.title), per_draw, self.comparison.seconds)

    def pin(self, pinned: bool) -> None:
        """Keep the run's kept draws so far, and its figures, beside later runs; or let them go."""
        if pinned and self.can_pin and self.run and (record := self.record()):
            self.comparison.pin(self.run, self.scene.kept, record)
        else:
            self.comparison.unpin()
        self._compose()
        self._count_at = 0.0

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()

    def begin(
        self, label: str, job: Callable[[Progress], Answer], then: Callable[[Answer], object], writes: bool = False
    ) -> None:
        """Start a task, with progress and a way to cancel it. There is one at a time."""
        if self.task:
            self.failed.emit(f"{label} cannot begin yet. Wait for this to end, or cancel it: {self.task.label}.")
        else:
            self.task, self._count_at = Task(label, job, then, writes), 0.0

    def close(self) -> None:
        """End every thread. A file that is being written is finished first."""
        for part in (
            self.task,
            self.watching,
            self.runner,
            self.statistics,
            self.follower,
            self.scouting,
            self.comparison,
            self.updates,
        ):
            if part:
                part.close()
        self.task = None

    def _loaded(self) -> None:
        if self.watching:
            self.watching.close()
        if self.feed is not self.runner.run:
            self.feed = Stored(Draws((), ()))
        self.files = self.watching = self._opening = None
        self._chosen, self.usual_burn_in = (), False
        self.look(thin=1, hidden=frozenset(), finding=None, followed=1)

    def _run_changed(self) -> None:
        run, self._count_at = self.runner.run, 0.0
        if run and run is not self.feed:
            viewed = self._opening is not None and self._opening.burn_in is not None
            self._opening, self.feed = None, run
            if viewed:
                self.runner.set_burn_in(self.view.burn_in)
            self._pull()
            burn_in = None if run.method.independent and not viewed else self.runner.project.settings.burn_in
            self.look(burn_in=run.burn_in if burn_in is None else burn_in, selected=self._selection(), finding=None)

    def _selection(self) -> tuple[str, ...]:
        chosen = tuple(name for name in self._chosen if name in self.draws.columns)
        return chosen or first_plotted(self.draws, self.run)

    def _pull(self) -> None:
        if not self.feed:
            return
        self.growing = not self.feed.finished  # read first: once it is false, the snapshot has every row
        old, draws = self.draws, self.feed.snapshot()
        shown = old.chains, old.names, old.notes, old.missed, self.scene.planned
        if (draws.chains, draws.names, draws.notes, draws.missed, self.feed.planned) != shown:
            self.draws = draws
            self._compose()
            if self.view.hidden:
                self.look(hidden=self.view.hidden & {chain.number for chain in draws.chains})
            if draws.names != old.names:
                self.look(selected=self._selection())
        if self.watching and self.usual_burn_in:
            self._keep_burn_in_up(self.watching.imported.burn_in)

    def _keep_burn_in_up(self, usual: int) -> None:
        """In jumps while the files grow, since each change starts the statistics again."""
        if not self.growing or abs(usual - self.view.burn_in) > usual / 3:
            self.look(burn_in=usual)

    def _poll_run(self) -> None:
        self.runner.drop_old_error()
        self.follower.poll(self.run if self.view.steps else None, self.followed, self.scene.plotted[:2], self.stepping)
        if self.follower.latest is not self.scene.followed:
            self._compose()
        self.comparison.poll(self.run)
        self.updates.poll(self.run)
        if news := self.scouting.poll(self.run):
            self.announced.emit(*news)

    def _compose(self) -> None:
        view, finding, run = self.view, self.view.finding, self.runner.run
        self.scene = Scene(
            replace(self.draws, chains=tuple(each for each in self.draws.chains if each.number not in view.hidden)),
            view.burn_in,
            view.thin,
            view.selected[:MOST_PLOTTED],
            self.runner.truth,
            self.feed.planned if self.feed else None,
            can_start=run is not None and not (run.method.independent or run.target.model),
            fit_burn_in=view.fit_burn_in,
            highlight=Highlight(finding.variables, finding.chains, finding.iterations) if finding else None,
            followed=self.follower.latest,
            exact=self.runner.exact if self.run else {},
            pinned=self.comparison.draws,
        )

    def _follow_finding(self) -> None:
        """A highlight moves with its finding, and goes with it."""
        if old := self.view.finding:
            findings = self.statistics.verdict.findings if self.statistics.verdict else ()
            alike = [finding for finding in findings if finding.kind == old.kind]
            self.look(finding=max(alike, key=lambda finding: finding.chains == old.chains, default=None))

    def _poll_task(self) -> None:
        if (task := self.task) and task.ended:
            self.task, self._count_at = None, 0.0
            try:
                task.finish()
            except Cancelled:
                self.announced.emit(f"{task.label} was cancelled. Nothing has changed.", False)
            except InputError as error:
                self.failed.emit(str(error))
