"""The summary table of a report."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from samplers.diagnostics import ALL_COLUMNS, Statistics, cell, doubt
from workbench.report.blocks import Block, Style, rule, stack
from workbench.report.contents import WIDTH
from workbench.theme import LIGHT

_ORDER = "mean", "sd", "q2_5", "q5", "q50", "q95", "q97_5", "mcse_mean", "ess_bulk", "ess_tail", "rhat"
_COLUMNS = sorted(ALL_COLUMNS, key=lambda column: _ORDER.index(column.key))
_GAP = 10
_NAME = 170  # pixels that names may claim before the numbers get smaller


def table(rows: Mapping[str, Statistics]) -> list[Block]:
    headings = [column.heading for column in _COLUMNS]
    cells = {name: [cell(row, column.key) for column in _COLUMNS] for name, row in rows.items()}
    longest = [max(column, key=len) for column in zip(headings, *cells.values(), strict=True)]
    name_width = min(max(map(Style(11).width, ["variable", *rows])) + 16, _NAME)
    needed = sum(Style(11).width(text) + _GAP for text in longest)
    style = Style(max(4, min(11, int(11 * (WIDTH - name_width) / needed))))
    widths = np.array([style.width(text) + _GAP * style.size / 11 for text in longest])
    widths += min((WIDTH - name_width - widths.sum()) / len(widths), 18)
    rights = (WIDTH - 8 - widths.sum() + widths.cumsum()).tolist()
    line = partial(_line, rights=rights, room=WIDTH - widths.sum() - 12)
    top = [line("variable", headings, [False] * len(headings), Style(style.size, LIGHT.muted), False), rule()]
    header = Block(sum(each.height for each in top), partial(stack, top), leads=True)
    lines = (
        line(name, cells[name], [bool(doubt(row, column.key)) for column in _COLUMNS], style, place % 2 == 1)
        for place, (name, row) in enumerate(rows.items())
    )
    return [header, *(Block(each.height, each.paint, header=header) for each in lines)]


def _line(
    name: str,
    cells: Sequence[str],
    doubts: Sequence[bool],
    style: Style,
    shaded: bool,
    rights: list[float],
    room: float,
) -> Block:
    def paint(painter: QPainter) -> None:
        if shaded:
            painter.fillRect(QRectF(0, 0, WIDTH, style.pitch), QColor(LIGHT.window))
        style.write(painter, style.cut(name, room), 3)
        for text, doubtful, right in zip(cells, doubts, rights, strict=True):
            ink = Style(style.size, LIGHT.warning) if doubtful else style
            ink.write(painter, text + "!" * doubtful, right - style.width(text))

    return Block(style.pitch, paint)
