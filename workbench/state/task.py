"""Reading or writing a file while the window goes on."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from samplers.cancelling import Cancelled
from samplers.formats.progress import Progress


class Task:
    """It begins at once. `job` may hold no Qt object. `then` may: `finish` gives it the job's answer."""

    def __init__(self, label: str, job: Callable[[Progress], Any], then: Callable[[Any], object], writes: bool) -> None:
        self.label, self.done, self._then, self._writes = label, 0.0, then, writes
        self._cancelled = False
        self._thread = ThreadPoolExecutor(1, "task")
        self._answer = self._thread.submit(job, self._progress)

    @property
    def ended(self) -> bool:
        return self._answer.done()

    def cancel(self) -> None:
        self._cancelled = True

    def finish(self) -> None:
        """Once it has ended. What the job raised is raised here."""
        self._thread.shutdown()
        if self._cancelled and not self._writes:
            raise Cancelled
        self._then(self._answer.result())

    def close(self) -> None:
        """A file that is being written is finished, unheard. Anything else is cancelled."""
        self._cancelled |= not self._writes
        self._thread.shutdown()

    def _progress(self, done: float) -> None:
        self.done = done
        if self._cancelled:
            raise Cancelled
