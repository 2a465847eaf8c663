"""Filling numba's cache in another process. On a thread, compiling would freeze the window for seconds."""

import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numba
import psutil

from samplers import diagnostics
from samplers.compiling import kernel_folder
from samplers.project import Project, example, examples
from samplers.running.run import Run
from samplers.tape.machine import OPERATIONS
from workbench.plots import binning

OPENING_EXAMPLE = "normal-2d"

_ROOT = Path(__file__).resolve().parent.parent
_OPENING, _EVERYTHING = "opening", "everything"


def _receipt() -> Path:
    """The file that says how far the cache has been filled, for this very copy of the program."""
    files = sorted([*(_ROOT / "samplers").rglob("*.py"), Path(binning.__file__)])
    stamp = [sys.version, numba.__version__, *((str(file), file.stat().st_mtime_ns) for file in files)]
    return kernel_folder() / f"filled-{hashlib.sha256(repr(stamp).encode()).hexdigest()[:16]}"


class Compiler:
    """Starts the other process, unless an earlier launch has done all of its work."""

    def __init__(self) -> None:
        self._receipt = _receipt()
        self._process: subprocess.Popen[bytes] | None = None
        if self._stage() != _EVERYTHING:
            command = [sys.executable, "-m", __name__, str(self._receipt.absolute()), str(os.getpid())]
            environment = os.environ | {"MCMC_WORKBENCH_CACHE": str(kernel_folder().parent.absolute())}
            # In a group of its own, it is spared the terminal's Ctrl-C, and prints no traceback.
            self._process = subprocess.Popen(command, cwd=_ROOT, env=environment, process_group=0)

    @property
    def ready(self) -> bool:
        """Whether there is nothing to gain by waiting. If the process failed, the window compiles for itself."""
        return self._process is None or self._process.poll() is not None or bool(self._stage())

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _stage(self) -> str:
        with suppress(OSError):
            return self._receipt.read_text(encoding="utf-8")
        return ""


def _die_with(window: int) -> None:
    """Not by reading a pipe: on Windows, a thread that waits on standard input can block the loading of libraries."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(window).wait()
    os._exit(0)


def _step(project: Project) -> None:
    with Run(project.source.target(), project.settings, mend_starts=True) as run:
        run.step()
        run.wait()


def _fill(receipt: Path) -> None:
    """First what the opening screen needs, then the other examples, then the rest, so that no edit has to wait."""
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.touch()  # if the cache cannot be written, give up now
    _step(example(OPENING_EXAMPLE))
    binning.warm_up()
    diagnostics.warm_up()
    receipt.write_text(_OPENING, encoding="utf-8")
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    for project in examples().values():
        _step(project)
    for operation in OPERATIONS:
        _ = operation.address
    receipt.write_text(_EVERYTHING, encoding="utf-8")


if __name__ == "__main__":
    threading.Thread(target=_die_with, args=[int(sys.argv[2])], daemon=True).start()
    with suppress(KeyboardInterrupt, OSError):
        _fill(Path(sys.argv[1]))
