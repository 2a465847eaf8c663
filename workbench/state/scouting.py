"""Looking for missed modes while the window goes on."""

from samplers.draws import MissedMode
from samplers.errors import InputError
from samplers.running.run import Run
from workbench.background import Background

NONE_FOUND = "Scouts from distant starts found no other mode, which proves nothing."


class Scouting:
    """What is found reaches the plots and the verdict with the run's next snapshot."""

    def __init__(self) -> None:
        self._worker: Background[tuple[MissedMode, ...]] = Background("scouts")
        self._run: Run | None = None

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def begin(self, run: Run) -> None:
        self._run = run
        self._worker.submit(run.scout)

    def poll(self, run: Run | None) -> tuple[str, bool] | None:
        """Once, when the search of this run has ended: what to say, and whether it is bad news."""
        if run is not self._run:
            self._worker.cancel()
            self._run = None
        try:
            found = self._worker.take()
        except InputError as error:
            return str(error), True
        if found is None:
            return None
        return ("Scouts found mass that the chains have missed.", True) if found else (NONE_FOUND, False)

    def close(self) -> None:
        self._worker.close()
