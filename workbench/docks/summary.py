"""The summary: its table, what the figures cover, and the choice of rows and columns."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from samplers.diagnostics import COLUMNS, Summary, doubt, is_sampler_column
from workbench.docks.summary_table import INTERVALS, SummaryTable
from workbench.editors import boxes
from workbench.editors.fields import Choice
from workbench.editors.labels import Line, tooltip
from workbench.state.bench import Bench
from workbench.wording import counted


def coverage(summary: Summary | None, kept: int) -> str:
    """How many draws the figures cover, of the `kept` that there are by now."""
    if summary is None or not kept:
        return "Working…" if kept else "No kept draws yet"
    covered, chains = sum(summary.draws), counted(len(summary.draws), "chain")
    if not summary.complete:
        return f"Working through {covered:,} kept draws: {len(summary.variables):,} variables done"
    return f"From {'all ' * (covered == kept > 0)}{covered:,} kept draws of {chains}"


class SummaryDock(QWidget):
    def __init__(self, bench: Bench, settings: QSettings) -> None:
        super().__init__()
        self._bench, self._settings = bench, settings
        self.table, self.coverage = SummaryTable(bench), Line("muted")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setFixedWidth(110)
        self.filter.setAccessibleName("Filter the variables")
        self.filter.setToolTip(tooltip("Show the variables whose names contain this. * stands for anything."))
        self.sampler_columns = QCheckBox("Sampler columns")
        self.interval = Choice("Interval", "Which quantiles the table shows. Exports have both pairs.")
        self.interval.addItems([*INTERVALS])
        self.interval.setFixedWidth(self.fontMetrics().horizontalAdvance("95% interval") + 32)
        self.interval.currentTextChanged.connect(self._interval_chosen)
        self.interval.setCurrentText(str(settings.value("interval")))
        foot = boxes.row(None, self.coverage, self.sampler_columns, self.interval, self.filter, margins=(6, 5, 6, 5))
        foot.setStretch(0, 1)
        boxes.column(self, self.table, foot, gap=0).setStretch(0, 1)
        self.sampler_columns.hide()
        self.setFocusProxy(self.table)
        self.filter.textChanged.connect(self._filter)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.sampler_columns.toggled.connect(self._filter)
        bench.runner.loaded.connect(self.filter.clear)
        bench.summarized.connect(self._summarized)
        bench.counted.connect(self._count)

    def _interval_chosen(self, title: str) -> None:
        self._settings.setValue("interval", title)
        self.table.interval = title
        self.table.refresh()

    def _filter(self) -> None:
        self.table.rows.pattern, self.table.rows.sampler_columns = self.filter.text(), self.sampler_columns.isChecked()
        self.table.refresh()

    def _summarized(self) -> None:
        self.sampler_columns.setVisible(any(map(is_sampler_column, self._bench.draws.names)))
        self._count()

    def _count(self) -> None:
        """Notes come first, because a narrow window cuts the line short."""
        bench, summary = self._bench, self._bench.statistics.summary
        notes = summary.notes if summary and not (bench.growing and bench.playback.playing) else ()
        if bench.files or bench.run:  # the draws' own are beside the files, the target or the sampler's options
            notes = tuple(note for note in notes if note not in bench.draws.notes)
        rows = filter(None, map(bench.statistics.rows.get, bench.in_sight))
        marked = any(doubt(row, column.key) for row in rows for column in COLUMNS)
        extent = coverage(summary, sum(map(len, bench.scene.kept.chains)))
        self.coverage.say(" ".join([*notes, extent + ". ! marks a doubtful value." * marked]))
