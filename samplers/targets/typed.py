"""Targets from a typed density, typed full conditionals, or both."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from samplers.distributions import DISTRIBUTIONS
from samplers.errors import InputError
from samplers.language.parsing import parse_formula, parse_statements
from samplers.language.syntax import Call, Definition, Expression, Formula, Number, Stochastic, Variable
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.targets.formulas import DENSITY_FUNCTIONS, NUMBERS, FormulaScope, flat, label
from samplers.targets.log_scale import LogScale
from samplers.targets.target import Conditional, Target, constants_in

MAX_VARIABLES = 5000
_USUAL_CONSTANTS = {"mu", "sigma", "rho", "lambda", "alpha", "beta"}


def typed_target(density: str = "", log_density: str = "", conditionals: str = "") -> Target:
    """Constants that either text declares hold in both."""
    if density.strip() and log_density.strip():
        raise InputError("Give a density or a log density, not both.")
    statements = flat(parse_statements(conditionals, "conditionals"))
    draws = [statement for statement in statements if isinstance(statement, Stochastic)]
    formula = None
    if density.strip() or log_density.strip() or not draws:
        formula = parse_formula(*((log_density, "log_density") if log_density.strip() else (density, "density")))
    definitions = _definitions(formula, [each for each in statements if isinstance(each, Definition)])
    expressions = [definition.value for definition in definitions] + ([formula.value] if formula else [])
    names = _unknowns(formula, definitions, draws)

    graph, unknown = Graph(), set(names)
    position = graph.block(np.zeros(len(names)))
    scope = FormulaScope(graph, dict(zip(names, graph.elements(position).tolist(), strict=True)))
    log_scale = LogScale(scope)
    for definition in definitions:
        scope.define(definition)
        log_scale.define(definition)
    laws = [Conditional(names.index(label(each.left)), scope.law(each.distribution, each.bounds)) for each in draws]
    root = None
    if formula:
        root = int((scope.nodes if log_density.strip() else log_scale.log)(formula.value)[0])
        fuse(graph, [root])

    whole = _counts(expressions) | {names[each.variable] for each in laws if each.law.family.whole}
    parts = [*expressions, *(part for statement in draws for part in statement.parts)]
    return Target(
        graph,
        tuple(names),
        position,
        np.array([name in whole for name in names]),
        root,
        {name: node for name, node in scope.names.items() if name not in unknown},
        constants_in([*(formula.definitions if formula else ()), *statements]),
        tuple(laws),
        tuple(sorted({node.value for part in parts for node in part.walk() if isinstance(node, Number)})),
        notes=() if draws else tuple(_unmeant_variables(names)),
    )


def _unmeant_variables(names: Sequence[str]) -> Iterator[str]:
    """Every name without a value is sampled, which a slip turns into a different target, and no error."""
    letters = {name for name in names if len(name) == 1}
    for name in (name for name in names if len(name) == 2 and set(name) <= letters):
        yield f"{name} is a variable of its own. To multiply, write {name[0]} * {name[1]}."
    if "x" in letters and (loose := [name for name in names if name in _USUAL_CONSTANTS]):
        yield f"Sampled as well as x: {', '.join(loose)}. For a constant, write a line such as {loose[0]} <- 1 above."


def _definitions(formula: Formula | None, others: Sequence[Definition]) -> list[Definition]:
    """Those of both texts, plain numbers first. A constant may be declared in both, if they agree."""
    first = list(formula.definitions) if formula else []
    declared = {constant.name: constant.value for constant in constants_in(first)}
    for constant in constants_in(others):
        if declared.get(constant.name, constant.value) != constant.value:
            cause = f"{constant.name} is {declared[constant.name]:g} in the density. Declare it once."
            raise InputError(cause, constant.place)
    merged = first + [each for each in others if not (constants_in([each]) and each.left.name in declared)]
    return sorted(merged, key=lambda definition: any(definition.value.variables()))


def _unknowns(formula: Formula | None, definitions: Sequence[Definition], draws: Sequence[Stochastic]) -> list[str]:
    drawn = {label(statement.left): statement.left for statement in draws}
    if formula is None:
        return list(drawn)
    expressions = [*(definition.value for definition in formula.definitions), formula.value]
    taken = {label(definition.left) for definition in definitions} | set(NUMBERS) - set(drawn)
    if _e_is_a_variable(expressions) and not any(definition.left.name == "e" for definition in definitions):
        taken.discard("e")
    free = {label(each): each for part in expressions for each in part.variables() if label(each) not in taken}
    if not free:
        raise InputError("The formula has no variable. Use one, such as x.", formula.value.place)
    if len(free) > MAX_VARIABLES:
        raise InputError(f"The formula has more than the limit of {MAX_VARIABLES:,} variables.", formula.value.place)
    for name in sorted(free.keys() - drawn.keys() if drawn else ()):
        raise InputError(f"{name} is in the density, but no conditional draws it.", free[name].place)
    for name in sorted(drawn.keys() - free.keys()):
        raise InputError(f"{name} is drawn here, but is not a variable of the density.", drawn[name].place)
    return sorted(free, key=lambda name: [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)])


def _e_is_a_variable(expressions: Sequence[Expression]) -> bool:
    """`e` is Euler's number if it is only ever raised to a power that is not a plain number."""
    nodes = [node for expression in expressions for node in expression.walk()]
    powers = (node.arguments for node in nodes if isinstance(node, Call) and node.name == "^")
    bases = {base for base, power in powers if not isinstance(power, Number)}
    return any(isinstance(node, Variable) and label(node) == "e" and node not in bases for node in nodes)


def _counts(expressions: Iterable[Expression]) -> set[str]:
    """The variables that are given a discrete distribution's density."""
    calls = (node for expression in expressions for node in expression.walk() if isinstance(node, Call))
    discrete = (call for call in calls if call.name in DENSITY_FUNCTIONS)
    firsts = (call.arguments[0] for call in discrete if DISTRIBUTIONS[DENSITY_FUNCTIONS[call.name]][0].whole)
    return {label(first) for first in firsts if isinstance(first, Variable)}
