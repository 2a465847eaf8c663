"""What a few thousand draws tell about a variable: where most of it lies, and whether it is a whole number."""

from typing import NamedTuple

import numpy as np

from samplers.draws import Chain, Floats
from workbench.plots.plotter import Request
from workbench.plots.spans import Span, union

_SAMPLE = 16_384  # over all chains
_FENCE = 1.0  # how far a range goes beyond the middle 90% of a chain, in widths of that
_NEGLIGIBLE = 9.0  # how far below the greatest log weight a draw stops counting


class Survey(NamedTuple):
    bulk: Span | None  # holds all draws but far outliers
    whole: bool


def sample(rows: Floats, most: int) -> Floats:
    """Rows at a stride that is a power of two, so that the sample changes little as they grow."""
    return rows[..., :: 1 << (max(rows.shape[-1] - 1, 0) // most).bit_length()]


def survey(request: Request, name: str, chains: list[Chain]) -> Survey:
    draws = request.scene.draws
    spans, whole, count = [], True, 0
    for chain in chains:
        rows = chain.values if name in draws.sparse else sample(chain.values, max(_SAMPLE // len(chains), 512))
        values = rows[draws.columns[name]]
        if draws.weighted and len(values):
            values = values[rows[-1] >= np.fmax.reduce(rows[-1]) - _NEGLIGIBLE]
        values = np.sort(values[np.isfinite(values)])
        if len(values):
            spans.append(_bulk(values))
            whole = whole and bool((values == np.rint(values)).all())
            count += len(values)
    bulk = union(spans)
    starts_only = count <= 3 * len(chains) and request.scene.planned is not None
    return Survey(bulk, whole and bulk is not None and not starts_only and max(-bulk.low, bulk.high) < 2**40)


def _bulk(ordered: Floats) -> Span:
    low, high = ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]
    reach = _FENCE * (high - low) if high > low and len(ordered) >= 60 else np.inf
    return Span(float(max(ordered[0], low - reach)), float(min(ordered[-1], high + reach)))
