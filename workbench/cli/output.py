"""What `run` and `diagnose` have in common: progress, and the ways in which results leave."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samplers.errors import InputError
from workbench.cli.parameters import OUTPUT

if TYPE_CHECKING:
    from samplers.diagnostics import Summary
    from samplers.draws import Draws
    from samplers.running.run import Run
    from samplers.saving import Work


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = (
        click.option("--out", type=OUTPUT, help="Write the kept draws (.csv), or the whole project (.mcmcw)."),
        click.option("--report", type=OUTPUT, help="Write the plots, table and verdict: .pdf, .png or .svg."),
        click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON, and nothing else."),
        click.option("--strict", is_flag=True, help="Exit with 3 unless no problems were found."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def progress_bar(task: str) -> Iterator[Callable[[float], None]]:
    """On standard error, if that is a terminal. Yields the function to call with the share that is done."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task(task, total=1)
        yield lambda share: progress.update(bar, completed=share)


def announce_compiling() -> None:
    """From now on, tell a terminal why it waits, the first time that the cache lacks something."""
    from samplers.compiling import before_compiling

    @cache
    def announce() -> None:
        print("Compiling. The code is kept, so later runs start sooner.", file=sys.stderr)

    before_compiling[:] = [announce] if sys.stderr.isatty() else []


def skip_last_collection() -> None:
    """Collecting numba's objects at exit takes a sixth of a short command's time."""
    atexit.register(gc.freeze)


@dataclass(frozen=True)
class Output:
    """Made before the work begins, so that a file that cannot be written is refused at once."""

    out: Path | None
    report: Path | None
    as_json: bool
    strict: bool

    def __post_init__(self) -> None:
        _require_writable(self.out, "--out", (".csv", ".mcmcw"))
        _require_writable(self.report, "--report", (".pdf", ".png", ".svg"))
        if self.report:
            from workbench.display import require_display

            os.environ["QT_QPA_PLATFORM"] = "offscreen" if sys.platform == "linux" else ""  # it has no fonts elsewhere
            require_display()

    def refuse_to_replace(self, inputs: Sequence[Path]) -> None:
        for option, path in ("--out", self.out), ("--report", self.report):
            if path and path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
                raise InputError(f"{option} would replace {path}, which is being read. Choose another name.")

    def write_draws(self, kept: "Draws", work: Callable[[], "Work"]) -> None:
        if not self.out:
            return
        with progress_bar("Writing") as progress:
            if self.out.suffix.lower() == ".csv":
                from samplers.formats import write_csv

                write_csv(kept, self.out, progress)
            else:
                from samplers.saving import save

                save(work(), self.out, progress)

    def write_report(self, work: Callable[[], "Work"], summary: "Summary", run: "Run | None" = None) -> None:
        if self.report:
            from workbench.cli.reporting import write_report

            with progress_bar("Drawing") as progress:
                write_report(work(), summary, run, self.report, progress)

    def show(self, summary: "Summary", heading: str, facts: Mapping[str, Any]) -> int:
        """Print the summary, and return the exit status."""
        from samplers.diagnostics import as_json, as_text

        table = as_json(summary)
        click.echo(
            json.dumps({**table, **facts}, allow_nan=False) if self.as_json else f"{heading}\n\n{as_text(summary)}"
        )
        return 3 if self.strict and table["verdict"]["status"] != "no-problems-found" else 0


def _require_writable(path: Path | None, option: str, suffixes: tuple[str, ...]) -> None:
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{option} needs a name that ends in {' or '.join(suffixes)}, not {path.name}.")
    if os.access(path, os.F_OK) and not os.access(path, os.W_OK):
        raise InputError(f"{path} cannot be saved: it is write-protected.")
    if not os.access(path.absolute().parent, os.W_OK):
        state = "cannot be written to" if path.absolute().parent.is_dir() else "does not exist"
        raise InputError(f"{path} cannot be saved: the folder {path.absolute().parent} {state}.")
