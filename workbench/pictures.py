"""Turning painted pages into PDF, SVG or PNG. Panels and the report both leave through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPagedPaintDevice, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

_DPI = 96
_FINENESS = 2  # pixels of an image to each one of the layout


@dataclass(frozen=True)
class Picture:
    """Only a PDF can have more than one page."""

    title: str
    size: QSize
    pages: Sequence[Callable[[QPainter], None]]

    def image(self) -> QImage:
        image = QImage(self.size * _FINENESS, QImage.Format.Format_RGB32)
        self._paint(image, _FINENESS)
        for set_density in (image.setDotsPerMeterX, image.setDotsPerMeterY):
            set_density(round(_DPI * _FINENESS / 0.0254))
        return image

    def encoded(self, suffix: str) -> bytes:
        """Qt does not report a failed write, so it writes to memory only."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        {".pdf": self._as_pdf, ".svg": self._as_svg, ".png": self._as_png}[suffix.lower()](buffer)
        return bytes(buffer.data().data())

    def _as_png(self, buffer: QBuffer) -> None:
        self.image().save(buffer, "PNG")  # type: ignore[call-overload]

    def _as_svg(self, buffer: QBuffer) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
        generator.setOutputDevice(buffer)
        generator.setTitle(printable(self.title))
        generator.setDescription("")
        generator.setResolution(_DPI)
        generator.setSize(self.size)
        generator.setViewBox(QRect(0, 0, self.size.width(), self.size.height()))
        self._paint(generator)

    def _as_pdf(self, buffer: QBuffer) -> None:
        writer = QPdfWriter(buffer)
        writer.setTitle(self.title)
        writer.setCreator("MCMC Workbench")
        writer.setResolution(_DPI)
        writer.setPageSize(QPageSize(QSizeF(self.size) * 72 / _DPI, QPageSize.Unit.Point))
        writer.setPageMargins(QMarginsF())
        self._paint(writer)

    def _paint(self, device: QPaintDevice, scale: int = 1) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.scale(scale, scale)
            for number, page in enumerate(self.pages):
                if number and isinstance(device, QPagedPaintDevice):
                    device.newPage()
                page(painter)


def printable(text: str) -> str:
    """Control characters would make an SVG file invalid."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\n" else " " for c in text)
