"""The one thing that samplers know about what they sample."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.tape.graph import Graph, Mask, Nodes
from samplers.targets.laws import Law

Start = Mapping[str, float]


@dataclass(frozen=True)
class Constant:
    """A line such as `rho <- 0.9`. `place` is that of the number."""

    name: str
    value: float
    place: Place


@dataclass(frozen=True)
class Conditional:
    variable: int  # its position in `Target.names`
    law: Law


@dataclass(frozen=True, eq=False)
class Target:
    """Samplers build on a copy of `graph`; the target's own never changes."""

    graph: Graph
    names: tuple[str, ...]  # the unknowns
    position: int  # the head of the block that holds them
    whole: Mask  # which of them take only whole numbers
    log_density: int | None
    defined: Mapping[str, int]  # the nodes of the names that the text defines
    constants: tuple[Constant, ...] = ()
    conditionals: tuple[Conditional, ...] = ()
    landmarks: tuple[float, ...] = ()  # numbers in the text, near which the mass may lie
    python: object = None  # keeps the user's function alive, if the density calls one

    @property
    def unknowns(self) -> Nodes:
        return self.graph.elements(self.position)

    @property
    def nodes(self) -> dict[str, int]:
        return dict(zip(self.names, self.unknowns.tolist(), strict=True)) | dict(self.defined)

    @property
    def fixed(self) -> dict[str, int]:
        """The defined names that depend on no unknown."""
        return {name: node for name, node in self.defined.items() if self.graph.is_constant(node)}

    def require_matching(self, name: str, law: Law, place: Place) -> None:
        """Refuse to draw a count from a continuous distribution, or the reverse."""
        whole = self.whole[self.names.index(name)]
        if whole != law.family.whole:
            kinds = ("continuous", "discrete")
            raise InputError(f"{name} is {kinds[int(whole)]}, but {law.name} is {kinds[int(not whole)]}.", place)

    def named(self, point: Floats) -> dict[str, float]:
        return dict(zip(self.names, np.asarray(point).tolist(), strict=True))


def describe(point: Start, most: int = 6) -> str:
    """Such as `x = 0.9, y = 0.9`."""
    shown = [f"{name} = {value:.6g}" for name, value in list(point.items())[:most]]
    return ", ".join(shown + ["..."] * (len(point) > most))
