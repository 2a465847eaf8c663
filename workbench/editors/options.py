"""A field for each kind of sampler option."""

from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from samplers.errors import InputError
from samplers.kernel import Option, read_number
from workbench.editors import boxes
from workbench.editors.code import CodeEditor
from workbench.editors.fields import Choice
from workbench.editors.labels import Text, tooltip
from workbench.editors.sliders import NumberSlider, Range
from workbench.theme import Theme

Value = str | float | None  # None: not given


class OptionField(QWidget):
    changed = Signal(object)

    def __init__(self, option: Option, *parts: QWidget) -> None:
        super().__init__()
        self.option = option
        self.setToolTip(tooltip(option.help))
        boxes.column(self, *parts)

    def show_option(self, value: Value, error: InputError | None, theme: Theme) -> None:
        raise NotImplementedError

    def show_chosen(self, chosen: str) -> None:
        """What the method worked out, if the option was left to it."""
        raise NotImplementedError


class NumberField(OptionField):
    """With a box to tick if the number can be left to the method."""

    def __init__(self, option: Option, ends: tuple[float, float] | None) -> None:
        self.unset = QCheckBox(option.unset.capitalize())
        first = float(option.default or 1)
        usual = Range.around(first, whole=True) if option.whole else Range(first / 100, first * 100)
        self.number = NumberSlider(option.label, Range(*ends, option.whole) if ends else usual)
        self.number.show_value(min(max(first, self.number.covers.low), self.number.covers.high))
        super().__init__(option, self.unset, self.number)
        self.unset.setVisible(option.default is None and bool(option.unset))
        self.unset.clicked.connect(lambda ticked: self.changed.emit(None if ticked else self.number.value))
        self.number.moved.connect(self.changed.emit)

    def show_option(self, value: Value, error: InputError | None, theme: Theme) -> None:
        value = self.option.default if value is None else value
        self.unset.setChecked(value is None)
        self.number.setVisible(value is not None or self.unset.isHidden())
        if value is not None:
            with suppress(InputError):  # the run's own error says so
                self.number.show_value(read_number(value, self.option.name))

    def show_chosen(self, chosen: str) -> None:
        self.unset.setText(f"Found: {chosen}" if chosen else self.option.unset.capitalize())
        with suppress(ValueError):  # so that it is where the slider begins
            self.number.show_value(float(chosen))


class TextField(OptionField):
    """One of some words, or typed statements, or either."""

    def __init__(self, option: Option) -> None:
        self.choice, self.editor = (
            Choice(option.label),
            CodeEditor(option.label, f"such as {option.statements}", option.help),
        )
        self.choice.addItems([*option.choices, *["typed…"] * bool(option.statements)])
        self.chosen = Text(tone="muted")
        self.chosen.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        super().__init__(option, self.choice, self.editor, self.chosen)
        self.choice.setVisible(bool(option.choices))
        self._theme: Theme | None = None
        self.choice.activated.connect(self._chosen)
        self.editor.typed.connect(self._typed)

    def show_option(self, value: Value, error: InputError | None, theme: Theme) -> None:
        choices, text = self.option.choices, str((self.option.default or "") if value is None else value)
        typed = text not in choices and bool(self.option.statements)
        self.choice.setCurrentIndex(choices.index(text) if text in choices else len(choices))
        self.editor.setVisible(typed)
        if typed:
            self.editor.show_text(text)
        if theme is not self._theme:
            self._theme = theme
            self.editor.set_theme(theme)
        self.editor.show_error(error)

    def show_chosen(self, chosen: str) -> None:
        self.chosen.say(chosen and f"{self.option.unset.capitalize()}: {chosen}")

    def _typed(self) -> None:
        self.changed.emit(self.editor.text if self.editor.text or self.option.choices else None)

    def _chosen(self, index: int) -> None:
        choices = self.option.choices
        self.changed.emit(choices[index] if index < len(choices) else self.editor.text or self.option.statements)


def field_for(option: Option, ends: tuple[float, float] | None) -> OptionField:
    return TextField(option) if option.least is None else NumberField(option, ends)
