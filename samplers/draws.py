"""The one draws type. Sampled, imported and followed chains all look like this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LOG_WEIGHT = ".log_weight"
FROM_THE_PRIOR = "No data are on the left of a ~, so these draws are from the prior."  # a note that a verdict repeats


@dataclass(frozen=True)
class Envelope:
    """Proposals of a rejection sampler at which the density was above M times g."""

    count: int
    worst: float  # the largest ratio seen
    enough: float  # the M that would do; infinite if none would


@dataclass(frozen=True)
class MissedMode:
    """Mass that scouts found where the chains have not been."""

    at: Mapping[str, float]
    share: float  # of the whole mass, roughly
    within: Mapping[str, float] = field(default_factory=dict)  # a draw this near to `at` has reached it

    def reached_by(self, draws: "Draws") -> bool:
        """Judged from some hundreds of each chain's draws, so that it is quick."""
        if not (self.within and self.within.keys() <= draws.columns.keys()):
            return False
        columns = [draws.columns[name] for name in self.within]
        at, within = np.array([(self.at[name], near) for name, near in self.within.items()]).T
        rows = (chain.values[columns, :: len(chain) // 500 + 1].T for chain in draws.chains)
        return any((np.abs(each - at) <= within).all(axis=1).any() for each in rows)


@dataclass(frozen=True)
class Sampling:
    """What our own sampler knows about a chain, beyond its draws."""

    start: Mapping[str, float]
    iterations: int = 0
    seconds: float = 0.0  # CPU time so far
    acceptance: float | None = None  # after burn-in; during it, so far
    proposals: int = 0  # how many the acceptance rate rests on
    band: tuple[float, float] | None = None  # the acceptance rates that suit the sampler, if it has a step size
    non_finite: int = 0  # points at which the density was NaN, negative or +inf; each was rejected
    non_finite_at: Mapping[str, float] | None = None  # the first of them
    error: str | None = None  # why the chain stopped early
    envelope: Envelope | None = None
    uncovered: Mapping[str, float] | None = None  # a point where the target has mass and the instrumental has none


@dataclass(frozen=True, eq=False)
class Chain:
    """Rows of one chain. `values` is shaped (columns, rows), is a view of a store, and never changes."""

    number: int
    values: Floats
    warmup: int = 0  # leading rows that can never be kept: made while tuning, or marked so by a file
    first: int = 1  # the iteration of row 0
    step: int = 1  # iterations from one row to the next
    sampling: Sampling | None = None
    lineage: object = field(default_factory=object)  # of two chains that share it, the longer begins with the shorter

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def iteration(self, row: int) -> int:
        return self.first + row * self.step

    def first_kept(self, burn_in: int) -> int:
        """The first row that is past both the warm-up and iteration `burn_in`. It may not exist yet."""
        if not burn_in:  # none at all, even for a file that counts from iteration 0
            return self.warmup
        return max(self.warmup, (burn_in - self.first) // self.step + 1)

    def kept(self, burn_in: int = 0, thin: int = 1) -> "Chain":
        row = self.first_kept(burn_in)
        return replace(
            self,
            values=self.values[:, row::thin],
            warmup=0,
            first=self.iteration(row),
            step=self.step * thin,
            lineage=(self.lineage, row, thin),
        )


@dataclass(frozen=True, eq=False)
class Draws:
    """Chains over the same named columns. Names that end in `__` are a sampler's own; `LOG_WEIGHT`, if any, is last."""

    names: tuple[str, ...]
    chains: tuple[Chain, ...]
    independent: bool = False  # made by a method whose draws don't depend on one another
    notes: tuple[str, ...] = ()  # what the user should know about where they came from
    sparse: frozenset[str] = frozenset()  # columns recorded at only some iterations; NaN fills their other rows
    missed: tuple[MissedMode, ...] | None = None  # None until scouts have looked

    @property
    def weighted(self) -> bool:
        return self.names[-1:] == (LOG_WEIGHT,)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.names[:-1] if self.weighted else self.names

    @cached_property
    def columns(self) -> Mapping[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def kept(self, burn_in: int = 0, thin: int = 1) -> "Draws":
        """Every `thin`-th row after the warm-up and after iteration `burn_in`. Nothing is copied."""
        return replace(self, chains=tuple(chain.kept(burn_in, thin) for chain in self.chains))

    def series(self, name: str) -> list[Floats]:
        """One column of each chain, as views. Of a sparse column, copies of just the recorded values."""
        series = [chain.values[self.columns[name]] for chain in self.chains]
        return [values[~np.isnan(values)] for values in series] if name in self.sparse else series

    def __getitem__(self, name: str) -> Floats:
        """One column as an array shaped (chains, draws), cut to the shortest chain."""
        series = self.series(name)
        shortest = min(map(len, series))
        return np.stack([values[:shortest] for values in series])
