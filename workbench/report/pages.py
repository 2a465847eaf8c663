"""Laying a report out, on A4 pages or as one tall picture."""

import math
from collections.abc import Iterator
from datetime import date
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter
from shiboken6 import delete

from samplers.diagnostics import Verdict
from workbench import __version__
from workbench.pictures import Picture
from workbench.report.blocks import MUTED, SMALL, Block, Style, heading, labelled, paragraph, stack
from workbench.report.contents import WIDTH, Plot, Report
from workbench.report.table import table
from workbench.theme import LIGHT

_A4 = QSize(794, 1123)
_MARGIN = (_A4.width() - WIDTH) // 2
_ROOM = _A4.height() - 2 * _MARGIN - 10
_SHORT_TABLE = 40  # rows; a longer one goes after the plots
_MOST_LINES = {True: 1000, False: 80}  # of a model: on pages, and in one image
_COLOURS = {"problems": LIGHT.warning, "no-problems-found": LIGHT.good, "too-early": LIGHT.muted}


def compose(report: Report) -> Picture:
    blocks = [*_blocks(report)]
    if not report.paged:
        size = QSize(_A4.width(), math.ceil(sum(block.height for block in blocks)) + 2 * _MARGIN)
        return Picture(report.title, size, [partial(_paint_page, blocks, size, "", "")])
    pages = _paginated(blocks)
    numbers = [f"Page {number} of {len(pages)}" for number in range(1, len(pages) + 1)]
    painters = [partial(_paint_page, page, _A4, report.title, text) for page, text in zip(pages, numbers, strict=True)]
    return Picture(report.title, _A4, painters)


def _blocks(report: Report) -> Iterator[Block]:
    yield from paragraph(report.title, Style(21, bold=True))
    yield from paragraph(f"MCMC Workbench {__version__} · {date.today().isoformat()}", SMALL)
    yield from heading("Target") if report.texts else ()
    for label, text in report.texts:
        lines, most = text.split("\n"), _MOST_LINES[report.paged]
        rest = [f"… and {len(lines) - most:,} more lines"] * (len(lines) > most)
        yield from labelled(label, "\n".join(lines[:most] + rest), Style(11, code=True))
    yield from heading("Settings")
    for label, text in report.settings:
        yield from labelled(label, text)
    yield from heading("Verdict")
    yield from _verdict(report.summary.verdict)
    summary = [*heading("Summary"), *table(report.rows), Block(6), *paragraph(" ".join(report.notes), SMALL)]
    above = [*heading("Plots"), *paragraph(report.plot_note, SMALL), Block(18, partial(_paint_key, report.chains))]
    plots = [*(each.leading() for each in above), *_plots(report.plots)]
    yield from summary + plots if len(report.rows) <= _SHORT_TABLE else plots + summary


def _verdict(verdict: Verdict) -> Iterator[Block]:
    yield from (each.leading() for each in paragraph(verdict.headline, Style(13, _COLOURS[verdict.status], bold=True)))
    for finding in verdict.findings:
        yield from (each.leading() for each in (Block(6), *paragraph(finding.title, Style(bold=True))))
        yield from paragraph(finding.message) + paragraph(finding.advice, MUTED)
    yield Block(4)
    yield from paragraph(verdict.detail, MUTED)


def _plots(groups: list[list[Plot]]) -> Iterator[Block]:
    for group in groups:
        for plot in group:
            yield from (each.leading() for each in (Block(3), *paragraph(plot.panel.title, Style(11, bold=True))))
            yield Block(plot.size[1], partial(_paint_plot, plot), leads=plot is not group[-1] and len(groups) > 2)


def _paint_key(chains: list[int], painter: QPainter) -> None:
    """With more chains than colours, the colours repeat."""
    left = 0.0
    for number in chains[: len(LIGHT.chains)]:
        painter.fillRect(QRectF(left, 5, 14, 4), QColor(LIGHT.chain_colour(number)))
        SMALL.write(painter, f"chain {number}", left + 18)
        left += SMALL.width(f"chain {number}") + 32
    SMALL.write(painter, "and so on" * (len(chains) > len(LIGHT.chains)), left)


def _paint_plot(plot: Plot, painter: QPainter) -> None:
    panel = plot.panel()
    panel.scene = plot.scene
    panel.canvas.show_figure(plot.figure, plot.size)
    painter.save()
    panel.canvas.paint_page(painter)
    painter.restore()
    panel.shut_down()
    delete(panel)


def _paginated(blocks: list[Block]) -> list[list[Block]]:
    pages: list[list[Block]] = [[]]
    together: list[Block] = []
    for block in blocks:
        together.append(block)
        if block.leads and block is not blocks[-1]:
            continue
        if pages[-1] and sum(each.height for each in pages[-1] + together) > _ROOM:
            pages.append([together[0].header] if together[0].header else [])
        pages[-1] += together
        together = []
    return pages


def _paint_page(blocks: list[Block], size: QSize, title: str, number: str, painter: QPainter) -> None:
    painter.save()
    painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(LIGHT.base))
    painter.translate(_MARGIN, _MARGIN)
    stack(blocks, painter)
    painter.translate(0, _ROOM + 20)
    SMALL.write(painter, SMALL.cut(title, 0.75 * WIDTH))
    SMALL.write(painter, number, WIDTH - SMALL.width(number))
    painter.restore()
