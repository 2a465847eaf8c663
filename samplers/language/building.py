"""From the grammar's rules to the syntax tree."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from lark import Token, Transformer, v_args

from samplers.errors import InputError, Place, suggestion
from samplers.language.syntax import (
    Bounds,
    Call,
    Definition,
    Expression,
    Loop,
    ModelText,
    Number,
    Product,
    Statement,
    Stochastic,
    Sum,
    Variable,
)

MAX_DEPTH = 100
MAX_LOOP_DEPTH = 20
MAX_INDICES = 16

_INVERSE_LINKS = {"logit": "ilogit", "log": "exp", "probit": "phi", "cloglog": "icloglog"}
_SIGNS = {"**": "^", "≤": "<=", "≥": ">=", "≠": "!="}
_RAISED = {"²": 2.0, "³": 3.0, "⁴": 4.0}


def _shallow(rule: Callable[..., Any], _name: str, children: list[Any], _meta: Any) -> Any:
    """Refuse deep nesting as it is built, so that nothing later can run out of stack."""
    node = rule(*children)
    if isinstance(node, Expression) and node.depth > MAX_DEPTH:
        raise InputError(f"This is nested more than {MAX_DEPTH} levels deep.", node.place)
    return node


@v_args(wrapper=_shallow)
class Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    source = ""

    def place(self, token: Token) -> Place:
        return Place(self.source, token.line or 1, token.column or 1, max(len(token), 1))

    def number(self, token: Token) -> Number:
        return Number(self.place(token), float(token))

    def variable(self, name: Token, *indices: Expression | None) -> Variable:
        if len(indices) > MAX_INDICES:
            raise InputError(f"{name} has more than the limit of {MAX_INDICES} indices.", self.place(name))
        return Variable(self.place(name), str(name), indices)

    def index(self, value: Expression | None = None) -> Expression | None:
        return value

    def call(self, name: Token, *arguments: Expression) -> Call:
        return Call(self.place(name), _SIGNS.get(name, str(name)), arguments)

    distribution = negation = call

    def infix(self, left: Expression, sign: Token, right: Expression) -> Call:
        return self.call(sign, left, right)

    span = infix

    def raised(self, base: Expression, power: Token) -> Call:
        return Call(self.place(power), "^", (base, Number(self.place(power), _RAISED[power])))

    def bracketed(self, inner: Expression) -> Expression:
        return replace(inner, bracketed=True) if isinstance(inner, Sum) else inner

    def either(self, *row: Any) -> Call:
        return Call(self.place(row[1]), "||", row[::2])

    def both(self, *row: Any) -> Call:
        return Call(self.place(row[1]), "&&", row[::2])

    def comparison(self, *row: Any) -> Call:
        links = [self.call(sign, *pair) for sign, pair in zip(row[1::2], pairwise(row[::2]), strict=True)]
        used_twice = (node for middle in row[2:-1:2] for node in middle.walk())  # nested, these double at each level
        if next(islice(used_twice, MAX_DEPTH**2, None), None):
            raise InputError("These chained comparisons are nested too deeply.", links[0].place)
        return links[0] if len(links) == 1 else Call(links[0].place, "&&", tuple(links))

    def sum(self, *row: Any) -> Sum:
        return Sum(row[0].place, row[::2], (1, *(1 if sign == "+" else -1 for sign in row[1::2])))

    def product(self, *row: Any) -> Product:
        return Product(row[0].place, row[::2], (1, *(1 if sign == "*" else -1 for sign in row[1::2])))

    def signed(self, sign: Token, operand: Expression) -> Expression:
        place, factor = self.place(sign), 1 if sign == "+" else -1
        if isinstance(operand, Number) and operand.place.line == place.line:
            length = operand.place.column + operand.place.length - place.column
            return Number(replace(place, length=length), factor * operand.value)
        return Sum(place, (operand,), (factor,))

    def definition(self, left: Variable, value: Expression) -> Definition:
        return Definition(left, value)

    def linked(self, link: Token, left: Variable, value: Expression) -> Definition:
        if link not in _INVERSE_LINKS:
            cause = f"Only {', '.join(_INVERSE_LINKS)} can stand on the left, not {link}."
            raise InputError(cause + suggestion(link, _INVERSE_LINKS), self.place(link))
        return Definition(left, Call(self.place(link), _INVERSE_LINKS[link], (value,)))

    def bounds(self, kind: Token, low: Expression | None, high: Expression | None) -> Bounds:
        return Bounds(kind.startswith("T"), low, high)

    def stochastic(self, left: Variable, distribution: Call, bounds: Bounds | None) -> Stochastic:
        return Stochastic(left, distribution, bounds)

    def loop(self, counter: Token, over: Expression, body: tuple[Statement, ...]) -> Loop:
        depth = 1 + max((inner.depth for inner in body if isinstance(inner, Loop)), default=0)
        if depth > MAX_LOOP_DEPTH:
            raise InputError(f"Loops are nested more than {MAX_LOOP_DEPTH} deep.", self.place(counter))
        return Loop(self.variable(counter), over, body, depth)

    def statements(self, *statements: Statement) -> tuple[Statement, ...]:
        return statements

    def declarations(self, *variables: Variable) -> dict[str, Any]:
        return {"declarations": variables}

    def data(self, block: tuple[Statement, ...]) -> dict[str, Any]:
        return {"data": block}

    def model(self, *sections: Any) -> ModelText:
        given = {key: value for section in sections[:-1] for key, value in section.items()}
        return ModelText(given.get("declarations", ()), given.get("data", ()), sections[-1])
