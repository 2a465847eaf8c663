"""The status bar: what the run is doing, passing messages, and a task's progress."""

import time

from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from workbench.editors.labels import Line, Tone
from workbench.state.bench import Bench
from workbench.state.builder import Preparation
from workbench.wording import counted

_SECONDS = 12  # for which a message stays


def state_of(bench: Bench) -> tuple[str, Tone]:
    runner, run = bench.runner, bench.runner.run
    if bench.files:
        return _state_of_files(bench), "muted"
    if runner.builder.held:
        return "Compiling the samplers. This happens once, and takes some seconds…", ""
    if preparation := _slow_preparation(bench):
        once = " Part of the sampler is being compiled, which happens only once." * preparation.compiled
        return f"Setting up the {'model' if runner.project.source.model else 'run'}…{once}", ""
    if runner.project.source.model.isspace():
        return "Type or paste a model, or open its files (Ctrl+O).", "muted"
    if runner.error:
        return f"{'Showing the last good run. ' * runner.stale}{runner.error.cause}", "error"
    if refusal := bench.edits.length_refusal or bench.edits.start_refusal:
        return str(refusal), "error"
    if bench.scouting.busy:
        return "Scouts are looking for missed modes…", ""
    if run is None:
        return "Preparing the run…", ""
    samplings = [chain.sampling for chain in bench.draws.chains if chain.sampling]
    if not samplings:
        return "No chains." + " Click the scatter to start one." * bench.scene.can_start, ""
    failed = sum(each.error is not None for each in samplings)
    reached = min((each.iterations for each in samplings if not each.error), default=0)
    stopped = f" · {failed} stopped by an error" * bool(failed)
    if failed == len(samplings):
        return "Every chain was stopped by an error. The draws so far are kept.", "error"
    updates = [*dict.fromkeys(update for _, update, _ in bench.updates.rows or ())]
    sampler = run.method.title + f" ({', '.join(updates[:3] + ['…'] * (len(updates) > 3))})" * bool(updates)
    if run.method.independent and (proposals := sum(each.proposals for each in samplings)):
        sampler += f", keeping {sum(each.iterations for each in samplings) / proposals:.1%}"
    unit = "draw" if run.method.independent else "iteration"
    if not bench.growing:
        return f"Finished · {sampler} · {counted(reached, unit)} a chain{stopped}", "muted"
    doing = "Paused" if not bench.playback.playing else "Tuning" if reached < bench.warm_up else "Running"
    return f"{doing} · {sampler} · {unit} {reached:,} of {run.planned:,}{stopped}", "muted"


def _slow_preparation(bench: Bench) -> Preparation | None:
    preparation = bench.runner.builder.preparation
    return preparation if preparation and preparation.slow else None


def _state_of_files(bench: Bench) -> str:
    if not (bench.files and bench.draws.chains):
        return ""
    lengths, count = sorted({*map(len, bench.draws.chains)}), len(bench.draws.chains)
    rows = f"{lengths[0]:,}" + f" to {lengths[-1]:,}" * (len(lengths) > 1)
    doing = "Following" if bench.growing else "Watching for new draws" if bench.files.watcher else "Saved draws"
    return f"{doing} · {bench.files.named.format} · {counted(count, 'chain')} of {rows} draws"


class StatusBar(QStatusBar):
    def __init__(self, bench: Bench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._bench = bench
        self._message: tuple[str, Tone] = "", ""
        self._until = 0.0
        self.line, self.progress, self.cancel = Line(), QProgressBar(textVisible=False), QToolButton(autoRaise=True)
        self.setContentsMargins(8, 0, 8, 0)
        self.progress.setFixedSize(160, 10)
        self.cancel.setText("Cancel")
        self.cancel.setFixedHeight(self.fontMetrics().height() + 4)
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self.addWidget(self.line, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.cancel)
        self.cancel.clicked.connect(
            lambda: bench.tasks.current.cancel() if bench.tasks.current else bench.runner.cancel()
        )
        bench.announced.connect(self.announce)
        bench.runner.changed.connect(lambda: self.announce("", False))
        bench.counted.connect(self._show)
        self._show()

    def announce(self, message: str, failed: bool) -> None:
        self._message = message, "error" if failed else "good"
        self._until = time.monotonic() + _SECONDS * (10 if failed else 1) * bool(message)
        self._show()

    def _show(self) -> None:
        task, preparing = self._bench.tasks.current, _slow_preparation(self._bench) is not None
        if task:
            self.line.say(f"{task.label}…", "")
            self.progress.setValue(round(100 * task.done))
        else:
            self.line.say(*(self._message if time.monotonic() < self._until else state_of(self._bench)))
        self.progress.setMaximum(100 if task else 0 if preparing or self._bench.runner.builder.held else 1)
        self.progress.setVisible(task is not None or preparing or self._bench.runner.builder.held)
        self.cancel.setVisible(task is not None or preparing)
