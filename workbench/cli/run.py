"""`mcmc-workbench run`"""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samplers.errors import InputError
from workbench.cli.output import Output, announce_compiling, output_options

if TYPE_CHECKING:
    from samplers.project import Project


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
@click.option("--sampler", metavar="NAME", help=f"auto (the default), {_SAMPLERS}.")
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

    from workbench.cli.projects import chosen, opened, started
    from workbench.cli.sampling import finish

    announce_compiling()
    work = opened(saved, allow_python) if saved else None
    project = chosen(work.project if work else None, given, **options)
    if gui:
        return _in_window(project, output)
    output.spare([path for path in (options["model"], *options["data"], *options["inits"]) if path])
    with redirect_stdout(sys.stderr):  # a Python target may print
        run, view = started(project, work, given <= {"draws"}, lambda: output.spare([saved] if saved else []))
    del work  # the run has its own copy of the draws
    return finish(run, project, view, scout, output)


def _in_window(project: "Project | None", output: Output, files: Sequence[Path] = ()) -> int:
    from workbench.display import require_display

    if any(vars(output).values()):
        raise InputError("--gui writes no results by itself. Export them from the window, or leave --gui out.")
    require_display()
    from workbench.app import launch

    return launch(project, files)
