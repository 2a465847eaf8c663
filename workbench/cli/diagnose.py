"""`mcmc-workbench diagnose`"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samplers.errors import InputError
from workbench.cli.output import Output, announce_compiling, output_options, progress_bar, skip_last_collection
from workbench.cli.parameters import Count, files_argument

if TYPE_CHECKING:
    from samplers.draws import Draws
    from samplers.formats import Imported
    from samplers.saving import Work


@click.command(short_help="Summarise chain files or a project, and judge the chains.")
@files_argument(required=True)
@click.option("--burn-in", metavar="N|P%", help="Rows to drop after any warm-up. Default: as the format's own tools.")
@click.option("--thin", type=Count((1, 10**15)), metavar="K", help="Keep every K-th row.")
@output_options
def diagnose(files: Sequence[Path], burn_in: str | None, thin: int | None, **outputs: Any) -> int:
    """Summarise chain files or a saved project, and say what is wrong with the chains.

    FILES come from Stan, JAGS, BUGS, BEAST, MrBayes, RevBayes or ArviZ, or are tables with a column for each variable.
    """
    from samplers.diagnostics import summarize
    from samplers.formats.projects import is_project

    output = Output(**outputs)
    announce_compiling()
    skip_last_collection()
    saved = _saved(files) if any(map(is_project, files)) else None
    imported = _imported(saved, files)
    output.refuse_to_replace([*files, *imported.sources])
    thin = thin or (saved.view.thin if saved else 1)
    if saved:
        saved = replace(saved, draws=imported.draws)
        imported = replace(imported, draws=saved.view.shown(imported.draws))
    if saved and burn_in is None:
        notes = (*imported.draws.notes, f"Burn-in: up to iteration {saved.burn_in:,}, as the project has it.")
        kept = replace(imported.draws, notes=notes).kept(saved.burn_in, thin)
    else:
        kept = imported.kept(burn_in, thin)
    work = partial(_work, saved, imported, kept, thin)
    output.write_draws(kept, work)
    summary = summarize(kept)
    output.write_report(work, summary)
    return output.show(summary, imported.format, {"format": imported.format})


def _saved(files: Sequence[Path]) -> "Work":
    from samplers.saving import load

    if len(files) > 1:
        raise InputError("Give one project, or else chain files.")
    with progress_bar("Reading") as progress:
        work = load(files[0], progress)
    if not (work.draws or work.files):
        raise InputError(f"{files[0]} holds no draws. To make them, use run in place of diagnose.")
    return work


def _imported(saved: "Work | None", files: Sequence[Path]) -> "Imported":
    from samplers.formats import Imported, read_chains

    if saved and saved.draws:
        return Imported(saved.draws, saved.files.format if saved.files else "Project", 0, ())
    with progress_bar("Reading") as progress:
        return read_chains(saved.files.paths if saved and saved.files else files, progress)


def _work(saved: "Work | None", imported: "Imported", kept: "Draws", thin: int) -> "Work":
    """A project has one burn-in for all chains, so it gets the shortest."""
    from msgspec.structs import replace as changed

    from samplers.saving import imported_work

    pairs = zip(imported.draws.chains, kept.chains, strict=True)
    burn_in = min((part.first - whole.step for whole, part in pairs if part.first > whole.first), default=0)
    work = saved or imported_work(imported)
    return replace(work, view=changed(work.view, burn_in=max(burn_in, 0), thin=thin))
