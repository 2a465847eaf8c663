"""Building runs off the GUI thread: one at a time, and then only the latest that was asked for."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from numba.core import event
from PySide6.QtCore import QObject, Signal

from samplers.cancelling import cancelled_when
from samplers.running.run import Run
from workbench.state.building import Built, Order, build
from workbench.state.job_queue import JobQueue

_BRIEF = 0.25  # seconds
_BLINK = 0.1  # seconds for which the plots may stand still unnoticed
_LULL = 0.15  # seconds from one run's arrival until an edit counts as a lone one


class Preparation(event.Listener):
    """One set-up. If it is superseded, it may still finish briefly, so that a slider in motion gets its answers."""

    def __init__(self) -> None:
        self.superseded = self.cancelled = False
        self.compiled = False  # whether it has had to wait for numba
        self.began, self._thread = time.monotonic(), 0

    @property
    def slow(self) -> bool:
        return time.monotonic() > self.began + _BRIEF

    def build(self, order: Order) -> Built:
        self._thread = threading.get_ident()
        with (
            cancelled_when(lambda: self.cancelled or (self.superseded and self.slow)),
            event.install_listener("numba:run_pass", self),
        ):
            return build(order)

    def on_start(self, _: Any) -> None:
        self.compiled |= threading.get_ident() == self._thread

    def on_end(self, _: Any) -> None:
        pass


class Builder(QObject):
    """It also closes the runs, whether or not they reached the screen. `jobs` is the thread for all of this."""

    closed_runs = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobQueue("runner")
        self.held = False  # build nothing yet: the samplers are being compiled
        self.wanted = False  # a run has been asked for, and its set-up has not begun
        self.preparation: Preparation | None = None  # the set-up that is under way
        self._ended = 0.0
        self._open: list[Run] = []  # only the jobs touch it

    @property
    def building(self) -> bool:
        return self.wanted or self.preparation is not None

    @property
    def due(self) -> bool:
        return self.wanted and not (self.preparation or self.held)

    @property
    def just_begun(self) -> bool:
        """Whether a lone edit has only just been made. The edits of a slider in motion follow too closely to count."""
        began = self.preparation.began if self.preparation else 0.0
        return began > self._ended + _LULL and time.monotonic() < began + _BLINK

    def want(self) -> None:
        self.wanted = True
        if self.preparation:
            self.preparation.superseded = True

    def begin(self, order: Order, then: Callable[[Built], None]) -> None:
        def ended(built: Built) -> None:
            self.preparation, self._ended = None, time.monotonic()
            then(built)

        self.wanted, self.preparation = False, Preparation()
        self.jobs.submit(partial(self._build, self.preparation, order), ended)

    def abandon(self) -> None:
        if self.preparation:
            self.preparation.cancelled = True
        self.jobs.forget()
        self.wanted, self.preparation = False, None

    def close_runs(self, before: Run | None = None) -> None:
        """Those that were built before that one, or else all."""
        self.jobs.submit(partial(self._close_runs, before), lambda _: self.closed_runs.emit())

    def close(self) -> None:
        self.held = True
        self.abandon()
        self.jobs.close()
        self._close_runs(None)

    def _build(self, preparation: Preparation, order: Order) -> Built:
        built = preparation.build(order)
        if built.run:
            self._open.append(built.run)
        return built

    def _close_runs(self, before: Run | None) -> None:
        while self._open and self._open[0] is not before:
            self._open.pop(0).close()
