"""What the checks have to go on, and the form in which they answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplers.diagnostics.examination import Examination
from samplers.diagnostics.findings import Action
from samplers.diagnostics.weights import Weights
from samplers.draws import Draws


def iteration(draws: Draws, name: str, chain: int, rows: Any) -> Any:
    """Of one row, or an array of rows, of `draws.series(name)[chain]`."""
    source = draws.chains[chain]
    if name in draws.sparse:
        rows = np.flatnonzero(~np.isnan(source.values[draws.columns[name]])).take(rows, mode="clip")
    return source.iteration(rows)


@dataclass(frozen=True)
class Evidence:
    draws: Draws
    variables: Mapping[str, Examination]  # those that count, less any whose fault an earlier finding explains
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
