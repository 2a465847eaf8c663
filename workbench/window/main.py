"""The main window. It puts the parts together, and has the one timer."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget, QTabBar, QToolBar

from workbench.docks.bugs.pages import ModelPages
from workbench.docks.chains import Chains
from workbench.docks.compare import CompareDock
from workbench.docks.lesson import blank_project
from workbench.docks.setup import Setup
from workbench.docks.step import StepDock
from workbench.docks.summary import SummaryDock
from workbench.docks.verdict import VerdictDock
from workbench.files.dialogs import Dialogs
from workbench.files.opening import named
from workbench.icons import icon
from workbench.panels import TABS
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.scatter import ScatterPanel
from workbench.panels.trace import TracePanel
from workbench.plots.panel import show_in_turn
from workbench.state.bench import Bench
from workbench.state.runner import Runner
from workbench.window.commands import COMMANDS, MENUS, Command
from workbench.window.dock import Dock
from workbench.window.filing import Filing, dropped_paths
from workbench.window.help import Help
from workbench.window.keyboard import ShortcutsFirst, move_focus
from workbench.window.layouts import Layouts
from workbench.window.looks import SYSTEM, style_sheet, theme_called
from workbench.window.plans import MODEL_DOCKS
from workbench.window.status import StatusBar
from workbench.window.toolbar import Toolbar

_FRAME = 16  # milliseconds


class Window(QMainWindow):
    """After it has closed, `shut_down` must be called. `recovery` is the folder for copies of unsaved work."""

    bench: Bench
    runner: Runner
    dialogs: Dialogs
    filing: Filing
    scatter: ScatterPanel
    setup: Setup
    toolbar: Toolbar
    summary: SummaryDock
    model_pages: ModelPages
    docks: dict[str, Dock]
    layouts: Layouts
    theme_name: str

    def __init__(self, bench: Bench, settings: QSettings, recovery: Path) -> None:
        super().__init__()
        self.bench, self.runner, self._settings = bench, bench.runner, settings
        self.theme_name = str(settings.value("theme", SYSTEM))
        self.commands = {key: self._action(command) for key, command in COMMANDS.items()}
        ShortcutsFirst(self, self.commands.values())
        self._dress()
        self.toolbar, self.status = Toolbar(bench, self.commands), StatusBar(bench)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.dialogs = Dialogs(self, settings)
        self._make_docks()
        self.layouts = Layouts(self, self.docks, bench, settings)
        self.layouts.arranged.connect(self.setup.unfold)
        self._make_menus()
        self._restore()
        self.filing = Filing(self, settings, recovery)  # afterwards, so that its bars are not as they were last time
        self._may_close = self._interrupted = False
        self.scatter.start_requested.connect(bench.edits.start_chain)
        self.scatter.start_moved.connect(bench.edits.move_start)
        self.scatter.pair_requested.connect(bench.select)
        self.trace.burn_in_dragged.connect(lambda edge: bench.set_burn_in(max(edge, bench.warm_up)))
        self.trace.fit_toggled.connect(self.commands["fit-burn-in"].trigger)
        bench.framed.connect(self._show_plots)
        bench.counted.connect(self._show_state)
        self.runner.changed.connect(self._show_state)
        self.runner.loaded.connect(self.reset_zoom)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()
        self.timer = QTimer(self, interval=_FRAME, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(bench.tick)
        self.timer.start()
        self.scatter.setFocus()

    def new_target(self) -> None:
        self.runner.load(blank_project())
        self.layouts.suit()
        self.go_to_section("Target")
        self.setup.target.formula.box.selectAll()

    def choose_theme(self, name: str) -> None:
        self.theme_name = name
        self._settings.setValue("theme", name)
        self._apply_theme()

    def reset_zoom(self) -> None:
        for panel in self.panels:
            panel.reset_view()

    def go_to_section(self, title: str) -> None:
        self.docks["Set-up"].go_to()
        self.setup.go_to(title)

    def go_to_dock(self, title: str) -> None:
        self.layouts.suit()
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
        self.filing.recovery.close(keep_copy=self._interrupted)
        self.bench.close()
        self.model_pages.shut_down()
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
        if paths := dropped_paths(event.mimeData()):
            self.status.announce(f"Drop to open {named(paths)}.", False)
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager would delete them
            event.accept()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.status.announce("", False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.status.announce("", False)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.filing.document.open(sorted(dropped_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.filing.document.modified and not self._may_close:
            event.ignore()
            self.filing.document.unless_lost(self.leave)
            return
        self.layouts.remember()
        self.filing.note_last()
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
        self.model_pages = ModelPages(bench, self.dialogs.choose_files, self.go_to_dock)
        self.setup, self.chains = Setup(bench, self.model_pages, self.dialogs.choose_files), Chains(bench)
        self.side = QStackedWidget()
        self.side.addWidget(self.setup)
        self.scatter, self.trace = ScatterPanel(), TracePanel()
        self.panels = [self.scatter, self.trace, AutocorrelationPanel(), *(panel() for panel in TABS)]
        self.verdict, self.summary = VerdictDock(bench), SummaryDock(bench, self._settings)
        docks = [Dock("Set-up", self.side), Dock("Chains", self.chains)]
        docks += [Dock(panel.title, panel, panel.explanation) for panel in self.panels]
        docks += [Dock("Verdict", self.verdict), Dock("Summary", self.summary)]
        self.step, self.compare = StepDock(bench), CompareDock(bench)
        docks += [Dock("Step", self.step), Dock("Compare", self.compare)]
        docks += [Dock(title, page) for title, page in self.model_pages.by_title.items()]
        self.docks = {dock.windowTitle(): dock for dock in docks}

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
        self.layouts.recall()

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
        if self.runner.builder.just_begun:  # painting the old run would only keep the new one waiting
            return
        in_sight = [panel for panel in self.panels if self.bench.feed and self.docks[panel.title].in_sight]
        show_in_turn(in_sight, self.bench.scene)
        for panel in self.panels:
            if panel not in in_sight:
                panel.put_away()

    def _show_state(self) -> None:
        for key, command in COMMANDS.items():
            self.commands[key].setEnabled(bool(command.enabled(self)))
            if command.checked:
                self.commands[key].setChecked(command.checked(self))
        play, moving = self.commands["play"], self.bench.playback.playing and self.bench.growing
        if play.data() != moving:
            play.setData(moving)
            play.setText("&Pause" if moving else "&Run")
            play.setIcon(icon("pause" if moving else "run", self.bench.theme.text))
        remark = "last good run" * self.runner.stale
        for title in MODEL_DOCKS:
            self.docks[title].setWindowTitle(title + " ▲" * (title == self.model_pages.faulty))
        for title, dock in self.docks.items():
            tabbed = any(other.isVisible() for other in self.tabifiedDockWidgets(dock))
            compiling = "compiling, this once…" * (self.runner.builder.held and title == "Scatter")
            dock.remark.say("" if title in ("Set-up", *MODEL_DOCKS) else remark or compiling)
            dock.show_title(not tabbed and (title != "Set-up" or dock.isFloating()))  # its sections have headings
