"""Saved projects, as `run` and `diagnose` take them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from samplers.errors import InputError
from samplers.project import Project
from samplers.running.run import Run
from samplers.saving import CannotContinue, Slicing, Work, load, resumed
from workbench.cli.output import progress_bar


def opened(path: Path, allow_python: bool) -> Work:
    """A project that may be run."""
    with progress_bar("Reading") as progress:
        work = load(path, progress)
    if not work.project:
        raise InputError(f"{path} holds another sampler's chains, so there is nothing to run. Use diagnose.")
    if work.project.source.python and not allow_python:
        raise InputError(
            f"{path} would run the Python code in {work.project.source.python!r}, which can do anything that you can. "
            "If you trust that file, add --allow-python."
        )
    return work


def started(project: Project, work: Work | None, unchanged: bool, spare: Callable[[], None]) -> tuple[Run, Slicing]:
    """A paused run, and the view that goes with it. `spare` raises if that would cost the saved draws."""
    target = project.source.target()
    if work and work.draws:
        made = max((each.tally.get("iteration", 0) for each in work.checkpoints.values()), default=0)
        try:
            if not unchanged or made > (project.settings.burn_in or 0) + project.settings.draws:
                raise CannotContinue("the options ask for another run")
            return resumed(replace(work, project=project), target), work.view
        except CannotContinue as refusal:
            click.echo(refusal, err=True)
            spare()
    return Run(target, project.settings), work.view if work and unchanged else Slicing()
