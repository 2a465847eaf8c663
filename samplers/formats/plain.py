"""Plain tables, from R, pandas, NumPy, a spreadsheet or our own export."""

from samplers.formats.delimited.header import Header
from samplers.formats.layout import Format, Layout
from samplers.formats.names import unguarded

TABLE = Format("plain table")

# In order of preference. Beside `.chain`, only posterior's own names are special: a variable may be called `draw`.
_CHAIN = ("chain__", "chain", "chain_id", "chain id", "chains", "walker", "replicate_id")
_ITERATION = ("iter__", "iteration", "iter", "draw", "draw__", "generation")
_PERHAPS_ITERATION = ("sample", "state", "step", "gen")
_ROW_NUMBERS = (".draw", "unnamed: 0", "...1")


def layout(header: Header) -> Layout:
    lowered = [name.lower() for name in header.names]
    chain, iteration, perhaps = _find(lowered, ".chain"), _find(lowered, ".iteration", ".draw"), None
    passed_over = {_find(lowered, name) for name in _ROW_NUMBERS} | {None if header.names[0] else 0}
    if chain is None or iteration is None:
        chain = _find(lowered, ".chain", *_CHAIN)
        iteration = _find(lowered, ".iteration", ".draw", *_ITERATION)
        perhaps = _find(lowered, *_PERHAPS_ITERATION) if iteration is None else None
        passed_over.add(_find(lowered, "draw__"))
    names = tuple(
        "" if column in passed_over and column != iteration else unguarded(name) or f"column {column + 1}"
        for column, name in enumerate(header.names)
    )
    return Layout(TABLE, names, chain, iteration if perhaps is None else perhaps, perhaps is not None)


def _find(names: list[str], *wanted: str) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)
