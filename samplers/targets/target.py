"""The one thing that samplers know about what they sample."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place, suggestion
from samplers.language.syntax import Definition, Number
from samplers.tape.graph import Graph
from samplers.tape.nodes import Mask, Nodes
from samplers.targets.bugs.model import Model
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
    model: Model | None = None
    inits: tuple[Start, ...] = ()  # a model's, one for each of the first chains
    notes: tuple[str, ...] = ()

    @property
    def unknowns(self) -> Nodes:
        return self.graph.elements(self.position)

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each unknown is in `names`."""
        return {name: k for k, name in enumerate(self.names)}

    def positions_of(self, unknowns: Nodes) -> Nodes:
        """Where these nodes are in `names`."""
        return np.asarray(unknowns - self.unknowns[0])

    def simulation(self) -> "Target":
        """A model's target in which the observed nodes are drawn too."""
        assert self.model
        simulated: Target = self.model.simulation()
        return simulated

    @cached_property
    def _by_stem(self) -> dict[str, dict[str, int]]:
        stems: dict[str, dict[str, int]] = {}
        for name, node in (*zip(self.names, self.unknowns.tolist(), strict=True), *self.defined.items()):
            stems.setdefault(name.partition("[")[0], {})[name] = node
        return stems

    @property
    def quantities(self) -> tuple[str, ...]:
        """The names of the numbers and arrays that can be recorded."""
        return tuple(self.model.arrays if self.model else self._by_stem)

    @property
    def monitors(self) -> tuple[str, ...]:
        """Those that are recorded by default."""
        return self.model.monitors if self.model else tuple({name.partition("[")[0]: 0 for name in self.names})

    def elements(self, quantity: str) -> dict[str, int]:
        """The node of each element, by name."""
        return self.model.arrays[quantity].elements() if self.model else self._by_stem[quantity]

    @property
    def fixed(self) -> dict[str, int]:
        """The defined names that depend on no unknown."""
        return {name: node for name, node in self.defined.items() if self.graph.is_constant(node)}

    def require_matching(self, name: str, law: Law, place: Place) -> None:
        """Refuse to draw a count from a continuous distribution, or the reverse."""
        whole = self.whole[self.places[name]]
        if whole != law.family.whole:
            kinds = ("continuous", "discrete")
            raise InputError(f"{name} is {kinds[int(whole)]}, but {law.name} is {kinds[int(not whole)]}.", place)

    def vector(self, start: Start) -> Floats:
        """NaN where the start gives no value."""
        for name in (name for name in start if name not in self.places):
            advice = suggestion(name, self.names[:1000]) or f" The variables are {', '.join(self.names[:8])}."
            raise InputError(f"The start gives {name}, which is not a variable of the target.{advice}")
        return np.array([start.get(name, np.nan) for name in self.names], np.float64)

    def named(self, point: Floats) -> dict[str, float]:
        return dict(zip(self.names, np.asarray(point).tolist(), strict=True))


def constants_in(statements: Iterable[object]) -> tuple[Constant, ...]:
    return tuple(
        Constant(each.left.name, each.value.value, each.value.place)
        for each in statements
        if isinstance(each, Definition) and isinstance(each.value, Number) and not each.left.indices
    )


def describe(point: Start, most: int = 6) -> str:
    """Such as `x = 0.9, y = 0.9`. If there are too many, elements of arrays are the first to go."""
    names = sorted(point, key=lambda name: "[" in name) if len(point) > most else point
    shown = [f"{name} = {point[name]:.6g}" for name in list(names)[:most]]
    return ", ".join(shown + ["..."] * (len(point) > most))
