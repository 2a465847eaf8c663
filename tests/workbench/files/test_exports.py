import csv
import threading
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu


def test_the_summary_and_the_report_are_of_the_draws_that_are_shown(app):
    app.open("normal-2d", seed=31)
    app.bench.show_chain(3, False)
    app.bench.set_burn_in(530)
    app.settle()
    rows = [*csv.DictReader(app.export("s.csv", "export-summary").read_text().splitlines())]
    assert [row["variable"] for row in rows] == ["x", "y"]
    assert float(rows[1]["mean"]) == pytest.approx(app.bench.scene.kept["y"].mean(), rel=1e-12)
    text = " ".join(ElementTree.parse(app.export("r.svg", "report")).getroot().itertext())
    assert all(part in text for part in ("3 chains of 4,500", "Up to iteration 530", "left out: 3.", "rho <- 0.9"))


def test_every_panel_leaves_as_a_file_and_by_the_clipboard(app):
    window = app.open("normal-2d", draws=300)
    app.settle()
    menus = {menu.title(): menu for menu in window.findChildren(QMenu)}
    for action in menus["Cop&y a plot"].actions():
        QApplication.clipboard().clear()
        action.trigger()
        image = QApplication.clipboard().image()
        assert len({image.pixel(x, y) for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)}) > 8
    QApplication.clipboard().clear()
    for name, start in ("t.png", b"\x89PNG"), ("t.svg", b"<?xml"), ("t.pdf", b"%PDF"):
        menus["Export a &plot"].actions()[1].trigger()
        assert app.name_file(name).read_bytes().startswith(start)
    assert QImage(app.folder / "t.png").width() == 2 * window.trace.width()
    assert "iteration" in (app.folder / "t.svg").read_text()


def test_a_task_shows_its_progress_and_can_be_cancelled(app):
    window, answers = app.open("normal-2d"), []

    def endless(progress):
        while not threading.Event().wait(0.001):
            progress(0.4)

    app.bench.tasks.begin("Reading big.csv", endless, answers.append)
    app.until(lambda: window.status.progress.value() == 40)
    assert not window.commands["open"].isEnabled()
    app.click(window.status.cancel)
    app.until(lambda: "cancelled" in app.status)
    assert not answers


def test_a_report_spells_names_out_and_says_how_each_node_was_updated(app):
    app.open("regression", draws=200)
    app.settle()
    app.until(lambda: app.bench.updates.rows)
    words = [*ElementTree.parse(app.export("r.svg", "report")).getroot().itertext()]
    assert {"variable", "deviance", "97.5%", "Updates"} <= {word.strip() for word in words}
