"""An editor for a text of many lines: it numbers them, keeps their indentation, and may remark on each."""

import re
from collections.abc import Callable, Iterator

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from samplers.errors import Place
from workbench.editors.code import CodeBox
from workbench.theme import blend

_TAB = 2  # characters; WinBUGS documents indent by many tabs


class Gutter(QWidget):
    def __init__(self, listing: "Listing") -> None:
        super().__init__(listing)
        self._listing = listing

    def paintEvent(self, event: QPaintEvent) -> None:
        listing, theme = self._listing, self._listing.highlighter.theme
        with QPainter(self) as painter:
            painter.setFont(listing.font())
            painter.fillRect(self.rect(), QColor(blend(theme.base, theme.window, 0.6)))
            for block, area in listing.blocks_in_sight():
                number, row = (
                    block.blockNumber() + listing.first_line,
                    QRectF(0, area.top(), self.width(), area.height()),
                )
                ink = theme.text if block == listing.textCursor().block() else blend(theme.base, theme.muted, 0.75)
                if number == listing.faulty_line:
                    painter.fillRect(row, QColor(theme.error))
                painter.setPen(QColor(theme.base if number == listing.faulty_line else ink))
                painter.drawText(row.adjusted(0, 0, -5, 0), Qt.AlignmentFlag.AlignRight, str(number))


class Listing(CodeBox):
    """Tab indents, except when it is on its way through the window, or after Esc."""

    def __init__(self, name: str, example: str, remark: Callable[[str], str] = lambda line: "") -> None:
        super().__init__(name, example)
        self.first_line, self.faulty_line = 1, 0  # the text may be an excerpt
        self._remark, self._gutter = remark, Gutter(self)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * _TAB))
        self.blockCountChanged.connect(self._fit_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())

    def mark(self, place: Place | None) -> None:
        """`place` counts lines as the gutter does."""
        super().mark(place and Place(place.source, place.line - self.first_line + 1, place.column, place.length))
        marked = self.extraSelections()
        self.faulty_line = marked[0].cursor.blockNumber() + self.first_line if marked else 0
        self._fit_gutter()

    def go_to_mark(self) -> None:
        """A word is selected, to be typed over. Anything else is more likely to want something added."""
        for marked in self.extraSelections():
            cursor = QTextCursor(marked.cursor)
            if not re.fullmatch(r"[^\W\d][\w.]*", cursor.selectedText()):
                cursor.setPosition(cursor.selectionStart())
            self.setTextCursor(cursor)
            self.centerCursor()
        self.setFocus()

    def blocks_in_sight(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        block = self.firstVisibleBlock()
        while block.isValid():
            area = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if area.top() > self.height():
                return
            yield block, area
            block = block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme, metrics = self.highlighter.theme, self.fontMetrics()
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(theme.muted))
            for block, area in self.blocks_in_sight():
                if (remark := self._remark(block.text())) and block.layout().lineCount():
                    end = block.layout().lineAt(block.layout().lineCount() - 1).naturalTextRect()
                    width = metrics.horizontalAdvance(remark) + 8
                    chip = QRectF(
                        min(end.right() + 14, area.right() - width), area.top() + end.top(), width, end.height()
                    )
                    if chip.left() > end.right() + 2:
                        painter.fillRect(chip.adjusted(0, 1, 0, -1), QColor(blend(theme.base, theme.accent, 0.1)))
                        painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, remark)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.setTabChangesFocus(event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.isReadOnly():
            cursor = self.textCursor()
            self.insertPlainText("\n" + re.split(r"\S", cursor.block().text()[: cursor.positionInBlock()])[0])
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)
        if event.text():
            self.setTabChangesFocus(event.key() == Qt.Key.Key_Escape)

    def _fit_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance(f"{self.first_line + self.blockCount():02}") + 11
        if width != self.viewportMargins().left():
            self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())
        self._gutter.update()
