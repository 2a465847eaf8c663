from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton, QTabBar

from samplers.project import examples
from workbench.docks import lesson


class Student:
    """Works the window with clicks and keys, and waits for it to catch up after each deed."""

    def __init__(self, app):
        self.app, self.window, self.bench, self.runner = app, app.window, app.bench, app.runner
        self.target, self.sampler = app.window.setup.target, app.window.setup.sampler

    def settle(self):
        """At full speed or after a pause, until all is final. Otherwise, until the run has been built."""
        bench, runner, window, until = self.bench, self.runner, self.window, self.app.until
        until(lambda: not (runner.busy or any(map(QTimer.isActive, self.target.findChildren(QTimer)))))
        if runner.playback.pace is None or not runner.playback.playing:
            self.app.settle()
            shown = [panel for panel in window.panels if window.docks[panel.title].in_sight]
            for parts in (bench.scouting, bench.comparison, bench.steps), shown:
                bench.tick()
                until(lambda parts=parts: not any(part.busy for part in parts))
                self.app.settle()
        bench.counted.emit()
        self.app.qtbot.wait(1)

    def open(self, name):
        choice = self.window.setup.lesson.choice
        self.choose(choice, choice.itemText(choice.findData(name)))

    def finish(self, name):
        self.open(name)
        self.press(Qt.Key.Key_F8)

    def choose(self, choice, text):
        self.app.choose(choice, text)
        self.settle()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.app.key(key, modifier)
        self.settle()

    def step(self):
        self.press(Qt.Key.Key_F6)
        return self.window.step.lines

    def pin(self):
        self.press(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)

    def click(self, widget, pos=None):
        self.app.click(widget, pos)
        self.settle()

    def button(self, text):
        buttons = self.window.findChildren(QPushButton)
        self.click(next(each for each in buttons if each.isVisible() and each.text().startswith(text)))

    def tab(self, title):
        """Bring a panel to the front, and return it."""
        for bar in filter(QTabBar.isVisible, self.window.findChildren(QTabBar)):
            for index in (index for index in range(bar.count()) if bar.tabText(index) == title):
                self.click(bar, pos=bar.tabRect(index).center())
        assert self.window.docks[title].in_sight
        return self.window.docks[title].widget()

    def type(self, editor, text):
        self.app.type(editor.box, text)
        self.settle()

    def enter(self, field, value):
        assert field.isVisible()
        self.app.type(field, str(value), enter=True)
        self.settle()

    def set(self, name, value):
        """A constant or a numeric option."""
        slider = self.target.sliders[name] if name in self.target.sliders else self.sampler.fields[name].number
        self.enter(slider.field, value)

    def set_draws(self, count):
        self.press(Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
        self.enter(self.window.setup.extent.draws, count)

    def untick(self, option):
        box = self.sampler.fields[option].unset
        self.click(box, pos=box.rect().adjusted(0, 0, 16 - box.width(), 0).center())

    def click_chain(self, number, column):
        table = self.window.chains.table
        cell = table.visualItemRect(table.cell(number, column))
        self.click(table.viewport(), pos=cell.adjusted(0, 0, 18 - cell.width(), 0).center())

    def click_scatter(self, x, y):
        self.click(self.window.scatter.canvas.viewport(), self.app.at(self.window.scatter, x, y))

    def select(self, name):
        table = self.window.summary.table
        self.click(table.viewport(), pos=table.visualRect(table.rows.index(table.rows.names.index(name), 0)).center())

    def row(self, name):
        return self.bench.statistics.rows[name]

    def near(self, name, mean):
        return abs(self.row(name).mean - mean) < 4 * self.row(name).mcse_mean

    @property
    def findings(self):
        return {finding.kind for finding in self.bench.statistics.verdict.findings}

    @property
    def acceptance(self):
        return sum(chain.sampling.acceptance for chain in self.bench.draws.chains) / len(self.bench.draws.chains)


@pytest.fixture
def student(app, monkeypatch):
    seeded = {name: replace(each, settings=replace(each.settings, seed=1)) for name, each in examples().items()}
    monkeypatch.setattr(lesson, "examples", lambda: seeded)
    app.open("exp(-x^2)", size=(1024, 740), draws=10).timer.setInterval(4)
    return Student(app)
