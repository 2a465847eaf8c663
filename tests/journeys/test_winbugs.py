"""What a WinBUGS user does, from a pasted document to a report."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from samplers.project import Project, example
from samplers.targets.source import Source, Text
from tests.driver import CONTROL, SHIFT
from workbench.docks.bugs.nodes import NODE, UPDATE
from workbench.docks.chain_table import ACCEPTED, START
from workbench.state import building

# Two mistakes: a misspelt distribution, and a datum that was left out.
DOCUMENT = """Seedlings: growth in two pots

Heights are normal, Y ~ N(mu, tau), and rise with the week.

\tmodel
\t{
\t\tfor(i in 1 : P) {
\t\t\tfor(j in 1 : W) {
\t\t\t\tY[i , j] ~ dnorm(mu[i , j],\xa0tau)
\t\t\t\tmu[i , j] <- alpha[i] + beta * week[j]
\t\t\t}
\t\t\talpha[i] ~ dnorm(0.0, 1.0E-4)
\t\t}
\t\tbeta ~ dnrom(0.0, 1.0E-4)
\t\ttau ~ dgamma(0.001, 0.001)
\t\tsigma <- 1 / sqrt(tau)
\t}

Data ➔list(P = 2,\xa0week = c(1, 2, 3, 4, 5), pH = 7,
\tY = structure(.Data = c(3.1, 4.9, 7.2, 8.8, 11.0,
\t\t5.0, 7.1, 8.9, 11.2, 12.9), .Dim = c(2, 5)))⬅

Inits for chain 1
list(beta = 0, tau = 1)
Inits for chain 2
list(beta = 5, tau = 0.1)

Results
A 1000 update burn in gave these estimates.
"""
MEAN = "model { mu ~ dnorm(0, 1.0E-6)\n for (i in 1:N) { y[i] ~ dnorm(mu, 1) }\n twice <- 2 * mu }"


def paste(app, text):
    QApplication.clipboard().setText(text)
    app.key(Qt.Key.Key_V, CONTROL)
    app.settle()


def go(app, key):
    app.bench.counted.emit()
    app.key(key, CONTROL | SHIFT)
    app.bench.tick()


def open_mean(app, **settings):
    data = (Text("data", "list(N = 2, y = c(1, 3))"),)
    window = app.open(Project(Source(model=MEAN, data=data)), **{"draws": 500, **settings})
    app.settle()
    return window.model_pages


def starts(app, name):
    return [start[name] for start in app.runner.run.settings.starts.values()]


@pytest.mark.parametrize("size", [(1024, 740), (1680, 1000)])
def test_from_a_pasted_document_to_a_report(app, size):
    window = app.open("normal-2d", size)
    pages = window.model_pages
    app.key(Qt.Key.Key_N, CONTROL | SHIFT)
    paste(app, DOCUMENT)
    assert (window.size().toTuple(), pages.model.box.width() > 420) == (size, True)

    for _ in range(2):
        message = pages.model.remarks.problem.text()
        app.click(pages.model.remarks.go)
        if "dnrom" in message:
            assert message.startswith("Line 14:")
            assert "dnorm" in message
            app.qtbot.keyClicks(pages.model.box, "dnorm")
        else:
            assert pages.model.box.extraSelections()[0].cursor.selectedText() == "W"
            assert "data" in message
            go(app, Qt.Key.Key_D)
            app.key(Qt.Key.Key_Home, CONTROL)
            for _ in "list(":
                app.key(Qt.Key.Key_Right)
            app.qtbot.keyClicks(pages.data.box, "W = 5, ")
        app.settle()
        go(app, Qt.Key.Key_M)
    assert "does not use these data: pH" in pages.model.remarks.notes.text()
    assert starts(app, "beta") == [0, 5]
    assert app.bench.scene.kept["beta"].mean() == pytest.approx(1.98, abs=0.005)  # least squares
    assert "DIC" in window.summary.coverage.text()

    app.key(Qt.Key.Key_4, CONTROL)
    app.type(window.setup.extent.draws, "60", enter=True)
    for _ in range(8):
        app.settle()
        offered = [button for card in (*window.verdict.cards, window.verdict) for button in card.fixes.buttons]
        if app.bench.statistics.verdict.status == "no-problems-found":
            break
        app.click(next(button for button in offered if button.isVisible() and "more" in button.text()))
    draws, before = app.runner.project.settings.draws, app.values
    assert (draws > 60, app.bench.statistics.verdict.status) == (True, "no-problems-found")

    path = app.export("seedlings.mcmcw", "save")
    window = app.open("normal-2d", size)
    app.drop(path)
    app.settle()
    assert "W = 5" in window.model_pages.data.box.text
    assert window.docks["Model"].in_sight
    app.press("more")
    app.settle()
    assert np.array_equal(app.values[..., : before.shape[-1]], before)
    rows = [*csv.DictReader(app.export("draws.csv").read_text().splitlines())]
    assert len(rows) == 2 * 2 * draws
    assert {"beta", "sigma", "deviance"} <= rows[0].keys()
    report = " ".join(ElementTree.parse(app.export("report.svg", "report")).getroot().itertext())
    assert all(part in report for part in ("sigma", "DIC", "dgamma"))


def test_a_document_pasted_over_a_density_shows_its_arrays_before_the_model_is_right(app):
    pages = app.open("normal-2d").model_pages
    app.key(Qt.Key.Key_2, CONTROL)
    paste(app, DOCUMENT)
    go(app, Qt.Key.Key_D)
    cells = pages.data.viewer.cells
    app.until(cells.rowCount)
    assert [cells.index(1, column).data() for column in range(cells.columnCount())] == [
        "5",
        "7.1",
        "8.9",
        "11.2",
        "12.9",
    ]
    assert (app.runner.error is not None, app.window.isWindowModified()) == (True, True)


def test_pasted_values_find_their_tabs_and_pasted_statements_stay(app):
    pages = open_mean(app)
    app.type(pages.model.box, "y ~ dnorm(mu, 1)\nmu ~ dnorm(centre, 1)\n")
    app.click(pages.model.box.viewport())
    paste(app, "# data: a list of constants\ncentre <- 4")
    assert pages.model.box.text.endswith("centre <- 4")
    pages.data.box.selectAll()
    paste(app, "Data list(y = 2)\nInits list(mu = 1) list(mu = 6)")
    assert (pages.data.texts, starts(app, "mu")) == ({"data": "list(y = 2)"}, [1, 6])


def test_each_layout_comes_back_as_it_was(app):
    window, layouts = app.open("normal-2d", (1024, 740)), []
    for name in ("regression", "islands") * 2:
        app.runner.load(example(name))
        app.until(lambda: not app.runner.busy)
        app.bench.tick()
        app.qtbot.wait(20)
        layouts.append({title for title, dock in window.docks.items() if dock.isVisible()})
        assert window.size().toTuple() == (1024, 740)
    assert layouts[:2] == layouts[2:]
    assert layouts[0] - layouts[1] == {"Model", "Data", "Inits", "Nodes"}


def test_the_layout_follows_the_width_and_opens_on_the_verdict(app):
    window = app.open("normal-2d", (1500, 900))
    window.docks["Step"].raise_()
    for width in 1024, 1500:
        window.resize(width, 740)
        app.until(lambda width=width: window.docks["Autocorrelation"].in_sight == (width == 1500))
        app.until(lambda: window.docks["Verdict"].in_sight)


@pytest.mark.parametrize("size", [(1024, 740), (1500, 900)])
def test_arrow_keys_go_through_the_examples_across_a_change_of_layout(app, size):
    window = app.open("funnel", size, draws=10)
    app.runner.load(example("funnel"))
    app.key(Qt.Key.Key_1, CONTROL)
    for key, name in (Qt.Key.Key_Down, "regression"), (Qt.Key.Key_Up, "funnel"), (Qt.Key.Key_Up, "ring"):
        app.key(key)
        app.until(lambda: not app.runner.busy)
        app.bench.tick()
        assert window.setup.lesson.choice.currentData() == name


def test_hints_give_the_sd_of_a_precision(app):
    pages = open_mean(app)
    app.type(pages.model.box, "mu ~ dnorm(0, 100)")
    app.key(Qt.Key.Key_Left)
    assert "sd 0.1" in pages.model.hint.text()


def test_edited_inits_are_used_and_impossible_ones_are_not_replaced(app):
    pages = open_mean(app)
    app.press("restart")
    go(app, Qt.Key.Key_I)
    paste(app, "list(mu = -7) list(mu = 8) list(mu = 9)")
    assert starts(app, "mu") == [-7, 8, 9]
    app.press("restart")
    app.type(pages.inits.box, "list(mu = 1) list(mu = 2)")
    app.settle()
    assert starts(app, "mu") == [1, 2]
    table = app.window.chains.table
    assert (table.cell(2, START).data(Qt.ItemDataRole.UserRole + 1), table.isColumnHidden(ACCEPTED)) == (
        "inits 2",
        True,
    )
    app.type(pages.model.box, MEAN.replace("dnorm(0, 1.0E-6)", "dunif(1.5, 9)"))
    app.settle()
    assert "mu" in pages.inits.remarks.problem.text()


def test_ticks_choose_the_monitors_and_outlive_a_renamed_node(app):
    pages = open_mean(app)
    go(app, Qt.Key.Key_O)
    table = pages.nodes.table
    app.until(table.rowCount)
    assert [table.item(row, NODE).text() for row in range(table.rowCount())] == ["mu", "twice", "deviance"]
    assert "normal" in table.item(0, UPDATE).text()
    assert "mu: " + table.item(0, UPDATE).text() in app.window.step.hint.text()
    cell = table.visualItemRect(pages.nodes.box("deviance"))
    app.click(table.viewport(), cell.adjusted(0, 0, 20 - cell.width(), 0).center())
    app.settle()
    assert app.bench.draws.names == ("mu", "twice")
    app.type(pages.nodes.parts, "y[9]", enter=True)
    assert "y[1] to y[2]" in pages.nodes.problem.text()
    app.type(pages.model.box, MEAN.replace("twice", "double"))
    app.settle()
    assert (app.runner.error, app.bench.draws.names) == (None, ("mu",))


def test_large_data_are_excerpted_at_their_mistake_and_can_be_removed(app):
    pages = open_mean(app, draws=50)
    go(app, Qt.Key.Key_D)
    app.type(pages.data.box, "list(N = 20000)")
    rows = ["y[]", *["4.25"] * 20_000]
    paste(app, "\n".join([*rows[:15_000], "4.2.5", *rows[15_001:]]))
    assert ([*pages.data.texts], pages.data.box.faulty_line) == (["data", "data 2"], 15_001)
    assert "4.2.5" in pages.data.box.text
    assert len(pages.data.box.text) < 1000
    app.click(pages.data.remove)
    app.click(pages.data.put_back)
    assert len(pages.data.texts) == 2
    app.click(pages.data.remove)
    (app.folder / "y.txt").write_text("\n".join(rows))
    app.click(pages.data.add_file)
    app.choose_file("y.txt")
    app.settle()
    assert app.bench.scene.kept["mu"].mean() == pytest.approx(4.25, abs=0.003)


def test_a_slow_set_up_is_shown_cancelled_and_superseded(app, monkeypatch):
    pages, validated = open_mean(app), building._validated

    def endless(order):
        while "slow" in order.project.source.model:
            order.project.source.target()
        return validated(order)

    monkeypatch.setattr(building, "_validated", endless)
    app.key(Qt.Key.Key_End, CONTROL)
    pages.model.box.insertPlainText("}")
    app.until(lambda: pages.faulty)
    pages.model.box.undo()
    pages.model.box.insertPlainText("# slow\n")
    app.until(lambda: app.status.startswith("Setting up the model") and not pages.faulty)
    app.click(app.window.status.cancel)
    assert "cancelled" in app.status
    app.press("restart")
    app.until(lambda: app.status.startswith("Setting up the model"))
    run = app.runner.run
    pages.model.box.undo()
    app.settle()
    assert (app.runner.error, app.runner.run is run) == (None, False)
