"""What is said beneath each of a model's docks: the error, wherever it lies, or else the notes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from samplers.errors import InputError
from samplers.targets.source import Source
from workbench.editors import boxes
from workbench.editors.labels import Text
from workbench.state.runner import Runner

_MOST_LINES = 8


def home_of(error: InputError | None, source: Source) -> str:
    """The field of `source` in which the error lies, if it is "model", "data" or "inits"."""
    name = error.place.source if error and error.place and source.model else None
    names = {"model": ["model"], "data": [each.name for each in source.data], "inits": [e.name for e in source.inits]}
    return next((field for field in names if name in names[field]), "")


class Remarks(QScrollArea):
    """It is as tall as its text, up to a few lines."""

    followed = Signal()  # the user wants to see the error's place

    def __init__(self, runner: Runner) -> None:
        super().__init__(widgetResizable=True)
        self._runner = runner
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.problem, self.notes, self.go = Text(tone="problem"), Text(tone="warning"), QPushButton("Show")
        self.go.setToolTip("Go to the mistake (F4)")
        self.go.setFixedWidth(self.fontMetrics().horizontalAdvance("Show") + 22)
        for text in (self.problem, self.notes):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        page = QWidget()
        self._row = boxes.row(page, self.problem, self.notes, margins=(6, 4, 6, 4))
        self._row.addWidget(self.go, 0, Qt.AlignmentFlag.AlignTop)
        self.setWidget(page)
        self.go.clicked.connect(self.followed)
        runner.changed.connect(self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _show(self) -> None:
        runner = self._runner
        error = runner.error if runner.project.source.model.strip() else None  # an empty editor says what to do
        home = home_of(error, runner.project.source)
        if error and error.place and home:
            where = "Line" if home == "model" else f"In {error.place.source}, line"
            self.problem.say(f"{where} {error.place.line:,}: {error.cause}")
        else:
            self.problem.say(str(error or ""))
        notes = runner.run.target.notes if runner.run and not error else ()
        self.notes.say("\n".join(f"Note: {note}" for note in notes))
        self.go.setVisible(bool(home))
        self.setVisible(bool(error or notes))
        self._fit()

    def _fit(self) -> None:
        self._row.invalidate()
        needed = self._row.heightForWidth(self.width() - 10)
        self.setFixedHeight(max(0, min(needed, _MOST_LINES * self.fontMetrics().lineSpacing() + 16)))
