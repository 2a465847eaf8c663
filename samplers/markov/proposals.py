"""Metropolis-Hastings proposals. Each is a tape that moves the unknowns and gives the log of the Hastings ratio."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from samplers.drawing import Drawing, put
from samplers.errors import InputError
from samplers.language.parsing import parse_statements
from samplers.language.syntax import Definition, Stochastic
from samplers.tape.flow import code_for
from samplers.tape.graph import ZERO, Graph, Nodes
from samplers.tape.machine import Ints, Matrix, Operation, Table, Tape, Values, Vector
from samplers.targets.formulas import FormulaScope, flat, label
from samplers.targets.laws import Law
from samplers.targets.target import Target


@Operation
def walk(
    moved: Ints,
    whole: Ints,
    normal: int,
    width: float,
    factor: Matrix,
    noise: Vector,
    values: Values,
    generator: Generator,
) -> None:
    """Add `width * factor @ noise`, rounded for counts. A factor with one column is a diagonal."""
    for k in range(len(moved)):
        noise[k] = width * (generator.standard_normal() if normal else generator.random() - 0.5)
    for i in range(len(moved)):
        step = factor[i, 0] * noise[i if factor.shape[1] == 1 else 0]
        for j in range(1, factor.shape[1]):
            step += factor[i, j] * noise[j]
        values[moved[i]] += np.rint(step) if whole[i] else step


class RandomWalk:
    def __init__(
        self,
        graph: Graph,
        target: Target,
        groups: Nodes,
        normal: bool,
        width: float | None = None,
        factor: int | None = None,
    ) -> None:
        count, size = groups.shape
        self.usual_width = (3.3 if size == 1 else 2.5 / math.sqrt(size)) * (1 if normal else 3.1)  # for unit variances
        self.widths = graph.variables(count, width or self.usual_width)
        factor, noise = factor or graph.block(np.ones((size, 1))), graph.block(np.zeros(size))
        self.tapes = [
            Tape([walk(Table(group), Table(whole), int(normal), own_width, factor, noise)], ZERO)
            for group, whole, own_width in zip(groups, target.whole.reshape(groups.shape), self.widths, strict=True)
        ]


class TypedProposal:
    """Statements such as `x_new ~ lognormal(log(x), 1)`. The way back is the same text with old and new swapped."""

    def __init__(self, graph: Graph, target: Target, text: str, block: bool) -> None:
        self._graph, self._target = graph, target
        statements = flat(parse_statements(text, "proposal"))
        self._old = dict(zip(target.names, target.unknowns.tolist(), strict=True))
        self._new = dict(zip(target.names, graph.variables(len(target.names)).tolist(), strict=True))
        draws = {self._variable(each): each for each in statements if isinstance(each, Stochastic)}
        if len(draws) < sum(isinstance(each, Stochastic) for each in statements):
            raise InputError("The proposal draws a variable twice.")
        for name in (name for name in target.names if name not in draws):
            raise InputError(f"The proposal needs a statement for every variable, and has none for {_renamed(name)}.")

        groups = [list(draws)] if block else [[name] for name in target.names]
        forth = {name: law for group in groups for name, law in self._laws(statements, group, back=False).items()}
        back = {name: law for group in groups for name, law in self._laws(statements, group, back=True).items()}
        drawing = Drawing(graph, target, [(_renamed(name), self._new[name], law) for name, law in forth.items()])
        codes = dict(zip(forth, drawing.codes, strict=True))
        self.failure, self.laws, self.tapes = drawing.failure, forth, []
        for group in groups:
            old, new = ([slots[name] for name in group] for slots in (self._old, self._new))
            terms = [back[name].log_density(np.array([self._old[name]])) for name in group]
            terms += [forth[name].log_density(np.array([self._new[name]])) for name in group]
            ratio = graph.add(terms, np.repeat([1, -1], len(group)))
            drawn = [code for name in group for code in codes[name]]
            self.tapes.append(Tape([*drawn, code_for(graph, ratio), put(old, new)], int(ratio[0])))

    def _variable(self, statement: Stochastic) -> str:
        names = {_renamed(name): name for name in self._target.names}
        if label(statement.left) not in names:
            raise InputError(
                f"A proposal draws {', '.join(list(names)[:4])}, not {label(statement.left)}.", statement.left.place
            )
        return names[label(statement.left)]

    def _laws(self, statements: Sequence[Definition | Stochastic], group: list[str], back: bool) -> Mapping[str, Law]:
        here, there = (self._new, self._old) if back else (self._old, self._new)
        scope = FormulaScope(self._graph, self._target.fixed | self._old | {name: here[name] for name in group})
        laws = {}
        for statement in statements:
            if isinstance(statement, Definition):
                scope.define(statement)
            elif (name := self._variable(statement)) in group:
                laws[name] = scope.law(statement.distribution, statement.bounds)
                scope.names[_renamed(name)] = there[name]
                self._target.require_matching(name, laws[name], statement.distribution.place)
        return laws


def _renamed(name: str) -> str:
    stem, bracket, indices = name.partition("[")
    return f"{stem}_new{bracket}{indices}"
