"""Sliders, and the ranges that they cover."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QToolTip, QWidget

from samplers.errors import InputError
from samplers.kernel import read_number
from workbench.editors import boxes
from workbench.editors.labels import tooltip

_NOTCHES = 400


@dataclass(frozen=True)
class Range:
    """What a slider covers. A positive range of several decades is covered evenly in the logarithm."""

    low: float
    high: float
    whole: bool = False

    @classmethod
    def around(cls, value: float, whole: bool = False) -> "Range":
        """A guess. A fraction may well be a probability or a correlation, and a positive number a scale."""
        if whole and value >= 0:
            return cls(min(value, 1), max(5 * value, 20), whole)
        if 0.01 <= abs(value) < 1:
            return cls(0.001 if value > 0 else -0.999, 0.999)
        if value > 0:
            return cls(value / 10, value * 10)
        return cls(-max(3 * abs(value), 5), max(3 * abs(value), 5), whole)

    @property
    def logarithmic(self) -> bool:
        return self.low > 0 and self.high >= 50 * self.low and not self.whole and self.high != 0.999

    @property
    def notches(self) -> int:
        return int(min(_NOTCHES, self.high - self.low)) if self.whole else _NOTCHES

    def value(self, notch: int) -> float:
        """With no more digits than tell it from its neighbours."""
        share = notch / self.notches
        if self.logarithmic:
            return float(f"{self.low * (self.high / self.low) ** share:.3g}")
        digits = 0 if self.whole else -math.floor(math.log10((self.high - self.low) / self.notches))
        return min(max(round(self.low + share * (self.high - self.low), digits) + 0.0, self.low), self.high)

    def notch(self, value: float) -> int:
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            return round(self.notches * math.log(value / self.low) / math.log(self.high / self.low))
        return round(self.notches * (value - self.low) / (self.high - self.low))


class Slider(QSlider):
    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class NumberSlider(QWidget):
    """A slider, and a field for any number that it can't reach."""

    moved = Signal(object)  # a float

    def __init__(self, name: str, covers: Range) -> None:
        super().__init__()
        self.covers, self.value = covers, math.nan
        self.slider, self.field = Slider(name), QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setAccessibleName(name)
        self.field.setAcceptDrops(False)  # a dropped file is for the window to open
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("-0.00000") + 8)
        boxes.row(self, self.slider, self.field)
        self.setFocusProxy(self.slider)
        self.slider.valueChanged.connect(self._slid)
        self.field.editingFinished.connect(self._typed)

    def show_value(self, value: float) -> None:
        if value == self.value:
            return
        if not self.covers.low <= value <= self.covers.high:
            self.covers = Range.around(value, self.covers.whole and value % 1 == 0)
        self._write(value)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, self.covers.notches)
            self.slider.setSingleStep(1 if self.covers.whole else 2)
            self.slider.setPageStep(max(1, self.covers.notches // 10))
            self.slider.setValue(self.covers.notch(value))

    def _write(self, value: float) -> None:
        self.value = value
        self.field.setText(f"{value:.12g}")
        self.field.setCursorPosition(0)

    def _slid(self, notch: int) -> None:
        self._write(self.covers.value(notch))
        self.moved.emit(self.value)

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        try:
            self.show_value(read_number(self.field.text(), self.field.accessibleName()))
            self.moved.emit(self.value)
        except InputError as error:
            QToolTip.showText(self.field.mapToGlobal(self.field.rect().bottomLeft()), tooltip(str(error)))
        self._write(self.value)
