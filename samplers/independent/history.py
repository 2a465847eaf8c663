"""The last few hundred proposals of a method, kept or not, as its kernel made them."""

from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Ints, Matrix, Operation, Table, Values

_LENGTH = 512


@Operation
def note(rows: Matrix, count: Cell, slots: Ints, values: Values) -> None:
    row = int(count.value) % _LENGTH
    for k in range(len(slots)):
        rows[row, k] = values[slots[k]]
    count.value += 1


class History:
    def __init__(self, graph: Graph, slots: Any) -> None:
        rows, self._count = graph.block(np.zeros((_LENGTH, len(slots)))), int(graph.records(Cell)[0])
        self._slots = graph.elements(rows).reshape(_LENGTH, -1)
        self.code = note(rows, self._count, Table(slots))

    def rows(self, values: Floats) -> Floats:
        """Shaped (proposals, slots), the newest last."""
        count = int(values[self._count])
        return np.asarray(values[self._slots[np.arange(max(0, count - _LENGTH), count) % _LENGTH]])
