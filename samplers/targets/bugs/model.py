"""A translated model: its arrays, and its `~` statements sorted by the part that they play."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.errors import Place
from samplers.tape.nodes import Mask, Nodes, joined
from samplers.tape.ranges import Ranges
from samplers.targets.laws import Law

UNDEFINED = -1


def element_names(name: str, shape: tuple[int, ...], positions: Any) -> list[str]:
    """For positions in the flattened array."""
    if not shape:
        return [name] * np.size(positions)
    indices = [(axis + 1).tolist() for axis in np.unravel_index(np.ravel(positions), shape)]
    return [f"{name}[{','.join(map(str, index))}]" for index in zip(*indices, strict=True)]


def sized(shape: tuple[int, ...]) -> str:
    """Such as `of size 2 x 3`."""
    return f"of size {' x '.join(map(str, shape))}" if math.prod(shape) != 1 else "one number"


@dataclass(frozen=True, eq=False)
class Array:
    name: str
    nodes: Nodes  # UNDEFINED where neither the data nor a statement gives a value

    def names(self, positions: Any) -> list[str]:
        return element_names(self.name, self.nodes.shape, positions)

    def elements(self) -> dict[str, int]:
        defined = np.flatnonzero(self.nodes != UNDEFINED)
        return dict(zip(self.names(defined), self.nodes.ravel()[defined].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Site:
    """Some turns of one `~` statement. `positions` is shaped (members, *law.shape), and indexes the flattened array."""

    array: Array
    positions: NDArray[np.int64]
    law: Law
    place: Place
    censored: bool = False  # its limits are evidence, not a truncation

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def x(self) -> Nodes:
        return np.asarray(self.array.nodes.ravel()[self.positions])

    @property
    def rows(self) -> Nodes:
        """`x`, with one row for each member."""
        return self.x.reshape(len(self), -1)

    @property
    def free(self) -> Mask:
        """Which of `rows` are not data."""
        return ~self.law.graph.is_constant(self.rows)

    @property
    def unknowns(self) -> Nodes:
        return np.asarray(self.rows[self.free])

    @property
    def pinned(self) -> Mask:
        """Which of `rows` their distribution holds at zero."""
        flags = self.law.graph.value(self.law.formula(self.law.family.pinned or "0"))
        return np.broadcast_to(flags.reshape(len(flags), -1) != 0, self.rows.shape)

    def take(self, members: Any) -> "Site":
        return replace(self, positions=self.positions[members], law=self.law.take(members))

    def where(self, mask: Any) -> list["Site"]:
        """The members for which the mask holds, as one site; or no site if there are none."""
        return [self.take(mask)] if mask.any() else []

    def split(self, mask: Any) -> tuple[list["Site"], list["Site"]]:
        return self.where(mask), self.where(~mask)

    def unknown_names(self) -> list[str]:
        return self.array.names(self.positions.reshape(self.rows.shape)[self.free])

    def name(self, member: int) -> str:
        first, last = self.array.names(self.positions[member].ravel()[[0, -1]])
        if first == last:
            return first
        ends = zip(*(name[len(self.array.name) + 1 : -1].split(",") for name in (first, last)), strict=True)
        return f"{self.array.name}[{','.join(a if a == b else f'{a}:{b}' for a, b in ends)}]"


@dataclass(frozen=True, eq=False)
class Model:
    arrays: Mapping[str, Array]
    observed: Sequence[Site]
    sampled: Sequence[Site]  # the unknowns on which some evidence depends
    forward: Sequence[Site]  # the rest: drawn from their distributions when they are recorded
    terms: Sequence[tuple[Site, Nodes]]  # the log density, member by member
    limits: tuple[Nodes, Nodes]  # the support of each of the target's unknowns
    ranges: Ranges
    monitors: tuple[str, ...]  # the arrays to record by default
    simulation: Callable[[], Any]  # makes the target in which the observed nodes are drawn too
    observations: Mapping[str, float]  # in that target: the data that were set aside, by element
    non_finite: Mapping[int, str]  # see `Remarks`

    @cached_property
    def constrained(self) -> list[Site]:
        return [site for site in self.sampled if site.law.family.constraint]

    @cached_property
    def singles(self) -> Nodes:
        """The unknowns that can move by themselves."""
        return joined(site.unknowns for site in self.sampled if not site.law.family.constraint)

    def unknowns_in(self, array: Array) -> Nodes:
        """Those that are sampled."""
        return joined(site.unknowns for site in self.sampled if site.array is array)


def name_of(node: int, arrays: Iterable[Array]) -> str | None:
    found = (name for array in arrays for name in array.names(np.flatnonzero(array.nodes == node)[:1]))
    return next(found, None)
