"""The column in which a run is set up: example, target, sampler and length, each a section that folds away."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QVBoxLayout, QWidget

from workbench.docks.extent import ExtentForm
from workbench.docks.forms import Section
from workbench.docks.lesson import LessonForm
from workbench.docks.sampler import SamplerForm
from workbench.docks.target import TargetForm
from workbench.state.bench import Bench


class Setup(QScrollArea):
    def __init__(self, bench: Bench) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(260)
        self.lesson, self.target = LessonForm(bench), TargetForm(bench)
        self.sampler, self.extent = SamplerForm(bench), ExtentForm(bench)
        forms = {"Example": self.lesson, "Target": self.target, "Sampler": self.sampler, "Run": self.extent}
        self.sections = {title: Section(title, form) for title, form in forms.items()}
        page = QWidget()
        column = QVBoxLayout(page, spacing=8)
        column.setContentsMargins(10, 4, 10, 8)
        for section in self.sections.values():
            column.addWidget(section)
        column.addStretch()
        self.setWidget(page)

    def go_to(self, title: str) -> None:
        section = self.sections[title]
        section.header.setChecked(True)
        section.body.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.ensureWidgetVisible(QApplication.focusWidget() or section)
