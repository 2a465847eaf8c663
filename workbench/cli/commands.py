"""The group of commands, and the two small ones."""

from collections.abc import Sequence
from pathlib import Path

import click

from samplers.errors import InputError, suggestion
from workbench import __version__
from workbench.cli.diagnose import diagnose
from workbench.cli.parameters import files_argument
from workbench.cli.run import run

_SAMPLES = """\b
For example:
  mcmc-workbench run --density "exp(-x^2/2)" --out draws.csv
  mcmc-workbench run --model model.txt --data data.txt
  mcmc-workbench diagnose draws.csv
  mcmc-workbench run --help"""


class _Commands(click.Group):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        """With no command, the arguments are files for the window."""
        if not arguments or arguments[0] not in (*self.commands, "-h", "--help", "--version"):
            if arguments:
                _refuse_mistaken_command(arguments[0])
            arguments = ["open", *arguments]
        return super().parse_args(context, arguments)


def _refuse_mistaken_command(word: str) -> None:
    for command in (run, diagnose):
        if any(word.partition("=")[0] in option.opts for option in command.params if isinstance(option, click.Option)):
            raise InputError(f"{word} needs a command in front of it, as in: mcmc-workbench {command.name} {word} ...")
    if word.isalpha() and not Path(word).exists():
        advice = suggestion(word, [*commands.commands, "--help", "--version"]) or " --help lists the commands."
        raise InputError(f"There is no command or file called {word}.{advice}")


@click.group(
    cls=_Commands, epilog=_SAMPLES, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120}
)
@click.version_option(__version__)
def commands() -> None:
    """Start Markov chains from different points, and watch them mix or stick.

    With no command, this opens the window: on an example, or on the given project, model or chain files.
    """


@commands.command("open")
@files_argument(required=False)
def open_window(files: Sequence[Path]) -> int:
    """Open the window. This is what happens with no command."""
    from workbench.display import require_display

    for path in files:
        if not path.is_file():
            raise InputError(f"There is no file called {path}.")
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


def execute(arguments: Sequence[str] | None) -> int:
    """Returns the exit status."""
    try:
        # On Windows, click would expand any argument that matches a file: the formula x*x, or the name draws[1].csv.
        return commands.main(arguments, "mcmc-workbench", standalone_mode=False, windows_expand_args=False) or 0
    except InputError as error:
        message = str(error)
    except click.ClickException as error:
        message = error.format_message()
    except OSError as error:
        message = f"Cannot use {error.filename or 'a file or stream'}: {error.strerror or error}."
    except click.Abort:
        raise KeyboardInterrupt from None
    click.echo(f"Error: {message}", err=True)
    return 2
