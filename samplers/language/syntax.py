"""The syntax tree. Every node knows where it was typed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from samplers.errors import Place


@dataclass(frozen=True, eq=False)
class Expression:
    place: Place

    @property
    def parts(self) -> tuple["Expression", ...]:
        return ()

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts), default=0)

    def walk(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def variables(self) -> Iterator["Variable"]:
        return (node for node in self.walk() if isinstance(node, Variable))


@dataclass(frozen=True, eq=False)
class Number(Expression):
    value: float


@dataclass(frozen=True, eq=False)
class Variable(Expression):
    """`x`, or `x[i, ]`, whose blank index is None."""

    name: str
    indices: tuple[Expression | None, ...] = ()

    @property
    def parts(self) -> tuple[Expression, ...]:
        return tuple(index for index in self.indices if index)


@dataclass(frozen=True, eq=False)
class Call(Expression):
    """A function, or an operator under its sign: `a < b` calls "<", and `1:n` calls ":"."""

    name: str
    arguments: tuple[Expression, ...]

    @property
    def parts(self) -> tuple[Expression, ...]:
        return self.arguments


@dataclass(frozen=True, eq=False)
class Series(Expression):
    """Operands in a row, kept flat so that a thousand terms are not a thousand levels. An inverse has the sign -1."""

    operands: tuple[Expression, ...]
    signs: tuple[int, ...]
    bracketed: bool = False

    @property
    def parts(self) -> tuple[Expression, ...]:
        return self.operands


class Sum(Series):
    pass


class Product(Series):
    pass


@dataclass(frozen=True)
class Definition:
    """`left <- value`. A link on the left has been moved to the right, as its inverse."""

    left: Variable
    value: Expression


@dataclass(frozen=True)
class Bounds:
    """`T(low, high)` renormalises the distribution; `C` and `I` don't."""

    truncates: bool
    low: Expression | None
    high: Expression | None


@dataclass(frozen=True)
class Stochastic:
    left: Variable
    distribution: Call
    bounds: Bounds | None

    @property
    def parts(self) -> tuple[Expression, ...]:
        limits = (self.bounds.low, self.bounds.high) if self.bounds else ()
        return (*self.distribution.arguments, *filter(None, limits))


@dataclass(frozen=True)
class Loop:
    counter: Variable
    over: Expression
    body: tuple["Statement", ...]
    depth: int


Statement = Definition | Stochastic | Loop


@dataclass(frozen=True)
class Formula:
    definitions: tuple[Definition, ...]
    value: Expression


@dataclass(frozen=True)
class ModelText:
    declarations: tuple[Variable, ...]
    data: tuple[Statement, ...]
    statements: tuple[Statement, ...]
