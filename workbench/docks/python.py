"""Choosing a Python log density. The file is read to list its functions, and is run only by the button."""

import ast
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from samplers.running.monitors import split_monitors
from samplers.targets.source import Source
from workbench.docks.forms import ChooseFiles, Form
from workbench.editors.fields import Choice
from workbench.editors.labels import Text, tooltip
from workbench.state.runner import Runner


def functions_in(path: Path) -> list[str]:
    """The likeliest first. If the file can't be read, running it will say why."""
    try:
        tree = ast.parse(path.read_bytes() if path.is_file() else b"")  # a project may name a pipe or a device
        names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    except (OSError, SyntaxError, ValueError):
        return []
    return sorted(names, key=lambda name: "log" in name.lower())[::-1]


class PythonForm(QWidget):
    def __init__(self, runner: Runner, choose_files: ChooseFiles) -> None:
        super().__init__()
        self._runner, self._path = runner, ""
        self.file = QPushButton("Choose…")
        self.file.setMinimumWidth(60)
        self.function = Choice("Function", "It takes one NumPy vector, and returns the log density there.")
        self.function.setEditable(True)
        self.variables = QLineEdit(placeholderText="x, y")
        self.variables.setAccessibleName("Variables")
        self.variables.setToolTip(tooltip("A name for each element of the function's vector, in order."))
        self.load = QPushButton("Run the file")
        self.load.setEnabled(False)
        self.load.setToolTip(tooltip("Runs the file as Python code, and samples. Press again after editing it."))
        self.problem = Text(tone="problem")
        form = Form(self)
        form.add("File", self.file)
        form.add("Function", self.function)
        form.add("Variables", self.variables)
        form.add("", self.load)
        form.addRow(self.problem)
        self.setFocusProxy(self.file)
        self.file.clicked.connect(lambda: choose_files("Choose a Python file", ["Python (*.py)"], self._chosen))
        self.load.clicked.connect(self._load)
        self.variables.returnPressed.connect(self.load.click)

    def show_source(self, source: Source) -> None:
        if source.python:
            path, _, function = source.python.rpartition(":")
            self._show_file(path)
            self.function.setCurrentText(function)
            self.variables.setText(", ".join(source.variables))

    def _chosen(self, paths: Sequence[Path]) -> None:
        self._show_file(str(paths[0]))
        self.variables.setFocus()

    def _show_file(self, path: str) -> None:
        self._path = path
        self.file.setText(Path(path).name.replace("&", "&&"))
        self.file.setToolTip(tooltip(path))
        self.function.clear()
        self.function.addItems(functions_in(Path(path)))
        self.load.setEnabled(True)

    def _load(self) -> None:
        text = self.variables.text()
        names = split_monitors(text) if "," in text else tuple(text.split())
        if not names or len(set(names)) < len(names):
            self.problem.say("Give each element of the function's vector a name of its own, such as x, y.")
            return
        self.problem.say("")
        source = Source(python=f"{self._path}:{self.function.currentText().strip()}", variables=names)
        self._runner.type_source(source, reload=True)
