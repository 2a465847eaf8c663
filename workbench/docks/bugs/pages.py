"""A model's docks together, and what passes between them: pasted documents, and the way to an error."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from samplers.project import Project
from samplers.saving import Work
from samplers.targets.bugs.documents import Parts, begins_with_values, has_model, sort_document
from samplers.targets.source import Source
from workbench.docks.bugs.nodes import Nodes
from workbench.docks.bugs.remarks import home_of
from workbench.docks.bugs.statements import NO_STATEMENTS, Statements
from workbench.docks.bugs.values import MOST_EDITED, ValuesForm
from workbench.docks.forms import ChooseFiles
from workbench.state.bench import Bench


class ModelPages:
    """`go_to` brings the dock of that title to the front."""

    def __init__(self, bench: Bench, choose_files: ChooseFiles, go_to: Callable[[str], None]) -> None:
        self._bench, self._runner, self._go_to = bench, bench.runner, go_to
        self.model, self.nodes = Statements(bench), Nodes(bench)
        self.data, self.inits = ValuesForm(bench, "data", choose_files), ValuesForm(bench, "inits", choose_files)
        self.by_title: dict[str, QWidget] = {
            "Model": self.model,
            "Data": self.data,
            "Inits": self.inits,
            "Nodes": self.nodes,
        }
        for page in (self.model, self.data, self.inits, self.nodes):
            page.remarks.followed.connect(self.go_to_error)
        self.model.box.divert = self._pasted_in_model
        self.data.box.divert = partial(self._pasted_in_values, self.data)
        self.inits.box.divert = partial(self._pasted_in_values, self.inits)

    @property
    def faulty(self) -> str:
        """The title of the dock in which the error lies, if any."""
        return home_of(self._runner.error, self._runner.project.source).title()

    def new(self, parts: Parts | None = None) -> None:
        """Begin a project, if the one that is open may go."""
        self._bench.replacement_wanted.emit(partial(self._begin, parts))

    def take_document(self, pasted: str) -> bool:
        """Whether the text has a model. If so, it becomes a new project."""
        if found := has_model(pasted):
            self.new(sort_document(pasted))
        return found

    def go_to_error(self) -> None:
        if title := self.faulty:
            self._go_to(title)
            {"Data": self.data.go_to_error, "Inits": self.inits.go_to_error}.get(title, self.model.box.go_to_mark)()

    def shut_down(self) -> None:
        self.data.viewer.shut_down()
        self.inits.viewer.shut_down()

    def _begin(self, parts: Parts | None) -> None:
        self._bench.open(Work(Project(Source(model=NO_STATEMENTS))))
        self._go_to("Model")
        if parts:
            self._runner.type_source(parts.source())
            self._announce(parts)

    def _pasted_in_model(self, pasted: str) -> bool:
        parts = sort_document(pasted, self.model.box.text)
        if parts.model and (parts.data or parts.inits):
            self.new(parts)
        elif has_model(pasted):
            self.model.box.insertPlainText(parts.model)
        elif begins_with_values(pasted):
            self._share_out(parts)
        else:
            return False
        return True

    def _pasted_in_values(self, form: ValuesForm, pasted: str) -> bool:
        if has_model(pasted):
            return self.take_document(pasted)
        if len(pasted) + len(form.box.text) > MOST_EDITED:
            form.paste(pasted)
            return True
        parts = sort_document(pasted, self.model.box.text)
        if both := form is self.data and bool(parts.data and parts.inits):
            self._share_out(parts)
        return both

    def _share_out(self, parts: Parts) -> None:
        for form, text in (self.data, parts.data), (self.inits, parts.inits):
            if text:
                form.paste(text)
        self._announce(parts)

    def _announce(self, parts: Parts) -> None:
        if parts.data or parts.inits:
            found = [title for title in self.by_title if getattr(parts, title.lower(), "")]
            self._bench.announce_when_built(f"What you pasted was sorted into these tabs: {', '.join(found)}.")
