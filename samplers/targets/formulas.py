"""What names mean in typed formulas, conditionals and proposals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from samplers.distributions import DISTRIBUTIONS
from samplers.errors import InputError, suggestion
from samplers.language.syntax import Bounds, Call, Definition, Loop, Number, Statement, Stochastic, Variable
from samplers.tape.arithmetic import exp
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes
from samplers.targets.expressions import COUNTING, Scope, require_arguments
from samplers.targets.laws import Law, find_distribution, law_for

NUMBERS = {"pi": math.pi, "π": math.pi, "Inf": math.inf, "inf": math.inf, "e": math.e}


def _plain(name: str) -> bool:
    return not name.startswith("d") and "." not in name


DENSITY_FUNCTIONS = {f"{name}_{kind}": name for name in DISTRIBUTIONS if _plain(name) for kind in ("pdf", "pmf")}


def label(variable: Variable) -> str:
    """A variable's name. Outside a model, `x[2]` is a name like any other."""
    numbers = [index.value for index in variable.indices if isinstance(index, Number) and index.value.is_integer()]
    if len(numbers) < len(variable.indices):
        raise InputError("Outside a BUGS model an index must be a whole number, as in x[2].", variable.place)
    return f"{variable.name}[{','.join(f'{number:.0f}' for number in numbers)}]" if numbers else variable.name


def flat(statements: Iterable[Statement]) -> list[Definition | Stochastic]:
    plain = []
    for statement in statements:
        if isinstance(statement, Loop):
            raise InputError("Loops belong in a BUGS model. Here, write each statement out.", statement.counter.place)
        plain.append(statement)
    return plain


class FormulaScope(Scope):
    def __init__(self, graph: Graph, names: Mapping[str, int]) -> None:
        super().__init__(graph)
        self.names = dict(names)

    def define(self, definition: Definition) -> None:
        name = label(definition.left)
        if name in self.names:
            raise InputError(f"{name} is already defined.", definition.left.place)
        self.names[name] = int(self.nodes(definition.value)[0])

    def variable(self, variable: Variable) -> Nodes:
        name = label(variable)
        if name in self.names:
            return np.array([self.names[name]], np.int32)
        if name in NUMBERS:
            return self.graph.constants([NUMBERS[name]])
        advice = suggestion(name, self.names) or f" To make it a constant, write a line such as {name} <- 1 above."
        raise InputError(f"{name} has no value here.{advice}", variable.place)

    def call(self, call: Call) -> Nodes:
        if call.name in DENSITY_FUNCTIONS:
            return self.graph.apply(exp, self.log_pdf(call))
        return super().call(call)

    def log_pdf(self, call: Call) -> Nodes:
        name = DENSITY_FUNCTIONS[call.name]
        require_arguments(call, ["x", *DISTRIBUTIONS[name][1].parameters])
        x, *arguments = call.arguments
        return self.law(replace(call, name=name, arguments=tuple(arguments))).log_density(self.nodes(x))

    def law(self, call: Call, bounds: Bounds | None = None) -> Law:
        """Here any bounds truncate: there are no data to censor."""
        if not find_distribution(call)[0].log_tail:
            raise InputError(f"{call.name} can be used only in a BUGS model.", call.place)
        law = law_for(self, call, bounds and replace(bounds, truncates=True))
        if broken := law.broken_rule():
            raise InputError(f"{broken[0].upper()}{broken[1:]}.", call.place)
        return law

    def unknown_function(self, call: Call, others: Iterable[str] = ()) -> InputError:
        if call.name not in DISTRIBUTIONS:
            cause = super().unknown_function(call, DENSITY_FUNCTIONS).cause
            whole = " A variable takes whole numbers only if it is given a density such as poisson_pmf(k, 3)."
            return InputError(cause + whole * (call.name in COUNTING), call.place)
        family, spelling = DISTRIBUTIONS[call.name]
        options = [(name, each) for each in (spelling, *family.spellings) for name in each.names if _plain(name)]
        cause = f"{call.name} is a distribution, for use after ~."
        if not _plain(call.name):
            cause = f"{call.name} means one thing in R and another in BUGS, so a formula does not take it."
        advice = [f" For its density, write {name}_pdf(x, {', '.join(each.parameters)})." for name, each in options]
        return InputError(cause + "".join(advice[:1]), call.place)
