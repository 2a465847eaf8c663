"""Append-only memory for one chain's rows."""

import numpy as np

from samplers.draws import Floats


class Store:
    """One thread writes rows and then advances the count, so any other may read `filled` without a lock."""

    def __init__(self, columns: int, capacity: int = 0) -> None:
        self._values = np.empty((columns, capacity))  # pages cost no memory until they are written
        self.rows = 0
        self.lineage = object()

    @property
    def filled(self) -> Floats:
        """A read-only view, shaped (columns, rows), that later appends leave as it is."""
        rows = self.rows  # read first: the array only ever grows
        view = self._values[:, :rows]
        view.flags.writeable = False
        return view

    def reserve(self, rows: int) -> Floats:
        """The whole array, with room for at least `rows` rows. Write past `self.rows`, then advance that."""
        columns, capacity = self._values.shape
        if rows > capacity:
            larger = np.empty((columns, max(rows, 2 * capacity)))
            larger[:, : self.rows] = self.filled
            self._values = larger
        return self._values

    def append(self, block: Floats) -> None:
        end = self.rows + block.shape[1]
        self.reserve(end)[:, self.rows : end] = block
        self.rows = end
