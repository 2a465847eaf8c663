"""The menu of recent files. Files that were opened together stay together."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from samplers.formats.checking import checked
from workbench.editors.labels import tooltip
from workbench.files.opening import named

_MOST = 9


class RecentMenu(QMenu):
    def __init__(self, parent: QWidget, settings: QSettings, open_files: Callable[[Sequence[Path]], None]) -> None:
        super().__init__("Open &recent", parent, toolTipsVisible=True)
        self._settings, self._open = settings, open_files
        self.aboutToShow.connect(self._fill)

    def remember(self, paths: Sequence[Path]) -> None:
        entry = [str(path.absolute()) for path in paths]
        self._store([entry, *(other for other in self._entries() if other != entry)][:_MOST])

    def latest(self) -> list[Path]:
        return [Path(name) for entry in self._entries()[:1] for name in entry]

    def _entries(self) -> list[list[str]]:
        self._settings.sync()  # another window may have added some
        with suppress(ValueError):
            return [*filter(None, checked(json.loads(str(self._settings.value("recent"))), list[list[str]]))]
        return []

    def _store(self, entries: list[list[str]]) -> None:
        self._settings.setValue("recent", json.dumps(entries))
        self._settings.sync()

    def _fill(self) -> None:
        self.clear()
        entries = [[Path(name) for name in entry] for entry in self._entries()]
        for number, paths in enumerate(entries, 1):
            action = self.addAction(f"&{number}  " + f"{named(paths)}, in {paths[0].parent.name}".replace("&", "&&"))
            action.setToolTip(tooltip("\n".join(map(str, paths[:8]))))
            action.triggered.connect(lambda *, paths=paths: self._open(paths))
        self.addSeparator()
        last = self.addAction("&Clear this list" if entries else "Nothing yet")
        last.setEnabled(bool(entries))
        last.triggered.connect(lambda: self._store([]))
