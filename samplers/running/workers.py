"""The threads that advance chains in turn, at a given pace."""

import math
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from samplers.chains.walker import Walker

_BLOCK = 0.01  # seconds that a worker gives one chain before it looks round
_TICK = 1 / 120  # the shortest wait between paced blocks


@dataclass(eq=False)
class _Turn:
    walker: Walker
    credit: float = 0.0  # sweeps that it may make now
    block: int = 1  # sweeps that take about one block's time
    busy: bool = False


def cores() -> int:
    return len(psutil.Process().cpu_affinity()) if hasattr(psutil.Process, "cpu_affinity") else os.cpu_count() or 1


def give_way(niceness: int) -> None:
    """Lower the calling thread's priority, so that a window's thread gets a core when it needs one."""
    if sys.platform == "linux":  # elsewhere this would lower the whole process
        with suppress(OSError):
            os.nice(niceness)


class Workers:
    """They start paused. Nothing here affects the draws, only when they are made."""

    def __init__(self, threads: int, end: int) -> None:
        self._changed = threading.Condition()
        self._turns: dict[int, _Turn] = {}
        self._running = self._closed = False
        self._pace, self._credited, self._end = math.inf, time.perf_counter(), end
        self._threads = [threading.Thread(target=self._work, name="sampler", daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    @property
    def walkers(self) -> list[Walker]:
        with self._changed:
            return [self._turns[number].walker for number in sorted(self._turns)]

    @property
    def end(self) -> int:
        return self._end

    @property
    def finished(self) -> bool:
        with self._changed:
            return not any(turn.busy or self._unfinished(turn) for turn in self._turns.values())

    @property
    def running(self) -> bool:
        return self._running and not self.finished

    def put(self, number: int, walker: Walker | None) -> None:
        """Add, replace or remove a chain."""
        with self._changed:
            self._turns.pop(number, None)
            if walker:
                self._turns[number] = _Turn(walker)
            self._changed.notify_all()

    def set(
        self, running: bool | None = None, pace: float | None = None, end: int | None = None, steps: int = 0
    ) -> None:
        with self._changed:
            self._running = self._running if running is None else running
            self._pace, self._end = pace or self._pace, self._end if end is None else end
            self._credited = time.perf_counter()
            for turn in self._turns.values():
                turn.credit = turn.credit + steps if steps else float(self._running and bool(running))
            self._changed.notify_all()

    def wait(self, timeout: float | None = None) -> bool:
        """Until no chain is moving or due to move. False if the time ran out first."""

        def at_rest() -> bool:
            due = (turn for turn in self._turns.values() if self._running or turn.credit >= 1)
            return not any(turn.busy for turn in self._turns.values()) and not any(map(self._unfinished, due))

        with self._changed:
            return self._changed.wait_for(lambda: self._closed or at_rest(), timeout)

    def close(self) -> None:
        with self._changed:
            self._closed, self._running = True, False
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _unfinished(self, turn: _Turn) -> bool:
        return turn.walker.iteration < self._end and not turn.walker.error

    def _work(self) -> None:
        give_way(10)
        while turn := self._next():
            sweeps, began = self._spend(turn), time.perf_counter()
            try:
                turn.walker.advance(sweeps, self._end)
            except Exception as error:  # such as MemoryError; a dead thread would leave the run waiting for ever
                turn.walker.error = f"{type(error).__name__}: {error}"
                turn.walker.publish()
            rate = sweeps / max(time.perf_counter() - began, 1e-7)
            with self._changed:
                turn.block, turn.busy = max(1, min(int(rate * _BLOCK), 8 * turn.block)), False
                self._changed.notify_all()

    def _spend(self, turn: _Turn) -> int:
        with self._changed:
            sweeps = int(min(turn.block, turn.credit))
            turn.credit -= sweeps
            return sweeps

    def _next(self) -> _Turn | None:
        """The chain that is furthest behind, once one may move."""
        with self._changed:
            while not self._closed:
                waiting = [turn for turn in self._turns.values() if not turn.busy and self._unfinished(turn)]
                self._accrue()
                if due := [turn for turn in waiting if turn.credit >= 1]:
                    turn = min(due, key=lambda turn: turn.walker.iteration)
                    turn.busy = True
                    return turn
                self._changed.wait(max(_TICK, 0.2 / self._pace) if self._running and waiting else None)
            return None

    def _accrue(self) -> None:
        elapsed = time.perf_counter() - self._credited
        if self._running and (elapsed >= _TICK or self._pace == math.inf):
            self._credited += elapsed
            for turn in self._turns.values():
                earned = math.inf if self._pace == math.inf else turn.credit + elapsed * self._pace
                turn.credit = min(earned, 2 + self._pace / 10)
