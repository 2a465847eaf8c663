"""Which update each of a model's nodes has. Chains choose in burn-in, so it is asked again while they run."""

import time
from collections.abc import Iterable

from samplers.running.run import Run
from workbench.background import Background

Row = tuple[str, str, str]  # nodes, their update, why
_SECONDS = 1.0


def by_update(rows: Iterable[Row]) -> list[str]:
    """A line for each kind of update, with its nodes."""
    groups: dict[str, list[str]] = {}
    for nodes, update, _ in rows:
        groups.setdefault(update, []).append(nodes)
    return [f"{', '.join(nodes)}: {update}" for update, nodes in groups.items()]


class Updates:
    def __init__(self) -> None:
        self.rows: list[Row] | None = None  # None until they are known
        self._thread = Background[list[Row]]("updates")
        self._run: Run | None = None
        self._asked: tuple[list[int], float] = [], 0.0  # at which iterations, and when

    def poll(self, run: Run | None) -> None:
        if run is not self._run:
            self._thread.cancel()
            self._run, self.rows, self._asked = run, None, ([-1], 0.0)
        if (rows := self._thread.take()) is not None:
            self.rows = rows
        if run and run.target.model and not self._thread.busy and time.monotonic() > self._asked[1] + _SECONDS:
            iterations = [walker.iteration for walker in run.walkers]
            if iterations != self._asked[0]:
                self._asked = iterations, time.monotonic()
                self._thread.submit(run.updates)

    def close(self) -> None:
        self._thread.close()
