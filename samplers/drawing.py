"""Typed `~` statements as instructions. Conditionals, proposals and instrumental distributions are all drawn so."""

import math
from collections.abc import Sequence

from samplers.draws import Floats
from samplers.tape.flow import code_for
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Operation, Tally
from samplers.targets.laws import Law
from samplers.targets.target import Target, describe


@Operation
def put(variable: Cell, value: float) -> None:
    variable.value = value


@Operation
def assign(variable: Cell, draw: float, statement: int, tally: Tally) -> None:
    """After a failed draw nothing more changes, so the values show what caused it."""
    if not tally.halted:
        if math.isfinite(draw):
            variable.value = draw
        else:
            tally.halted = statement


class Drawing:
    """Draws each (name, slot, law) in turn. `codes` has the instructions for each."""

    def __init__(self, graph: Graph, target: Target, statements: Sequence[tuple[str, int, Law]]) -> None:
        self._target = target
        self.statements = [(name, slot, law.on(graph)) for name, slot, law in statements]
        self.draws = [law.draw() for _, _, law in self.statements]
        self.codes: list[list[Code]] = [
            [code_for(graph, draw), assign(slot, draw, number)]
            for number, ((_, slot, _), draw) in enumerate(zip(self.statements, self.draws, strict=True), 1)
        ]

    @property
    def code(self) -> list[Code]:
        return [code for codes in self.codes for code in codes]

    def failure(self, values: Floats) -> str | None:
        if (number := int(Tally.at(values).halted)) < 1:
            return None
        name, _, law = self.statements[number - 1]
        law = law.frozen_at(values)
        cause = law.broken_rule() or f"{law.describe()} gave no finite value"
        return f"{name} could not be drawn at {describe(self._target.named(values[self._target.unknowns]))}: {cause}."
