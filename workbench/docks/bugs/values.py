"""A model's data, or its inits: any number of texts, typed, pasted or read from files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QToolButton, QWidget

from samplers.errors import Place
from samplers.formats.text import read_text
from samplers.targets.source import Text as Values
from workbench.docks.bugs.arrays import ArrayViewer
from workbench.docks.bugs.remarks import Remarks, home_of
from workbench.docks.forms import ChooseFiles
from workbench.editors import boxes
from workbench.editors.fields import Choice
from workbench.editors.labels import Text, tooltip
from workbench.editors.listing import Listing
from workbench.state.bench import Bench

Kind = Literal["data", "inits"]

MOST_EDITED = 60_000  # characters; Qt lays out a longer line, or recolours a longer text, too slowly for typing
_EXCERPT = 40, 300  # lines, and characters of each
_EMPTY = {
    "data": "Paste or type data, or add a file: list(N = 2, y = c(1.5, NA)), a WinBUGS table, an R dump, JSON or CSV.",
    "inits": "Optional: starts are generated for whatever you leave out. "
    "Give one list for each chain, such as list(mu = 0) list(mu = 5).",
}


def excerpt(text: str, place: Place | None) -> tuple[str, int, Place | None]:
    """The first lines, or those around `place`; the number of the first; and where the place then is."""
    (lines, width), line = _EXCERPT, place.line if place else 1
    first, skipped = max(1, line - 3), max(0, place.column - width // 2) if place else 0
    rows = text.split("\n", first + lines)[first - 1 : first - 1 + lines]
    if place and skipped and line - first < len(rows):
        rows[line - first] = "…" + rows[line - first][skipped + 1 : skipped + width + 1]
    shown = "\n".join(row[:width].rstrip("\r") + "…" * (len(row) > width) for row in rows)
    return shown, first, place and replace(place, column=place.column - skipped)


def _button(text: str, tip: str, do: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tooltip(tip))
    button.clicked.connect(lambda: do())
    return button


class ValuesForm(QWidget):
    def __init__(self, bench: Bench, kind: Kind, choose_files: ChooseFiles) -> None:
        super().__init__()
        self._bench, self._runner, self._kind = bench, bench.runner, kind
        self._name: str = kind  # of the text on screen, which is in the source only once it has something in it
        self._shown: object = None
        self._removed: Values | None = None
        self.choice = Choice(f"Texts of {kind}", "All of them are used together.")
        tip = "The project keeps a copy. To take up changes to a file, add it again."
        self.add_file = _button("Add files…", tip, lambda: choose_files(f"Add files of {kind}", (), self._read_files))
        self.add_text = _button(
            "Add text", "An empty text, to type or paste into.", lambda: self._turn_to(self._new_name())
        )
        self.remove = _button("Remove", "Take this text out of the project.", self._remove)
        self.put_back = _button("Put back", "Undo the last removal.", lambda: self.put(*filter(None, [self._removed])))
        self.box, self.large = Listing(kind.title(), _EMPTY[kind]), Text(tone="muted")
        self.viewer, self.remarks = ArrayViewer(kind == "inits"), Remarks(self._runner)
        self._lay_out()
        self.box.typed.connect(self._typed)
        self.choice.activated.connect(lambda: self._turn_to(self.choice.currentText()))
        self._runner.loaded.connect(self._loaded)
        self._runner.changed.connect(self._show)
        bench.framed.connect(self._show_arrays)
        bench.theme_changed.connect(lambda: self.box.set_theme(bench.theme))
        bench.theme_changed.connect(self._show)

    @property
    def texts(self) -> dict[str, str]:
        return {each.name: each.text for each in getattr(self._runner.project.source, self._kind)}

    def put(self, *added: Values) -> None:
        """Each replaces the text of the same name, if there is one."""
        self._name, self._removed = added[-1].name, None
        self._store(self.texts | {each.name: each.text for each in added})

    def paste(self, text: str) -> None:
        """Beside what is there, unless that is all selected."""
        spare = self.box.textCursor().selectedText().split() == self.box.toPlainText().split()
        self.put(Values(self._name if spare else self._new_name(), text))

    def go_to_error(self) -> None:
        if (error := self._runner.error) and error.place:
            self._turn_to(error.place.source)
            self.box.go_to_mark()

    def _lay_out(self) -> None:
        buttons = self.add_file, self.add_text, self.remove, self.put_back
        row = boxes.row(None, self.choice, *buttons, gap=4, margins=(6, 5, 6, 5))
        row.setStretch(0, 1)
        self.large.setContentsMargins(8, 0, 8, 4)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.box)
        halves.addWidget(self.viewer)
        halves.setSizes([1000, 1000])
        boxes.column(self, row, self.large, halves, self.remarks, gap=0).setStretch(2, 1)
        self.setFocusProxy(self.box)

    def _new_name(self, stem: str = "") -> str:
        """Errors find their text by its name, so no two may share one."""
        source, stem = self._runner.project.source, stem or self._kind
        taken = {"model", *(each.name for each in (*source.data, *source.inits))}
        return next(name for n in count(1) if (name := stem + f" {n}" * (n > 1)) not in taken)

    def _read_files(self, paths: Sequence[Path]) -> None:
        names = [path.name if path.name in self.texts else self._new_name(path.name) for path in paths]
        self._bench.tasks.begin(
            f"Reading {paths[0].name}",
            lambda progress: [Values(name, read_text(path)) for name, path in zip(names, paths, strict=True)],
            lambda read: self.put(*read) if self._runner.project.source.model else None,
        )

    def _store(self, texts: dict[str, str]) -> None:
        field: dict[str, Any] = {self._kind: tuple(Values(name, text) for name, text in texts.items() if text)}
        self._runner.type_source(replace(self._runner.project.source, **field))

    def _typed(self) -> None:
        self._store(self.texts | {self._name: self.box.text})

    def _remove(self) -> None:
        texts = self.texts
        text = texts.pop(self._name, "")
        self._removed, self._name = Values(self._name, text) if text else None, next(iter(texts), self._kind)
        self._store(texts) if text else self._show()

    def _turn_to(self, name: str) -> None:
        self._name = name
        self._show()
        self.box.setFocus()

    def _loaded(self) -> None:
        self._name, self._shown, self._removed = next(iter(self.texts), self._kind), None, None
        self._show()

    def _show(self) -> None:
        texts, error = self.texts, self._runner.error
        names = [*(texts | {self._name: ""})]
        if names != [self.choice.itemText(k) for k in range(self.choice.count())]:
            self.choice.clear()
            self.choice.addItems(names)
        self.choice.setCurrentIndex(names.index(self._name))
        self.remove.setEnabled(bool(texts))
        self.add_text.setEnabled(self._name in texts)
        self.put_back.setVisible(self._removed is not None)
        place = error.place if error and home_of(error, self._runner.project.source) == self._kind else None
        self._show_text(texts.get(self._name, ""), place if place and place.source == self._name else None)

    def _show_text(self, text: str, place: Place | None) -> None:
        large = len(text) > MOST_EDITED and text is not self.box.text
        shown, self.box.first_line, place = excerpt(text, place) if large else (text, 1, place)
        self.box.show_text(shown, afresh=(self._name, large) != self._shown or (large and shown != self.box.text))
        self._shown = self._name, large
        self.box.setReadOnly(large)
        self.box.mark(place)
        self.large.say(f"An excerpt: {len(text):,} characters are too many to edit here. All are used." * large)

    def _show_arrays(self) -> None:
        if not self.visibleRegion().isEmpty():
            self.viewer.follow(Values(self._name, self.texts.get(self._name, "")))
