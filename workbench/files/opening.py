"""Telling what some files are, and reading them. This is done off the GUI thread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samplers.errors import InputError
from samplers.formats import Follower
from samplers.formats.progress import Progress
from samplers.formats.projects import PLAIN_SUFFIX, is_project
from samplers.formats.text import read_text, reading
from samplers.language.data import read_sets
from samplers.overrides import override
from samplers.project import Project
from samplers.saving import Files, Slicing, Work, load
from samplers.targets.bugs.documents import could_be_inits, sort_document
from samplers.targets.source import Source, Text
from workbench.state.chain_files import Watched

_PEEK = 2**16  # bytes
_MODEL = re.compile(rb"^[^\w#\n]*model\s*\{|^[^#\n,~]{1,200}(?:\[[^#\n~]{0,99}\])? *~ *[\w.]+ *\(", re.M)
_VALUES = re.compile(
    rb'\A[^\w#"{`]*(?:#[^\n]*\s*)*(?:list\s*\(|["`]?[\w.]+["`]?\s*<-|\{\s*"|\w+\[,?\d*\]\s+\w+\[,?\d*\]\s)'
)
_INITS = re.compile(r"init|[-_.]in\d*(?:\.|$)", re.I)
_DATA = re.compile(r"data|\.dat$", re.I)


@dataclass(frozen=True, eq=False)
class Opened:
    work: Work
    name: str  # for the title
    path: Path | None = None  # of a project
    watched: Watched | None = None
    news: str = ""  # how the files were sorted


def read(paths: Sequence[Path], current: Project, progress: Progress) -> Opened:
    """A project, a model with its values, values for the `current` project's model, or chain files."""
    if any(map(is_project, paths)):
        if len(paths) > 1:
            raise InputError("Open one project at a time, without other files.")
        work = load(paths[0], progress)
        opened = follow(work.files.paths, work.view, progress) if work.files and not work.draws else Opened(work, "")
        typed = paths[0].suffix.lower() == PLAIN_SUFFIX  # like an example: Save must not rewrite a hand-written file
        return replace(opened, name=paths[0].name, path=None if typed else paths[0].absolute())
    for path in paths:
        if path.suffix.lower() == ".stan":
            raise InputError(f"{path.name} is a Stan program. Run it in Stan, and open the CSV files that it writes.")
    starts = {path: _start(path) for path in paths}
    if models := [path for path in paths if _MODEL.search(starts[path])]:
        if len(models) > 1:
            raise InputError(f"{models[0].name} and {models[1].name} are both models. Open one at a time.")
        parts = sort_document(text := read_text(models[0]))
        source = parts.source() if parts.model and (parts.data or parts.inits) else Source(model=text)
        source = _with_values(source, [path for path in paths if path != models[0]])
        return Opened(Work(_with_chain_for_each_inits(Project(source))), models[0].name, news=_sorting(source))
    if any(_VALUES.match(start) for start in starts.values()):
        if not current.source.model:
            raise InputError(f"{paths[0].name} holds values for a model. Open it together with the model's file.")
        project = replace(current, source=_with_values(current.source, paths))
        project = replace(project, settings=replace(project.settings, starts={}))
        return Opened(Work(_with_chain_for_each_inits(project)), "", news=_sorting(project.source))
    return follow(paths, Slicing(), progress)


def follow(paths: Sequence[Path], view: Slicing, progress: Progress) -> Opened:
    follower = Follower(paths)
    first = follower.poll(progress)
    assert first
    files = Files(tuple(path.absolute() for path in paths), first.format, first.burn_in_percent)
    return Opened(Work(files=files, view=view), named(paths), watched=(follower, first))


def named(paths: Sequence[Path]) -> str:
    return paths[0].name + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")


def _start(path: Path) -> bytes:
    """Enough to tell text by its ASCII characters, in any encoding. What is no ordinary file is refused later."""
    if not path.is_file():
        return b""
    with reading(path) as file:
        start = file.read(_PEEK)
    return b"" if b"\0\0\0\0" in start else start.replace(b"\0", b"").replace(b"\r", b"\n")


def _with_values(source: Source, paths: Sequence[Path]) -> Source:
    """Whichever kind is not among the files stays as it is."""
    texts = [Text(path.name, read_text(path)) for path in sorted(paths)]
    unnamed = [text for text in texts if not _INITS.search(text.name)]
    data = _data_among(unnamed, source)
    return replace(
        source, data=data or source.data, inits=tuple(text for text in texts if text not in data) or source.inits
    )


def _data_among(texts: Sequence[Text], source: Source) -> tuple[Text, ...]:
    """Inits that were taken for data would fix their parameters, and the run would look healthy."""
    names = {text: _names(text) for text in (*texts, *source.data)}
    sure = [text for text in texts if _DATA.search(text.name) or not could_be_inits(names[text], source.model)]
    known = set().union(*(names[text] for text in sure or source.data))
    return tuple(text for text in texts if text in sure or not known or names[text] & known)


def _names(text: Text) -> set[str]:
    try:
        return {name for each in read_sets(text.text, text.name) for name in each.arrays}
    except InputError:  # the editor will show it, in its place
        return set()


def _sorting(source: Source) -> str:
    kinds = {"Data": source.data, "Inits": source.inits}
    return " ".join(f"{kind}: {', '.join(each.name for each in texts)}." for kind, texts in kinds.items() if texts)


def _with_chain_for_each_inits(project: Project) -> Project:
    try:
        return override(project)
    except InputError:  # the editor will show it, in its place
        return project
