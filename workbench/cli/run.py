"""`mcmc-workbench run`"""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

import click

from samplers.errors import InputError
from workbench.cli.output import Output, output_options, progress_bar

if TYPE_CHECKING:
    from samplers.project import Project
    from samplers.running.run import Run


_SAMPLERS = "metropolis, gibbs, slice, tempering, nuts, inverse-cdf, rejection, importance, composition or abc"
_FILE = click.Path(path_type=Path)


class _Count(click.ParamType):
    """A whole number, also as people write large ones: 1e6 or 100_000."""

    name = "N"

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> int:
        with suppress(ValueError):
            if float(value).is_integer():
                return int(float(value))
        raise click.BadParameter(f"'{value}' is not a whole number.", context, parameter)


@click.command()
@click.argument("saved", metavar="[PROJECT]", required=False, type=_FILE)
@click.option("--example", metavar="NAME", help="A built-in example, with its own sampler, starts and burn-in.")
@click.option("--density", metavar="TEXT", help="An unnormalised density, such as 'exp(-x^2/2)'.")
@click.option("--log-density", metavar="TEXT", help="The logarithm of one.")
@click.option("--conditionals", metavar="TEXT", help="~ statements, drawn in turn. They may accompany a density.")
@click.option("--model", type=_FILE, help="A BUGS model.")
@click.option("--data", type=_FILE, multiple=True, help="Its data; several files may feed one model.")
@click.option("--inits", type=_FILE, multiple=True, help="Its initial values: one file a chain, or one for all.")
@click.option("--python", metavar="FILE:FUNCTION", help="A log density of a NumPy vector; --start names the variables.")
@click.option(
    "--sampler",
    metavar="NAME",
    help=f"auto (the default), {_SAMPLERS}.",
)
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", help="A sampler option or a target's constant.")
@click.option("--chains", type=_Count(), help="Default: the number of starts if there are several, else 4.")
@click.option("--start", "starts", multiple=True, metavar='"x=4,y=0"', help="One for each chain that is to have one.")
@click.option("--burn-in", type=_Count(), help="Iterations run first, for tuning, and left out. Default: 1000.")
@click.option("--draws", type=_Count(), help="Iterations a chain after burn-in, before thinning. Default: 5000.")
@click.option("--thin", type=_Count(), metavar="K", help="Keep every K-th.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same draws.")
@click.option("--first-chain", type=click.IntRange(1, 10**9), metavar="K", help="Number the chains from K.")
@click.option("--monitor", multiple=True, metavar="a,b", help="What to record: arrays, elements or ranges.")
@click.option("--scout", is_flag=True, help="After the run, search for mass that the chains never reached.")
@click.option("--allow-python", is_flag=True, help="Run the Python file that PROJECT names. Only if you trust it.")
@output_options
@click.option("--gui", is_flag=True, help="Run in the window.")
def run(saved: Path | None, allow_python: bool, gui: bool, scout: bool, **options: Any) -> int:
    """Sample a target, and summarise the draws.

    A saved PROJECT goes on from where it was, up to --draws if that is given. Any other setting starts it afresh.
    """
    output = Output(**{field.name: options.pop(field.name) for field in fields(Output)})
    given = {name for name, value in options.items() if value not in (None, ())}
    if gui and saved and not given:
        return _in_window(None, output, [saved])

    from samplers.diagnostics import summarize
    from samplers.lessons import with_true_lesson
    from samplers.saving import work_of
    from workbench.cli.projects import opened, started

    work = opened(saved, allow_python) if saved else None
    original, project = _projects(work.project if work else None, given, **options)
    if gui:
        return _in_window(project, output)
    output.spare([path for path in (options["model"], *options["data"], *options["inits"]) if path])
    with redirect_stdout(sys.stderr):  # a Python target may print
        run, view = started(project, work, given <= {"draws"}, lambda: output.spare([saved] if saved else []))
    del work  # the run has its own copy of the draws
    with redirect_stdout(sys.stderr), run:
        if scout and run.scouting_objection:
            raise InputError(f"--scout does not apply. {run.scouting_objection}")
        problems = _follow(run)
        if scout and not problems and not run.failures():
            run.scout()
    problems += run.failures()
    burn_in = run.burn_in if view.burn_in is None else view.burn_in
    kept = view.shown(run.snapshot()).kept(burn_in, view.thin)
    with redirect_stdout(sys.stderr):
        output.write_draws(kept, lambda: work_of(with_true_lesson(original, project), run, view))
        summary = summarize(kept)
        output.write_report(partial(work_of, project, run, view), summary, run.target)
    rates = [chain.sampling.acceptance for chain in kept.chains if chain.sampling]
    facts = {"sampler": run.method.name, "seed": project.settings.seed, "acceptance": rates, "timing": run.timing}
    heading = f"{run.method.title}, seed {project.settings.seed}, burn-in {burn_in:,}."
    if any(rate not in (None, 1) for rate in rates):
        heading += f" Acceptance: {', '.join('none' if rate is None else f'{rate:.1%}' for rate in rates)}."
    if updates := run.updates():
        facts["updates"] = [dict(zip(("nodes", "update", "why"), row, strict=True)) for row in updates]
        for update, why in {row[1]: row[2] for row in updates}.items():
            nodes = shorten(", ".join(row[0] for row in updates if row[1] == update), 60, placeholder=" ...")
            heading += "\n" + fill(
                f"{nodes}: {update}, because {why}.", 100, initial_indent="  ", subsequent_indent="    "
            )
    status = output.show(summary, heading, facts)
    for problem in problems:
        click.echo(problem, err=True)
    return 1 if problems else status


def _follow(run: "Run") -> list[str]:
    try:
        with progress_bar("Sampling") as progress:
            run.resume()
            while not run.wait(0.1):
                progress(sum(walker.iteration for walker in run.walkers) / (run.planned * len(run.walkers)))
    except KeyboardInterrupt:
        return ["Stopped early. The results cover the draws so far."]
    return []


def _in_window(project: "Project | None", output: Output, files: Sequence[Path] = ()) -> int:
    from workbench.display import require_display

    if any(vars(output).values()):
        raise InputError("--gui writes no results by itself. Export them from the window, or leave --gui out.")
    require_display()
    from workbench.app import launch

    return launch(project, files)


def _projects(
    saved: "Project | None",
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
) -> tuple["Project", "Project"]:
    """The project that was named, and what the options make of it."""
    from samplers import project
    from samplers.formats.text import read_text
    from samplers.overrides import override
    from samplers.running.monitors import split_monitors
    from samplers.running.settings import read_start
    from samplers.targets.source import Source, Text

    if sum(map(bool, (saved, example, density or log_density or conditionals, model, python))) != 1:
        raise InputError(
            "Give one target: --example, --density, --log-density, --conditionals, --model, --python or a project."
        )
    if saved and given <= {"draws"}:
        return saved, replace(saved, settings=replace(saved.settings, **{name: settings[name] for name in given}))
    points = [read_start(start) for start in starts]
    variables = tuple(points[0]) if python and points else ()
    if (data or inits) and not model:
        raise InputError("--data and --inits belong to a --model.")
    texts = (tuple(Text(str(path), read_text(path)) for path in paths) for paths in (data, inits))
    text = (read_text(model) or " ") if model else ""
    source = Source(density or "", log_density or "", conditionals or "", python or "", variables, text, *texts)
    for value in (value for value in values if "=" not in value):
        raise InputError(f"--set needs KEY=VALUE, not '{value}'.")
    original = saved or (project.example(example) if example else project.Project(source))
    return original, override(
        original,
        values={key.strip(): value for key, _, value in (each.partition("=") for each in values)},
        starts=points,
        monitor=split_monitors(",".join(monitor)),
        **settings,
    )
