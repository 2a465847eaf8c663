"""From the arguments of `run` to a project, and from that to a run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from samplers.errors import InputError
from samplers.formats.projects import is_project
from samplers.formats.text import read_text
from samplers.lessons import with_true_lesson
from samplers.overrides import override
from samplers.project import Project
from samplers.project import example as load_example
from samplers.running.monitors import split_monitors
from samplers.running.run import Run
from samplers.running.settings import read_start
from samplers.saving import CannotContinue, Slicing, Work, load, resumed
from samplers.targets.source import Source, Text
from workbench.cli.output import progress_bar


def open_project(path: Path, allow_python: bool) -> Work:
    """A project that may be run."""
    try:
        with progress_bar("Reading") as progress:
            work = load(path, progress)
    except InputError:
        if is_project(path):
            raise
        raise InputError(
            f"{path} is not a project (.mcmcw or .toml). Put --example in front of an example's name, "
            "--density in front of a formula, or --model in front of a model. For chain files, use diagnose."
        ) from None
    if not work.project:
        raise InputError(f"{path} holds another sampler's chains, so there is nothing to run. Use diagnose.")
    if work.project.source.python and not allow_python:
        raise InputError(
            f"{path} would run the Python code in {work.project.source.python!r}, which can do anything that you can. "
            "If you trust that file, add --allow-python."
        )
    return work


def chosen_project(
    saved: Project | None,
    given: set[str],
    example: str | None,
    density: str | None,
    log_density: str | None,
    conditionals: str | None,
    model: Path | None,
    data: Sequence[Path],
    inits: Sequence[Path],
    python: str | None,
    values: Sequence[str],
    starts: Sequence[str],
    monitor: Sequence[str],
    **settings: Any,
) -> Project:
    """The project that was named, as the options change it."""
    if sum(map(bool, (saved, example, density or log_density or conditionals, model, python))) != 1:
        raise InputError(
            "Give one target: --example, --density, --log-density, --conditionals, --model, --python or a project."
        )
    if saved and given <= {"draws"}:
        return replace(saved, settings=replace(saved.settings, **{name: settings[name] for name in given}))
    points = [read_start(start) for start in starts]
    variables = tuple(points[0]) if python and points else ()
    if (data or inits) and not model:
        raise InputError("--data and --inits belong to a --model.")
    texts = (tuple(Text(str(path), read_text(path)) for path in paths) for paths in (data, inits))
    text = (read_text(model) or " ") if model else ""
    source = Source(density or "", log_density or "", conditionals or "", python or "", variables, text, *texts)
    original = saved or (load_example(example) if example else Project(source))
    changed = override(
        original,
        values=dict(map(_setting, values)),
        starts=points,
        monitor=split_monitors(",".join(monitor)),
        **settings,
    )
    edited = (changed.source, changed.settings.sampler) != (original.source, original.settings.sampler)
    return with_true_lesson(original, changed) if edited else changed


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set needs KEY=VALUE, not '{text}'.")
    return key.strip(), value


def paused_run(
    project: Project, work: Work | None, unchanged: bool, before_restart: Callable[[], None]
) -> tuple[Run, Slicing]:
    """A paused run, and the view that goes with it. `before_restart` may raise, to save the draws from being lost."""
    target = project.source.target()
    if work and work.draws:
        made = max((each.tally.get("iteration", 0) for each in work.checkpoints.values()), default=0)
        try:
            if not unchanged or made > (project.settings.burn_in or 0) + project.settings.draws:
                raise CannotContinue("the options ask for another run")
            return resumed(replace(work, project=project), target), work.view
        except CannotContinue as refusal:
            click.echo(refusal, err=True)
            before_restart()
    return Run(target, project.settings), work.view if work and unchanged else Slicing()
