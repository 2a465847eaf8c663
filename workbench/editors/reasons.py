"""A list of choices in which each one that is greyed out says why."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem

REASON = Qt.ItemDataRole.UserRole + 1

Index = QModelIndex | QPersistentModelIndex

_WIDTH = 420  # pixels
_INDENT = 16


class _Reasons(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_WIDTH, option.fontMetrics.height() + 8 + _reason_height(option, index))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        below, title = _reason_height(option, index), QStyleOptionViewItem(option)
        title.rect = option.rect.adjusted(0, 0, 0, -below)
        super().paint(painter, title, index)
        painter.save()
        painter.setFont(_small(option.font))
        painter.setPen(option.palette.placeholderText().color())
        place = QRect(option.rect.left() + _INDENT, title.rect.bottom() - 3, _WIDTH - 2 * _INDENT, below)
        painter.drawText(place, Qt.TextFlag.TextWordWrap, index.data(REASON) or "")
        painter.restore()


def _small(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(0.88 * font.pointSizeF())
    return small


def _reason_height(option: QStyleOptionViewItem, index: Index) -> int:
    reason, room = index.data(REASON), QRect(0, 0, _WIDTH - 2 * _INDENT, 0)
    metrics = QFontMetrics(_small(option.font))
    return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, reason).height() if reason else 0


def explain_disabled(choice: QComboBox) -> None:
    """An item's reason is its data under `REASON`."""
    choice.setItemDelegate(_Reasons(choice))
    choice.view().setMinimumWidth(_WIDTH)
