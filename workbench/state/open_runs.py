"""The runs that have been built and not closed yet, whether or not they reached the screen."""

from collections.abc import Callable

from samplers.running.run import Run
from workbench.state.building import Built


class OpenRuns:
    """Only one thread at a time may use it."""

    def __init__(self) -> None:
        self._runs: list[Run] = []

    def build(self, job: Callable[[], Built]) -> Built:
        built = job()
        if built.run:
            self._runs.append(built.run)
        return built

    def close(self, before: Run | None = None) -> None:
        """Those that were built before that one, or else all."""
        while self._runs and self._runs[0] is not before:
            self._runs.pop(0).close()
