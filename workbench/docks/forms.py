"""What the forms are laid out with, so that they line up."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QSizePolicy, QToolButton, QWidget

from workbench.editors import boxes
from workbench.editors.labels import tooltip

ChooseFiles = Callable[[str, Sequence[str], Callable[[Sequence[Path]], object]], None]  # title, kinds, what to do


class Form(QFormLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, horizontalSpacing=6, verticalSpacing=5)
        self.setContentsMargins(0, 0, 0, 0)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, name: str, field: QWidget, tip: str = "") -> None:
        label = QLabel(name, textFormat=Qt.TextFormat.PlainText)
        advance = label.fontMetrics().horizontalAdvance
        label.setFixedWidth(min(max(advance("Directions"), advance(name)) + 2, advance("Instrumental g") + 2))
        label.setText(label.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, label.width()))
        label.setToolTip(tooltip(tip) or field.toolTip())
        self.addRow(label, field)

    def empty(self) -> None:
        """The widgets go later, because one of them may be the cause."""
        while self.rowCount():
            row = self.takeRow(0)
            for item in (row.labelItem, row.fieldItem):
                if item and (widget := item.widget()):
                    widget.hide()
                    widget.deleteLater()


class Section(QWidget):
    """A heading that folds its body away."""

    def __init__(self, title: str, body: QWidget, opened: bool = True) -> None:
        super().__init__()
        self.body, self._title = body, title
        self.header = QToolButton(autoRaise=True)
        self.header.setObjectName("section")
        self.header.setCheckable(True)
        self.header.setChecked(opened)
        self.header.setAccessibleName(title)
        self.header.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        boxes.column(self, self.header, body, gap=3)
        self.header.toggled.connect(self._fold)
        self._fold(opened)

    def _fold(self, opened: bool) -> None:
        self.header.setText(f"{self._title} {'▾' if opened else '▸'}")
        self.body.setVisible(opened)
