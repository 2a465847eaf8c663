"""A list of choices, and a field for a count."""

import re

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy

from workbench.editors.labels import tooltip


class Choice(QComboBox):
    """It is as narrow as its column, and leaves the wheel to the column's scroll bar."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=40)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Count(QDoubleSpinBox):
    """A whole number of any size. It reads `10,000`, `10 000`, `1e4` and `10k` alike, once the user has finished."""

    entered = Signal(object)  # an int, which may not fit Qt's

    def __init__(self, name: str, tip: str, least: int, most: int = 10**12, grouped: bool = True) -> None:
        self._grouped, self._shown, self._typing = grouped, least, False
        super().__init__(decimals=0, minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self.setAccelerated(True)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(48)
        self.valueChanged.connect(self._changed)
        self.lineEdit().textEdited.connect(self._edited)
        self.editingFinished.connect(self._finished)

    def show_count(self, count: int) -> None:
        """What is being typed stays."""
        if count != self.value() and not (self.hasFocus() and self._typing):
            with QSignalBlocker(self):
                self.setValue(count)
        self._shown = count

    def textFromValue(self, value: float) -> str:
        return f"{value:,.0f}" if self._grouped else f"{value:.0f}"

    def valueFromText(self, text: str) -> float:
        count = read_count(text)
        return self.value() if count is None else count

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        count = read_count(text)
        fits = count is not None and self.minimum() <= count <= self.maximum()
        return QValidator.State.Acceptable if fits else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> str:
        return text

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()

    def _edited(self) -> None:
        self._typing = True

    def _finished(self) -> None:
        self._typing = False
        self.show_count(self._shown)

    def _changed(self, value: float) -> None:
        if value != self._shown:
            self._shown = int(value)
            self.entered.emit(self._shown)


def read_count(text: str) -> int | None:
    text = re.sub(r"[\s_']", "", text.lower())
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{3}){1,5}|[0-9]{1,18}(,[0-9]{3,9}){0,5}", text):
        return int(re.sub("[,.]", "", text))
    if match := re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]*)?(?:e\+?[0-9]{1,2})?)([km]?)", text):
        value = float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2]]
        return round(value) if abs(value - round(value)) < 1e-6 else None
    return None
