"""One chain's rows as they arrive from a file, with the gaps and overlaps in their iteration numbers."""

import numpy as np

from samplers.draws import Chain, Floats
from samplers.store import Store


class GrowingChain:
    def __init__(self, columns: int, capacity: int = 0) -> None:
        self._store = Store(1 + columns, capacity)  # the iterations, then the values
        self._shared = False  # whether a snapshot looks into the store
        self._gaps = 0
        self._first_gap = 0.0
        self._replaced = 0
        self._resumed_at = 0.0

    def __len__(self) -> int:
        return self._store.rows

    @property
    def _iterations(self) -> Floats:
        return self._store.filled[0]

    @property
    def _step(self) -> int:
        steps = np.sort(np.diff(self._iterations[:100]))
        return max(int(steps[(len(steps) - 1) // 2]), 1) if len(steps) else 1

    def starts_again(self, iteration: float) -> bool:
        """Whether a row with this number would begin another run, as opposed to resuming this one."""
        return len(self) > 1 and iteration <= self._iterations[0]

    def extend(self, iterations: Floats, values: Floats) -> None:
        """Add rows, shaped (columns, rows), whose iterations rise. They replace any rows that they overlap."""
        if len(self) and iterations[0] <= self._iterations[-1]:
            self._rewind(iterations[0])
        start, end = len(self), len(self) + len(iterations)
        room = self._store.reserve(end)
        room[0, start:end], room[1:, start:end] = iterations, values
        self._store.rows = end
        recent = self._iterations[max(start - 1, 0) :]
        if len(gaps := np.flatnonzero(np.diff(recent) > 1.5 * self._step)):
            self._first_gap = self._first_gap if self._gaps else recent[gaps[0]]
            self._gaps += len(gaps)

    def _rewind(self, iteration: float) -> None:
        old = self._store.filled
        rows = int(np.searchsorted(old[0], iteration))
        if self._shared:  # a snapshot never changes, so the rows that stay move to a new store
            self._store, self._shared = Store(*old.shape), False
            self._store.append(old[:, :rows])
        self._store.rows = rows
        self._replaced += old.shape[1] - rows
        self._resumed_at = iteration

    def snapshot(self, number: int, warmup: int) -> Chain:
        self._shared = True
        first = int(self._iterations[0]) if len(self) else 1
        if first == 0 and self._step == 1:  # rows counted from 0, so that a burn-in of 100 would drop 101
            first = 1
        return Chain(number, self._store.filled[1:], warmup, first, self._step, lineage=self._store.lineage)

    def notes(self) -> list[str]:
        notes = []
        if self._replaced:
            notes.append(
                f"the run was resumed at iteration {self._resumed_at:.0f}; "
                f"the later rows replace the {self._replaced:,} that they overlap."
            )
        if self._gaps:
            others = f" and in {self._gaps - 1:,} more places" if self._gaps > 1 else ""
            notes.append(f"rows are missing after iteration {self._first_gap:.0f}{others}; the rest are joined up.")
        return notes
