"""The `app` fixture: a real window, worked by clicks and keys."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit, QMessageBox

from samplers.project import Project, example
from samplers.running.settings import Settings
from samplers.targets.source import Source
from workbench.state.bench import Bench
from workbench.window.main import Window

PATIENCE = 180_000  # milliseconds; with a cold cache, a sampler must be compiled first
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


class Driver:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder, self.window = qtbot, folder, None

    def open(self, project, size=(1500, 900), pace=None, **settings):
        """`project` may be the name of an example, or a density."""
        if isinstance(project, str):
            project = Project(Source(project), Settings()) if "(" in project else example(project)
        lesson = replace(project.lesson, pace=pace or 0)
        project = Project(project.source, replace(project.settings, **{"seed": 1, **settings}), lesson)
        self.close()
        self.bench = Bench()
        self.runner = self.bench.runner
        remembered = QSettings(str(self.folder / "settings.ini"), QSettings.Format.IniFormat)
        self.window = Window(self.bench, remembered, self.folder / "recovery")
        if size:
            self.window.resize(*size)
            self.window.layouts.reset()
        self.runner.load(project)
        self.window.show()
        self.window.activateWindow()
        self.until(lambda: self.window.isActiveWindow() and not self.runner.busy)
        return self.window

    def close(self, interrupted=False):
        if self.window:
            self.window.leave(interrupted)
            self.window.shut_down()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Until the run has come to rest, and everything on screen is about it."""
        self.until(lambda: not self.runner.busy and (not self.runner.run or self.runner.run.wait(0)))
        self.bench.tick()
        self.until(lambda: self.bench.settled)
        self.bench.counted.emit()

    def drawn(self, panel):
        self.bench.tick()
        self.until(lambda: not panel.busy)
        panel.grab()

    def click(self, widget, at=None, keys=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, keys, at or widget.rect().center())

    def press(self, command):
        """The command's button on the toolbar."""
        self.bench.counted.emit()
        self.click(self.window.toolbar.button(self.window.commands[command]))

    def key(self, key, keys=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, keys)

    def type(self, widget, text, enter=False):
        """Replace what the widget holds."""
        widget.setFocus()
        self.qtbot.keyClick(widget, Qt.Key.Key_A, CONTROL)
        for number, line in enumerate(text.split("\n")):
            if number:
                self.qtbot.keyClick(widget, Qt.Key.Key_Return)
            self.qtbot.keyClicks(widget, line)
        if enter:
            self.qtbot.keyClick(widget, Qt.Key.Key_Return)

    def choose(self, choice, text):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(text), 0))
        self.qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        assert choice.currentText().startswith(text)
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def at(self, panel, x, y):
        self.drawn(panel)
        return panel.canvas.plots[0].frame.point(x, y).toPoint()

    def drag(self, panel, start, end):
        viewport = panel.canvas.viewport()
        self.qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
        for point in (start + end) / 2, end:
            self.qtbot.mouseMove(viewport, point)
        self.qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)

    def export(self, name, command="export"):
        self.bench.counted.emit()
        self.window.commands[command].trigger()
        return self.name_file(name)

    def name_file(self, name, kind=""):
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        dialog.selectNameFilter(next(each for each in dialog.nameFilters() if kind in each))
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        self.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Save))
        self.window.activateWindow()
        self.until(lambda: self.bench.tasks.current is None)
        return self.folder / name

    def choose_file(self, name):
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        self.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Open))
        self.window.activateWindow()
        self.until(lambda: self.bench.tasks.current is None)

    def drop(self, *paths, on=None, wait=True):
        """As a file manager would, offering to move them. The window takes them unless the widget does."""
        data, at = QMimeData(), (on.mapTo(self.window, on.rect().center()) if on else QPoint(400, 300))
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        rest = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, data, Qt.MouseButton.LeftButton, SHIFT
        for event in QDragEnterEvent(QPointF(at), *rest), QDropEvent(at, *rest):
            QApplication.sendEvent(self.window.windowHandle(), event)
            assert (event.isAccepted(), event.dropAction()) == (True, Qt.DropAction.CopyAction)
        self.until(lambda: not wait or self.bench.tasks.current is None)

    @property
    def question(self):
        """The message box that is open, if any."""
        return next((box for box in self.window.findChildren(QMessageBox) if box.isVisible()), None)

    def answer(self, text):
        self.click(next(button for button in self.question.buttons() if text in button.text().replace("&", "")))
        self.window.activateWindow()

    @property
    def values(self):
        """Every row so far, shaped (chains, variables, rows)."""
        return np.stack([chain.values for chain in self.bench.draws.chains])

    @property
    def status(self):
        self.bench.counted.emit()
        return self.window.status.line.text()


@pytest.fixture
def app(qtbot, tmp_path):
    driver = Driver(qtbot, tmp_path)
    yield driver
    driver.close()
