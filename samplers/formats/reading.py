"""Opening chain files."""

from collections.abc import Iterable
from pathlib import Path

from samplers.draws import Chain, Draws
from samplers.formats.imported import Imported
from samplers.formats.names import unguarded
from samplers.formats.progress import Progress
from samplers.formats.text import reading


def read_chains(paths: Iterable[str | Path], progress: Progress | None = None) -> Imported:
    import polars as pl

    chains, sources = [], []
    for path in paths:
        with reading(path) as file:
            table = pl.read_csv(file, infer_schema=False).cast(pl.Float64)
        for (number,), rows in table.group_by(".chain", maintain_order=True):
            chains.append(Chain(int(number), rows.drop(".chain", ".iteration").to_numpy().T))
            sources.append(Path(path))
    return Imported(Draws(tuple(map(unguarded, table.columns[2:])), tuple(chains)), "CSV", 0, tuple(sources))
