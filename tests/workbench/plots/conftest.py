import gc
import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from samplers.draws import Chain, Draws, Sampling
from workbench.scene import Scene


@pytest.fixture(autouse=True)
def no_collection_on_workers():
    """As in the application: a collection on a panel's thread could destroy a Qt object there."""
    enabled = gc.isenabled()
    gc.disable()
    yield
    if enabled:
        gc.collect(0)
        gc.enable()


@pytest.fixture
def normal():
    """(chains, rows) -> standard normal values of two variables."""
    return lambda chains, rows: np.random.default_rng(1).normal(size=(chains, 2, rows))


@pytest.fixture
def scene_of():
    def make(values, names=("x", "y"), starts=None, warmup=0, **settings):
        samplings = [Sampling(start) for start in starts] if starts else [None] * len(values)
        chains = tuple(
            Chain(index + 1, np.asarray(rows, float), warmup, sampling=samplings[index])
            for index, rows in enumerate(values)
        )
        return Scene(Draws(names, chains), **{"selected": names[:2], **settings})

    return make


class User:
    """Opens panels, feeds them as the window's timer does, and works the mouse."""

    def __init__(self, qtbot):
        self.qtbot, self.panels = qtbot, []

    def open(self, kind, scene, size=(560, 400)):
        panel = kind()
        self.panels.append(panel)
        self.qtbot.addWidget(panel)
        panel.resize(*size)
        panel.show()
        self.show(panel, scene)
        return panel

    def show(self, panel, scene=None):
        scene, deadline = scene or panel.scene, time.monotonic() + 120
        panel.show_scene(scene)
        while panel.busy:
            assert time.monotonic() < deadline
            self.qtbot.wait(1)
            panel.show_scene(scene)
        panel.grab()

    def at(self, panel, x, y, chart=0):
        return panel.canvas.plots[chart].frame.point(x, y).toPoint()

    def click(self, panel, point):
        self.qtbot.mouseClick(panel.canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)

    def move(self, panel, point):
        self.qtbot.wait(15)  # pyqtgraph passes over moves that follow one another closely
        self.qtbot.mouseMove(panel.canvas.viewport(), point)

    def drag(self, panel, start, end):
        self.qtbot.mousePress(panel.canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
        for point in (start + end) / 2, end:
            self.move(panel, point)
        self.qtbot.mouseRelease(panel.canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)

    def wheel(self, panel, point, notches):
        viewport = panel.canvas.viewport()
        places = QPointF(point), QPointF(viewport.mapToGlobal(point)), QPoint(), QPoint(0, 120 * notches)
        keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(viewport, QWheelEvent(*places, *keys, Qt.ScrollPhase.NoScrollPhase, False))
        self.show(panel)


@pytest.fixture
def user(qtbot):
    user = User(qtbot)
    yield user
    for panel in user.panels:
        panel.shut_down()
