"""The widget that every plot panel is. A frame only paints the latest figure, so its cost is set by pixels alone."""

import time
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.background import Background
from workbench.plots import layout
from workbench.plots.canvas import Canvas
from workbench.plots.figure import Figure
from workbench.plots.plotter import Plotter, Request
from workbench.scene import Scene
from workbench.theme import Theme

_GRACE = 0.3  # seconds for which the old picture stays when a restart has no draws yet
_PAINT_SHARE = 0.3  # the most of the GUI thread's time that one panel spends on following the chains
_PAINT_BUDGET = 0.007  # seconds of one frame, for all panels together
_CLICK = 4  # pixels that the pointer may move in a click


class _Made(NamedTuple):
    figure: Figure
    seconds: float
    pending: bool


def _make(plotter: Plotter, request: Request) -> _Made:
    began = time.thread_time()
    figure = plotter.figure(request)
    return _Made(figure, time.thread_time() - began, figure.pending or plotter.settling)


class Panel(QWidget):
    """A subclass names its `plotter`. It may also paint handles, and let the user drag them."""

    title = ""
    explanation = ""  # how to read it, for a tooltip on its tab or title
    plotter: type[Plotter]
    has_handles = False  # only then is `scene` kept: a hidden tab must not hold an old run's draws in memory
    shows_steps = False
    period = 0.1  # while the chains only grow, the fewest seconds from one figure to the next ...
    rest = 5.0  # ... and the pause after each, as a multiple of the time that it took

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scene: Scene | None = None
        self._plotter = self.plotter()
        self._worker: Background[_Made] = Background(f"plot {self.title}")
        self._asked: tuple[object, object] = None, None  # the settings and the progress of the last request
        self._wanted: tuple[object, object] = None, None  # and of the last scene
        self._shown: object = None  # the settings of the figure on screen
        self._due = self._held_until = 0.0
        self._pending = False
        self.shown_at = 0.0  # when it last took a new figure
        self._pressed: QPointF | None = None
        self.dragged: int | None = None  # the handle in the user's hand
        self.canvas = Canvas(self, self.paint_handles)
        self.canvas.viewport().installEventFilter(self)
        self.canvas.zoomed.connect(self._zoom_changed)
        self.zoom_button = QToolButton(self, autoRaise=True)
        self.zoom_button.setObjectName("link")
        self.zoom_button.hide()
        self.zoom_button.setFont(self.canvas.small)
        self.zoom_button.clicked.connect(lambda: self.reset_view() if self._zoomed else self.take_offer())
        self.setAccessibleName(self.title)
        self.setMinimumSize(170, 120)

    @property
    def theme(self) -> Theme:
        return self.canvas.theme

    @property
    def figure(self) -> Figure:
        return self.canvas.figure

    @property
    def busy(self) -> bool:
        """Whether further calls of `show_scene` with the same scene may still change the picture."""
        return self._wanted != self._asked or self._worker.busy or self._pending

    def show_scene(self, scene: Scene, may_paint: bool = True) -> None:
        """Call this in every frame while the panel is visible, also when nothing has changed."""
        self.scene, now = scene if self.has_handles else None, time.monotonic()
        settings, _ = state = self._wanted = self._state(scene)
        if (may_paint or settings != self._shown) and (made := self._worker.take()):  # a user's change never waits
            self.canvas.show_figure(made.figure)
            self._pending, self._shown, self.shown_at = made.pending, self._asked[0], now
            self._due += self.rest * made.seconds
            self._show_zoom_button()
        if begun := any(map(len, scene.draws.chains)):
            self._held_until = now + _GRACE
        if self._worker.busy or (now < self._held_until and not begun):
            return
        if settings != self._asked[0] or (now >= self._due and (state != self._asked or self._pending)):
            self._asked, self._due = state, now + max(self.period, self.canvas.paint_seconds / _PAINT_SHARE)
            self._worker.submit(partial(_make, self._plotter, self._request(scene, self.size())))

    def put_away(self) -> None:
        """Call this while the panel is out of sight. Its scene, and a picture of raw draws, would keep a run alive."""
        if self.scene is not None:
            self._worker.take(wait=True)
            self._plotter.forget()
            self.scene, self._asked, self._wanted, self._pending = None, (None, None), (None, None), False
            self._shown = None
            self.canvas.show_figure(Figure())

    def set_theme(self, theme: Theme) -> None:
        self.canvas.set_theme(theme)

    def reset_view(self) -> None:
        """Undo the user's zooming and panning."""
        self.canvas.reset_view()

    def paint_onto(self, painter: QPainter, target: QRectF, scene: Scene) -> None:
        """Paint the finished picture of `scene`, however long that takes. The panel need not be visible.

        `target` is laid out like a panel of that many pixels, so scale the painter for a finer image.
        """
        made = self._worker.take(wait=True)
        shown, before, reserved = made.figure if made else self.figure, self.scene, self.canvas.reserved
        request = self._request(scene, target.size().toSize(), final=True)
        self.scene, self.canvas.reserved, self._asked = scene, 0, (None, None)
        painter.save()
        try:
            self.canvas.show_figure(self._plotter.figure(request), request.size)
            painter.translate(target.topLeft())
            self.canvas.paint_page(painter)
        finally:
            painter.restore()
            self.scene, self.canvas.reserved = before, reserved
            self.canvas.show_figure(shown)

    def shut_down(self) -> None:
        """End the panel's threads."""
        self._worker.close()
        self._plotter.close()

    def paint_handles(self, painter: QPainter) -> None:
        """Paint what follows the hand, and so cannot wait for a figure."""

    def handle_at(self, point: QPointF) -> int | None:
        return None

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def drag(self, handle: int, point: QPointF) -> None:
        """The user has moved `handle` to `point`."""

    def drop(self, handle: int, point: QPointF) -> None:
        """The user has moved `handle` to `point`, and let go."""

    def click(self, point: QPointF) -> None:
        """The user has clicked, and not on a handle."""

    def double_click(self) -> None:
        self.reset_view()

    def offer(self) -> str:
        """The text of a button that stands where Reset zoom would, if the panel has another view to offer."""
        return ""

    def take_offer(self) -> None:
        """The user has pressed that button."""

    def sizeHint(self) -> QSize:
        return QSize(400, 260)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.resize(self.size())
        self._place_zoom_button()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(None)
        return isinstance(event, QMouseEvent) and self._mouse(event)

    def _mouse(self, event: QMouseEvent) -> bool:
        """Handles take the mouse. Everything else goes on to the view, which zooms and pans."""
        point, kind = event.position(), event.type()
        if kind == QEvent.Type.MouseMove:
            if self._pressed is not None and (point - self._pressed).manhattanLength() > _CLICK:
                self._pressed = None
            if self.dragged is None:
                self.canvas.viewport().setCursor(self.cursor_at(point))
            elif self._pressed is None:
                self.drag(self.dragged, point)
            free = event.buttons() == Qt.MouseButton.NoButton and self.handle_at(point) is None
            self._point(point if free else None)
            return self.dragged is not None
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if kind == QEvent.Type.MouseButtonRelease:
            return self._release(point)
        self.dragged = self.handle_at(point)
        if kind == QEvent.Type.MouseButtonPress or self.dragged is not None:
            self._pressed = point
        else:
            self.double_click()
        return self.dragged is not None

    def _release(self, point: QPointF) -> bool:
        handle, still = self.dragged, self._pressed is not None
        self.dragged = self._pressed = None
        if handle is None and still:
            self.click(point)
        elif handle is not None and not still:
            self.drop(handle, point)
        self.canvas.viewport().update()
        return handle is not None

    def _point(self, point: QPointF | None) -> None:
        self.canvas.pointer = point
        self.canvas.viewport().update()

    def _zoom_changed(self) -> None:
        self._asked = None, None
        self._show_zoom_button()
        self.canvas.viewport().update()

    @property
    def _zoomed(self) -> bool:
        return any(axis.zoomed for plot in self.canvas.plots for axis in plot.axes)

    def _show_zoom_button(self) -> None:
        if (text := "Reset zoom" if self._zoomed else self.offer()) != self.zoom_button.text():
            self.zoom_button.setText(text)
            self.zoom_button.setVisible(bool(text))
            self._place_zoom_button()

    def _place_zoom_button(self) -> None:
        self.canvas.reserved = width = self.zoom_button.sizeHint().width() if self.zoom_button.text() else 0
        self.zoom_button.setGeometry(self.width() - width - 4, 1, width, layout.HEADER - 2)

    def _state(self, scene: Scene) -> tuple[object, object]:
        chains = scene.draws.chains
        identities = [(chain.number, chain.lineage) for chain in chains]
        view = scene.burn_in, scene.thin, scene.selected, scene.fit_burn_in, scene.highlight
        run = scene.truth, scene.planned, scene.can_start, scene.exact, scene.pinned, scene.draws.missed
        followed = scene.followed if self.shows_steps else None
        return (identities, view, run, self.theme, self.size()), ([len(chain) for chain in chains], followed)

    def _request(self, scene: Scene, size: QSize, final: bool = False) -> Request:
        zooms = {plot.chart.key: plot.zoom for plot in self.canvas.plots}
        return Request(scene, self.theme, (size.width(), size.height()), zooms, final)


def show_in_turn(panels: Iterable[Panel], scene: Scene) -> None:
    """New figures that would overrun this frame wait for the next, the longest waiting going first."""
    spent = 0.0
    for panel in sorted(panels, key=lambda panel: panel.shown_at):
        before, cost = panel.shown_at, panel.canvas.paint_seconds
        panel.show_scene(scene, may_paint=not spent or spent + cost <= _PAINT_BUDGET)
        spent += cost * (panel.shown_at != before)
