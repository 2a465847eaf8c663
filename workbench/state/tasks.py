"""Reading or writing a file while the window goes on."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from samplers.cancelling import Cancelled
from samplers.errors import InputError
from samplers.formats.progress import Progress

if sys.platform == "win32":  # its allocator there crashes once the thread that loaded it has ended, as a task's does
    import polars  # noqa: F401

Answer = TypeVar("Answer")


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


class Tasks(QObject):
    """There is one at a time, with its progress and a way to cancel it."""

    changed = Signal()  # one has begun or ended
    cancelled = Signal(str)  # each with what to tell the user
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.current: Task | None = None

    def begin(
        self, label: str, job: Callable[[Progress], Answer], then: Callable[[Answer], object], writes: bool = False
    ) -> None:
        if self.current:
            self.failed.emit(f"{label} cannot begin yet. Wait for this to end, or cancel it: {self.current.label}.")
        else:
            self.current = Task(label, job, then, writes)
            self.changed.emit()

    def poll(self) -> None:
        if (task := self.current) and task.ended:
            self.current = None
            self.changed.emit()
            try:
                task.finish()
            except Cancelled:
                self.cancelled.emit(f"{task.label} was cancelled. Nothing has changed.")
            except InputError as error:
                self.failed.emit(str(error))

    def close(self) -> None:
        if self.current:
            self.current.close()
        self.current = None
