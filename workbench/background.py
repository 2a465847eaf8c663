"""Work that is too slow for the GUI thread. Nothing is signalled: the window's timer asks for the answer."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from samplers.running.workers import give_way

Answer = TypeVar("Answer")


class Background(Generic[Answer]):
    """One thread, on which the latest request wins. Neither a job nor its answer may hold a Qt object.

    A caller that asks anew in every frame would never get an answer, so it should wait until `busy` is false.
    """

    def __init__(self, name: str = "background", niceness: int = 4) -> None:
        self._thread = ThreadPoolExecutor(1, name, give_way, (niceness,))
        self._latest: Future[Answer] | None = None
        self._closed = False

    @property
    def busy(self) -> bool:
        """Whether there is a request whose answer has not been taken yet."""
        return self._latest is not None

    def submit(self, job: Callable[[], Answer]) -> None:
        """Run `job` in place of any earlier one. After `close`, do nothing."""
        self.cancel()
        if not self._closed:
            self._latest = self._thread.submit(job)

    def cancel(self) -> None:
        """Drop the request. If its job has begun, it runs to its end unheard."""
        if self._latest is not None:
            self._latest.cancel()
            self._latest = None

    def take(self, wait: bool = False) -> Answer | None:
        """The answer to the latest request, once, or None if it is not ready. What the job raised is raised here."""
        latest = self._latest
        if latest is None or not (wait or latest.done()):
            return None
        self._latest = None
        return latest.result()

    def close(self) -> None:
        """Wait for the job that is running, and end the thread."""
        self._closed = True
        self.cancel()
        self._thread.shutdown()
