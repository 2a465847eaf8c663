"""Metropolis-Hastings proposals. Each is a tape that moves the unknowns and gives the log of the Hastings ratio."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.random import Generator

from samplers.drawing import Drawing, put
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.language.parsing import parse_statements
from samplers.language.syntax import Definition, Stochastic
from samplers.markov.pictures import law_marks, reach_marks
from samplers.markov.tuning import DENSE, Covariance
from samplers.steps import Canvas, Mark
from samplers.tape.flow import code_for
from samplers.tape.graph import ZERO, Graph
from samplers.tape.machine import Ints, Matrix, Operation, Table, Tape, Values, Vector
from samplers.tape.nodes import Nodes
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


class Proposal(Protocol):
    groups: Nodes  # a row of positions in `Target.names` for each update
    tapes: list[Tape]

    def log_back(self, values: Floats, row: int) -> float | None:
        """log Q(old | new) of the last move, or None if Q is symmetric."""

    def marks(self, canvas: Canvas, shown: Sequence[str], values: Floats, row: int, point: Floats) -> list[Mark]:
        """Where the last move, from `point`, could have gone."""


class RandomWalk:
    """Symmetric steps from the current point. With a `covariance`, they are shaped by its factor."""

    def __init__(
        self,
        graph: Graph,
        target: Target,
        groups: Nodes,
        normal: bool,
        width: float | None = None,
        covariance: Covariance | None = None,
    ) -> None:
        self.groups, self._normal, self._covariance = groups, normal, covariance
        count, size = groups.shape
        self.usual_width = (3.3 if size == 1 else 2.5 / math.sqrt(size)) * (1 if normal else 3.1)  # for unit variances
        self.widths = graph.variables(count, width or self.usual_width)
        factor = covariance.factor if covariance else graph.block(np.ones((size, 1)))
        noise = graph.block(np.zeros(size))
        self.tapes: list[Tape] = []
        for group, own_width in zip(groups, self.widths, strict=True):
            step = walk(
                Table(target.unknowns[group]), Table(target.whole[group]), int(normal), own_width, factor, noise
            )
            self.tapes.append(Tape([step], result=ZERO))

    def log_back(self, values: Floats, row: int) -> None:
        return None

    def marks(self, canvas: Canvas, shown: Sequence[str], values: Floats, row: int, point: Floats) -> list[Mark]:
        if len(point) > DENSE:
            return []
        steps = self._covariance.matrix(values) if self._covariance else np.eye(len(point))[:, self.groups[row]]
        return reach_marks(canvas, shown, point, values[self.widths[row]] * steps, self._normal)


class TypedProposal:
    """Statements such as `x_new ~ lognormal(log(x), 1)`. The way back is the same text with old and new swapped."""

    def __init__(self, graph: Graph, target: Target, groups: Nodes, text: str) -> None:
        self._graph, self._target, self.groups = graph, target, groups
        statements = flat(parse_statements(text, "proposal"))
        self._old = dict(zip(target.names, target.unknowns.tolist(), strict=True))
        self._new = dict(zip(target.names, graph.variables(len(target.names)).tolist(), strict=True))
        drawn = self._drawn(statements)
        named = [[name for name in drawn if target.places[name] in group] for group in groups]  # in the written order
        forth = {name: law for group in named for name, law in self._laws(statements, group, back=False).items()}
        back = {name: law for group in named for name, law in self._laws(statements, group, back=True).items()}
        drawing = Drawing(graph, target, [(_renamed(name), self._new[name], law) for name, law in forth.items()])
        codes = dict(zip(forth, drawing.codes, strict=True))
        self.failure, self._forth, self._backs, self.tapes = drawing.failure, forth, [], []
        for group in named:
            old, new = (np.array([slots[name] for name in group]) for slots in (self._old, self._new))
            log_forth = graph.add([forth[name].log_density(new[[k]]) for k, name in enumerate(group)])
            log_back = graph.add([back[name].log_density(old[[k]]) for k, name in enumerate(group)])
            ratio, draws = graph.add([log_back, log_forth], [1, -1]), [code for name in group for code in codes[name]]
            self.tapes.append(Tape([*draws, code_for(graph, ratio), put(old, new)], int(ratio[0])))
            self._backs.append(int(log_back[0]))

    def log_back(self, values: Floats, row: int) -> float:
        return float(values[self._backs[row]])

    def marks(self, canvas: Canvas, shown: Sequence[str], values: Floats, row: int, point: Floats) -> list[Mark]:
        values = values.copy()
        values[self._target.unknowns] = point
        moved = (k for k in self.groups[row] if canvas.flat or k in canvas.axes(shown))
        laws = {k: self._forth[self._target.names[k]].frozen_at(values) for k in moved}
        return [mark for k, law in laws.items() for mark in law_marks(canvas, shown, point, k, law, "Q")]

    def _drawn(self, statements: Sequence[Definition | Stochastic]) -> list[str]:
        drawn = [self._variable(each) for each in statements if isinstance(each, Stochastic)]
        if len(set(drawn)) < len(drawn):
            raise InputError("The proposal draws a variable twice.")
        if missing := [_renamed(name) for name in self._target.names if name not in drawn]:
            raise InputError(f"The proposal needs a statement for every variable, and has none for {missing[0]}.")
        return drawn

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
