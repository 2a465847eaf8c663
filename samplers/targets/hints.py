"""What an editor can say about the call under the cursor. The text need not parse, and nothing is compiled."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from samplers.distributions import DISTRIBUTIONS
from samplers.distributions.family import Spelling
from samplers.language.parsing import parse_builtin, parse_formula
from samplers.language.syntax import Call, Expression, Number, Product, Sum, Variable
from samplers.targets.bugs.scope import DISTRIBUTION_FUNCTIONS, Plate
from samplers.targets.formulas import DENSITY_FUNCTIONS

_REACH = 600  # characters on each side of the cursor
_TOKEN = re.compile(r"(?P<comment>#[^\n]*|/\*.*?(?:\*/|\Z))|(?P<name>[^\W\d][\w.]*)\s*\(|[][(),{};~]", re.DOTALL)
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "^": math.pow,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
}


@dataclass(frozen=True)
class Hint:
    name: str
    parameters: tuple[str, ...]
    current: int | None  # the parameter that the cursor is in
    familiar: str = ""  # such as "sd 0.1"

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def __str__(self) -> str:
        return f"{self.signature}: {self.familiar}" if self.familiar else self.signature


@dataclass
class _Bracket:
    name: str  # empty unless it is a call's
    start: int  # of the name
    marks: list[int] = field(default_factory=list)  # the opening, each comma, and the end
    closed: bool = False


def hint_at(text: str, position: int) -> Hint | None:
    """For the innermost known call that holds `text[position]`, or else one that ends just before it."""
    first = max(position - _REACH, 0)
    near, cursor = text[first : position + _REACH], position - first
    calls = [each for each in _brackets(near) if each.name and each.start <= cursor <= each.marks[-1] + each.closed]
    for call in sorted(calls, key=lambda call: (cursor > call.marks[-1], -call.start)):
        before = near[: call.start].rstrip()[-1:]
        if parameters := _parameters(call.name, before):
            passed = sum(mark < cursor for mark in call.marks)
            current = passed - 1 if 0 < passed < len(call.marks) else None
            if current is not None and current >= len(parameters):
                current = len(parameters) - 1 if parameters[-1] == "..." else None
            arguments = [near[a + 1 : b] for a, b in zip(call.marks, call.marks[1:], strict=False)]
            return Hint(call.name, parameters, current, _familiar(call.name, parameters, arguments))
    return None


def _brackets(text: str) -> Iterator[_Bracket]:
    """One that is never closed ends with its statement."""
    opened: list[_Bracket] = []
    for token in _TOKEN.finditer(text + ";"):
        sign, at = token[0][-1], token.end() - 1
        if token["comment"]:
            continue
        if sign in "([":
            opened.append(_Bracket(token["name"] or "", token.start(), [at]))
        elif sign == "," and opened:
            opened[-1].marks.append(at)
        elif sign in ")]" and opened:
            bracket = opened.pop()
            yield _Bracket(bracket.name, bracket.start, [*bracket.marks, at], closed=True)
        elif sign in "{};~":
            end = max(text.rfind("\n", 0, at), 0) if sign == "~" else at
            yield from (_Bracket(each.name, each.start, [*each.marks, max(end, each.marks[-1] + 1)]) for each in opened)
            opened = []


def _parameters(name: str, before: str) -> tuple[str, ...]:
    """`before` is the character in front of the name, which tells gamma the distribution from gamma the function."""
    if name in DISTRIBUTIONS and before in ("~", ""):
        spelling = DISTRIBUTIONS[name][1]
        return (*spelling.parameters, *["..."] * spelling.repeats)
    if name in ("T", "I", "C") and before == ")":
        return ("low", "high")
    if function := Plate.functions.get(name):
        return (*function.parameters.split(", "), *["..."] * function.repeats)
    if name in DENSITY_FUNCTIONS:
        return ("x", *DISTRIBUTIONS[DENSITY_FUNCTIONS[name]][1].parameters)
    if name in DISTRIBUTION_FUNCTIONS:
        prefix, distribution = DISTRIBUTION_FUNCTIONS[name]
        return ("p" if prefix == "q" else "x", *DISTRIBUTIONS[distribution][1].parameters)
    return ()


def _familiar(name: str, parameters: tuple[str, ...], arguments: list[str]) -> str:
    spelling = _spelling(name)
    if spelling is None or spelling.hint is None or not set(spelling.parameters) <= set(parameters):
        return ""
    quantity, formula = spelling.hint[0], parse_builtin(spelling.hint[1])
    typed = dict(zip(parameters, arguments, strict=False))
    try:
        numbers = {each.name: _value(parse_formula(typed[each.name], "hint").value, {}) for each in formula.variables()}
        value = _value(formula, numbers)
    except (LookupError, ValueError, ArithmeticError, TypeError):  # not numbers, or not yet
        return ""
    return f"{quantity} {float(f'{value:.3g}'):g}" if 0 < value < math.inf else ""


def _spelling(name: str) -> Spelling | None:
    name = DISTRIBUTION_FUNCTIONS[name][1] if name in DISTRIBUTION_FUNCTIONS else DENSITY_FUNCTIONS.get(name, name)
    return DISTRIBUTIONS[name][1] if name in DISTRIBUTIONS else None


def _value(expression: Expression, numbers: Mapping[str, float]) -> float:
    """In plain Python, because a tape might have to wait for the compiler."""
    if isinstance(expression, Number):
        return expression.value
    if isinstance(expression, Variable):
        return numbers[expression.name]
    values = [_value(part, numbers) for part in expression.parts]
    if isinstance(expression, Sum):
        return sum(sign * value for sign, value in zip(expression.signs, values, strict=True))
    if isinstance(expression, Product):
        return math.prod(value**sign for sign, value in zip(expression.signs, values, strict=True))
    assert isinstance(expression, Call)
    return _ARITHMETIC[expression.name](*values)
