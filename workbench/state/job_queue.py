"""Jobs that must run off the GUI thread, and in the order in which they were asked for."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Answer = TypeVar("Answer")


class JobQueue:
    """A job may hold no Qt object. What follows it may: `poll` calls that on the GUI thread."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._waiting: deque[tuple[Future[Any], Callable[[Any], object]]] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def submit(self, job: Callable[[], Answer], then: Callable[[Answer], object] = lambda answer: None) -> None:
        self._waiting.append((self._thread.submit(job), then))

    def poll(self) -> None:
        while self._waiting and self._waiting[0][0].done():
            future, then = self._waiting.popleft()
            then(future.result())

    def forget(self) -> None:
        """Let the jobs so far go unheard."""
        self._waiting.clear()

    def close(self) -> None:
        """Finish the jobs, unheard."""
        self._thread.shutdown()
        self.forget()
