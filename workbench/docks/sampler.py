"""The choice of method, and a form that is built from its options."""

from contextlib import suppress

from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from samplers.errors import InputError
from samplers.kernel import Method
from samplers.methods import AUTO, METHODS, method_for, option_names
from samplers.running.run import TooLarge
from workbench.docks.bugs.remarks import home_of
from workbench.docks.forms import Form
from workbench.editors import boxes
from workbench.editors.fields import Choice
from workbench.editors.labels import Text, tooltip
from workbench.editors.options import OptionField, Value, field_for
from workbench.editors.reasons import REASON, explain_disabled
from workbench.state.bench import Bench

_NAMES = (AUTO, *METHODS)


class SamplerForm(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._runner = bench, bench.runner
        self._method: Method | None = None
        self._listing = QStandardItemModel(self)
        for name in _NAMES:
            self._listing.appendRow(QStandardItem(METHODS[name].title if name in METHODS else "Automatic"))
        self.choice = Choice("Sampler")
        self.choice.setModel(self._listing)
        explain_disabled(self.choice)
        self.problem, self._options = Text(tone="problem"), QWidget()
        self.fields: dict[str, OptionField] = {}
        self._option_form = Form(self._options)
        boxes.column(self, self.choice, self._options, self.problem, gap=5)
        self.setFocusProxy(self.choice)
        self.choice.activated.connect(self._chosen)
        self._runner.loaded.connect(self._loaded)
        self._runner.changed.connect(self._show)
        bench.theme_changed.connect(self._show)

    def _chosen(self, index: int) -> None:
        name, settings = _NAMES[index], self._runner.project.settings
        if name != settings.sampler:
            own = option_names(METHODS[name]) if name in METHODS else set()
            self._runner.set_sampler(name, {key: value for key, value in settings.options.items() if key in own})

    def _set_option(self, name: str, value: Value) -> None:
        settings = self._runner.project.settings
        given = {**settings.options, name: value}
        kept = {key: each for key, each in given.items() if each is not None and self._applies(key, given)}
        self._runner.set_sampler(settings.sampler, kept)

    def _applies(self, name: str, given: dict[str, Value]) -> bool:
        known, field = self._runner.valid, self.fields.get(name)
        values = {key: given.get(key, each.option.default) for key, each in self.fields.items()}
        return field is not None and (known is None or field.option.applies(known.target, values))

    def _loaded(self) -> None:
        self._make_fields(None)
        self._show()

    def _show(self) -> None:
        runner, settings = self._runner, self._runner.project.settings
        method = METHODS.get(settings.sampler)
        if runner.valid:
            with suppress(InputError):
                method = method_for(runner.valid.target, settings.sampler, settings.options)
        if method is not self._method:
            self._make_fields(method)
        self._show_methods(settings.sampler)
        error = None if runner.target_failed or isinstance(runner.error, TooLarge) else runner.error
        owner = error.place.source if error and error.place else None
        error = None if home_of(error, runner.project.source) else error
        chosen = runner.run.plan.kernel.chosen if runner.run and runner.run.method is method else {}
        for name, field in self.fields.items():
            field.show_option(settings.options.get(name), error if name == owner else None, self._bench.theme)
            field.show_chosen("" if runner.error or settings.options.get(name) else chosen.get(name, ""))
            self._option_form.setRowVisible(field, self._applies(name, {**settings.options}))
        self._options.setVisible(not all(field.isHidden() for field in self.fields.values()))
        self.problem.say(str(error) if error and owner not in self.fields else "")

    def _show_methods(self, chosen: str) -> None:
        known, automatic = self._runner.valid, self._listing.item(0)
        automatic.setText(f"Automatic: {self._method.title}" if chosen == AUTO and self._method else "Automatic")
        automatic.setToolTip(tooltip("Picks a method that needs no tuning by hand."))
        for row, method in enumerate(METHODS.values(), 1):
            objection = method.objection(known.target) if known else None
            self._listing.item(row).setEnabled(not objection)
            self._listing.item(row).setData(objection, REASON)
            self._listing.item(row).setToolTip(tooltip(objection or method.summary))
        self.choice.setCurrentIndex(_NAMES.index(chosen) if chosen in _NAMES else -1)
        self.choice.setToolTip(tooltip(self._method.summary if self._method else ""))

    def _make_fields(self, method: Method | None) -> None:
        self._method, self.fields = method, {}
        self._option_form.empty()
        for option in method.options if method else ():
            self.fields[option.name] = field = field_for(option, self._runner.project.lesson.sliders.get(option.name))
            field.changed.connect(lambda value, name=option.name: self._set_option(name, value))
            if option.statements and not option.choices:  # statements need the whole width
                self._option_form.addRow(Text(option.label))
                self._option_form.addRow(field)
            else:
                self._option_form.add(option.label, field, option.help)
