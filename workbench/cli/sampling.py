"""Taking a run to its end, and handing over its results."""

import sys
from contextlib import redirect_stdout
from functools import partial
from textwrap import fill, shorten

import click

from samplers.diagnostics import summarize
from samplers.errors import InputError
from samplers.project import Project
from samplers.running.run import Run
from samplers.saving import Slicing, work_of
from workbench.cli.output import Output, progress_bar


def finish(run: Run, project: Project, view: Slicing, scout: bool, output: Output) -> int:
    """Returns the exit status."""
    burn_in = run.burn_in if view.burn_in is None else view.burn_in
    work = partial(work_of, project, run, view)
    with redirect_stdout(sys.stderr):  # a Python target may print
        with run:
            problems = _sample(run, scout)
        problems += run.failures()
        kept = view.shown(run.snapshot()).kept(burn_in, view.thin)
        output.write_draws(kept, work)
        summary = summarize(kept)
        output.write_report(work, summary, run)
    rates = [chain.sampling.acceptance for chain in kept.chains if chain.sampling]
    facts = {"sampler": run.method.name, "seed": project.settings.seed, "acceptance": rates, "timing": run.timing}
    if updates := run.updates():
        facts["updates"] = [dict(zip(("nodes", "update", "why"), row, strict=True)) for row in updates]
    status = output.show(summary, _heading(run, burn_in, rates), facts)
    for problem in problems:
        click.echo(problem, err=True)
    return 1 if problems else status


def _sample(run: Run, scout: bool) -> list[str]:
    """Returns what Ctrl-C cut short."""
    if scout and run.scouting_objection:
        raise InputError(f"--scout does not apply. {run.scouting_objection}")
    try:
        with progress_bar("Sampling") as progress:
            run.resume()
            while not run.wait(0.1):
                progress(sum(walker.iteration for walker in run.walkers) / (run.planned * len(run.walkers)))
    except KeyboardInterrupt:
        return ["Stopped early. The results cover the draws so far."]
    try:
        if scout and not run.failures():
            run.scout()
    except KeyboardInterrupt:
        return ["The search for missed modes was stopped."]
    return []


def _heading(run: Run, burn_in: int, rates: list[float | None]) -> str:
    heading = f"{run.method.title}, seed {run.settings.seed}, burn-in {burn_in:,}."
    if any(rate not in (None, 1) for rate in rates):
        heading += f" Acceptance: {', '.join('none' if rate is None else f'{rate:.1%}' for rate in rates)}."
    updates = run.updates()
    for update, why in {row[1]: row[2] for row in updates}.items():
        nodes = shorten(", ".join(row[0] for row in updates if row[1] == update), 60, placeholder=" ...")
        heading += "\n" + fill(f"{nodes}: {update}, because {why}.", 100, initial_indent="  ", subsequent_indent="    ")
    return heading
