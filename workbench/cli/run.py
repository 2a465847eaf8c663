"""`mcmc-workbench run`"""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samplers.errors import InputError
from workbench.cli.output import Output, announce_compiling, output_options, skip_last_collection
from workbench.cli.parameters import INPUT, Count

if TYPE_CHECKING:
    from samplers.project import Project


_SAMPLERS = "metropolis, gibbs, slice, tempering, nuts, inverse-cdf, rejection, importance, composition or abc"
_TARGETS = {"example", "density", "log_density", "conditionals", "model", "python"}


@click.command()
@click.argument("saved", metavar="[PROJECT]", required=False, type=INPUT)
@click.option("--example", metavar="NAME", help="A built-in example; the command `examples` lists them.")
@click.option("--density", metavar="TEXT", help='An unnormalised density, such as "exp(-x^2/2)".')
@click.option("--log-density", metavar="TEXT", help="The logarithm of one.")
@click.option("--conditionals", metavar="TEXT", help="~ statements, drawn in turn. They may accompany a density.")
@click.option("--model", type=INPUT, help="A BUGS model.")
@click.option("--data", type=INPUT, multiple=True, help="Its data. Repeat it for each file.")
@click.option("--inits", type=INPUT, multiple=True, help="Its initial values. Repeat it for each chain, or give one.")
@click.option("--python", metavar="FILE:FUNCTION", help="A log density of a NumPy vector; --start names the variables.")
@click.option("--sampler", type=str.lower, metavar="NAME", help=f"auto (the default), {_SAMPLERS}.")
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", help="A sampler option or a constant. Repeatable.")
@click.option("--chains", type=Count(), help="Default: the number of starts if there are several, else 4.")
@click.option("--start", "starts", multiple=True, metavar='"x=4,y=0"', help="Where a chain starts. Repeat it for each.")
@click.option("--burn-in", type=Count(), help="Iterations run first, for tuning, and left out. Default: 1000.")
@click.option("--draws", type=Count(), help="Iterations a chain after burn-in, before thinning. Default: 5000.")
@click.option("--thin", type=Count(), metavar="K", help="Keep every K-th.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same draws.")
@click.option("--first-chain", type=Count((1, 10**9)), metavar="K", help="Number the chains from K.")
@click.option("--monitor", multiple=True, metavar="a,b", help="What to record: arrays, elements or ranges.")
@click.option("--scout", is_flag=True, help="After the run, search for mass that the chains never reached.")
@click.option("--allow-python", is_flag=True, help="Run the Python file that PROJECT names. Only if you trust it.")
@output_options
@click.option("--gui", is_flag=True, help="Run in the window.")
def run(saved: Path | None, allow_python: bool, gui: bool, scout: bool, **options: Any) -> int:
    """Sample a target, and summarise the draws.

    Give one target: --example, --density, --log-density, --conditionals, --model, --python or a PROJECT.
    A saved PROJECT goes on from where it was, up to --draws if that is given. Any other setting starts it afresh.
    """
    output = Output(**{field.name: options.pop(field.name) for field in fields(Output)})
    given = {name for name, value in options.items() if value not in (None, ())}
    if saved and given & _TARGETS:
        raise InputError(
            f"Give one target: '{saved}' would be a second. "
            "Put a formula in double quotation marks, and --data or --inits in front of each of a model's files."
        )
    if gui and saved and not given:
        return _in_window(None, output, [saved])

    from workbench.cli.projects import chosen_project, open_project, paused_run
    from workbench.cli.sampling import finish

    announce_compiling()
    work = open_project(saved, allow_python) if saved else None
    project = chosen_project(work.project if work else None, given, **options)
    if gui:
        return _in_window(project, output)
    if not project.source.python:  # whose open files may wait for that to be flushed
        skip_last_collection()
    output.refuse_to_replace([path for path in (options["model"], *options["data"], *options["inits"]) if path])
    with redirect_stdout(sys.stderr):  # a Python target may print
        run, view = paused_run(
            project, work, given <= {"draws"}, lambda: output.refuse_to_replace([saved] if saved else [])
        )
    del work  # the run has its own copy of the draws
    return finish(run, project, view, scout, output)


def _in_window(project: "Project | None", output: Output, files: Sequence[Path] = ()) -> int:
    from workbench.display import require_display

    if any(vars(output).values()):
        raise InputError("--gui writes no results by itself. Export them from the window, or leave --gui out.")
    require_display()
    from workbench.app import launch

    return launch(project, files)
