"""The list of keys and gestures."""

from html import escape

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from workbench import __version__
from workbench.editors import boxes
from workbench.window.commands import MENUS, NAME

_GESTURES = {
    "Plots": {
        "Click the scatter": "Start a chain there",
        "Drag a numbered ring": "Move that chain's start",
        "Drag the burn-in's edge": "Move the burn-in",
        "Wheel, drag": "Zoom, pan",
        "Esc": "Clear a finding's highlight",
    },
    "Chains": {
        "Click": "Follow its steps",
        "Space": "Hide or show",
        "Enter, double-click": "Retype the start",
        "Delete": "Remove",
    },
    "Summary": {"Ctrl-click, Shift+arrows": "Plot several variables", "S": "Sort by the column", "Ctrl+C": "Copy rows"},
}


def _page() -> str:
    native = QKeySequence.SequenceFormat.NativeText
    groups = _GESTURES | {
        menu: {QKeySequence(each.shortcut).toString(native): each.text for each in commands if each and each.shortcut}
        for menu, commands in MENUS.items()
    }
    rows = []
    for title, keys in groups.items():
        rows += [f"<tr><td colspan=2 style='padding-top: 10px'><b>{title.replace('&', '')}</b></td></tr>"]
        rows += [f"<tr><td>{escape(key)}</td><td>{text.replace('&', '')}</td></tr>" for key, text in keys.items()]
    return f"<table width='100%' cellpadding=2>{''.join(rows)}</table>"


class Help(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Keys and mouse – {NAME} {__version__}")
        self.browser = QTextBrowser()
        self.browser.document().setDocumentMargin(12)
        self.browser.setHtml(_page())
        boxes.column(self, self.browser)
        self.resize(460, 600)
