"""What every panel must do."""

import threading
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from samplers.draws import LOG_WEIGHT
from workbench.panels import TABS
from workbench.panels.autocorrelation import AutocorrelationPanel
from workbench.panels.scatter import ScatterPanel
from workbench.panels.trace import TracePanel
from workbench.plots.panel import show_in_turn
from workbench.scene import Highlight
from workbench.theme import DARK, LIGHT

every_panel = pytest.mark.parametrize("kind", [TracePanel, ScatterPanel, AutocorrelationPanel, *TABS])


def has_colour(image, colour):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    return bool((abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=1) < 60).any())


def exported(panel, scene, scale=2):
    image = QImage(int(600 * scale), int(400 * scale), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        panel.paint_onto(painter, QRectF(0, 0, 600, 400), scene)
    return image


@every_panel
def test_awkward_draws_are_painted_without_an_error(kind, user, scene_of, normal):
    usual, broken = normal(2, 3000), normal(2, 3000)
    broken[0, 0, ::7], broken[1, 0, 5], broken[1, 1] = np.nan, np.inf, np.nan
    awkward = [normal(2, rows) for rows in (0, 1, 3, 10)] + [normal(1, 50), normal(40, 150), broken, usual * np.nan]
    awkward += [usual * 0 + 3.14, usual * 0, usual.round(), (usual * 1e5).round(), usual / usual[::-1], usual * 1e-310]
    awkward += [
        1.08964637462919 + 1e-15 * usual,
        np.sign(usual) * 1.7e308,
        [usual[0], usual[1, :, :150], usual[1, :, :0]],
    ]
    scenes = [scene_of(values) for values in awkward]
    scenes += [scene_of(usual, burn_in=10**6), scene_of(usual, thin=10**6), scene_of(usual, warmup=3000)]
    scenes += [
        scene_of(values, ("x", LOG_WEIGHT), selected=("x",)) for values in (usual * 500, broken, broken[:, :, :99])
    ]
    scenes += [scene_of(usual, ("x", "divergent__"), selected=("x",), highlight=Highlight(("x",), (2,), (5, 10**7)))]
    panel = user.open(kind, scene_of(usual))
    for scene in scenes:
        exported(panel, scene, scale=0.5)
    for scene in scenes[5:8]:
        user.show(panel, scene)
        assert all(0 < span.width < np.inf for plot in panel.canvas.plots for span in (plot.frame.x, plot.frame.y))
    user.show(panel, scene_of(usual, selected=("gone",)))
    assert (panel.figure.charts, panel.figure.message) == ((), "Select a variable in the table")


@every_panel
def test_a_panel_that_was_never_shown_exports_a_finished_picture(kind, qtbot, scene_of, normal, tmp_path):
    before, panel, scene = set(threading.enumerate()), kind(), scene_of(normal(2, 400), ("<b>x</b>", "y"))
    qtbot.addWidget(panel)
    panel.set_theme(DARK)
    image = exported(panel, scene)
    svg = QSvgGenerator()
    svg.setFileName(str(tmp_path / "panel.svg"))
    with QPainter(svg) as painter:
        panel.paint_onto(painter, QRectF(0, 0, 600, 400), scene)
    panel.shut_down()
    assert image.pixelColor(1199, 799).name() == DARK.base
    assert has_colour(image, DARK.chain_colour(1)) == (kind.title not in ("R-hat", "ESS"))
    assert has_colour(image, DARK.text)
    assert "&lt;b&gt;x&lt;/b&gt;" in (tmp_path / "panel.svg").read_text(encoding="utf-8")
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("kind", [AutocorrelationPanel, *TABS])
def test_a_tab_does_not_keep_the_draws_alive(kind, user, scene_of, normal):
    values = normal(2, 200) + 0
    alive, panel = weakref.ref(values), user.open(kind, scene_of(values))
    del values
    user.qtbot.waitUntil(lambda: alive() is None, timeout=120_000)
    assert panel.figure.charts[0].marks


def test_an_unchanged_scene_makes_no_work(user, scene_of, normal):
    panel = user.open(TracePanel, scene_of(normal(2, 100)))
    panel.show_scene(replace(panel.scene))
    assert not panel.busy


def test_costly_panels_take_turns_to_follow_the_chains(user, scene_of, normal):
    scene = scene_of(normal(2, 200))
    first = [replace(chain, values=chain.values[:, :100]) for chain in scene.draws.chains]
    panels = [user.open(TracePanel, replace(scene, draws=replace(scene.draws, chains=tuple(first)))) for _ in range(3)]
    figures, deadline = [panel.figure for panel in panels], time.monotonic() + 120
    for panel in panels:
        panel.canvas.paint_seconds = 0.01
    while any(panel.figure is old for panel, old in zip(panels, figures, strict=True)):
        before = [panel.figure for panel in panels]
        time.sleep(0.05)  # long enough for all three figures to be ready at once
        show_in_turn(panels, scene)
        assert sum(panel.figure is not old for panel, old in zip(panels, before, strict=True)) <= 1
        assert time.monotonic() < deadline


def test_a_restart_shows_no_blank_frame(user, scene_of, normal, monkeypatch):
    panel = user.open(TracePanel, scene_of(normal(2, 100)))
    figure = panel.figure
    monkeypatch.setattr("workbench.plots.panel._GRACE", 1000)
    panel.show_scene(panel.scene)
    for _ in range(20):
        panel.show_scene(scene_of(normal(2, 0)))
        user.qtbot.wait(1)
    assert panel.figure is figure


def test_zoom_and_pan_outlast_new_draws_until_they_are_reset(user, scene_of, normal):
    panel = user.open(ScatterPanel, scene_of(normal(2, 100)))
    plot = panel.canvas.plots[0]
    whole, point = plot.frame, user.at(panel, 1, 1)
    user.wheel(panel, point, 3)
    assert plot.frame.x.width < whole.x.width / 2
    assert (user.at(panel, 1, 1) - point).manhattanLength() <= 3
    user.drag(panel, point, point + QPoint(-60, 40))
    user.show(panel, scene_of(10 * normal(2, 200)))
    assert (user.at(panel, 1, 1) - point - QPoint(-60, 40)).manhattanLength() <= 4
    user.qtbot.mouseClick(panel.zoom_button, Qt.MouseButton.LeftButton)
    user.show(panel)
    assert plot.frame.x.width > 5 * whole.x.width
    assert not panel.zoom_button.isVisible()


def test_the_read_out_names_the_draw_under_the_pointer(user, scene_of):
    panel = user.open(TracePanel, scene_of([[[0, 1, 2]], [[5, 3.25, 4]]], ("x",)))
    user.move(panel, user.at(panel, 2, 3.25) + QPoint(2, 2))
    assert panel.canvas.read_out()[1] == ["chain 2", "iteration = 2", "x = 3.25"]


def test_a_highlight_dims_the_other_chains(user, scene_of, normal):
    panel = user.open(TracePanel, scene_of(normal(2, 60)))
    assert has_colour(exported(panel, panel.scene), LIGHT.chain_colour(2))
    image = exported(panel, replace(panel.scene, highlight=Highlight(chains=(1,))))
    assert has_colour(image, LIGHT.chain_colour(1))
    assert not has_colour(image, LIGHT.chain_colour(2))
