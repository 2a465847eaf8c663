"""The latest values of some slots, as the kernel left them each time it passed."""

from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Ints, Matrix, Operation, Table, Values


@Operation
def note(rows: Matrix, count: Cell, slots: Ints, values: Values) -> None:
    row = int(count.value) % len(rows)
    for k in range(len(slots)):
        rows[row, k] = values[slots[k]]
    count.value += 1


class History:
    def __init__(self, graph: Graph, slots: Any, length: int = 512) -> None:
        rows, self._count = graph.block(np.zeros((length, len(slots)))), int(graph.records(Cell)[0])
        self._slots = graph.elements(rows).reshape(length, -1)
        self.code = note(rows, self._count, Table(slots))
        self.state = np.append(self._slots, np.int32(self._count))

    def rows(self, values: Floats) -> Floats:
        """Shaped (passes, slots), the newest last."""
        count, length = int(values[self._count]), len(self._slots)
        return np.asarray(values[self._slots[np.arange(max(0, count - length), count) % length]])

    def clear(self, values: Floats) -> None:
        values[self._count] = 0
