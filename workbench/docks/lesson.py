"""The list of examples, and the lesson of the one that is open."""

from html import escape
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QToolButton, QWidget

from samplers.project import Lesson, Project, examples
from samplers.targets.source import Source
from workbench.docks.forms import Section
from workbench.editors import boxes
from workbench.editors.fields import Choice
from workbench.editors.labels import Text, tooltip
from workbench.state.bench import Bench


def blank_project() -> Project:
    return Project(Source(density="exp(-(x^2 + y^2) / 2)"), lesson=Lesson(pace=1000))


class LessonForm(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._runner, self._examples = bench, bench.runner, examples()
        self.choice = Choice("Example", "Together, the examples make a course. Any of them can be edited.")
        self.choice.setModel(self._listing())
        self.watch, self.tries = Text(), Text(" ")
        self.tries.setTextFormat(Qt.TextFormat.RichText)
        self.to_try = Section("Things to try", self.tries)
        self.to_try.header.setObjectName("subsection")
        self.back, self.on = (
            self._turner("‹", "Previous example (Ctrl+PgUp)", -1),
            self._turner("›", "Next example (Ctrl+PgDown)", 1),
        )
        boxes.column(self, boxes.row(None, self.choice, self.back, self.on, gap=2), self.watch, self.to_try, gap=5)
        self.setFocusProxy(self.choice)
        self.choice.activated.connect(self._chosen)
        self._runner.loaded.connect(self._show)

    def turn(self, by: int) -> None:
        """To the example that many further on. From a target of one's own, the next is the first."""
        names, name = [*self._examples], self.choice.currentData()
        place = (names.index(name) if name else -1) + by
        if 0 <= place < len(names):
            self._open(self._examples[names[place]])

    def _turner(self, sign: str, tip: str, by: int) -> QToolButton:
        button = QToolButton()
        button.setText(sign)
        button.setToolTip(tip)
        button.setAccessibleName(tip)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: self.turn(by))
        return button

    def _listing(self) -> QStandardItemModel:
        listing = QStandardItemModel(self)
        listing.appendRow(QStandardItem("Your own target"))
        bold = self.font()
        bold.setBold(True)
        for group, names in groupby(self._examples, lambda name: self._examples[name].lesson.group):
            heading = QStandardItem(group)
            heading.setEnabled(False)
            heading.setFont(bold)
            listing.appendRow(heading)
            for name in names:
                item = QStandardItem(self._examples[name].lesson.title)
                item.setData(name, Qt.ItemDataRole.UserRole)
                item.setToolTip(tooltip(f"On the command line: --example {name}"))
                listing.appendRow(item)
        return listing

    def _chosen(self) -> None:
        name = self.choice.currentData()
        self._show()  # the list stays as it was if the user thinks better of it
        self._open(self._examples[name] if name else blank_project())

    def _open(self, project: Project) -> None:
        self._bench.replacement_wanted.emit(lambda: self._runner.load(project))

    def _show(self) -> None:
        lesson = self._runner.project.lesson
        name = next((name for name, project in self._examples.items() if project.lesson == lesson), None)
        self.choice.setCurrentIndex(self.choice.findData(name) if name else 0)
        names = [*self._examples]
        for button, end in (self.back, names[0]), (self.on, names[-1]):
            button.setVisible(name is not None)
            button.setEnabled(name != end)
        self.watch.say(lesson.watch)
        items = "".join(f"<li style='margin-bottom: 3px'>{escape(thing)}</li>" for thing in lesson.things_to_try)
        self.tries.setText(f"<ol style='margin: 0 0 0 18px; -qt-list-indent: 0'>{items}</ol>")
        self.to_try.setVisible(bool(lesson.things_to_try))
