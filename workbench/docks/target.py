"""The target: its texts, and a slider for each constant in them."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from samplers.methods import AUTO
from samplers.targets.source import Source
from samplers.targets.target import Constant, Target
from workbench.docks.bugs.pages import ModelPages
from workbench.docks.forms import ChooseFiles, Form
from workbench.docks.python import PythonForm
from workbench.editors import boxes
from workbench.editors.code import CodeEditor
from workbench.editors.fields import Choice
from workbench.editors.labels import Text
from workbench.editors.sliders import NumberSlider, Range
from workbench.state.bench import Bench

_KINDS = {  # by the fields of `Source` that are filled in
    ("density",): "Density",
    ("density", "conditionals"): "Density and full conditionals",
    ("log_density",): "Log density",
    ("log_density", "conditionals"): "Log density and full conditionals",
    ("conditionals",): "Full conditionals only",
    ("model",): "BUGS model",
    ("python",): "Python function",
}
_EXAMPLES = {"density": "exp(-x^2 / 2)", "log_density": "-x^2 / 2"}
_MOST_SLIDERS = 12
_PATIENCE = 600  # milliseconds


def _has_counts(target: Target) -> bool:
    """If so, a constant that is a whole number is likely to be a count too."""
    sites = (*target.model.observed, *target.model.forward) if target.model else ()
    return bool(target.whole.any()) or any(site.law.family.whole for site in sites)


class TargetForm(QWidget):
    def __init__(self, bench: Bench, model_pages: ModelPages, choose_files: ChooseFiles) -> None:
        super().__init__()
        self._bench, self._runner = bench, bench.runner
        self.kind = Choice("Kind of target", "How the target is given. A density need not be normalised.")
        self.kind.addItems([*_KINDS.values()])
        tip = "A formula. Its free names are the variables. A line such as rho <- 0.9 before it makes a slider."
        self.formula = CodeEditor("Density", "exp(-x^2 / 2)", tip)
        self._caption = Text("Gibbs draws from these, not from the density:", "muted")
        tip = "One statement for each variable. They are drawn in this order, over and over."
        self.conditionals = CodeEditor("Full conditionals", "x ~ normal(y / 2, 1)\ny ~ normal(x / 2, 1)", tip)
        self.python, self.problem = PythonForm(bench.runner, choose_files), Text(tone="problem")
        self.notes = Text(tone="warning")
        self._model_pages, self._model = model_pages, Source()  # the model that another kind of target has replaced
        self.formula.box.divert = model_pages.take_document
        self.sliders: dict[str, NumberSlider] = {}
        self._constants = QWidget()
        self._slider_form = Form(self._constants)
        texts = self.formula, self._caption, self.conditionals
        boxes.column(self, self.kind, *texts, self.python, self.problem, self.notes, self._constants, gap=5)
        self.kind.activated.connect(self._kind_chosen)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(self._typed)
        self.formula.typed.connect(lambda: self._key_pressed(self.formula))
        self.conditionals.typed.connect(lambda: self._key_pressed(self.conditionals))
        self._runner.loaded.connect(self._loaded)
        self._runner.reverted.connect(self._loaded)
        self._runner.changed.connect(self._show)
        bench.theme_changed.connect(self._recolour)

    @property
    def _fields(self) -> tuple[str, ...]:
        return [*_KINDS][self.kind.currentIndex()]

    def _arrange(self) -> None:
        kind = self._fields[0]
        self.formula.setVisible(kind in _EXAMPLES)
        self.formula.box.setPlaceholderText(_EXAMPLES.get(kind, ""))
        self._caption.setVisible(len(self._fields) > 1)
        self.conditionals.setVisible("conditionals" in self._fields)
        self.python.setVisible(kind == "python")
        leaders = {"conditionals": self.conditionals, "model": self.kind, "python": self.python}
        self.setFocusProxy(leaders.get(kind, self.formula))

    def _kind_chosen(self) -> None:
        source, kind = self._runner.project.source, self._fields[0]
        if kind == "model" and not (source.model or self._model.model):
            self._loaded()  # the list stays as it was if the user thinks better of it
            self._model_pages.new()
            return
        self._arrange()
        self._model = source if source.model else self._model
        if bool(source.model) != (kind == "model"):  # few samplers suit both
            self._runner.set_sampler(AUTO, {})
        if kind == "model":
            self._runner.type_source(self._model)
        elif kind == "python":
            self._show()
        else:
            self._typed()

    def _key_pressed(self, editor: CodeEditor) -> None:
        """On the way to `sin(`, the text has a new variable `s`. That is no run worth showing, so wait for a pause."""
        known, name = self._runner.valid, editor.box.half_typed
        if name and not (known and (name in known.target.names or name in known.target.defined)):
            self._patience.start()
        else:
            self._typed()

    def _typed(self) -> None:
        self._patience.stop()
        texts: dict[str, Any] = {} if self.formula.isHidden() else {self._fields[0]: self.formula.text}
        texts |= {} if self.conditionals.isHidden() else {"conditionals": self.conditionals.text}
        self._runner.type_source(Source(**texts))

    def _loaded(self) -> None:
        self._patience.stop()
        source = self._runner.project.source
        filled = [kind for kind in _KINDS if all(getattr(source, field) for field in kind)]
        self.kind.setCurrentText(_KINDS[max(filled, key=len, default=("density",))])
        self.formula.show_text(source.density or source.log_density)
        self.conditionals.show_text(source.conditionals)
        self._model = Source()
        self.python.show_source(source)
        self._arrange()
        self._make_sliders(None, {})

    def _show(self) -> None:
        if self._patience.isActive():
            return
        runner, source = self._runner, self._runner.project.source
        for editor, text in (
            (self.formula, source.density or source.log_density),
            (self.conditionals, source.conditionals),
        ):
            if text:  # a text that is not in use stays, for the user to come back to
                editor.show_text(text)
        error = runner.error if runner.target_failed and not source.model else None  # a model has docks of its own
        owner = None
        if error and error.place:
            in_conditionals = error.place.source == "conditionals" or self.formula.isHidden()
            owner = None if source.python else self.conditionals if in_conditionals else self.formula
        for editor in (self.formula, self.conditionals):
            editor.show_error(error if editor is owner else None)
        self.problem.say(str(error) if error and not owner else "")
        self.notes.say("\n".join(runner.valid.target.notes if runner.valid and not (error or source.model) else ()))
        self._show_constants()

    def _show_constants(self) -> None:
        runner, known = self._runner, self._runner.valid
        self._constants.setEnabled(runner.can_slide)
        if known and known.source == runner.project.source:
            constants = {constant.name: constant for constant in known.target.constants[:_MOST_SLIDERS]}
            if [*constants] != [*self.sliders]:
                self._make_sliders(known.target, constants)
            for name, slider in self.sliders.items():
                slider.show_value(constants[name].value)
        self._constants.setVisible(bool(self.sliders) and self.python.isHidden())

    def _make_sliders(self, target: Target | None, constants: dict[str, Constant]) -> None:
        self._slider_form.empty()
        self.sliders = {}
        for name, constant in constants.items():
            whole = constant.value % 1 == 0 and target is not None and _has_counts(target)
            ends = self._runner.project.lesson.sliders.get(name)
            covers = Range(*ends, whole and ends[0] % 1 == 0) if ends else Range.around(constant.value, whole)
            self.sliders[name] = slider = NumberSlider(name, covers)
            slider.moved.connect(lambda value, name=name: self._runner.slide(name, value))
            self._slider_form.add(name, slider, f"The constant {name}. Moving the slider retypes it.")

    def _recolour(self) -> None:
        self.formula.set_theme(self._bench.theme)
        self.conditionals.set_theme(self._bench.theme)
        self._show()
