"""A message above the panels, which waits for its answer without stopping anything."""

from PySide6.QtWidgets import QMainWindow, QPushButton, QSizePolicy, QToolBar

from workbench.editors.labels import Line
from workbench.files.dialogs import Choices


class Notice(QToolBar):
    def __init__(self, window: QMainWindow, name: str, choices: Choices) -> None:
        super().__init__(name, window, movable=False)
        self.setObjectName(name)
        self.setProperty("notice", True)
        self.toggleViewAction().setVisible(False)
        self.message = Line()
        self.message.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.addWidget(self.message)
        self.buttons = {text.replace("&", ""): QPushButton(text) for text in choices}
        for button, action in zip(self.buttons.values(), choices.values(), strict=True):
            button.clicked.connect(lambda *, action=action: action())
            self.addWidget(button)
        window.addToolBarBreak()
        window.addToolBar(self)
        self.hide()

    def say(self, message: str) -> None:
        """It is hidden while it has nothing to say."""
        self.message.say(message)
        self.setVisible(bool(message))
