"""Text on screen. It is always plain, because names come from users' files."""

import html
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

Tone = Literal["", "muted", "good", "warning", "error", "problem", "heading"]


def tooltip(text: str) -> str:
    """Qt would read markup in it, and would not wrap it without any."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


class Text(QLabel):
    """A paragraph that takes no room while it is empty. The window's style sheet colours it by its tone."""

    def __init__(self, text: str = "", tone: Tone = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("tone", tone)
        self.setMinimumWidth(40)
        if not text:
            self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        if tone is not None and tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)


class Line(Text):
    """One line, cut short if need be, whose changes move nothing else. Its tooltip has the whole text."""

    def __init__(self, tone: Tone = "") -> None:
        super().__init__(" ", tone)
        self.setWordWrap(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str, tone: Tone | None = None) -> None:
        if text != self.text() or tone not in (None, self.property("tone")):
            super().say(text or " ", tone)
            self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, rect.width())
        with QPainter(self) as painter:
            painter.drawText(rect, self.alignment() | Qt.TextFlag.TextSingleLine, text)
