"""The work in the window, as a document: its name, whether it is saved, and what to ask before it is lost."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest
from pathlib import Path

from samplers.formats.projects import PLAIN_SUFFIX, SUFFIX
from samplers.project import Project
from samplers.saving import save
from workbench.files import opening
from workbench.files.dialogs import ALL_FILES, Dialogs
from workbench.files.opening import Opened
from workbench.state.bench import Bench
from workbench.state.saving import as_typed

_OPENABLE = (
    ALL_FILES,
    "Projects (*.mcmcw *.toml)",
    "Chain files (*.csv *.tsv *.txt *.log *.p *.nc *.out *.ind)",
    "Models, data and inits (*.bug *.bugs *.jags *.txt *.R *.json *.csv)",
)
_WITH_DRAWS = f"Project with its draws (*{SUFFIX})"
_KINDS = (_WITH_DRAWS, f"Project without draws (*{SUFFIX})", f"Project as plain text, without draws (*{PLAIN_SUFFIX})")
_LONGEST_LESSON = 600  # characters
_CONSTANT = re.compile(r"<-\s*[-+]?[\d.]+(?:e[-+]?\d+)?")


class Document:
    def __init__(self, bench: Bench, dialogs: Dialogs, remember: Callable[[Sequence[Path]], None]) -> None:
        self._bench, self._dialogs, self._remember = bench, dialogs, remember
        self.name = ""
        self.path: Path | None = None  # where Save writes
        self._with_draws = True
        self._saved: object = None  # the state when it was opened or saved; None until the first run is there
        self._typed: tuple[str, ...] | None = None
        bench.runner.loaded.connect(self._loaded)
        bench.replacement_wanted.connect(self.unless_lost)
        bench.counted.connect(self._settle)

    @property
    def edited(self) -> bool:
        """Whether there is typing that is not saved. Moving sliders, or typing what a lesson dictates, is none."""
        project = self._bench.runner.project
        typed = _typing(project)
        if self._typed is None or len(typed) != len(self._typed):
            return True
        dictated = "".join("".join(project.lesson.things_to_try).split())
        texts = zip(self._typed, typed, strict=True)
        lines = (pair for old, new in texts if old != new for pair in zip_longest(old.split("\n"), new.split("\n")))
        changes = (_inserted(old or "", new or "") for old, new in lines if old != new)
        return not all(change and change in dictated for change in changes)

    @property
    def costly(self) -> bool:
        return self._bench.runner.unsaved.costly()

    @property
    def _at_stake(self) -> str:
        seconds = self._bench.runner.unsaved.seconds()
        spent = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
        return f"draws that took {spent} of computing"

    @property
    def changed(self) -> bool:
        return self._saved is not None and self._state() != self._saved

    @property
    def modified(self) -> bool:
        """Whether closing would lose something."""
        return self.edited or self.costly or (self.path is not None and self.changed)

    def file_name(self, what: str) -> str:
        """To suggest for an export."""
        return f"{self.path.stem} {what}" if self.path else what

    def choose_files(self) -> None:
        self._dialogs.choose_files("Open a project, chain files, or a model with its data", _OPENABLE, self.open)

    def open(self, paths: Sequence[Path]) -> None:
        """What is open stays until the files have been read."""
        job = partial(opening.read, paths, self._bench.runner.project)
        self._bench.tasks.begin(f"Reading {opening.named(paths)}", job, partial(self._read, paths))

    def choose_more_files(self) -> None:
        self._dialogs.choose_files("Add files of further chains", (), self.follow)

    def follow(self, more: Sequence[Path] = ()) -> None:
        """Read the open chain files afresh, with `more` of the same run."""
        if files := self._bench.files:
            paths = (*files.paths, *more)
            job, label = partial(opening.follow, paths, self._bench.slicing), f"Reading {opening.named(more or paths)}"
            self._bench.tasks.begin(label, job, partial(self._followed, paths))

    def restore(self, opened: Opened, name: str, then: Callable[[], None]) -> None:
        """Take up recovered work, which is not saved anywhere."""

        def restored() -> None:
            self._typed = None
            then()

        self.unless_lost(lambda: self._with_consent(replace(opened, name=f"{name} (recovered)", path=None), restored))

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self.path and (self._with_draws or not self.costly):
            self._save(self.path, self._with_draws, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        name = str(self.path.with_suffix("")) if self.path else "project"
        self._dialogs.choose_name(
            "Save the project", name, _KINDS, lambda path, kind: self._save(path, kind == _WITH_DRAWS, then)
        )

    def unless_lost(self, go: Callable[[], object]) -> None:
        """Go on at once if nothing would be lost, and otherwise ask."""
        if not self.modified:
            go()
            return
        lost = ["your changes"] * (self.edited or not self.costly) + [self._at_stake] * self.costly
        detail = f"Otherwise you will lose {', and '.join(lost)}."
        question = f"Save {self.path.name if self.path else 'this work'} first?"
        self._dialogs.ask(question, detail, {"&Save": lambda: self.save(go), "&Discard": go})

    def _read(self, paths: Sequence[Path], opened: Opened) -> None:
        def shown() -> None:
            if opened.name:
                self._remember(paths)

        open_it = partial(self.unless_lost, lambda: self._with_consent(opened, shown))
        if self._could_join(opened):
            choices = {"&Add the chains": partial(self.follow, paths), "&Replace the open chains": open_it}
            self._dialogs.ask(f"{opened.name}: the variables are those of the open chains.", "", choices)
        elif opened.name or self.costly:
            open_it()
        else:
            self._show(opened)

    def _could_join(self, opened: Opened) -> bool:
        """Only the user knows whether they are further chains of this run, or another run of its model."""
        files, imported = self._bench.files, opened.watched and opened.watched[1]
        if not (files and files.watcher and imported) or opened.path:
            return False
        apart = {*files.paths}.isdisjoint(path.absolute() for path in imported.sources)
        return apart and {*imported.draws.names} == {*self._bench.draws.names}

    def _followed(self, paths: Sequence[Path], opened: Opened) -> None:
        if self.path:  # they belong to a project
            self._show(replace(opened, name=""))
        else:
            self._show(opened)
            self._remember(paths)

    def _with_consent(self, opened: Opened, then: Callable[[], None]) -> None:
        def show(trusted: bool) -> None:
            self._show(opened, trusted)
            then()

        if code := opened.work.project and opened.work.project.source.python:
            detail = f"{code}\n\nPython code can do anything that you can. Run it only if you trust where it came from."
            choices = {"&Open without running it": partial(show, False), "&Run it": partial(show, True)}
            self._dialogs.ask("This project's target is Python code:", detail, choices)
        else:
            show(True)

    def _show(self, opened: Opened, trusted: bool = False) -> None:
        """What has no name is an addition to the document that is open."""
        before = self.name, self.path, self._with_draws, self._saved, self._typed
        self._bench.open(opened.work, opened.watched, trusted)
        self._bench.announce_when_built(opened.news)
        if opened.name:
            self.name, self.path, self._with_draws = opened.name, opened.path, opened.work.draws is not None
        else:
            self.name, self.path, self._with_draws, self._saved, self._typed = before

    def _save(self, path: Path, with_draws: bool, then: Callable[[], object]) -> None:
        bench, with_draws = self._bench, with_draws and path.suffix.lower() != PLAIN_SUFFIX
        work, before = as_typed(bench, with_draws), (self._state(with_draws), _typing(bench.runner.project))
        secured = bench.runner.unsaved.settle_later()

        def saved(_: None) -> None:
            self.name, self.path, self._with_draws = path.name, path, with_draws
            self._saved, self._typed = before
            if with_draws:
                secured()
            self._remember([path])
            bench.announced.emit(f"Saved {path.name}, {'with its' if with_draws else 'without'} draws.", False)
            then()

        bench.tasks.begin(f"Saving {path.name}", lambda progress: save(work(), path, progress), saved, writes=True)

    def _loaded(self) -> None:
        project = self._bench.runner.project
        self.name, self.path, self._with_draws = project.lesson.title, None, True
        self._saved, self._typed = None, _typing(project)

    def _settle(self) -> None:
        """Building the run fills in parts of the view, and that is no change."""
        if self._saved is None and not self._bench.runner.busy:
            self._saved = self._state()

    def _state(self, with_draws: bool | None = None) -> object:
        bench, counted = self._bench, self._with_draws if with_draws is None else with_draws
        rows = [len(chain) for chain in bench.draws.chains] if counted and (self.path or with_draws) else None
        return bench.runner.project, bench.slicing, rows


def _typing(project: Project) -> tuple[str, ...]:
    """Data and inits, which may be vast, are not copied: this is asked for several times a second."""
    source = project.source
    texts = source.density, source.log_density, source.conditionals, source.model
    statements = (str(value) for value in project.settings.options.values() if "~" in str(value))
    data, inits = ([part for each in some for part in (each.name, each.text)] for some in (source.data, source.inits))
    python = " ".join((source.python, *source.variables))
    return *(_CONSTANT.sub("", text) for text in texts), python, "\n".join(statements), *data, "\0", *inits


def _inserted(old: str, new: str) -> str:
    """The one stretch of `new` that differs from `old`, without spaces. Long lines are no lesson's."""
    if old == new or len(old) + len(new) > _LONGEST_LESSON:
        return ""
    changes = [each for each in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal"]
    return "".join(new[changes[0][3] : changes[-1][4]].split())
