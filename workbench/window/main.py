"""The main window. It puts the parts together, and has the one timer."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget, QTabBar, QTabWidget, QToolBar

from workbench.docks.bugs.desk import Desk
from workbench.docks.chains import Chains
from workbench.docks.compare import CompareDock
from workbench.docks.lesson import blank_project
from workbench.docks.setup import Setup
from workbench.docks.step import StepDock
from workbench.docks.summary import SummaryDock
from workbench.docks.verdict import VerdictDock
from workbench.panels import TABS
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.scatter import ScatterPanel
from workbench.panels.trace import TracePanel
from workbench.state.bench import Bench
from workbench.state.runner import Runner
from workbench.window.commands import COMMANDS, MENUS, Command
from workbench.window.docking import MODEL_DOCKS, WIDE, Dock, Use, arrange, plan_for
from workbench.window.filing import Filing, dropped_paths
from workbench.window.help import Help
from workbench.window.icons import icon
from workbench.window.looks import SYSTEM, style_sheet, theme_called
from workbench.window.status import StatusBar
from workbench.window.tabbing import move_focus
from workbench.window.toolbar import Toolbar

_FRAME = 16  # milliseconds
_LAYOUT = 3  # the version of the remembered layouts; raise it when docks come or go


class Window(QMainWindow):
    """After it has closed, `shut_down` must be called. `recovery` is the folder for copies of unsaved work."""

    bench: Bench
    runner: Runner
    filing: Filing
    toolbar: Toolbar
    summary: SummaryDock
    desk: Desk
    docks: dict[str, Dock]
    theme_name: str

    def __init__(self, bench: Bench, settings: QSettings, recovery: Path) -> None:
        super().__init__()
        self.bench, self.runner, self._settings = bench, bench.runner, settings
        self.theme_name = str(settings.value("theme", SYSTEM))
        self.commands = {key: self._action(command) for key, command in COMMANDS.items()}
        self._doing = False, False  # stepping, and comparing
        self._use: Use = "target"  # what the docks are laid out for
        self._wide = False
        self._dress()
        self.toolbar, self.status = Toolbar(bench, self.commands), StatusBar(bench)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self._make_docks()
        self._make_menus()
        self._restore()
        self.filing = Filing(self, settings, recovery)  # afterwards, so that its bars are not as they were last time
        self._may_close = self._interrupted = self._just_loaded = False
        self.scatter.start_requested.connect(self.runner.start_chain)
        self.scatter.start_moved.connect(self.runner.move_start)
        self.trace.burn_in_dragged.connect(lambda edge: bench.set_burn_in(max(edge, bench.warm_up)))
        bench.framed.connect(self._suit_layout)
        bench.framed.connect(self._show_plots)
        bench.counted.connect(self._show_state)
        self.runner.changed.connect(self._show_state)
        self.runner.loaded.connect(self._loaded)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()
        self.timer = QTimer(self, interval=_FRAME, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(bench.tick)
        self.timer.start()
        self.scatter.setFocus()

    def new_target(self) -> None:
        self.runner.load(blank_project())
        self._suit_layout()
        self.go_to_section("Target")
        self.setup.target.formula.box.selectAll()

    def choose_theme(self, name: str) -> None:
        self.theme_name = name
        self._settings.setValue("theme", name)
        self._apply_theme()

    def reset_zoom(self) -> None:
        for panel in self.panels:
            panel.reset_view()

    def reset_layout(self) -> None:
        self._wide = self.width() >= WIDE
        arrange(self, self.docks, plan_for(self.width(), self._use, [panel.title for panel in TABS]))
        for section in (self.setup.lesson.to_try, self.setup.sections["Draws and seed"]):
            section.header.setChecked(self._wide or self._use == "model")

    def go_to_section(self, title: str) -> None:
        self.docks["Set-up"].go_to()
        self.setup.go_to(title)

    def go_to_dock(self, title: str) -> None:
        self._suit_layout()
        self.docks[title].go_to()

    def go_to_filter(self) -> None:
        self.docks["Summary"].go_to()
        self.summary.filter.setFocus(Qt.FocusReason.ShortcutFocusReason)

    @cached_property
    def help(self) -> Help:
        return Help(self)

    def show_help(self) -> None:
        self.help.show()
        self.help.raise_()

    def leave(self, interrupted: bool = False) -> None:
        """Close without a question. If the program was `interrupted`, unsaved work is offered back next time."""
        self._may_close, self._interrupted = True, interrupted
        self.close()

    def shut_down(self) -> None:
        """End every thread. This may wait for a long job, so it is done once the window has gone."""
        self.timer.stop()
        self.filing.keeper.close(keep_copy=self._interrupted)
        self.bench.close()
        self.desk.shut_down()
        for panel in self.panels:
            panel.shut_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """These are not shortcuts, which would take the keys from buttons and editors."""
        if event.key() == Qt.Key.Key_Space:
            self.commands["play"].trigger()
        elif event.key() == Qt.Key.Key_Escape:
            self.bench.highlight(None)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        tabs = self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
        docks = [dock for dock in self.docks.values() if dock.in_sight]
        return move_focus([*self.findChildren(QToolBar), *docks, *tabs, self.status], forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            self.filing.take_drops()
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager would delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.filing.document.open(sorted(dropped_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.filing.document.modified and not self._may_close:
            event.ignore()
            self.filing.document.unless_lost(self.leave)
            return
        self._remember_layout()
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.sync()
        self.timer.stop()
        for dock in self.docks.values():
            if dock.isFloating():
                dock.hide()

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.checked is not None)
        action.setShortcut(QKeySequence(command.shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.tip} ({keys})" if keys and command.tip else command.tip)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: command.do(self))
        action.triggered.connect(self._show_state)
        return action

    def _make_docks(self) -> None:
        bench = self.bench
        self.desk = Desk(bench, lambda then, title: self.filing.dialogs.choose_files(then, title), self.go_to_dock)
        self.setup, self.chains = Setup(bench, self.desk), Chains(bench)
        self.side = QStackedWidget()
        self.side.addWidget(self.setup)
        self.scatter, self.trace = ScatterPanel(), TracePanel()
        self.panels = [self.scatter, self.trace, AutocorrelationPanel(), *(panel() for panel in TABS)]
        self.verdict, self.summary = VerdictDock(bench), SummaryDock(bench)
        docks = [Dock("Set-up", self.side), Dock("Chains", self.chains)]
        docks += [Dock(panel.title, panel, panel.explanation) for panel in self.panels]
        docks += [Dock("Verdict", self.verdict), Dock("Summary", self.summary)]
        self.step, self.compare = StepDock(bench), CompareDock(bench)
        docks += [Dock("Step", self.step), Dock("Compare", self.compare)]
        docks += [Dock(title, page) for title, page in self.desk.pages.items()]
        self.docks = {dock.windowTitle(): dock for dock in docks}
        for dock in docks:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        option = QMainWindow.DockOption
        self.setDockOptions(option.AllowNestedDocks | option.AllowTabbedDocks | option.GroupedDragging)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)

    def _make_menus(self) -> None:
        self.menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            self.menus[title] = menu = self.menuBar().addMenu(title)
            for command in commands:
                menu.addAction(self.commands[command.key]) if command else menu.addSeparator()
        self.menus["&View"].addMenu("&Panels").addActions([dock.toggleViewAction() for dock in self.docks.values()])

    def _restore(self) -> None:
        geometry = self._settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableGeometry()
            self.resize(min(room.width(), 1680), min(room.height() - 28, 1000))
        self._recall_layout()

    @property
    def _layout_key(self) -> str:
        return f"{'wide' if self._wide else 'narrow'}-{self._use}-layout"

    def _remember_layout(self) -> None:
        self._settings.setValue(self._layout_key, self.saveState(_LAYOUT))

    def _recall_layout(self) -> None:
        bars = {bar: bar.isHidden() for bar in self.findChildren(QToolBar)}
        focus = self.focusWidget()
        self.reset_layout()
        if isinstance(layout := self._settings.value(self._layout_key), QByteArray):
            self.restoreState(layout, _LAYOUT)
            for bar in (bar for bar in bars if bar is not self.toolbar):  # a notice is no part of the layout
                bar.setHidden(bars[bar])
        for title in MODEL_DOCKS:
            self.docks[title].toggleViewAction().setVisible(self._use == "model")
        for title in "Step", "Compare":
            self.docks[title].toggleViewAction().setVisible(self._use != "files")
        self.docks["Verdict"].raise_()
        self._doing = False, False
        for dock in self.docks.values():
            if focus and focus.isVisible() and dock.isAncestorOf(focus) and dock.widget() not in self.panels:
                dock.raise_()
                focus.setFocus()

    def _suit_layout(self) -> None:
        """Each use has a wide layout and a narrow one. A model opens on its text or, first, on its lesson."""
        project = self.runner.project
        use: Use = "files" if self.bench.files else "model" if project.source.model else "target"
        if (use, self.width() >= WIDE) != (self._use, self._wide):
            self._remember_layout()
            self._use = use
            self._recall_layout()
        if use == "model" and self._just_loaded:
            for title in ("Model", "Scatter", "Set-up") if project.lesson.watch else ("Model", "Trace"):
                self.docks[title].raise_()
        self._just_loaded = False

    def _loaded(self) -> None:
        self._just_loaded = True
        self.reset_zoom()

    def _dress(self) -> None:
        application, theme = QApplication.instance(), theme_called(self.theme_name)
        assert isinstance(application, QApplication)
        theme.apply(application)
        self.setStyleSheet(style_sheet(theme))

    def _apply_theme(self) -> None:
        theme = theme_called(self.theme_name)
        if self.styleSheet() != style_sheet(theme):
            self._dress()
        for key, command in COMMANDS.items():
            if command.icon:
                self.commands[key].setIcon(icon(command.icon, theme.text))
        for panel in self.panels:
            panel.set_theme(theme)
        self.commands["play"].setData(None)
        self.bench.set_theme(theme)

    def _show_plots(self) -> None:
        if self.runner.about_to_restart:  # painting the old run would only keep the new one waiting
            return
        for panel in self.panels:
            if self.bench.feed and self.docks[panel.title].in_sight:
                panel.show_scene(self.bench.scene)
            else:
                panel.put_away()

    def _raise_what_is_wanted(self) -> None:
        """Step, Compare and Verdict share a place. One comes to the front when the user begins or ends an activity."""
        doing = self.bench.stepping, self.bench.comparison.pinned is not None
        if doing != self._doing:
            pinned_just_now, self._doing = doing[1] > self._doing[1], doing
            self.docks["Step" if doing[0] and not pinned_just_now else "Compare" if doing[1] else "Verdict"].raise_()

    def _show_state(self) -> None:
        self._raise_what_is_wanted()
        for key, command in COMMANDS.items():
            self.commands[key].setEnabled(bool(command.enabled(self)))
            if command.checked:
                self.commands[key].setChecked(command.checked(self))
        play, moving = self.commands["play"], self.runner.playing and self.bench.growing
        if play.data() != moving:
            play.setData(moving)
            play.setText("&Pause" if moving else "&Run")
            play.setIcon(icon("pause" if moving else "run", self.bench.theme.text))
        remark = "last good run" * self.runner.stale
        for title in MODEL_DOCKS:
            self.docks[title].setWindowTitle(title + " ▲" * (title == self.desk.faulty))
        for title, dock in self.docks.items():
            tabbed = any(other.isVisible() for other in self.tabifiedDockWidgets(dock))
            compiling = "compiling, this once…" * (self.runner.held and title == "Scatter")
            dock.remark.say("" if title in ("Set-up", *MODEL_DOCKS) else remark or compiling)
            dock.show_title(not tabbed and (title != "Set-up" or dock.isFloating()))  # its sections have headings
