"""Saving and opening projects: a zip with the draws, or just the TOML that is inside it."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomli_w

from samplers.errors import InputError, suggestion
from samplers.formats.atomic import replacing
from samplers.formats.checking import Table, checked, parse_toml
from samplers.formats.limits import require_room
from samplers.formats.progress import Progress, stretch
from samplers.formats.projects import MEMBER, PLAIN_SUFFIX, SUFFIX
from samplers.formats.text import read_errors_explained, read_text, reading
from samplers.kernel import read_number
from samplers.methods import AUTO, METHODS
from samplers.project import FORMAT, Project, Tables, as_tables
from samplers.saving import archive, rows
from samplers.saving.work import Files, Slicing, Work


class _Files(Table):
    paths: tuple[Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")], ...] = ()
    format: str = ""
    burn_in_percent: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0


class _Tables(Tables):
    files: _Files = msgspec.field(default_factory=_Files)
    view: Slicing = msgspec.field(default_factory=Slicing)


def save(work: Work, path: str | Path, progress: Progress | None = None) -> None:
    """A `.toml` file gets no draws. `progress` may raise, to cancel; the old file then stays as it was."""
    path = Path(path)
    text = tomli_w.dumps(_tables_of(work, path.absolute().parent), multiline_strings=True).encode(errors="replace")
    values = sum(chain.values.size for chain in work.draws.chains) if work.draws else 0
    with replacing(path) as file:
        if path.suffix.lower() == PLAIN_SUFFIX:
            file.write(text)
            return
        with archive.writer(file, values, stretch(progress, 0, 1)) as writer:
            writer.text(MEMBER, text)
            rows.write_draws(writer, text, work.draws, work.checkpoints)


def load(path: str | Path, progress: Progress | None = None) -> Work:
    """No code is run: a Python target is only named. `progress` may raise, to cancel."""
    path = Path(path)
    with read_errors_explained(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
    with reading(path) as file:
        try:
            if file.read(2) != b"PK" and path.suffix.lower() != SUFFIX:
                return _runnable(_work(read_text(path, archive.MOST_TEXT), path))
            reader = archive.reader(file, stretch(progress, 0, 1))
            text = reader.text(MEMBER)
            work = _work(text.decode("utf-8-sig", "replace"), path)
            require_room("It", values=reader.size / 8)
            draws, checkpoints = rows.read_draws(reader, text)
            return replace(work, draws=draws, checkpoints=checkpoints) if draws else _runnable(work)
        except InputError as error:
            raise InputError(f"Cannot open {path}. {error}") from None


def _tables_of(work: Work, folder: Path) -> dict[str, Any]:
    tables: dict[str, Any] = {"format": FORMAT}
    if work.project:
        tables |= as_tables(_with_python_file(work.project, lambda file: _relative(file, folder)))
    if work.files:
        tables["files"] = vars(work.files) | {"paths": [_relative(path, folder) for path in work.files.paths]}
    tables["view"] = msgspec.to_builtins(work.view)
    return {name: table for name, table in tables.items() if table or name == "target"}


def _work(text: str, path: Path) -> Work:
    table, folder = parse_toml(text), path.absolute().parent
    version = table.get("format")
    if type(version) is not int or version < 1:
        raise InputError(f"A project begins with the line: format = {FORMAT}")
    if version > FORMAT:
        raise InputError(
            f"It has format {version}, from a newer MCMC Workbench; this one reads up to {FORMAT}. Upgrade to open it."
        )
    tables = checked(table, _Tables)
    if bool(tables.files.paths) == ("target" in table):
        raise InputError("A project needs either a [target] or the paths of chain [files], and not both.")
    if files := tables.files.paths:
        paths = tuple(Path(_absolute(file, folder)) for file in files)
        return Work(files=Files(paths, tables.files.format, tables.files.burn_in_percent), view=tables.view)
    numeric = {option.name for method in METHODS.values() for option in method.options if option.least is not None}
    for name in numeric & tables.sampler.keys():
        read_number(tables.sampler[name], f"sampler.{name}")
    return Work(_with_python_file(tables.project(), lambda file: _absolute(file, folder)), view=tables.view)


def _runnable(work: Work) -> Work:
    """Only for a project without draws. Draws must open whatever has become of their sampler."""
    settings = work.project.settings if work.project else None
    if settings and settings.sampler not in (AUTO, *METHODS):
        raise InputError(f"There is no sampler called {settings.sampler}.{suggestion(settings.sampler, METHODS)}")
    return work


def _with_python_file(project: Project, moved: Callable[[str], str]) -> Project:
    file, _, function = project.source.python.rpartition(":")
    return replace(project, source=replace(project.source, python=f"{moved(file)}:{function}")) if file else project


def _relative(file: str | Path, folder: Path) -> str:
    """So that a project can be moved together with the files that it names."""
    try:
        return Path(os.path.relpath(os.path.realpath(file), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(file).absolute().as_posix()


def _absolute(file: str, folder: Path) -> str:
    return os.path.normpath(folder.resolve() / file)
