"""The command line. Each command imports what it needs when it runs, and only the window imports Qt."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from samplers.errors import InputError
from workbench import __version__
from workbench.cli.diagnose import diagnose
from workbench.cli.run import run


class _Commands(click.Group):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        """With no command, the arguments are files for the window."""
        if not arguments or arguments[0] not in (*self.commands, "-h", "--help", "--version"):
            arguments = ["open", *arguments]
        return super().parse_args(context, arguments)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__)
def commands() -> None:
    """Start Markov chains from different points, and watch them mix or stick.

    With no command, this opens the window: on an example, or on the given project, model or chain files.
    """


@commands.command("open")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def open_window(files: Sequence[Path]) -> int:
    """Open the window. This is what happens with no command."""
    from workbench.display import require_display

    require_display()
    from workbench.app import launch

    return launch(files=files)


@commands.command()
def examples() -> None:
    """List the built-in examples."""
    from samplers.project import examples

    group = None
    for name, project in examples().items():
        if project.lesson.group != group:
            click.echo("\n" * bool(group) + (group := project.lesson.group))
        click.echo(f"  {name:<24}{project.lesson.title}")


commands.add_command(run)
commands.add_command(diagnose)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no θ
    try:
        with _interruptible():
            status = commands.main(arguments, prog_name="mcmc-workbench", standalone_mode=False)
    except (InputError, OSError, click.ClickException) as error:
        click.echo(f"Error: {error.format_message() if isinstance(error, click.ClickException) else error}", err=True)
        status = 2
    except click.Abort:
        click.echo("Stopped.", err=True)
        status = 1
    sys.exit(status or 0)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C is lost if it comes while LLVM calls back into Python, and the compiler then fails for no clear reason."""
    lost, usual = [], sys.unraisablehook
    sys.unraisablehook = lambda event: lost.append(event) if event.exc_type is KeyboardInterrupt else usual(event)
    try:
        yield
    except Exception:
        if lost:
            raise click.Abort from None
        raise
    finally:
        sys.unraisablehook = usual
