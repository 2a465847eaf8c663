"""An editor for typed notation: it colours the text, grows with it, and marks an error in place."""

import re

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QResizeEvent,
    QShowEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from samplers.errors import InputError, Place
from workbench.editors import boxes
from workbench.editors.labels import Text, tooltip
from workbench.theme import LIGHT, Theme, blend

_MOST_LINES = 14
_COLOURED = (  # later rules paint over earlier ones
    (r"(?<![\w.])(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", "good"),
    (r"[^\W\d][\w.]*(?=\s*\()|\b(in|model)\b", "accent"),
    (r"~|^\s*[\w.\[\], ]+\K<-", "warning"),
    (r"#.*", "muted"),
)


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.theme = LIGHT
        unicode = QRegularExpression.PatternOption.UseUnicodePropertiesOption
        self._rules = [(QRegularExpression(pattern, unicode), colour) for pattern, colour in _COLOURED]

    def highlightBlock(self, text: str) -> None:
        for pattern, colour in self._rules:
            matches = pattern.globalMatch(text)
            while matches.hasNext():
                match = matches.next()
                self.setFormat(match.capturedStart(), match.capturedLength(), QColor(getattr(self.theme, colour)))


class CodeEditor(QWidget):
    typed = Signal()  # by the user, and not by `show_text`

    def __init__(self, name: str, example: str, tip: str) -> None:
        super().__init__()
        self.box = QPlainTextEdit(tabChangesFocus=True, placeholderText=example)
        self.box.setAccessibleName(name)
        self.box.setToolTip(tooltip(tip))
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.box.setFont(font)
        self.box.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.problem = Text(tone="problem")
        self._highlighter = Highlighter(self.box.document())
        self._known = ""
        self.half_typed = ""  # the name that the last key added a letter to, or took one from
        boxes.column(self, self.box, self.problem)
        self.setFocusProxy(self.box)
        self.box.textChanged.connect(self._changed)
        self.box.textChanged.connect(self._fit)
        self._fit()

    @property
    def text(self) -> str:
        return self.box.toPlainText()

    def show_text(self, text: str) -> None:
        """The change can be undone like a typed one."""
        if text != self.text:
            self._known, cursor = text, QTextCursor(self.box.document())
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)

    def show_error(self, error: InputError | None) -> None:
        self.problem.say(error.cause if error else "")
        self.box.setExtraSelections([self._mark(error.place)] if error and error.place else [])

    def set_theme(self, theme: Theme) -> None:
        self._highlighter.theme = theme
        self._highlighter.rehighlight()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()

    def _mark(self, place: Place) -> QTextEdit.ExtraSelection:
        """An error past the end of the text, such as a missing bracket, marks the last character."""
        text, theme = self.text, self._highlighter.theme
        lines = [0, *(match.end() for match in re.finditer("\n", text))]
        start = max(0, min(lines[min(place.line, len(lines)) - 1] + place.column - 1, len(text.rstrip()) - 1))
        first, last = (len(text[:end].encode("utf-16-le")) // 2 for end in (start, start + max(place.length, 1)))
        cursor, look, mark = QTextCursor(self.box.document()), QTextCharFormat(), QTextEdit.ExtraSelection()
        cursor.setPosition(first)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(theme.error))
        look.setBackground(QColor(blend(theme.base, theme.error, 0.22)))
        mark.cursor, mark.format = cursor, look
        return mark

    def _changed(self) -> None:
        if self.text != self._known:  # recolouring counts as a change too
            cursor, one_key = self.box.textCursor(), abs(len(self.text) - len(self._known)) == 1
            name = re.search(r"(?<![\w.])[^\W\d][\w.]*$", cursor.block().text()[: cursor.positionInBlock()])
            self._known, self.half_typed = self.text, name[0] if name and one_key else ""
            self.typed.emit()

    def _fit(self) -> None:
        document, policy = self.box.document(), Qt.ScrollBarPolicy
        blocks = [*map(document.findBlockByNumber, range(min(document.blockCount(), _MOST_LINES + 1)))]
        for block in blocks:
            document.documentLayout().blockBoundingRect(block)  # wraps it; Qt would wait until it is in sight
        lines = sum(block.lineCount() for block in blocks)
        self.box.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
        )
        self.box.setFixedHeight(min(max(lines, 2), _MOST_LINES) * self.box.fontMetrics().lineSpacing() + 12)
