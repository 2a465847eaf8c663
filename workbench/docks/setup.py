"""The column in which a run is set up: example, target, sampler and length, each a section that folds away."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from workbench.docks.bugs.pages import ModelPages
from workbench.docks.extent import ExtentForm
from workbench.docks.forms import ChooseFiles, Section
from workbench.docks.lesson import LessonForm
from workbench.docks.sampler import SamplerForm
from workbench.docks.target import TargetForm
from workbench.editors import boxes
from workbench.editors.labels import Text
from workbench.state.bench import Bench


class Setup(QScrollArea):
    def __init__(self, bench: Bench, model_pages: ModelPages, choose_files: ChooseFiles) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(260)
        self.lesson, self.target = LessonForm(bench), TargetForm(bench, model_pages, choose_files)
        self.sampler, self.extent = SamplerForm(bench), ExtentForm(bench)
        forms = {"Example": self.lesson, "Target": self.target, "Sampler": self.sampler, "Draws and seed": self.extent}
        self.sections = {title: Section(title, form) for title, form in forms.items()}
        page = QWidget()
        boxes.column(page, *self.sections.values(), gap=8, margins=(10, 6, 10, 8)).addStretch()
        self.setWidget(page)
        self.extent.refused.connect(lambda: self.reveal("Draws and seed"))
        self._runner, self._error = bench.runner, bench.runner.error
        bench.runner.changed.connect(self._show_error)
        bench.runner.loaded.connect(lambda: self.verticalScrollBar().setValue(0))

    def unfold(self, roomy: bool) -> None:
        self.sections["Draws and seed"].header.setChecked(roomy)

    def reveal(self, title: str) -> None:
        section = self.sections[title]
        section.header.setChecked(True)
        self._scroll_to(section)

    def go_to(self, title: str) -> None:
        self.reveal(title)
        self.sections[title].body.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _show_error(self) -> None:
        if self._runner.error is not self._error:
            self._error = self._runner.error
            for text in self.findChildren(Text):
                if text.property("tone") == "problem" and text.isVisible():
                    self._scroll_to(text)

    def _scroll_to(self, widget: QWidget) -> None:
        QTimer.singleShot(30, widget, lambda: self.ensureWidgetVisible(widget, 0, 8))  # once it has been laid out
