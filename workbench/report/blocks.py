"""The pieces that a report is stacked from. Text is only ever drawn, never read as markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter, QTextLayout, QTextOption

from workbench.pictures import printable
from workbench.report.contents import WIDTH
from workbench.theme import LIGHT

_LONGEST = 4000  # characters in a paragraph


@dataclass(frozen=True)
class Block:
    height: float
    paint: Callable[[QPainter], object] = lambda painter: None  # from the origin
    leads: bool = False  # it stays on the page of the next block
    header: "Block | None" = None  # what goes above it if it begins a page

    def leading(self) -> "Block":
        return replace(self, leads=True)


@dataclass(frozen=True)
class Style:
    size: int = 12
    colour: str = LIGHT.text
    bold: bool = False
    code: bool = False

    @cached_property
    def font(self) -> QFont:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if self.code else QFont()
        font.setStyleHint(QFont.StyleHint.Monospace if self.code else QFont.StyleHint.SansSerif)
        font.setPixelSize(self.size)
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that widths hold at any scale
        return font

    @property
    def pitch(self) -> int:
        return round(1.45 * self.size)

    def write(self, painter: QPainter, text: str, left: float = 0) -> None:
        painter.setFont(self.font)
        painter.setPen(QColor(self.colour))
        painter.drawText(QPointF(left, 1.05 * self.size), text)

    def width(self, text: str) -> float:
        return QFontMetricsF(self.font).horizontalAdvance(text)

    def cut(self, text: str, width: float) -> str:
        return QFontMetricsF(self.font).elidedText(printable(text), Qt.TextElideMode.ElideMiddle, width)

    def wrapped(self, text: str, width: float) -> Iterator[str]:
        for whole in printable(text.expandtabs(4)).split("\n"):
            paragraph = whole if len(whole) <= _LONGEST else whole[:_LONGEST] + " …"
            layout, units = QTextLayout(paragraph, self.font), paragraph.encode("utf-16-le")
            option = QTextOption()
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(option)
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                yield units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())].decode("utf-16-le")
            layout.endLayout()


BODY, MUTED, SMALL = Style(), Style(colour=LIGHT.muted), Style(10, LIGHT.muted)


def paragraph(text: str, style: Style = BODY, left: float = 0) -> list[Block]:
    """A block for each line, so that a page may end between any two."""
    lines = style.wrapped(text, WIDTH - left) if text else ()
    return [Block(style.pitch, partial(style.write, text=line, left=left)) for line in lines]


def heading(text: str) -> list[Block]:
    return [each.leading() for each in (Block(16), *paragraph(text, Style(14, bold=True)), rule(), Block(6))]


def rule() -> Block:
    return Block(1, lambda painter: painter.fillRect(QRectF(0, 0, WIDTH, 0.6), QColor(LIGHT.border)))


def overlaid(*blocks: Block) -> Block:
    return Block(max(each.height for each in blocks), lambda painter: [each.paint(painter) for each in blocks])


def labelled(label: str, text: str, style: Style = BODY) -> list[Block]:
    first, *rest = paragraph(text or " ", style, left=128)
    return [overlaid(*paragraph(label, MUTED), first), *rest, Block(3)]


def stack(blocks: Sequence[Block], painter: QPainter) -> None:
    painter.save()
    for block in blocks:
        block.paint(painter)
        painter.translate(0, block.height)
    painter.restore()
