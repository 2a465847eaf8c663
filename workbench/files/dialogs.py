"""The only dialogs: for files, and for work that would be lost. None blocks, so the chains go on behind them."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Choices = Mapping[str, Callable[[], object]]  # by the text of a button
ALL_FILES = "All files (*)"


class Dialogs:
    def __init__(self, parent: QWidget, settings: QSettings) -> None:
        self._parent, self._settings = parent, settings

    def choose_files(self, title: str, kinds: Sequence[str], then: Callable[[Sequence[Path]], object]) -> None:
        """Each kind is like `PDF (*.pdf)`. All files come after them, unless they have a place among them."""
        dialog = self._file_dialog(title, [*dict.fromkeys((*kinds, ALL_FILES))])
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
        dialog.open()

    def choose_name(self, title: str, name: str, kinds: Sequence[str], then: Callable[[Path, str], object]) -> None:
        """`then` gets a path with the suffix of one of the kinds, and the chosen kind."""
        dialog = self._file_dialog(title, kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(_suffix(kinds[0]))
        dialog.selectFile(name + _suffix(kinds[0]))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_suffix(kind)))
        dialog.fileSelected.connect(lambda path: self._named(Path(path), dialog.selectedNameFilter(), kinds, then))
        dialog.open()

    def ask(self, question: str, detail: str, choices: Choices) -> None:
        """The first choice is the default. Cancel is always added."""
        box = self._box(QMessageBox.Icon.NoIcon, question, detail)
        for text, action in choices.items():
            button = box.addButton(text, QMessageBox.ButtonRole.AcceptRole)
            box.finished.connect(lambda _, button=button, action=action: box.clickedButton() is button and action())
            box.setDefaultButton(box.defaultButton() or button)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()

    def tell(self, message: str) -> None:
        self._box(QMessageBox.Icon.Warning, message, "").open()

    def _named(self, path: Path, kind: str, kinds: Sequence[str], then: Callable[[Path, str], object]) -> None:
        """Qt takes the end of a name such as rho-0.9 for a suffix, and so adds none."""
        if path.suffix.lower() not in map(_suffix, kinds):
            path = path.with_name(path.name + _suffix(kind))
            if path.exists():
                self.ask(f"{path.name} already exists.", "", {"&Replace it": lambda: then(path, kind)})
                return
        then(path, kind)

    def _file_dialog(self, title: str, kinds: Sequence[str]) -> QFileDialog:
        dialog = QFileDialog(self._parent, title, str(self._settings.value("folder", Path.cwd())))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setNameFilters(list(kinds))
        dialog.filesSelected.connect(lambda names: self._settings.setValue("folder", str(Path(names[0]).parent)))
        return dialog

    def _box(self, icon: QMessageBox.Icon, text: str, detail: str) -> QMessageBox:
        box = QMessageBox(icon, "MCMC Workbench", "", parent=self._parent)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText("\n\n".join(filter(None, (text, detail))))
        return box


def _suffix(kind: str) -> str:
    return str(re.findall(r"\*(\.\w+)", kind)[0])
