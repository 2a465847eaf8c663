"""What takes the place of the set-up while the chains are another sampler's."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from workbench.editors import boxes
from workbench.editors.labels import Line, Text, tooltip
from workbench.state.bench import Bench
from workbench.wording import capitalised

_MOST_FILES, _MOST_NOTES = 8, 12


class FilesForm(QScrollArea):
    def __init__(self, bench: Bench, follow: Callable[[], None], leave: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._bench = bench
        self.format, self.state, self.burn_in = Text(tone="heading"), Text(), Text(tone="muted")
        self.names = [Line() for _ in range(_MOST_FILES + 1)]
        self.notes_heading, self.notes = Text("Notes", "heading"), Text(tone="warning")
        self.follow, self.leave = QPushButton("Follow the files again"), QPushButton("Close the files")
        self.leave.setToolTip(tooltip("Go back to the examples, and to targets of your own."))
        page = QWidget()
        column = boxes.column(page, gap=3, margins=(10, 6, 10, 8))
        groups = (self.format, *self.names), (self.state, self.burn_in), (self.notes_heading, self.notes)
        for group in groups:
            for widget in group:
                column.addWidget(widget)
            column.addSpacing(8)
        column.addStretch()
        column.addWidget(self.follow)
        column.addWidget(self.leave)
        self.setWidget(page)
        self.setFocusProxy(self.leave)
        self.follow.clicked.connect(lambda: follow())
        self.leave.clicked.connect(lambda: leave())
        bench.counted.connect(self._show)

    def _show(self) -> None:
        bench, files = self._bench, self._bench.files
        if not files:
            return
        self.format.say(capitalised(files.named.format) or "Files")
        paths, notes = files.paths, bench.draws.notes
        for place, line in enumerate(self.names):
            name = paths[place].name if place < len(paths) else ""
            line.say(f"and {len(paths) - place:,} more" if place == _MOST_FILES < len(paths) - 1 else name)
            line.setVisible(bool(name))
        if not bench.draws.names:
            self.state.say("Reading…" if bench.tasks.current else "Nothing has been read.", "")
        elif not files.watcher:
            self.state.say("These are the draws that were saved in the project.", "")
        elif bench.growing:
            self.state.say("● Growing. New draws appear as they are written.", "good")
        else:
            self.state.say("Not growing now. New draws will appear if they are written.", "")
        share = files.named.burn_in_percent if files.usual_burn_in else 0
        self.burn_in.say(
            f"The burn-in follows the usual {share}% for this format, in steps, until you set it." * bool(share)
        )
        rest = [f"And {len(notes) - _MOST_NOTES:,} more."] * (len(notes) > _MOST_NOTES)
        text = "\n\n".join([*notes[:_MOST_NOTES], *rest])
        for folder in {str(path.parent / "_")[:-1] for path in paths[:_MOST_NOTES] if path.parent.name}:
            text = text.replace(folder, "")  # a long path cannot be wrapped
        self.notes.say(text)
        self.notes_heading.setVisible(bool(notes))
        self.follow.setVisible(bool(files.named.format) and not files.watcher)
