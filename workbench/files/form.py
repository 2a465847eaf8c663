"""What takes the place of the set-up while the chains are another sampler's."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.files.document import Document
from workbench.files.opening import named
from workbench.state.bench import Bench
from workbench.wording import capitalised

_MOST_NOTES = 12


class FilesForm(QScrollArea):
    def __init__(self, bench: Bench, document: Document, leave: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._bench = bench
        self.format, self.state, self.burn_in = Text(tone="heading"), Text(), Text(tone="muted")
        self.notes, self.follow = Text(tone="warning"), QPushButton("Follow the files again")
        self.add, self.leave = QPushButton("Add chains…"), QPushButton("Close the files")
        self.leave.setToolTip(tooltip("Go back to the examples, and to targets of your own."))
        page, buttons = QWidget(), boxes.row(None, self.add, self.leave)
        parts = self.format, self.state, self.notes, self.burn_in, self.follow, buttons
        boxes.column(page, *parts, gap=5, margins=(10, 6, 10, 8)).addStretch()
        self.setWidget(page)
        self.setFocusProxy(self.leave)
        self.follow.clicked.connect(lambda: document.follow())
        self.add.clicked.connect(document.choose_more_files)
        self.leave.clicked.connect(lambda: leave())
        bench.counted.connect(self._show)

    def _show(self) -> None:
        bench, files = self._bench, self._bench.files
        if not files:
            return
        self.format.say(capitalised(files.named.format) or "Files")
        if not bench.draws.names:
            self.state.say("Reading…" if bench.tasks.current else "Nothing has been read.", "")
        elif not files.watcher:
            self.state.say(f"The draws of {named(files.paths)}, as they were saved in the project.", "")
        elif bench.growing:
            self.state.say("● Growing. New draws appear as they are written.", "good")
        else:
            self.state.say("Not growing now. Any new draws will appear.", "")
        share = files.named.burn_in_percent if files.usual_burn_in else 0
        self.burn_in.say(f"The burn-in keeps near this format's usual {share}% until you set it." * bool(share))
        self.notes.say(_notes(bench.draws.notes, files.paths))
        self.add.setVisible(files.watcher is not None)
        self.follow.setVisible(bool(files.named.format) and not files.watcher)


def _notes(notes: Sequence[str], paths: Sequence[Path]) -> str:
    rest = [f"And {len(notes) - _MOST_NOTES:,} more."] * (len(notes) > _MOST_NOTES)
    text = "\n\n".join([*notes[:_MOST_NOTES], *rest])
    for folder in {f"{path.parent}{os.sep}" for path in paths[:_MOST_NOTES] if path.parent.name}:
        text = text.replace(folder, "")  # a long path cannot be wrapped
    return text
