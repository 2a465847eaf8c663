"""A seeded user who clicks and types at random, and the checks that the window has kept up."""

import random
from collections import deque

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
)
from shiboken6 import isValid

from workbench.docks.verdict import Card
from workbench.files.notice import Notice

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CONTROL, SHIFT, PLAIN = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("Control", "Shift", "No"))

MODEL = "model {\nfor (i in 1:3) { y[i] ~ dnorm(mu, tau) }\nmu ~ dnorm(0, 0.1)\ntau ~ dgamma(2, 2)\n}"
TEXTS = (
    *("exp(-x^2)", "exp(-(x^2 + y^2))", "a <- 2\nexp(-a*(u^2 + v^2 + w^2))", "x*(1-x)*(0<x)*(x<1)", "1", "0", "x"),
    *("", "exp(-x^", "sinn(x)", "x ~ dnorm(y/2, 1)\ny ~ dnorm(x/2, 1)", "x_new ~ dnorm(x, 1)", "x ~ dnorm(0, 0.2)"),
    *(MODEL, "list(y = c(1, 2, NA))", "list(mu = 1, tau = 1)", "list(tau = -1)", "list(y = c(1,"),
)
WORDS = ("0", "1", "2", "3", "7", "50", "500", "2k", "0.5", "-1", "1e-9", "1e99", "", "nan", "x", "mu", "x=1, y=2", "[")
KEYS = (Key.Key_Tab, Key.Key_Backtab, Key.Key_Space, Key.Key_Escape, Key.Key_Return, Key.Key_Delete, Key.Key_Backspace)
MOVES = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, Key.Key_Home)
_MOST_VALUES = 5e6  # beyond this many, planned, the checks would take longer than the actions


class Monkey:
    """It writes and reads files in the driver's folder alone."""

    def __init__(self, app, seed):
        self.app, self.bot, self.window, self.random = app, app.qtbot, app.window, random.Random(seed)
        self.log = deque(maxlen=30)
        weights = {self.command: 8, self.button: 5, self.choice: 5, self.field: 4, self.editor: 3, self.slider: 2}
        weights |= {self.plot: 4, self.table: 3, self.tab: 3, self.key: 3, self.card: 1, self.files: 1}
        weights |= {self.example: 1, self.dock: 1, self.resize: 0.3}
        self.weights = weights
        (app.folder / "model.bug").write_text(MODEL)
        (app.folder / "data.R").write_text("y <- c(1, 2, 4)\n")
        (app.folder / "broken.mcmcw").write_bytes(b"PK\3\4 and no more")
        (app.folder / "growing.csv").write_text("a,b\n")
        self._grow()

    def run(self, actions):
        """A seed fixes the choices, but not how far the chains have come at each, so a failure shows the last few."""
        try:
            for done in range(1, actions + 1):
                self.act()
                if done % 50 == 0:
                    self.check()
        finally:
            print(*self.log, sep="\n")

    def act(self):
        self._answer_dialogs()
        action = self.random.choices([*self.weights], [*self.weights.values()])[0]
        self.log.append(action.__name__)
        action()
        self.bot.wait(self.random.choice((1, 1, 1, 20, 60)))
        run = self.app.runner.run
        if run and run.planned * len(run.walkers) * len(run.names) > _MOST_VALUES:
            self.app.runner.load(self.app.runner.original)

    def check(self):
        """Once everything is at rest, the table and the plots must be about the draws as they are."""
        app, bench = self.app, self.app.bench
        while self._answer_dialogs() or bench.tasks.current:
            app.until(lambda: bench.tasks.current is None)
        playing = app.runner.playback.playing
        app.runner.playback.play(False)
        app.settle()
        if app.runner.run:
            assert bench.draws.chains == app.runner.run.snapshot().chains
        shown = [panel for panel in self.window.panels if self.window.docks[panel.title].in_sight]
        app.until(lambda: bench.settled and not any(panel.busy for panel in shown))
        kept, rows = bench.scene.kept, bench.statistics.rows
        assert set(rows) <= set(kept.names)
        assert set(bench.view.selected) <= set(kept.names)
        if len({*map(len, kept.chains)}) == 1 and not kept.weighted:
            for name in (name for name in bench.view.selected if name in rows and np.isfinite(rows[name].mean)):
                values = np.stack([chain.values[kept.columns[name]] for chain in kept.chains])
                assert rows[name].mean == pytest.approx(values.mean(), abs=1e-6 * abs(values).max())
        bench.counted.emit()
        table, count = self.window.chains.table, len(bench.draws.chains)
        assert not table.isVisible() or count <= table.rowCount() <= 2 * count  # a chain in trouble has two
        app.runner.playback.play(playing)

    def command(self):
        """By its keys, if it has any."""
        commands = self.window.commands
        key = self.random.choice([key for key in commands if key not in ("quit", "keys")] + ["step", "play"] * 3)
        self.log.append(key)
        if not commands[key].shortcut().isEmpty():
            self.bot.keySequence(QApplication.focusWidget() or self.window, commands[key].shortcut())
        elif commands[key].isVisible():
            commands[key].trigger()

    def button(self):
        asking = [bar for bar in self.window.findChildren(Notice) if bar.isVisible()]
        if button := self._any(QAbstractButton, self.random.choice([*asking, self.window])):
            self._click(button, QPoint(8, button.height() // 2))

    def choice(self, choice=None):
        if choice := choice or self._any(QComboBox):
            choice.showPopup()
            choice.view().setCurrentIndex(choice.model().index(self.random.randrange(choice.count() or 1), 0))
            self.log.append(choice.view().currentIndex().data())
            self.bot.keyClick(choice.view(), Key.Key_Return)

    def example(self):
        self.bot.keySequence(self.window, self.window.commands["go-example"].shortcut())
        if self.window.setup.lesson.choice.isVisible():
            self.choice(self.window.setup.lesson.choice)

    def field(self):
        if field := self._any(self.random.choice((QLineEdit, QAbstractSpinBox))):
            self.log.append(word := self.random.choice(WORDS))
            self.app.type(field, word, enter=self.random.random() < 0.8)

    def editor(self):
        if box := self._any(QPlainTextEdit):
            self.log.append(text := self.random.choice(TEXTS))
            way = self.random.randrange(4)
            if way == 0:
                self.app.type(box, text)
            elif way == 1:
                QApplication.clipboard().setText(text)
                for key in Key.Key_A, Key.Key_V:
                    self.bot.keyClick(box, key, CONTROL)
            elif way == 2:
                self._click(box.viewport())
                self.bot.keyClicks(box, self.random.choice("12x(*- "))
            else:
                self.bot.keyClick(box, Key.Key_Z, CONTROL)

    def slider(self):
        if slider := self._any(QSlider):
            self._drag(slider) if self.random.random() < 0.5 else self.bot.keyClick(slider, self.random.choice(MOVES))

    def plot(self):
        if panels := [panel for panel in self.window.panels if not panel.visibleRegion().isEmpty()]:
            panel = self.random.choice(panels)
            self.log.append(panel.title)
            self.random.choice((self._click, self._drag, self._double_click))(panel.canvas.viewport())

    def table(self):
        if table := self._any(QAbstractItemView):
            self.random.choice((self._click, self._click, self._double_click))(table.viewport())

    def tab(self):
        if (bar := self._any(QTabBar)) and bar.count():
            self._click(bar, bar.tabRect(self.random.randrange(bar.count())).center())

    def card(self):
        if card := self._any(Card):
            self._click(card)

    def key(self):
        self.log.append(key := self.random.choice(KEYS + MOVES))
        self.app.key(key)

    def dock(self):
        dock = self.random.choice([*self.window.docks.values()])
        self.log.append(dock.windowTitle())
        if dock.toggleViewAction().isVisible():
            dock.setFloating(not dock.isFloating()) if self.random.random() < 0.3 else dock.toggleViewAction().trigger()

    def resize(self):
        self.window.resize(self.random.randrange(800, 1900), self.random.randrange(600, 1100))

    def files(self):
        self._grow()
        if self.random.random() < 0.6:
            self.app.drop(*(self.app.folder / name for name in self._some_files()), wait=False)

    def _some_files(self):
        names = sorted(path.name for path in self.app.folder.glob("[!.]*.*"))
        self.log.append(chosen := self.random.choice([["model.bug", "data.R"], *([name] for name in names)]))
        return chosen

    def _grow(self):
        with (self.app.folder / "growing.csv").open("a") as file:
            file.writelines(f"{self.random.random()},{self.random.random()}\n" for _ in range(40))

    def _answer_dialogs(self):
        """Whether there were any."""
        found = False
        while popup := QApplication.activePopupWidget():
            if isinstance(popup, QMenu) and popup.actions():
                popup.setActiveAction(self.random.choice(popup.actions()))
                self.bot.keyClick(popup, Key.Key_Return)
            popup.close()
        while dialog := QApplication.activeModalWidget():
            found = True
            if isinstance(dialog, QFileDialog):
                self._answer_file_dialog(dialog)
            else:
                self.log.append(dialog.text())
                self._click(button := self.random.choice(dialog.buttons()), button.rect().center())
        if QApplication.activeWindow() is None:
            self.window.activateWindow()
        return found

    def _answer_file_dialog(self, dialog):
        """Names to save under are new, because Qt's own question about replacing a file would block."""
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        dialog.selectNameFilter(kind := self.random.choice(dialog.nameFilters()))
        name = f"é {self.random.getrandbits(40)}{kind.partition('*')[2][:-1]}" if saving else self._some_files()[0]
        self.log.append(name)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.app.folder / name))
        buttons = dialog.findChild(QDialogButtonBox).buttons()
        self._click(button := buttons[self.random.random() < 0.2], button.rect().center())
        if dialog.isVisible():
            dialog.reject()

    def _any(self, kind, within=None):
        def usable(widget):
            return widget.isVisible() and widget.isEnabled() and not widget.visibleRegion().isEmpty()

        if widgets := [*filter(usable, (within or self.window).findChildren(kind))]:
            widget = self.random.choice(widgets)
            self.log.append(f"{type(widget).__name__} {widget.accessibleName()} {widget.property('text') or ''}")
            return widget
        return None

    def _point(self, widget):
        return QPoint(self.random.randint(1, max(widget.width(), 1)), self.random.randint(1, max(widget.height(), 1)))

    def _click(self, widget, at=None):
        keys = PLAIN if at else self.random.choice((PLAIN, PLAIN, CONTROL, SHIFT))
        self.bot.mouseClick(widget, LEFT, keys, at or self._point(widget))

    def _double_click(self, widget):
        self._click(widget, at := self._point(widget))
        self.bot.mouseDClick(widget, LEFT, PLAIN, at)
        self.bot.mouseRelease(widget, LEFT, PLAIN, at)

    def _drag(self, widget):
        self.bot.mousePress(widget, LEFT, PLAIN, self._point(widget))
        for _ in range(3):
            self.bot.mouseMove(widget, at := self._point(widget))
            self.bot.wait(5)
            if not isValid(widget):  # a file that was being read has replaced its form
                return
        self.bot.mouseRelease(widget, LEFT, PLAIN, at)
