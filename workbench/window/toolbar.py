"""The toolbar: running, pace, and how the draws are sliced."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.editors.fields import Count
from workbench.editors.labels import tooltip
from workbench.editors.sliders import Slider
from workbench.state.bench import Bench
from workbench.state.playback import PACES

_BURN_IN = (
    "Iterations that are left out of the plots' counts, the table and the export. You can also drag its edge on the "
    "trace. Nothing is sampled again, but the next restart tunes for this long."
)
_THIN = "Keep one draw in so many. Nothing is sampled again, or lost."


class Toolbar(QToolBar):
    def __init__(self, bench: Bench, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(16, 16))
        self._bench = bench
        self.setObjectName("toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self.addActions([actions[key] for key in ("play", "step", "more", "restart")])
        advance = self.fontMetrics().horizontalAdvance
        self.button(actions["play"]).setFixedWidth(advance("Pause") + 38)
        self.pace, self.pace_text = Slider("Pace"), QLabel()
        self.pace.setRange(0, len(PACES) - 1)
        self.pace.setPageStep(2)
        self.pace.setFixedWidth(90)
        self.pace.setToolTip(tooltip("Iterations a second, for each chain. The pace never changes the draws."))
        self.pace_text.setFixedWidth(advance("100,000/s") + 16)
        self.burn_in, self.thin = Count("Burn-in", _BURN_IN, 0), Count("Thin", _THIN, 1)
        self.burn_in.setFixedWidth(advance("10,000,000") + 26)
        self.burn_in.setSingleStep(10)
        self.thin.setFixedWidth(advance("1,000") + 26)
        self._pacing = [self.addSeparator(), *self._add("Pace", self.pace, self.pace_text), self.addSeparator()]
        self._burning = self._add("Burn-in", self.burn_in)
        self._add("Thin", self.thin)
        self._add_export(actions)
        self.pace.valueChanged.connect(lambda notch: bench.playback.set_pace(PACES[notch]))
        self.burn_in.entered.connect(bench.set_burn_in)
        self.thin.entered.connect(lambda thin: bench.look(thin=thin))
        bench.runner.changed.connect(self._show)
        bench.view_changed.connect(self._show)
        bench.summarized.connect(self._show)
        self._show()

    def button(self, action: QAction) -> QToolButton:
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        return button

    def show_pace(self, shown: bool) -> None:
        for action in self._pacing:
            action.setVisible(shown)

    def nudge_pace(self, notches: int) -> None:
        self.pace.setValue(self.pace.value() + notches)

    def go_to_burn_in(self) -> None:
        self.burn_in.setFocus()
        self.burn_in.selectAll()

    def _add(self, name: str, *widgets: QWidget) -> list[QAction]:
        label = QLabel(name)
        label.setToolTip(widgets[0].toolTip())
        return [self.addWidget(widget) for widget in (label, *widgets)]

    def _add_export(self, actions: Mapping[str, QAction]) -> None:
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.addWidget(gap)
        actions["export"].setIconText("Export")
        self.addAction(actions["export"])

    def _show(self) -> None:
        pace = self._bench.playback.pace
        with QSignalBlocker(self.pace):
            self.pace.setValue(sum(each < (pace or math.inf) for each in PACES if each))
        self.pace_text.setText("full speed" if pace is None else f"{pace:,}/s" if pace < 1e6 else "1 M/s")
        bench = self._bench  # a file's own warm-up is never kept, but a run's is for its next restart to change
        self.burn_in.show_count(max(bench.view.burn_in, bench.warm_up if bench.files else 0))
        for action in self._burning:
            action.setVisible(not self._bench.draws.independent)
        self.thin.show_count(self._bench.view.thin)
