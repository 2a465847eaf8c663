"""The window's side of recovery: its own copy, and the offer of one that a crash left behind."""

import time
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow

from workbench.background import Background
from workbench.files import opening
from workbench.files.copies import Copy
from workbench.files.document import Document
from workbench.files.notice import Notice
from workbench.state.bench import Bench
from workbench.state.saving import as_typed

_PERIOD = 1.0  # seconds


class Recovery:
    def __init__(self, window: QMainWindow, bench: Bench, document: Document, folder: Path) -> None:
        self._bench, self._document, self._folder = bench, document, folder
        self._own, self._orphan = Copy.new(folder), Copy.orphan(folder)
        self._writer: Background[None] = Background("recovery")
        self._kept: object = None
        self._due = 0.0
        self.notice = Notice(window, "recovery", {"Rest&ore it": self._restore, "Discard it": self._discard})
        self._offer()
        bench.counted.connect(self._keep_up)

    def close(self, keep_copy: bool) -> None:
        """An offer that was not answered is made again next time."""
        self._writer.close()
        work = as_typed(self._bench, with_draws=False)() if keep_copy and self._worth_keeping else None
        self._own.keep(work, self._document.name)
        for copy in filter(None, (self._own, self._orphan)):
            copy.release()

    @property
    def _worth_keeping(self) -> bool:
        return not self._bench.files and (self._document.modified or self._document.changed)

    def _keep_up(self) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PERIOD
            self._write()

    def _write(self) -> None:
        state = (self._bench.runner.project, self._bench.slicing) if self._worth_keeping else None
        if state != self._kept:
            self._kept, work, own, name = state, as_typed(self._bench, with_draws=False), self._own, self._document.name
            self._writer.submit(lambda: own.keep(work() if state else None, name))

    def _offer(self) -> None:
        if self._orphan:
            when = datetime.fromtimestamp(self._orphan.path.stat().st_mtime).strftime("%d %B, at %H:%M")
            self.notice.say(f"{self._name} was left unsaved on {when}. Its text and settings can be restored.")
        else:
            self.notice.say("")

    @property
    def _name(self) -> str:
        return (self._orphan and self._orphan.name) or "Untitled work"

    def _restore(self) -> None:
        if self._orphan:
            job, name = partial(opening.read, [self._orphan.path], self._bench.runner.project), self._name
            self._bench.tasks.begin(
                "Restoring", job, lambda opened: self._document.restore(opened, name, self._restored)
            )

    def _restored(self) -> None:
        """The old copy goes only when there is a new one."""
        self._write()
        self._writer.take(wait=True)
        self._discard()

    def _discard(self) -> None:
        if self._orphan:
            self._orphan.keep(None)
            self._orphan.release()
            self._orphan = Copy.orphan(self._folder)
            self._offer()
