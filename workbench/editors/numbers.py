"""Fields and sliders for numbers."""

import math
import re
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QSizePolicy, QSlider, QToolTip, QWidget

from samplers.errors import InputError
from samplers.kernel import read_number
from workbench.editors import boxes
from workbench.editors.labels import tooltip

_NOTCHES = 400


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
        self._grouped, self._shown = grouped, least
        super().__init__(decimals=0, minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self.setAccelerated(True)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(48)
        self.valueChanged.connect(self._changed)

    def show_count(self, count: int) -> None:
        if count != self.value():  # or it would wipe what is being typed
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
