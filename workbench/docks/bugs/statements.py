"""The model's text, with hints about its distributions."""

import re
from dataclasses import replace
from functools import lru_cache
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from samplers.targets.hints import hint_at
from workbench.docks.bugs.remarks import Remarks, home_of
from workbench.editors import boxes
from workbench.editors.listing import Listing
from workbench.state.bench import Bench

NO_STATEMENTS = "\n"  # a source whose model is "" has another kind of target
_EMPTY = "Type or paste a BUGS or JAGS model, or a whole WinBUGS document with its data and inits."
_IDLE = "Put the cursor in a distribution to see its parameters."


@lru_cache(maxsize=512)
def _familiar(line: str) -> str:
    """Such as `sd 0.1`, for a line that has one distribution."""
    draws = [*re.finditer(r"~\s*", line.partition("#")[0])]
    hint = hint_at(line, draws[0].end()) if len(draws) == 1 else None
    return hint.familiar if hint else ""


class Statements(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._runner = runner = bench.runner
        self.box, self.remarks = Listing("Model", _EMPTY, _familiar), Remarks(runner)
        self.hint = QLabel(_IDLE, textFormat=Qt.TextFormat.RichText)
        self.hint.setProperty("tone", "muted")
        self.hint.setContentsMargins(8, 3, 8, 3)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        boxes.column(self, self.box, self.hint, self.remarks, gap=0)
        self.setFocusProxy(self.box)
        self.box.typed.connect(self._typed)
        self.box.cursorPositionChanged.connect(self._show_hint)
        runner.loaded.connect(lambda: self.box.show_text(self._text, afresh=True))
        runner.changed.connect(self._show)
        bench.theme_changed.connect(lambda: self.box.set_theme(bench.theme))
        bench.theme_changed.connect(self._show)

    @property
    def _text(self) -> str:
        model = self._runner.project.source.model
        return "" if model == NO_STATEMENTS and self.box.text != model else model

    def _typed(self) -> None:
        self._runner.type_source(replace(self._runner.project.source, model=self.box.text or NO_STATEMENTS))

    def _show(self) -> None:
        runner, error = self._runner, self._runner.error
        if runner.project.source.model:
            self.box.show_text(self._text)
        self.box.mark(error.place if error and home_of(error, runner.project.source) == "model" else None)

    def _show_hint(self) -> None:
        hint = hint_at(self.box.toPlainText(), self.box.textCursor().position())
        if hint is None:
            self.hint.setText(_IDLE)
            return
        names = (
            f"<b>{escape(name)}</b>" if k == hint.current else escape(name) for k, name in enumerate(hint.parameters)
        )
        self.hint.setText(
            f"{escape(hint.name)}({', '.join(names)})" + f": {escape(hint.familiar)}" * bool(hint.familiar)
        )
