"""A fault in the program is shown, and the window carries on, so that the draws can still be exported."""

import sys
import threading
import traceback
from types import TracebackType

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QMainWindow

from workbench.files.notice import Notice


class FaultBar(Notice):
    _caught = Signal(str, str)  # from any thread

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window, "fault", {"Copy details": lambda: self._copy(), "Dismiss": lambda: self.say("")})
        self._reports: list[str] = []
        self._caught.connect(self._show)

    def catch_everything(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda raised: self.report(raised.exc_type, raised.exc_value, raised.exc_traceback)

    def report(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        self._caught.emit(f"{kind.__name__}: {error}"[:200], "".join(traceback.format_exception(kind, error, trace)))

    def _show(self, summary: str, details: str) -> None:
        if details not in self._reports:  # a fault in painting would come sixty times a second
            self._reports = [*self._reports[-19:], details]
            print(details, file=sys.stderr)
            self.say(f"Something went wrong in the program; the draws can still be exported. {summary}")

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(self._reports))
