"""A model's statements, and the data that are typed beside them."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from samplers.errors import InputError
from samplers.targets.source import Source, Text
from workbench.docks.forms import Form
from workbench.editors.code import CodeEditor
from workbench.theme import Theme

TYPED_DATA = "data"  # the name of the text that the data box holds
_FIRST_MODEL = "mu ~ normal(0, 2)\ny ~ normal(mu, 1)"


class ModelForm(QWidget):
    typed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._source = Source()  # the last that was shown; its other data and its inits outlive the typing
        tip = "BUGS statements. Without data they are drawn forwards. A line such as N <- 20 makes a slider."
        self.statements = CodeEditor("Model", _FIRST_MODEL, tip)
        tip = (
            "Values for the model's names: a list, an R dump, JSON or a table. A value for the left of a ~ is observed."
        )
        self.data = CodeEditor("Data", "none, or such as list(y = 1.5)", tip)
        form = Form(self)
        for widget in (self.statements, QLabel("Data"), self.data):
            form.addRow(widget)
        self.setFocusProxy(self.statements)
        self.statements.typed.connect(self.typed)
        self.data.typed.connect(self.typed)

    def source(self) -> Source:
        typed = (Text(TYPED_DATA, self.data.text),) * bool(self.data.text)
        others = tuple(each for each in self._source.data if each.name != TYPED_DATA)
        return replace(self._source, model=self.statements.text, data=typed + others)

    def show_source(self, source: Source) -> None:
        """If it has no model, a small one waits here to be edited."""
        self._source = source if source.model else Source()
        self.statements.show_text(source.model or _FIRST_MODEL)
        self.data.show_text(next((each.text for each in source.data if each.name == TYPED_DATA), ""))
        files = ", ".join(each.name for each in (*source.data, *source.inits) if each.name != TYPED_DATA)
        self.data.box.setPlaceholderText(f"from {files}" if files else "none, or such as list(y = 1.5)")

    def show_error(self, error: InputError | None) -> bool:
        """Whether it lies in one of these texts, and has been marked there."""
        owner = error.place.source if error and error.place else None
        for name, editor in ("model", self.statements), (TYPED_DATA, self.data):
            editor.show_error(error if name == owner else None)
        return owner in ("model", TYPED_DATA)

    def set_theme(self, theme: Theme) -> None:
        self.statements.set_theme(theme)
        self.data.set_theme(theme)
