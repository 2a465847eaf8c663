"""A summary as JSON for programs, and as text for a terminal."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from samplers.diagnostics.columns import ALL_COLUMNS, COLUMNS, cell, doubt, is_judged
from samplers.diagnostics.findings import Verdict
from samplers.diagnostics.statistics import Statistics
from samplers.diagnostics.summary import Summary

_WIDTH = 100
_LONGEST_ALIGNED_NAME = 40


def as_json(summary: Summary) -> dict[str, Any]:
    """Strict JSON: None for not available, "inf" and "-inf" for infinities."""
    result = {
        "chains": len(summary.draws),
        "draws": list(summary.draws),
        "variables": {name: _json_row(statistics) for name, statistics in summary.variables.items()},
        "verdict": _strict(asdict(summary.verdict)),
        "notes": list(summary.notes),
    }
    result |= {"dic": _strict(summary.dic)} if summary.dic else {}
    return result | ({"weights": _strict(asdict(summary.weights))} if summary.weights else {})


def _json_row(statistics: Statistics) -> dict[str, Any]:
    row = {column.key: _strict(getattr(statistics, column.key)) for column in ALL_COLUMNS}
    return row | {key: value for key in ("constant", "nans", "infinities") if (value := getattr(statistics, key))}


def _strict(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return [_strict(item) for item in value] if isinstance(value, tuple) else value


def as_text(summary: Summary) -> str:
    """The table, notes and verdict. The verdict comes last, where a long table leaves it on the screen."""
    shown = {name: row for name, row in summary.variables.items() if is_judged(name)}
    folded = [name for name in summary.variables if name not in shown]
    notes = list(summary.notes)
    if any(doubt(row, column.key) for row in shown.values() for column in COLUMNS):
        notes.insert(0, "! marks a doubtful value.")
    if weights := summary.weights:
        k = "n/a" if math.isnan(weights.pareto_k) else f"{weights.pareto_k:.2f}"
        notes.append(f"Weight ESS {cell(Statistics(ess_bulk=weights.ess), 'ess_bulk')}; Pareto k {k}.")
    if folded:
        notes.append(f"Sampler columns, not shown: {', '.join(folded)}.")
    parts = ([_extent(summary.draws)], _table(shown), map(_wrapped, notes), _verdict(summary.verdict))
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _extent(draws: Sequence[int]) -> str:
    if len(draws) == 1:
        return f"1 chain; kept draws: {draws[0]:,}"
    each = f"{draws[0]:,} each" if len(set(draws)) == 1 else "; ".join(f"{count:,}" for count in draws)
    return _wrapped(f"{len(draws)} chains; kept draws: {each or 0}")


def _table(variables: dict[str, Statistics]) -> Iterator[str]:
    names = ["variable", *map(_harmless, variables)]
    rows = [[f"{column.heading} " for column in COLUMNS]]
    rows += [
        [cell(row, key) + ("!" if doubt(row, key) else " ") for key, _, _ in COLUMNS] for row in variables.values()
    ]
    name_width = min(max(map(len, names)), _LONGEST_ALIGNED_NAME)
    widths = [max(map(len, cells)) + 1 for cells in zip(*rows, strict=True)]
    for name, cells in zip(names, rows, strict=True):
        yield f"{name:{name_width}} {''.join(map(str.rjust, cells, widths))}".rstrip()


def _verdict(verdict: Verdict) -> Iterator[str]:
    yield f"Verdict: {verdict.headline}"
    for finding in verdict.findings:
        yield _wrapped(f"- {finding.title} ({finding.kind}). {finding.message}", rest="  ")
        yield _wrapped(finding.advice, "  ", "  ")
    if verdict.detail:
        yield _wrapped(verdict.detail)


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(_harmless(text), _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _harmless(text: str) -> str:
    """Names come from files. Spell out whatever in them a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
