"""Writing CSV: draws, in the layout of R's `posterior::as_draws_df`, and summaries."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from samplers.draws import Draws, Floats
from samplers.formats.atomic import replacing
from samplers.formats.names import guarded
from samplers.formats.progress import Progress

_BLOCK_CELLS = 1_000_000
_FEWEST_BLOCK_ROWS = 250  # polars has a cost for each column of each block


def write_csv(draws: Draws, path: str | Path, progress: Progress | None = None) -> None:
    """Write every row of `draws`, so that it reads back bit for bit. `progress` may raise, to cancel."""
    import polars as pl

    whole = _whole_columns(draws)
    block_rows = max(_BLOCK_CELLS // max(len(draws.names), 1), _FEWEST_BLOCK_ROWS)
    total, done = sum(map(len, draws.chains)), 0
    with replacing(path) as file:
        file.write(_lines([[".chain", ".iteration", *map(guarded, draws.names)]]))
        for chain in draws.chains:
            for start in range(0, len(chain), block_rows):
                block = chain.values[:, start : start + block_rows]
                rows = block.shape[1]
                columns = [np.full(rows, chain.number), np.arange(start + 1, start + rows + 1)]
                columns += [x.astype(np.int64) if integer else x for x, integer in zip(block, whole, strict=True)]
                pl.DataFrame(columns, orient="col").write_csv(file, include_header=False)
                done += rows
                if progress:
                    progress(done / total)


def write_summary_csv(names: Sequence[str], columns: Mapping[str, Iterable[float | None]], path: str | Path) -> None:
    """One row a variable, one column a statistic. NaN and None, which mean "not available", become empty cells."""
    cells = [["" if x is None or np.isnan(x) else repr(float(x)) for x in column] for column in columns.values()]
    with replacing(path) as file:
        file.write(_lines([["variable", *columns], *zip(map(guarded, names), *cells, strict=True)]))


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _whole_columns(draws: Draws) -> list[bool]:
    """Which columns can be written as integers. A chain's last row rules most of them out at little cost."""
    whole = np.ones(len(draws.names), dtype=bool)
    for chain in draws.chains:
        whole &= _survive_as_integers(chain.values[:, -1:])
    for chain in draws.chains:
        for column in np.flatnonzero(whole):
            whole[column] = _survive_as_integers(chain.values[column])
    return whole.tolist()


def _survive_as_integers(values: Floats) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        again = values.astype(np.int64).astype(np.float64)
    return np.all((again.view(np.int64) == values.view(np.int64)) & (np.abs(values) <= 2**53), axis=-1)
