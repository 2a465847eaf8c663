"""A distribution with its arguments: the right-hand side of a `~`, for a whole plate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from samplers.distributions import DISTRIBUTIONS
from samplers.distributions.family import Family, Spelling
from samplers.draws import Floats
from samplers.errors import InputError, nearest
from samplers.language.syntax import Bounds, Call
from samplers.tape.algebra import by_case
from samplers.tape.flow import code_for
from samplers.tape.graph import ZERO, Graph
from samplers.tape.machine import Operation, Tape
from samplers.tape.nodes import Nodes
from samplers.targets.expressions import Scope, expand_arrays, require_arguments
from samplers.targets.functions import FUNCTIONS

Limits = tuple[Nodes, Nodes]

# Names that other programs have, and what to write here. The nearest spelling would mislead.
_MISSING = {
    "dinvgamma": "Write z ~ dgamma(a, b) and x <- 1 / z.",
    "dcauchy": "Write cauchy(location, scale), or dt(mean, precision, 1).",
    "dhalfnorm": "Write dnorm(0, precision) T(0, ).",
    "dround": "Use dinterval, or C(low, high), with the ends of the rounding interval.",
    "mv.car": "Of the spatial priors there are car.normal, car.l1 and car.proper.",
    "spatial.exp": "Write the covariance matrix out, and use dmnorm.vcov.",
}


@dataclass(frozen=True, eq=False)
class Law:
    """Nodes are shaped (members, *dimensions), or (1, *dimensions) where all members share them."""

    graph: Graph
    name: str
    family: Family
    spelling: Spelling
    members: int
    typed: dict[str, Nodes]  # the arguments, as this spelling has them
    limits: Limits | None = None  # x lies within these
    truncation: Limits | None = None  # the density is renormalised over these

    def on(self, graph: Graph) -> "Law":
        """The same law, building in a copy of its graph."""
        return replace(self, graph=graph)

    def mapped(self, change: Callable[[Nodes], Nodes]) -> "Law":
        limits, truncation = (pair and (change(pair[0]), change(pair[1])) for pair in (self.limits, self.truncation))
        typed = {name: change(nodes) for name, nodes in self.typed.items()}
        return replace(self, typed=typed, limits=limits, truncation=truncation)

    def take(self, members: Any) -> "Law":
        chosen = np.arange(self.members)[members]
        return replace(self.mapped(lambda nodes: nodes[chosen] if len(nodes) > 1 else nodes), members=len(chosen))

    def frozen_at(self, values: Floats, member: int = 0) -> "Law":
        """One member, in a graph of its own, with the arguments that it has in a chain's `values`."""
        one, values = self.take([member]), self.graph.extended(values)
        arguments = [*one.typed.values(), *(one.limits or ()), *(one.truncation or ())]
        if roots := [nodes.ravel() for nodes in arguments]:
            Tape([code_for(self.graph, np.concatenate(roots), draws=False)])(values)
        scratch = Graph()
        return one.mapped(lambda nodes: scratch.constants(values[nodes])).on(scratch)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.typed[self.family.shaped_like].shape[1:] if self.family.shaped_like else ()

    @cached_property
    def parameters(self) -> dict[str, Nodes]:
        """The arguments, as the family has them."""
        formulas = self.spelling.arguments or self.spelling.parameters
        return {name: self.of_typed(formula) for name, formula in zip(self.family.parameters, formulas, strict=True)}

    def of_typed(self, formula: str) -> Nodes:
        return expand_arrays(self.graph, formula, self.typed)

    def formula(self, formula: str, **others: Nodes) -> Nodes:
        return expand_arrays(self.graph, formula, self.parameters | others)

    def _each(self, nodes: Any) -> Nodes:
        return np.broadcast_to(nodes, self.members)

    @cached_property
    def valid(self) -> Nodes:
        """0 where the arguments keep their rules, else minus infinity."""
        return self.graph.add([[ZERO], *map(self.keeps_rule, self.typed), *map(self.formula, self.family.requires)])

    def keeps_rule(self, parameter: str) -> Nodes:
        rule = self.spelling.parameters[parameter]
        return self.of_typed(f"sum(within({parameter}, {rule.low}, {rule.high}))")

    @cached_property
    def support(self) -> Limits:
        low, high = self.family.support
        if self.limits is None:
            return self.formula(low), self.formula(high)
        low = "L" if low == "-huge" else f"max({low}, L)"
        high = "H" if high == "huge" else f"min({high}, H)"
        return self.formula(low, L=self.limits[0]), self.formula(high, H=self.limits[1])

    def log_mass(self, limits: Limits | None) -> Nodes:
        """The log probability of lying within limits, before any truncation."""
        if limits is None:
            return np.array([ZERO], np.int32)
        graph, names = self.graph, self.family.parameters

        def survival(low: Nodes, _: Nodes, *parameters: Nodes) -> Nodes:
            return expand_arrays(
                graph, self.family.log_survival, dict(zip(("x", *names), (low, *parameters), strict=True))
            )

        arguments = list(np.broadcast_arrays(*limits, *self.parameters.values()))
        open_above = graph.is_constant(arguments[1]) & (graph.values[arguments[1]] > 1e308)
        return by_case(
            arguments,
            (open_above & bool(self.family.log_survival), survival),
            (True, lambda *each: graph.apply(self.family.operations.log_mass, *each)),
        )

    def inside(self, x: Nodes, check_whole: bool = True) -> Nodes:
        """0 where x is in the support, else minus infinity."""
        whole = " + sum(log(x == floor(x)))" * (self.family.whole and check_whole)
        return self.formula("sum(within(x, L, H))" + whole, x=x, L=self.support[0], H=self.support[1])

    def log_density(self, x: Nodes, check_whole: bool = True) -> Nodes:
        meaning = self.family.log_density
        own = (
            self.formula(meaning, x=x)
            if isinstance(meaning, str)
            else meaning(self.graph, x, *self.parameters.values())
        )
        return self.graph.add(
            [self.valid, self.inside(x, check_whole), own, self.log_mass(self.truncation)], [1, 1, 1, -1]
        )

    def draw(self) -> Nodes:
        """New nodes that hold fresh draws each time they are worked out, or NaN if the arguments are not valid."""
        graph, draw, valid = self.graph, self.family.draw, self._each(self.valid)
        if isinstance(draw, str):
            return self._each(self.formula(draw))
        if isinstance(draw, Operation):
            blocks = [graph.pack(nodes) if nodes.ndim > 1 else nodes for nodes in self._with_ranks()]
            return (
                graph.apply_block(draw, self.shape, valid, *blocks) if self.shape else graph.apply(draw, valid, *blocks)
            )
        if self.limits is None:
            return graph.apply(self.family.operations.draw, valid, *self.parameters.values())
        return graph.apply(self.family.operations.draw_between, valid, *self.support, *self.parameters.values())

    def _with_ranks(self) -> list[Nodes]:
        """A formula treats an array of one element as a number; an operation must not."""
        ranks = [rule.rank for rule in self.family.spellings[0].parameters.values()]
        return [
            x.reshape(x.shape + (1,) * (1 + rank - x.ndim))
            for x, rank in zip(self.parameters.values(), ranks, strict=True)
        ]

    def describe(self) -> str:
        """Such as `normal(mean = 0.45, sd = 0.436)`, for the first member. Only constant arguments have values."""
        graph = self.graph
        shown = {
            name: f" = {show(graph.values[x[0]])}" * bool(graph.is_constant(x[0]).all())
            for name, x in self.typed.items()
        }
        text = f"{self.name}({', '.join(name + value for name, value in shown.items())})"
        if self.limits and all(graph.is_constant(end[0]) for end in self.limits):
            return f"{text} between {' and '.join(show(graph.values[end[0]]) for end in self.limits)}"
        return text

    def broken_rule(self) -> str | None:
        """Which rule the first member's constant arguments break."""
        graph = self.graph
        for name, rule in self.spelling.parameters.items():
            nodes = np.array(np.broadcast_arrays(*(self.of_typed(each)[0] for each in (rule.low, name, rule.high))))
            low, value, high = graph.values[nodes]
            if graph.is_constant(nodes).all() and not np.all((low <= value) & (value <= high)):
                return f"the {name} of {self.name} must be {rule.words}, but is {show(value)}"
        for check, words in self.family.requires.items():
            if graph.is_constant(node := self.formula(check)[0]) and graph.values[node] != 0:
                return f"{words}, but it is not so in {self.describe()}"
        if self.limits and graph.is_constant(ends := [end[0] for end in self.limits]).all():
            low, high = graph.values[ends]
            if not low <= high:
                return f"the lower limit must not be above the upper, but they are {show(low)} and {show(high)}"
        return None


def show(values: Any) -> str:
    numbers = [f"{value:.4g}" for value in np.ravel(values)[:7]]
    return numbers[0] if np.ndim(values) == 0 else f"[{', '.join(numbers[:6] + ['...'] * (len(numbers) > 6))}]"


def find_distribution(call: Call) -> tuple[Family, Spelling]:
    if call.name not in DISTRIBUTIONS:
        advice = _MISSING.get(call.name) or _meant(call.name)
        if call.name in FUNCTIONS and call.name != "exp":
            advice = f"{call.name} is a function: write <- before it, not ~."
        raise InputError(f"There is no distribution called {call.name}. {advice}".strip(), call.place)
    return DISTRIBUTIONS[call.name]


def _meant(word: str) -> str:
    """With its arguments, and in the typist's own dialect: normal for dnormal would turn a precision into an sd."""
    alike = [name for name in DISTRIBUTIONS if name.startswith("d") or not word.lower().startswith("d")]
    if not (name := nearest(word, alike) or nearest(word, DISTRIBUTIONS)):
        return ""
    return f"Did you mean {name}({', '.join(DISTRIBUTIONS[name][1].parameters)})?"


def law_for(scope: Scope, call: Call, bounds: Bounds | None = None, members: int = 1) -> Law:
    family, spelling = find_distribution(call)
    if spelling.repeats and call.arguments:
        call = replace(call, arguments=(Call(call.place, "c", call.arguments),))
    require_arguments(call, spelling.parameters)
    typed = {
        name: _with_rank(scope.nodes(argument), rule.rank, f"The {name} of {call.name}", call)
        for (name, rule), argument in zip(spelling.parameters.items(), call.arguments, strict=True)
    }
    sizes = {name: nodes.shape[1] for name, nodes in typed.items() if nodes.ndim > 1}
    if family.equal_sizes and len(set(sizes.values())) > 1:
        listed = " and ".join(f"{size} for the {name}" for name, size in sizes.items())
        raise InputError(f"The arrays of {call.name} must be of one size, not {listed}.", call.place)
    law = Law(scope.graph, call.name, family, spelling, members, typed)
    if bounds is None:
        return law
    if family.shaped_like or (family.draw and not family.log_tail):
        raise InputError(f"{call.name} cannot be truncated or censored.", call.place)
    low, high = (
        _with_rank(scope.nodes(limit), 0, "A limit", call) if limit else scope.graph.constants([default])
        for limit, default in ((bounds.low, -np.inf), (bounds.high, np.inf))
    )
    return replace(law, limits=(low, high), truncation=(low, high) if bounds.truncates and family.log_tail else None)


def _with_rank(nodes: Nodes, rank: int, what: str, call: Call) -> Nodes:
    dimensions = nodes.shape[1:] or (1,) * rank
    if len(dimensions) != rank or len(set(dimensions)) > 1 or 0 in dimensions:
        wanted = ("one number", "a vector", "a square matrix")[rank]
        raise InputError(f"{what} must be {wanted}, but its size is {' x '.join(map(str, dimensions))}.", call.place)
    return nodes.reshape(len(nodes), *dimensions)
