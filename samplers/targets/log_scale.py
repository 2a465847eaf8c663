"""The logarithm of a typed density, worked out without ever forming the density, which would underflow."""

import math
from typing import NamedTuple

import numpy as np

from samplers.language.syntax import Call, Definition, Expression, Number, Product, Sum, Variable
from samplers.tape import algebra, arithmetic
from samplers.tape.graph import ONE
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes
from samplers.targets.expressions import expand
from samplers.targets.formulas import DENSITY_FUNCTIONS, FormulaScope, label

_INDICATORS = {"<", "<=", ">", ">=", "==", "!=", "!", "&&", "||", "step", "equals"}
_PLUS = np.array([ONE], np.int32)


class Signed(NamedTuple):
    """A number as the logarithm of its size, and a node that has its sign."""

    size: Nodes
    sign: Nodes = _PLUS


@Operation
def log_if_positive(size: float, sign: float) -> float:
    return size if sign >= 0 or size == -math.inf else math.nan


class LogScale:
    def __init__(self, scope: FormulaScope) -> None:
        self._scope, self._graph = scope, scope.graph
        self._defined: dict[str, Signed] = {}

    def define(self, definition: Definition) -> None:
        self._defined[label(definition.left)] = self._signed(definition.value)

    def log(self, expression: Expression) -> Nodes:
        """NaN where the density is negative."""
        size, sign = self._signed(expression)
        return size if self._positive(sign) else self._graph.apply(log_if_positive, size, sign)

    def _positive(self, sign: Nodes) -> bool:
        return bool(self._graph.is_constant(sign[0]) and self._graph.values[sign[0]] >= 0)

    def _signed(self, expression: Expression) -> Signed:
        if isinstance(expression, Variable) and label(expression) in self._defined:
            return self._defined[label(expression)]
        if isinstance(expression, Product):
            return self._product(expression)
        if isinstance(expression, Sum) and any(map(self._can_underflow, expression.operands)):
            return self._sum(expression)
        if isinstance(expression, Call) and (signed := self._call(expression)):
            return signed
        value = self._scope.nodes(expression)
        return Signed(self._expand("log(abs(v))", v=value), self._expand("sign(v)", v=value))

    def _expand(self, formula: str, **known: Nodes) -> Nodes:
        return expand(self._graph, formula, known)

    def _can_underflow(self, expression: Expression) -> bool:
        return any(
            (isinstance(part, Call) and part.name in {"exp", "phi", "ilogit", "expit", *DENSITY_FUNCTIONS})
            or (isinstance(part, Call) and part.name in ("^", "pow") and not _is_small_number(part.arguments[-1]))
            or (isinstance(part, Variable) and self._varies(part))
            for part in expression.walk()
        )

    def _varies(self, variable: Variable) -> bool:
        defined = self._defined.get(label(variable))
        return defined is not None and not self._graph.is_constant(defined.size[0])

    def _product(self, product: Product) -> Signed:
        factors = [self._signed(operand) for operand in product.operands]
        sign = _PLUS
        for factor in factors:
            sign = algebra.multiply(self._graph, sign, factor.sign)
        return Signed(self._graph.add([factor.size for factor in factors], product.signs), sign)

    def _sum(self, total: Sum) -> Signed:
        terms = [self._signed(operand) for operand in total.operands]
        signs = [self._graph.add([term.sign], sign) for term, sign in zip(terms, total.signs, strict=True)]
        size, sign = terms[0].size, signs[0]
        for term, term_sign in zip(terms[1:], signs[1:], strict=True):
            if self._positive(sign) and self._positive(term_sign):
                size, sign = self._graph.apply(arithmetic.log_add, size, term.size), _PLUS
                continue
            top = self._expand("max(a, b, -huge)", a=size, b=term.size)
            scaled = self._expand(
                "s * exp(a - top) + t * exp(b - top)", a=size, s=sign, b=term.size, t=term_sign, top=top
            )
            size, sign = self._expand("top + log(abs(v))", top=top, v=scaled), self._expand("sign(v)", v=scaled)
        return Signed(size, sign)

    def _call(self, call: Call) -> Signed | None:
        if call.name in DENSITY_FUNCTIONS:
            return Signed(self._scope.log_pdf(call))
        value, arguments = self._scope.nodes(call), call.arguments  # which also checks the call
        if call.name in _INDICATORS:
            return Signed(self._graph.apply(arithmetic.log_indicator, value))
        if call.name == "exp":
            return Signed(self._scope.nodes(arguments[0]))
        if call.name in ("phi", "ilogit", "expit"):
            return Signed(algebra.logarithm(self._graph, value))
        if call.name == "gamma":
            return Signed(
                self._expand("loggam(x)", x=self._scope.nodes(arguments[0])), self._expand("sign(v)", v=value)
            )
        if call.name == "abs":
            return Signed(self._signed(arguments[0]).size)
        if call.name in ("^", "pow", "sqrt"):
            base = self._signed(arguments[0])
            power = self._scope.nodes(arguments[1]) if arguments[1:] else self._graph.constants([0.5])
            sign = _PLUS if self._positive(base.sign) else algebra.raise_to(self._graph, base.sign, power)
            return Signed(algebra.multiply(self._graph, power, base.size), sign)
        if call.name == "ifelse":
            test, yes, no = self._scope.nodes(arguments[0]), self._signed(arguments[1]), self._signed(arguments[2])
            return Signed(*(self._graph.apply(arithmetic.ifelse, test, *pair) for pair in zip(yes, no, strict=True)))
        return None


def _is_small_number(expression: Expression) -> bool:
    return isinstance(expression, Number) and abs(expression.value) <= 4
