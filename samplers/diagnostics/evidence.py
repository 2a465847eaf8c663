"""What the checks have to go on, and the form in which they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from samplers.diagnostics.course import Drift, Split, follow
from samplers.diagnostics.findings import Action
from samplers.diagnostics.freezes import Freeze, find_freezes
from samplers.diagnostics.statistics import Outline, Statistics, describe
from samplers.diagnostics.weights import Weights
from samplers.draws import Draws, Floats

FEWEST_TO_JUDGE = 50  # kept draws of a chain


class Signs(NamedTuple):
    """One variable's statistics, and whatever is amiss with its chains."""

    statistics: Statistics
    freezes: tuple[Freeze, ...] = ()
    drift: Drift | None = None
    split: Split | None = None


def examine(series: Sequence[Floats], variables: int) -> Signs:
    """`variables` is how many are examined in all."""
    statistics, outline = describe(series)
    longest = max(map(len, series), default=0)
    if statistics.constant or statistics.nans or statistics.infinities or longest < FEWEST_TO_JUDGE:
        return Signs(statistics)
    if freezes := find_freezes(series):
        return Signs(statistics, freezes)
    drift, split = _follow(series, statistics, outline, variables)
    long = [chain for chain, values in enumerate(series) if 2 * len(values) > longest]
    if not drift and not split and len(long) < len(series):  # one short chain must not hide the rest of the others
        others = [series[chain] for chain in long]
        drift, split = _follow(others, *describe(others), variables)
        drift = drift and drift._replace(chains=tuple(long[chain] for chain in drift.chains))
        split = split and split._replace(groups=tuple(tuple(long[chain] for chain in group) for group in split.groups))
    return Signs(statistics, (), drift, split)


def _follow(
    series: Sequence[Floats], statistics: Statistics, outline: Outline | None, variables: int
) -> tuple[Drift | None, Split | None]:
    if outline is None or outline.draws < FEWEST_TO_JUDGE:
        return None, None
    with np.errstate(over="ignore", invalid="ignore"):
        return follow(series, statistics, outline, variables)


def iteration(draws: Draws, name: str, chain: int, rows: Any) -> Any:
    """Of one row, or an array of rows, of `draws.series(name)[chain]`."""
    source = draws.chains[chain]
    if name in draws.sparse:
        rows = np.flatnonzero(~np.isnan(source.values[draws.columns[name]])).take(rows, mode="clip")
    return source.iteration(rows)


@dataclass(frozen=True)
class Evidence:
    draws: Draws
    variables: Mapping[str, Signs]  # those that count, less any whose fault an earlier finding explains
    weights: Weights | None
    running: bool
    found: frozenset[str] = frozenset()  # the kinds of the earlier findings

    @property
    def shortest(self) -> int:
        return min(map(len, self.draws.chains), default=0)

    def numbers(self, chains: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.draws.chains[chain].number for chain in chains)

    def iteration(self, name: str, chain: int, row: int) -> int:
        return int(iteration(self.draws, name, chain, row))

    def worst_first(self, names: Sequence[str]) -> tuple[str, ...]:
        """By ESS. The log density is everything's symptom, so it never leads."""
        rank = {name: self.variables[name].statistics.ess for name in names}
        return tuple(sorted(names, key=lambda name: (name == "lp__", rank[name] if rank[name] > 0 else np.inf)))


@dataclass(frozen=True)
class Fault:
    """A finding before it is put into words. `case` picks the sentences, and `facts` fill them."""

    case: str
    variables: tuple[str, ...] = ()
    chains: tuple[int, ...] = ()
    iterations: tuple[int, int] | None = None
    fixes: Mapping[Action, int | None] = field(default_factory=dict)  # with their amounts, the best first
    facts: Mapping[str, Any] = field(default_factory=dict)
