"""One set-up of a run: how long it has taken, whether it is still wanted, and whether it waits for the compiler."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

from samplers.cancelling import cancelled_when

Answer = TypeVar("Answer")

_BRIEF = 0.25  # seconds
_BLINK = 0.1  # seconds for which the plots may stand still unnoticed


class Preparation(event.Listener):
    """One that is superseded may still finish if it is brief, so that a slider in motion gets its answers."""

    def __init__(self) -> None:
        self.superseded = self.cancelled = self.compiled = False
        self.began, self._thread = time.monotonic(), 0

    @property
    def slow(self) -> bool:
        return time.monotonic() > self.began + _BRIEF

    @property
    def young(self) -> bool:
        return time.monotonic() < self.began + _BLINK

    def do(self, job: Callable[[], Answer]) -> Answer:
        """On the thread that builds."""
        self._thread = threading.get_ident()
        with (
            cancelled_when(lambda: self.cancelled or (self.superseded and self.slow)),
            event.install_listener("numba:run_pass", self),
        ):
            return job()

    def on_start(self, _: Any) -> None:
        self.compiled |= threading.get_ident() == self._thread

    def on_end(self, _: Any) -> None:
        pass
