"""A distribution with its arguments: the right-hand side of a `~`, for a whole plate."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from samplers.distributions import DISTRIBUTIONS
from samplers.distributions.family import Family, Spelling
from samplers.draws import Floats
from samplers.errors import InputError, suggestion
from samplers.language.syntax import Bounds, Call
from samplers.tape.graph import ZERO, Graph, Nodes
from samplers.targets.expressions import Scope, expand, require_arguments


@dataclass(frozen=True, eq=False)
class Law:
    """Every array of nodes has one element for each member of the plate."""

    graph: Graph
    name: str
    family: Family
    spelling: Spelling
    typed: dict[str, Nodes]  # the arguments, as this spelling has them
    limits: tuple[Nodes, Nodes] | None = None
    truncates: bool = False

    def __len__(self) -> int:
        return len(next(iter(self.typed.values())))

    def on(self, graph: Graph) -> "Law":
        """The same law, building in a copy of its graph."""
        return replace(self, graph=graph)

    @cached_property
    def parameters(self) -> dict[str, Nodes]:
        """The arguments, as the family has them."""
        formulas = self.spelling.arguments or self.spelling.parameters
        return {name: self._typed(formula) for name, formula in zip(self.family.parameters, formulas, strict=True)}

    def _typed(self, formula: str) -> Nodes:
        return expand(self.graph, formula, self.typed)

    def formula(self, formula: str, **others: Nodes) -> Nodes:
        return expand(self.graph, formula, self.parameters | others)

    @cached_property
    def valid(self) -> Nodes:
        """0 where the arguments keep their rules, else minus infinity."""
        rules = self.spelling.parameters.items()
        return self._typed(" + ".join(f"within({name}, {rule.low}, {rule.high})" for name, rule in rules))

    @cached_property
    def support(self) -> tuple[Nodes, Nodes]:
        low, high = self.family.support
        if self.limits is None:
            return self.formula(low), self.formula(high)
        return self.formula(f"max({low}, L)", L=self.limits[0]), self.formula(f"min({high}, H)", H=self.limits[1])

    def log_mass(self, low: Nodes, high: Nodes) -> Nodes:
        return self.graph.apply(self.family.operations.log_mass, low, high, *self.parameters.values())

    def log_density(self, x: Nodes, check_whole: bool = True) -> Nodes:
        inside = "within(x, L, H)" + " + log(x == floor(x))" * (self.family.whole and check_whole)
        low, high = self.support
        terms = [self.valid, self.formula(inside, x=x, L=low, H=high), self.formula(self.family.log_density, x=x)]
        mass = self.log_mass(*self.limits) if self.limits and self.truncates else ZERO
        return self.graph.add([*terms, mass], [1, 1, 1, -1])

    def draw(self) -> Nodes:
        """New nodes that hold fresh draws each time they are worked out, or NaN if the arguments are not valid."""
        operations, parameters = self.family.operations, self.parameters.values()
        if self.limits is None:
            return self.graph.apply(operations.draw, self.valid, *parameters)
        return self.graph.apply(operations.draw_between, self.valid, *self.support, *parameters)

    def describe(self, values: Floats, member: int = 0) -> str:
        """Such as `normal(mean = 0.45, sd = 0.436)`."""
        arguments = ", ".join(f"{name} = {values[nodes[member]]:.4g}" for name, nodes in self.typed.items())
        return f"{self.name}({arguments})"

    def broken_rule(self, values: Floats | None = None, member: int = 0) -> str | None:
        """Which rule the arguments break if they have these values. Without values, only constants are judged."""
        for name, rule in self.spelling.parameters.items():
            nodes = [self._typed(formula)[member] for formula in (rule.low, name, rule.high)]
            if values is None and not self.graph.is_constant(nodes).all():
                continue
            known = self.graph.values if values is None else values
            low, value, high = (self.graph.values[n] if self.graph.is_constant(n) else known[n] for n in nodes)
            if not low <= value <= high:
                return f"the {name} of {self.name} must be {rule.words}, but is {value:.6g}"
        return None


def law_for(scope: Scope, call: Call, bounds: Bounds | None = None, members: int = 1) -> Law:
    if call.name not in DISTRIBUTIONS:
        raise InputError(
            f"There is no distribution called {call.name}.{suggestion(call.name, DISTRIBUTIONS)}", call.place
        )
    family, spelling = DISTRIBUTIONS[call.name]
    require_arguments(call, spelling.parameters)

    def single(nodes: Nodes, what: str) -> Nodes:
        if nodes[0].size != 1:
            raise InputError(f"The {what} of {call.name} must be one number, not an array.", call.place)
        return np.broadcast_to(nodes.ravel(), members)

    named = zip(spelling.parameters, call.arguments, strict=True)
    law = Law(scope.graph, call.name, family, spelling, {name: single(scope.nodes(each), name) for name, each in named})
    if bounds is None:
        return law
    low, high = (
        single(scope.nodes(limit) if limit else scope.graph.constants([default]), "limit")
        for limit, default in ((bounds.low, -np.inf), (bounds.high, np.inf))
    )
    return replace(law, limits=(low, high), truncates=bounds.truncates)
