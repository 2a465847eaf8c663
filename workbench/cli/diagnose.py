"""`mcmc-workbench diagnose`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from samplers.errors import InputError
from workbench.cli.output import Output, output_options, progress_bar


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--burn-in", metavar="N|P%", help="Rows to drop after any warm-up. Default: as the format's own tools.")
@click.option("--thin", type=click.IntRange(1, 10**15), default=1, metavar="K", help="Keep every K-th row.")
@output_options
def diagnose(files: Sequence[Path], burn_in: str | None, thin: int, **outputs: Any) -> int:
    """Summarise chain files, and say what is wrong with the chains."""
    from samplers.diagnostics import summarize
    from samplers.formats import read_chains

    output = Output(**outputs)
    with progress_bar("Reading") as progress:
        imported = read_chains(files, progress)
    if output.out and output.out.exists() and any(map(output.out.samefile, (*files, *imported.sources))):
        raise InputError(f"--out would replace {output.out}, which is being read. Choose another name.")
    kept = imported.kept(burn_in, thin)
    output.write_draws(kept)
    return output.show(summarize(kept), imported.format, {"format": imported.format})
