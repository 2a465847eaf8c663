import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from samplers.draws import Chain, Draws, MissedMode
from samplers.saving import load
from workbench.docks.summary_rows import HEADINGS
from workbench.state import fixes


class Fixed:
    """A feed that is no run."""

    finished, planned = True, None

    def __init__(self, names, values):
        self.draws = Draws(tuple(names), tuple(Chain(number, rows) for number, rows in enumerate(values, 1)))

    def snapshot(self):
        return self.draws


def feed(app, names, values):
    window = app.open("normal-2d", draws=1)
    app.settle()
    app.bench.feed = Fixed(names, values)
    app.bench.look(burn_in=0, selected=tuple(names[:2]))
    app.settle()
    return window


def noise(variables, rows=1000):
    return np.random.default_rng(1).normal(size=(4, variables, rows))


def card_of(app, kind):
    return next(card for card in app.window.verdict.cards if card.finding and card.finding.kind == kind)


def test_a_finding_brings_its_place_into_the_plots(app):
    values = noise(3)
    values[2, 2, 600:] = 0.3
    window = feed(app, ["a", "b", "c"], values)
    app.click(card_of(app, "stuck").title)
    app.drawn(window.trace)
    assert window.trace.scene.plotted[0] == "c"
    assert window.trace.scene.highlight.chains == (3,)
    app.key(Qt.Key.Key_Escape)
    assert app.bench.scene.highlight is None


def test_the_button_of_a_transient_sets_the_burn_in(app):
    values = noise(1, 4000)
    values[:, 0, :700] += np.linspace(40, 0, 700)
    window = feed(app, ["a"], values)
    app.click(card_of(app, "drift").fixes.buttons[0])
    app.settle()
    assert window.toolbar.burn_in.value() == pytest.approx(750, abs=150)
    assert "No problems found" in window.verdict.headline.text()


def test_the_button_of_small_steps_tunes_them(app):
    window = app.open("too-near")
    app.settle()
    app.click(card_of(app, "steps-too-small").fixes.buttons[0])
    app.settle()
    assert window.setup.sampler.fields["width"].unset.isChecked()
    assert app.bench.statistics.verdict.status == "no-problems-found"


def test_the_table_sorts_filters_selects_and_copies(app):
    window = feed(app, ["b[1]", "b[2]", "=1+1", "stepsize__"], noise(4) + np.array([1, 3, 2, 0])[:, None])
    table, header = window.summary.table, window.summary.table.horizontalHeader()
    assert table.rows.names == ["b[1]", "b[2]", "=1+1"]
    at = header.rect().center()
    at.setX(header.sectionViewportPosition(1) + 20)
    app.click(header.viewport(), at)
    assert table.rows.names == ["b[1]", "=1+1", "b[2]"]
    assert [index.row() for index in table.selectionModel().selectedRows()] == [0, 2]
    for row, keys in (2, Qt.KeyboardModifier.NoModifier), (1, Qt.KeyboardModifier.ControlModifier):
        app.click(table.viewport(), table.visualRect(table.rows.index(row, 0)).center(), keys)
    assert app.bench.scene.plotted == ("b[2]", "=1+1")
    app.key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    QApplication.clipboard().clear()
    assert [line[0] for line in lines] == ["variable", "'=1+1", "b[2]"]
    assert float(lines[2][1]) == app.bench.statistics.rows["b[2]"].mean
    app.type(window.summary.filter, "B[*]")
    assert table.rows.names == ["b[1]", "b[2]"]
    assert app.bench.scene.plotted == ("b[2]", "=1+1")
    window.summary.filter.clear()
    app.click(window.summary.sampler_columns)
    assert "stepsize__" in table.rows.names


def test_doubtful_values_have_a_mark_and_a_reason_and_names_stay_text(app):
    rows = feed(app, ["<b>x</b>"], noise(1) + np.arange(4)[:, None, None]).summary.table.rows
    rhat = rows.index(0, HEADINGS.index("R-hat"))
    assert rhat.data().startswith("! 1.")
    assert "Over 1.01" in rhat.data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;" in rows.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_a_missed_mode_is_saved_and_goes_once_a_chain_is_there(app):
    app.open("normal-2d", draws=500)
    far, near = (MissedMode({"x": at, "y": at}, 0.3, {"x": 1.0, "y": 1.0}) for at in (50.0, 0.0))
    app.settle()
    app.runner.run.missed = far, near
    app.settle()
    assert app.bench.draws.missed == (far,)
    assert load(app.export("scouted.mcmcw", "save")).draws.missed == (far,)


def test_the_worst_variable_is_one_click_away_and_r_hat_stays_in_sight(app):
    values = 1234 + noise(300, 400) / 1000
    values[0, 250] += 1
    window = feed(app, [f"a.long.name[{k}]" for k in range(300)], values)
    window.resize(1024, 740)
    table, header, rhat = window.summary.table, window.summary.table.horizontalHeader(), HEADINGS.index("R-hat")
    app.until(lambda: table.width() < 720 and not table.horizontalScrollBar().maximum())
    app.click(card_of(app, "disagree").title)
    assert "a.long.name[250]" in app.bench.in_sight
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(rhat) + 20, 5))
    assert table.rows.names[0] == "a.long.name[250]"


def test_the_table_shows_the_interval_that_was_last_chosen(app):
    app.choose(app.open("normal-2d").summary.interval, "95% interval")
    table = feed(app, ["a"], noise(1, 20_000)).summary.table
    places = map(table.horizontalHeader().logicalIndex, range(len(HEADINGS)))
    shown = [column for column in places if not table.isColumnHidden(column)]
    assert [HEADINGS[column] for column in shown[2:7]] == ["sd", "2.5%", "50%", "97.5%", "MCSE"]
    assert table.rows.value("a", shown[5]) == pytest.approx(1.96, abs=0.04)


def test_steps_that_are_tuned_already_can_only_be_tuned_longer(app):
    app.open("too-near")
    app.settle()
    (tune,) = card_of(app, "steps-too-small").finding.fixes
    assert fixes.label(app.bench, tune) == "Tune the steps"
    fixes.apply(app.bench, tune)
    app.settle()
    assert fixes.label(app.bench, tune) == "Tune longer: burn-in 2,000"
    fixes.apply(app.bench, tune)
    app.settle()
    assert app.runner.run.burn_in == 2000


def test_the_button_of_divergences_raises_the_acceptance(app):
    app.open("funnel", sampler="nuts", draws=500, seed=1)
    app.settle()
    button = card_of(app, "divergences").fixes.buttons[0]
    assert button.text() == "Raise the acceptance to 0.95"
    app.click(button)
    app.settle()
    assert app.runner.run.settings.options == {"acceptance": 0.95}


def test_the_button_of_slow_mixing_goes_once_pressed(app):
    window = app.open("normal-2d", draws=400)
    app.settle()
    (more,) = card_of(app, "slow-mixing").fixes.buttons
    app.bench.playback.set_pace(1)
    assert more.text().startswith("Run ")
    app.click(more)
    app.bench.playback.play(False)
    app.bench.edits.run_more()
    assert not any(each.isVisible() and each.text().startswith("Run ") for each in window.findChildren(QPushButton))


def test_the_keyboard_reaches_the_first_finding_and_enter_presses_its_button(app):
    app.open("too-near")
    app.settle()
    card = card_of(app, "steps-too-small")
    app.key(Qt.Key.Key_6, Qt.KeyboardModifier.ControlModifier)
    assert card.hasFocus()
    app.key(Qt.Key.Key_Tab)
    app.key(Qt.Key.Key_Return)
    app.settle()
    assert "width" not in app.runner.project.settings.options
