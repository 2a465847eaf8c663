"""Which docks are in sight, and where. Each use has a wide layout and a narrow one, and each is remembered."""

from collections.abc import Mapping

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QTabWidget, QToolBar

from workbench.panels import TABS
from workbench.plots.panel import Panel
from workbench.state.bench import Bench
from workbench.window.dock import Dock
from workbench.window.plans import MODEL_DOCKS, WIDE, Use, arrange, plan_for

_VERSION = 3  # of the remembered layouts; Qt ignores one of any other


class Layouts(QObject):
    arranged = Signal(bool)  # the docks are in their usual places; and whether the set-up has room to unfold

    def __init__(self, window: QMainWindow, docks: Mapping[str, Dock], bench: Bench, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._docks, self._bench, self._settings = window, docks, bench, settings
        self._use: Use = "target"
        self._wide = self._just_loaded = False
        self._doing = False, False  # stepping, and comparing
        for dock in docks.values():
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        option = QMainWindow.DockOption
        window.setDockOptions(option.AllowNestedDocks | option.AllowTabbedDocks | option.GroupedDragging)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        bench.runner.loaded.connect(self._loaded)
        bench.runner.changed.connect(self._raise_what_is_wanted)
        bench.counted.connect(self._raise_what_is_wanted)
        bench.framed.connect(self.suit)
        bench.highlighted.connect(self._show_highlight)

    def reset(self) -> None:
        width = self._window.width()
        self._wide = width >= WIDE
        arrange(self._window, self._docks, plan_for(width, self._use, [panel.title for panel in TABS]))
        self.arranged.emit(self._wide or self._use == "model")

    def remember(self) -> None:
        self._settings.setValue(self._key, self._window.saveState(_VERSION))

    def recall(self) -> None:
        window, docks, focus = self._window, self._docks, self._window.focusWidget()
        hidden = {bar: bar.isHidden() for bar in window.findChildren(QToolBar)}
        self.reset()
        if isinstance(layout := self._settings.value(self._key), QByteArray):
            window.restoreState(layout, _VERSION)
            for bar in hidden:  # a notice is no part of the layout
                bar.setHidden(hidden[bar])
        for title in MODEL_DOCKS:
            docks[title].toggleViewAction().setVisible(self._use in ("model", "lesson"))
        for title in "Step", "Compare":
            docks[title].toggleViewAction().setVisible(self._use != "files")
        docks["Verdict"].raise_()
        self._doing = False, False
        for dock in docks.values():
            if focus and focus.isVisible() and dock.isAncestorOf(focus) and not isinstance(dock.widget(), Panel):
                dock.raise_()
                focus.setFocus()

    def suit(self) -> None:
        """Turn to the layout for what is open. A project opens on its model, and on the plot its lesson is about."""
        project = self._bench.runner.project
        on_model: Use = "lesson" if project.lesson.watch else "model"
        use: Use = "files" if self._bench.files else on_model if project.source.model else "target"
        if (use, self._window.width() >= WIDE) != (self._use, self._wide):
            self.remember()
            self._use = use
            self.recall()
        if self._just_loaded and project.source.model:
            self._docks["Model"].raise_()
            self._docks["Trace"].raise_()
        if self._just_loaded and project.lesson.watch:
            self._docks["Density"].raise_()
            if "autocorrelation" in project.lesson.watch:
                self._docks["Autocorrelation"].raise_()
        self._just_loaded = False

    @property
    def _key(self) -> str:
        return f"{'wide' if self._wide else 'narrow'}-{self._use}-layout"

    def _loaded(self) -> None:
        self._just_loaded = True

    def _show_highlight(self) -> None:
        """Divergences are understood from where they gather, and other findings from the trace."""
        if finding := self._bench.view.finding:
            self._docks["Scatter" if finding.kind == "divergences" else "Trace"].raise_()

    def _raise_what_is_wanted(self) -> None:
        """Step, Compare and Verdict share a place. One comes to the front when the user begins or ends an activity."""
        stepping, comparing = doing = self._bench.stepping, self._bench.comparison.pinned is not None
        if doing != self._doing:
            pinned_just_now, self._doing = comparing > self._doing[1], doing
            self._docks["Step" if stepping and not pinned_just_now else "Compare" if comparing else "Verdict"].raise_()
