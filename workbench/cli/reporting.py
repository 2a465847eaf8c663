"""`--report`. This is the only part of the command line that loads Qt."""

import gc
from pathlib import Path

from PySide6.QtWidgets import QApplication

from samplers.diagnostics import Summary
from samplers.formats.atomic import replacing
from samplers.formats.progress import Progress
from samplers.running.run import Run
from samplers.saving import Work
from workbench.report import compose, gather
from workbench.state.building import truth_of


def write_report(work: Work, summary: Summary, run: Run | None, path: Path, progress: Progress) -> None:
    truth, updates = (None if run.method.ignores_data else truth_of(run.target), run.updates()) if run else (None, [])
    report = gather(work, path.suffix.lower() == ".pdf", truth, progress, summary, updates)
    if not QApplication.instance():
        QApplication(["mcmc-workbench"])
    content = compose(report).encoded(path.suffix)
    gc.collect()  # now, and so on this thread
    with replacing(path) as file:
        file.write(content)
