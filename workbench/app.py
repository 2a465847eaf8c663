"""Starting and ending the Qt application."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from samplers.project import Project, example
from samplers.saving import Files, Work
from workbench.collector import Collector
from workbench.first_launch import OPENING_EXAMPLE, Compiler
from workbench.icons import application_icon
from workbench.state.bench import Bench
from workbench.window.commands import NAME
from workbench.window.faults import FaultBar
from workbench.window.main import Window

# A thread that runs Python, such as a user's density, holds up the window for this long at each of its calls to Qt.
_SWITCH_INTERVAL = 1e-4


def launch(project: Project | None = None, files: Sequence[Path] = ()) -> int:
    """Open the window on a project, on files, or else on an example, and return the exit status once it has closed."""
    compiler = Compiler()
    try:
        return _show(project, files, compiler)
    finally:
        compiler.close()


def _show(project: Project | None, files: Sequence[Path], compiler: Compiler) -> int:
    application = QApplication.instance() or QApplication(["mcmc-workbench"])
    assert isinstance(application, QApplication)
    application.setApplicationName(NAME)
    application.setWindowIcon(application_icon())
    sys.setswitchinterval(_SWITCH_INTERVAL)
    collector, bench = Collector(), Bench()
    bench.runner.builder.held = not compiler.ready
    recovery = user_state_path("mcmc-workbench", appauthor=False) / "recovery"
    window = Window(bench, QSettings("mcmc-workbench", "window"), recovery)
    FaultBar(window).catch_everything()

    def housekeeping() -> None:
        collector.collect()
        if bench.runner.builder.held and window.isVisible():
            bench.runner.builder.held = not compiler.ready

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second one doesn't wait for a thread that is stuck
        QTimer.singleShot(0, lambda: window.leave(interrupted=True))

    bench.counted.connect(housekeeping)
    bench.runner.builder.closed_runs.connect(collector.note_discard)
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if files:
        bench.open(Work(files=Files(tuple(files))))  # an empty bench, until they have been read
        window.filing.document.open(files)
    elif project:
        bench.runner.load(project)
    else:
        bench.runner.load(example(OPENING_EXAMPLE))
        window.filing.offer_last()
    window.show()
    status = application.exec()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.shut_down()
    return status
