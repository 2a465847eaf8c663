"""Writing draws to a file while the window goes on."""

from pathlib import Path

from samplers.draws import Draws
from samplers.errors import InputError
from samplers.formats import write_csv
from workbench.background import Background


class Export:
    """It begins at once. A cancelled or failed export leaves any older file as it was."""

    def __init__(self, draws: Draws, path: Path, remark: str = "") -> None:
        self.path, self.done = path, 0.0
        self._cancelled = False
        self._worker: Background[str] = Background("export")
        self._worker.submit(lambda: self._write(draws) + remark)

    def cancel(self) -> None:
        self._cancelled = True

    def outcome(self, wait: bool = False) -> str | None:
        """What was written, once it has been. Raises an InputError if nothing was."""
        try:
            return self._worker.take(wait)
        finally:
            if not self._worker.busy:
                self._worker.close()

    def _write(self, draws: Draws) -> str:
        write_csv(draws, self.path, self._progress)
        chains = f"{len(draws.chains)} chain{'s' * (len(draws.chains) != 1)}"
        return f"Wrote {sum(map(len, draws.chains)):,} draws of {chains} to {self.path.name}."

    def _progress(self, done: float) -> None:
        self.done = done
        if self._cancelled:
            raise InputError(f"The export was cancelled. Nothing was written to {self.path.name}.")
