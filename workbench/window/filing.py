"""Fitting files into the window: menus, drops, the title, and the controls that suit what is open."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtWidgets import QMenu, QWidget

from samplers.project import example
from workbench.files.document import Document
from workbench.files.exports import Exports
from workbench.files.form import FilesForm
from workbench.files.notice import Notice
from workbench.files.opening import named
from workbench.files.recent import RecentMenu
from workbench.files.recovery import Recovery
from workbench.first_launch import OPENING_EXAMPLE
from workbench.window.commands import NAME, SAMPLING

if TYPE_CHECKING:
    from workbench.window.main import Window

_COSTLY = "This change would discard draws that took a while to make, and are not saved."


class Filing:
    def __init__(self, window: "Window", settings: QSettings, recovery: Path) -> None:
        self._window, bench, runner = window, window.bench, window.runner
        self._settings, self._imported = settings, False
        self.recent = RecentMenu(window, settings, lambda paths: self.document.open(paths))
        self.document: Document = Document(bench, window.dialogs, self.recent.remember)
        self.exports: Exports = Exports(bench, window.dialogs, self.document.file_name)
        self.recovery = Recovery(window, bench, self.document, recovery)
        self.cost = Notice(window, "cost", {"&Keep the draws": runner.back_out, "&Discard them": runner.go_ahead})
        again = {"Reope&n it": lambda: self.document.open(self.recent.latest()), "Not now": lambda: self.last.say("")}
        self.last: Notice = Notice(window, "last", again)
        runner.loaded.connect(lambda: self.last.say(""))
        leave = partial(self.document.unless_lost, lambda: runner.load(example(OPENING_EXAMPLE)))
        self.form = FilesForm(bench, self.document, leave)
        window.side.addWidget(self.form)
        self._make_menus(window.menus["&File"])
        self._take_drops()
        bench.tasks.failed.connect(window.dialogs.tell)
        bench.counted.connect(self._show)
        runner.changed.connect(self._show)

    def offer_last(self) -> None:
        """To someone who left off in work of their own, and not in an example."""
        paths = self.recent.latest()
        if paths and self._settings.value("left-own-work", type=bool) and self.recovery.notice.isHidden():
            self.last.say(f"Last time you had {named(paths)} open.")

    def note_last(self) -> None:
        self._settings.setValue("left-own-work", bool(self.document.path or self._window.bench.files))

    def _take_drops(self) -> None:
        """Editors and plots would swallow a file that was dropped on them. Those that are made later decline it."""
        for child in self._window.findChildren(QWidget):
            child.setAcceptDrops(False)
        self._window.setAcceptDrops(True)

    def _make_menus(self, menu: QMenu) -> None:
        window = self._window
        menu.insertMenu(window.commands["save"], self.recent)
        for title, export in ("Export a &plot", self.exports.picture), ("Cop&y a plot", self.exports.copy):
            plots = QMenu(title, window)
            menu.insertMenu(window.commands["copy-summary"], plots)
            for panel in window.panels:
                plots.addAction(panel.title, partial(export, panel))
        for panel in window.panels:
            self.exports.offer_on(panel)

    def _show(self) -> None:
        window, document = self._window, self.document
        name = document.name.replace("[*]", "[*][*]")  # Qt's place for the mark
        window.setWindowTitle(f"{name or 'Untitled'}[*] – {NAME}")
        if window.isWindowModified() != document.modified:  # Qt would tell the window manager each time
            window.setWindowModified(document.modified)
        self.cost.say(_COSTLY if window.runner.waiting else "")
        if self._imported != (window.bench.files is not None):
            self._imported = not self._imported
            self._show_controls(sampling=not self._imported)

    def _show_controls(self, sampling: bool) -> None:
        window = self._window
        window.side.setCurrentWidget(window.setup if sampling else self.form)
        window.toolbar.show_pace(sampling)
        for action in (window.menus["&Run"].menuAction(), *(window.commands[key] for key in SAMPLING)):
            action.setVisible(sampling)
        (window.scatter if sampling else window.summary).setFocus()  # or a hidden control's neighbour would get it


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
