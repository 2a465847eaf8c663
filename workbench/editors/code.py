"""Editors for typed notation, which colour the text and mark an error in place."""

import re
from collections.abc import Callable

from PySide6.QtCore import QMimeData, QRegularExpression, Qt, Signal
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
    (r"~|(?<=[\w\]) \t])<-", "warning"),
    (r"#.*|/\*.*?\*/", "muted"),
)


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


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
        self._grey_long_comment(text)

    def _grey_long_comment(self, text: str) -> None:
        """The state of a line is whether it ends inside a /* comment."""
        inside = self.previousBlockState() == 1
        closed = text.find("*/") + 2 if inside and "*/" in text else 0
        rest = re.sub(r"/\*.*?\*/|#.*", lambda found: " " * len(found[0]), text[closed:])
        opened = 0 if inside and not closed else closed + rest.find("/*") if "/*" in rest else None
        for start, stop in (0, closed), (len(text) if opened is None else opened, len(text)):
            self.setFormat(_units(text[:start]), _units(text[start:stop]), QColor(self.theme.muted))
        self.setCurrentBlockState(int(opened is not None))


class CodeBox(QPlainTextEdit):
    typed = Signal()  # by the user, and not by `show_text`

    def __init__(self, name: str, example: str) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=example)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.highlighter = Highlighter(self.document())
        self.text = ""  # as it was given or typed; Qt would respell its line ends and non-breaking spaces
        self.half_typed = ""  # the name that the last key added a letter to, or took one from
        self.divert: Callable[[str], bool] = lambda pasted: False  # whether it has been taken elsewhere
        self._plain: str | None = ""  # None while a text is being put in
        self.textChanged.connect(self._changed)

    def show_text(self, text: str, afresh: bool = False) -> None:
        """The change can be undone like a typed one, unless it is made `afresh`."""
        if text != self.text or afresh:
            self._plain, scrolled, cursor = None, self.verticalScrollBar().value(), QTextCursor(self.document())
            cursor.select(QTextCursor.SelectionType.Document)
            self.setPlainText(text) if afresh else cursor.insertText(text)
            self.verticalScrollBar().setValue(0 if afresh else scrolled)
            self.text, self._plain = text, self.toPlainText()

    def mark(self, place: Place | None) -> None:
        self.setExtraSelections([self._mark(place)] if place else [])

    def set_theme(self, theme: Theme) -> None:
        self.highlighter.theme = theme
        self.highlighter.rehighlight()

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self.divert(source.text()):
            super().insertFromMimeData(source)

    def _mark(self, place: Place) -> QTextEdit.ExtraSelection:
        """An error past the end of the text, such as a missing bracket, marks the last character."""
        text, theme = self.toPlainText(), self.highlighter.theme
        lines = [0, *(match.end() for match in re.finditer("\n", text))]
        start = max(0, min(lines[min(place.line, len(lines)) - 1] + place.column - 1, len(text.rstrip()) - 1))
        first, last = (_units(text[:end]) for end in (start, start + max(place.length, 1)))
        cursor, look, mark = QTextCursor(self.document()), QTextCharFormat(), QTextEdit.ExtraSelection()
        cursor.setPosition(first)
        cursor.setPosition(min(last, self.document().characterCount() - 1), QTextCursor.MoveMode.KeepAnchor)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(theme.error))
        look.setBackground(QColor(blend(theme.base, theme.error, 0.22)))
        mark.cursor, mark.format = cursor, look
        return mark

    def _changed(self) -> None:
        if self._plain is not None and (plain := self.toPlainText()) != self._plain:  # recolouring is a change too
            cursor, one_key = self.textCursor(), abs(len(plain) - len(self._plain)) == 1
            one_key |= len(plain) == 1  # typed over all that was there
            name = re.search(r"(?<![\w.])[^\W\d][\w.]*$", cursor.block().text()[: cursor.positionInBlock()])
            self.text, self._plain, self.half_typed = plain, plain, name[0] if name and one_key else ""
            self.typed.emit()


class CodeEditor(QWidget):
    """A box that grows with its text, and has its error beneath it."""

    def __init__(self, name: str, example: str, tip: str) -> None:
        super().__init__()
        self.box, self.problem = CodeBox(name, example), Text(tone="problem")
        self.box.setToolTip(tooltip(tip))
        self.box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.typed, self.show_text, self.set_theme = self.box.typed, self.box.show_text, self.box.set_theme
        boxes.column(self, self.box, self.problem)
        self.setFocusProxy(self.box)
        self.box.textChanged.connect(self._fit)
        self._fit()

    @property
    def text(self) -> str:
        return self.box.text

    def show_error(self, error: InputError | None) -> None:
        self.problem.say(error.cause if error else "")
        self.box.mark(error.place if error else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        document, policy = self.box.document(), Qt.ScrollBarPolicy
        blocks = [*map(document.findBlockByNumber, range(min(document.blockCount(), _MOST_LINES + 1)))]
        for block in blocks:
            document.documentLayout().blockBoundingRect(block)  # wraps it; Qt would wait until it is in sight
        lines = sum(block.lineCount() for block in blocks)
        self.box.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
        )
        height = min(max(lines, 1 if self.text else 2), _MOST_LINES) * self.box.fontMetrics().lineSpacing() + 12
        self.box.setFixedHeight(height)
