"""What is on the bench, as work to save or to report. Each function gives a job that any thread may run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from samplers.draws import Draws
from samplers.lessons import with_true_lesson
from samplers.project import Project
from samplers.saving import Work, work_of
from workbench.state.bench import Bench

_EARLIER = "These draws were made before the target or the settings were last changed."


def as_shown(bench: Bench) -> Callable[[], Work]:
    """The draws, with the project that made them."""
    runner = bench.runner
    if runner.run:
        return partial(_honest, runner.original, partial(work_of, runner.built.project, runner.run, bench.slicing))
    if runner.saved:
        return partial(replace, runner.saved, view=bench.slicing)
    return _ready(bench, runner.project, bench.draws if bench.draws.names else None)


def as_typed(bench: Bench, with_draws: bool) -> Callable[[], Work]:
    """The project as it now reads, even if it has an error, or its run has not begun."""
    runner, run, project = bench.runner, bench.runner.run, bench.runner.project
    if not with_draws:
        if run and runner.in_step:
            project = replace(project, settings=replace(run.settings, burn_in=run.burn_in))
        return _ready(bench, project, None)
    if run and not runner.in_step:
        return _ready(bench, project, replace(bench.draws, notes=(*bench.draws.notes, _EARLIER)))
    return as_shown(bench)


def _ready(bench: Bench, project: Project, draws: Draws | None) -> Callable[[], Work]:
    if bench.files:
        return partial(Work, None, bench.files.named, bench.slicing, draws)
    return partial(_honest, bench.runner.original, partial(Work, project, None, bench.slicing, draws))


def _honest(original: Project, job: Callable[[], Work]) -> Work:
    """An edited example must not reopen with exact answers that no longer hold."""
    work = job()
    return replace(work, project=work.project and with_true_lesson(original, work.project))
