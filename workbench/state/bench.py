"""The one object that the docks watch."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from samplers.diagnostics import Finding
from samplers.draws import Draws
from samplers.running.run import Run
from samplers.saving import Slicing, Work
from workbench.scene import Highlight, Scene, warm_up_of
from workbench.state.chain_files import ChainFiles, Watched, Watcher
from workbench.state.comparing import Comparison, Record, ess_per_draw, facts_of
from workbench.state.feed import Feed, Stored
from workbench.state.live_edits import LiveEdits
from workbench.state.plotted import first_plotted
from workbench.state.runner import Runner
from workbench.state.scouting import Scouting
from workbench.state.statistics import LiveSummary
from workbench.state.steps import Steps
from workbench.state.tasks import Tasks
from workbench.state.updates import Updates
from workbench.theme import LIGHT, Theme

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
    highlighted = Signal()  # the user has chosen a finding, or none
    summarized = Signal()
    theme_changed = Signal()
    announced = Signal(str, bool)  # a passing message, and whether it is of a failure
    replacement_wanted = Signal(object)  # a function that replaces the work, to call if the user lets that go

    def __init__(self) -> None:
        super().__init__()
        self.runner, self.tasks = Runner(), Tasks()
        self.playback, self.edits = self.runner.playback, LiveEdits(self.runner)
        self.statistics, self.steps, self.updates = LiveSummary(), Steps(), Updates()
        self.scouting, self.comparison = Scouting(), Comparison()
        self.view = View()
        self.theme = LIGHT
        self.feed: Feed | None = None
        self.draws = Draws((), ())  # every row of every chain
        self.scene = Scene(self.draws)
        self.growing = False  # whether more draws are to come, now or after a pause
        self.files: ChainFiles | None = None  # if the chains are another sampler's; the runner then has no project
        self.in_sight: Sequence[str] = ()  # the variables in the table's visible rows, which are summarized first
        self._keeps_burn_in = False  # whether the next run is to have the view's burn-in, and not its own
        self._chosen: tuple[str, ...] = ()  # the user's own selection, which outlives a half-typed target
        self._news = ""
        self._count_at = 0.0
        self.runner.loaded.connect(self._loaded)
        self.runner.changed.connect(self._run_changed)
        self.tasks.changed.connect(self._count_soon)
        self.tasks.cancelled.connect(lambda message: self.announced.emit(message, False))

    @property
    def settled(self) -> bool:
        """Whether the summary is that of the project and the view as they now stand."""
        return not self.runner.busy and self.statistics.covers(self.scene.kept, self.growing)

    @property
    def warm_up(self) -> int:
        return warm_up_of(self.draws)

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
        return self.view.steps and self.run is not None and self.playback.slow

    @property
    def can_scout(self) -> bool:
        ready = not self.scouting.busy and any(map(len, self.scene.kept.chains))
        return ready and self.run is not None and not self.run.scouting_objection

    @property
    def can_pin(self) -> bool:
        summary = self.statistics.summary
        return bool(self.run and summary and any(summary.draws) and any(map(len, self.scene.kept.chains)))

    @property
    def slicing(self) -> Slicing:
        """The view, as a project stores it."""
        view = self.view
        burn_in = None if (self.files and self.files.usual_burn_in) or not self.feed else view.burn_in
        return Slicing(burn_in, view.thin, view.selected, tuple(sorted(view.hidden)), view.fit_burn_in)

    def open(self, work: Work, watched: Watched | None = None, trusted: bool = False) -> None:
        """Show this in place of everything else."""
        self.runner.unload()
        if work.project:
            self.runner.load(work.project, work if work.draws else None, trusted)
        view, watcher = work.view, watched and Watcher(*watched)
        self.files = ChainFiles(work.files, watcher, bool(watcher) and view.burn_in is None) if work.files else None
        self.feed = watcher or Stored(work.draws or Draws((), ()))
        self._keeps_burn_in, self._chosen = view.burn_in is not None, view.selected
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
        if self.statistics.poll(self.scene.kept, self.growing, (*self.scene.plotted, *self.in_sight)):
            self._follow_finding()
            self.summarized.emit()
        self.tasks.poll()

    def look(self, **changes: Any) -> None:
        """Change fields of the view."""
        if (view := replace(self.view, **changes)) != self.view:
            self.view = view
            self._compose()
            self.view_changed.emit()

    def set_burn_in(self, iterations: int) -> None:
        """The draws are sliced there at once, and the next run tunes for that long."""
        if self.files:
            self.files.usual_burn_in = False
        self.runner.note(burn_in=iterations)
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
        self.highlighted.emit()

    def scout(self) -> None:
        if self.run:
            self.scouting.begin(self.run)
            self._count_soon()

    def record(self) -> Record | None:
        """The figures by which the run on screen is compared."""
        if not self.run:
            return None
        per_draw = ess_per_draw(self.statistics.summary, self.scene.kept)
        return Record(facts_of(self.run, self.runner.project.lesson.title), per_draw, self.comparison.seconds)

    def pin(self, pinned: bool) -> None:
        """Keep the run's kept draws so far, and its figures, beside later runs; or let them go."""
        if pinned and self.can_pin and self.run and (record := self.record()):
            self.comparison.pin(self.run, self.scene.kept, record, self.runner.original.source)
        else:
            self.comparison.unpin()
        self._compose()
        self._count_soon()

    def announce_when_built(self, news: str) -> None:
        """The end of a set-up would clear it from the status bar."""
        self._news = news

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()

    def close(self) -> None:
        """End every thread. A file that is being written is finished first."""
        helpers = self.statistics, self.steps, self.updates, self.scouting, self.comparison
        for part in (self.tasks, self.files, self.runner, *helpers):
            if part:
                part.close()

    def _count_soon(self) -> None:
        self._count_at = 0.0

    def _loaded(self) -> None:
        if self.files:
            self.files.close()
        if self.feed is not self.runner.run:
            self.feed = Stored(Draws((), ()))
        self.files, self._keeps_burn_in, self._chosen = None, False, ()
        if self.comparison.source != self.runner.project.source:  # its curves would be of another target
            self.pin(False)
        self.look(thin=1, hidden=frozenset(), finding=None, followed=1)

    def _run_changed(self) -> None:
        self._count_soon()
        if (run := self.runner.run) and run is not self.feed:
            kept, self._keeps_burn_in, self.feed = self._keeps_burn_in, False, run
            if kept:
                self.runner.note(burn_in=self.view.burn_in)
            self._pull()
            burn_in = None if run.method.independent and not kept else self.runner.project.settings.burn_in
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
            if self.run and old.chains and len(added := draws.chains[len(old.chains) :]) == 1:
                self.look(followed=added[0].number)
            if draws.names != old.names:
                self.look(selected=self._selection())
        if self.files and (burn_in := self.files.burn_in_after(self.view.burn_in)) != self.view.burn_in:
            self.look(burn_in=burn_in)

    def _poll_run(self) -> None:
        self.steps.poll(self.run if self.view.steps else None, self.followed, self.scene.plotted[:2], self.stepping)
        if self.steps.latest is not self.scene.followed:
            self._compose()
        if self._news and not self.runner.busy:
            self.announced.emit(self._news, False)
            self._news = ""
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
            view.selected,
            self.runner.built.truth,
            self.feed.planned if self.feed else None,
            can_start=run is not None and not (run.method.independent or run.target.model),
            fit_burn_in=view.fit_burn_in,
            highlight=Highlight(finding.variables, finding.chains, finding.iterations) if finding else None,
            followed=self.steps.latest,
            exact=self.runner.built.exact if self.run else {},
            pinned=self.comparison.draws,
        )

    def _follow_finding(self) -> None:
        """A highlight moves with its finding, and goes with it."""
        if old := self.view.finding:
            findings = self.statistics.verdict.findings if self.statistics.verdict else ()
            alike = [finding for finding in findings if finding.kind == old.kind]
            self.look(finding=max(alike, key=lambda finding: finding.chains == old.chains, default=None))
