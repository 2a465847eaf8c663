"""From expressions to nodes.

An expression inside loops is translated for every turn of them at once. Its nodes are shaped (turns, *dimensions),
where `turns` is 1 if it is the same on every turn, and `dimensions` is empty for a single number.
"""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.errors import InputError, Place, suggestion
from samplers.language.parsing import BUILT_IN, parse_builtin
from samplers.language.syntax import Call, Expression, Number, Product, Sum, Variable
from samplers.tape import algebra, arithmetic
from samplers.tape.graph import Graph
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes
from samplers.targets.array_functions import ARRAY_FUNCTIONS
from samplers.targets.functions import FUNCTIONS, INTERNAL, OPERATORS, Function

_NUMBERS = {"pi": math.pi, "tiny": sys.float_info.min, "huge": sys.float_info.max}
COUNTING = {"factorial": " Write exp(logfact(k)).", "choose": " Write exp(logfact(n) - logfact(k) - logfact(n - k))."}


class Scope:
    """Translates expressions. A subclass says what names mean, and may add functions."""

    functions: Mapping[str, Function] = FUNCTIONS | OPERATORS

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def variable(self, variable: Variable) -> Nodes:
        raise NotImplementedError

    def nodes(self, expression: Expression) -> Nodes:
        if isinstance(expression, Number):
            return self.graph.constants([expression.value])
        if isinstance(expression, Variable):
            return self.variable(expression)
        if isinstance(expression, Call):
            return self.call(expression)
        operands = self.aligned(expression.parts, expression.place)
        if isinstance(expression, Sum):
            return self.graph.add(operands, expression.signs)
        assert isinstance(expression, Product)
        product = operands[0]
        for operand, sign in zip(operands[1:], expression.signs[1:], strict=True):
            if sign > 0:
                product = algebra.multiply(self.graph, product, operand)
            else:
                product = self.graph.apply(arithmetic.over, product, operand)
        return product

    def aligned(self, expressions: Iterable[Expression], place: Place) -> list[Nodes]:
        """Their nodes, in one shape: a single number goes with every element of an array."""
        parts = [self.nodes(expression) for expression in expressions]
        shapes = sorted({part.shape[1:] for part in parts} - {()})
        if len(shapes) > 1:
            sizes = " and ".join(" x ".join(map(str, shape)) for shape in shapes)
            raise InputError(f"Arrays of different sizes are combined here: {sizes}.", place)
        axes = 1 + len(shapes[0] if shapes else ())
        return list(np.broadcast_arrays(*(part.reshape(part.shape + (1,) * (axes - part.ndim)) for part in parts)))

    def call(self, call: Call) -> Nodes:
        if call.name not in self.functions:
            raise self.unknown_function(call)
        function = self.functions[call.name]
        names = function.parameters.split(", ")
        if not (function.repeats and call.arguments):
            require_arguments(call, names)

        def apply(*arguments: Nodes) -> Nodes:
            if isinstance(function.meaning, str):
                translate = expand_arrays if function.on_arrays else expand
                return translate(self.graph, function.meaning, dict(zip(names, arguments, strict=True)))
            if isinstance(function.meaning, Operation):
                return self.graph.apply(function.meaning, *arguments)
            return function.meaning(self.graph, *arguments)

        if not function.on_arrays:
            arguments = self.aligned(call.arguments, call.place)
            return reduce(apply, arguments) if function.repeats else apply(*arguments)
        arguments = [self.nodes(argument) for argument in call.arguments]
        with located(call.place):
            return squeezed(apply(*arguments))

    def unknown_function(self, call: Call, others: Iterable[str] = ()) -> InputError:
        if not call.name[0].isalpha():
            return InputError(f"'{call.name}' works on arrays, which only a BUGS model has.", call.place)
        advice = COUNTING.get(call.name) or suggestion(call.name, [*self.functions, *others])
        advice = advice or f" To multiply, write {call.name} * (...)."
        return InputError(f"There is no function called {call.name}.{advice}", call.place)


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Give this place to an error that has none in the user's text."""
    try:
        yield
    except InputError as error:
        if error.place and error.place.source != BUILT_IN:
            raise
        raise InputError(error.cause, place) from None


def squeezed(nodes: NDArray[Any]) -> NDArray[Any]:
    """Without the dimensions of size 1, so that `x[2:2]` is a single number."""
    return nodes.reshape(len(nodes), *(size for size in nodes.shape[1:] if size != 1))


def require_arguments(call: Call, names: Iterable[str]) -> None:
    names = list(names)
    if len(call.arguments) != len(names):
        count = f"{len(names)} argument{'s' * (len(names) != 1)}"
        raise InputError(f"{call.name}({', '.join(names)}) takes {count}, not {len(call.arguments)}.", call.place)


class _Builtin(Scope):
    functions = FUNCTIONS | OPERATORS | INTERNAL | {k: v for k, v in ARRAY_FUNCTIONS.items() if k not in FUNCTIONS}

    def __init__(self, graph: Graph, known: Mapping[str, Nodes]) -> None:
        super().__init__(graph)
        self._known = known

    def variable(self, variable: Variable) -> Nodes:
        name = variable.name
        return self._known[name] if name in self._known else self.graph.constants([_NUMBERS[name]])


def expand(graph: Graph, formula: str, known: Mapping[str, Any]) -> Nodes:
    """The nodes of a built-in formula, element by element, in the common shape of the `known` nodes."""
    arrays = np.broadcast_arrays(*known.values())
    flat = {name: array.ravel() for name, array in zip(known, arrays, strict=True)}
    return np.resize(expand_arrays(graph, formula, flat), arrays[0].shape if arrays else ())


def expand_arrays(graph: Graph, formula: str, known: Mapping[str, Nodes]) -> Nodes:
    """The same, for `known` nodes that are shaped (turns, *dimensions), as the result is."""
    return _Builtin(graph, known).nodes(parse_builtin(formula))
