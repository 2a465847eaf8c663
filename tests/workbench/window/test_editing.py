from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from samplers.methods import METHODS
from samplers.project import example
from workbench.editors.fields import read_count
from workbench.editors.sliders import Range


def test_an_error_is_marked_in_place_and_the_last_good_run_stays(app):
    window = app.open("normal-mh")
    editor, run = window.setup.target.formula, app.runner.run
    editor.box.selectAll()
    editor.box.insertPlainText("# 𝜋\nexp(-x^2) * sinn(x)")
    app.settle()
    assert [mark.cursor.selectedText() for mark in editor.box.extraSelections()] == ["sinn"]
    assert "Did you mean sin" in editor.problem.text()
    assert app.runner.run is run
    assert window.docks["Scatter"].remark.text() == "last good run"
    app.type(editor.box, "exp(-abs(x))")
    app.settle()
    assert editor.box.extraSelections() == []
    assert window.docks["Scatter"].remark.text().strip() == ""
    assert app.bench.statistics.rows["x"].sd == pytest.approx(2**0.5, abs=0.15)
    assert (app.runner.run.settings.starts, app.runner.run.settings.seed) == (run.settings.starts, run.settings.seed)


def test_a_half_typed_name_waits_for_a_pause(app):
    box = app.open("normal-mh").setup.target.formula.box
    app.type(box, "exp(-x^2)*exp(-y^2)*(0<z")
    assert app.runner.project.source.density == "exp(-x^2)*exp(-y^2)*(0<"
    app.until(lambda: app.runner.project.source.density.endswith("z"))


def test_a_slider_retypes_its_constant_and_can_come_back_from_an_error(app):
    form = app.open("normal-2d").setup.target
    slider = form.sliders["rho"]
    slider.slider.setFocus()
    app.key(Qt.Key.Key_Home)
    app.key(Qt.Key.Key_PageUp)
    app.settle()
    assert form.formula.text.startswith("rho <- -0.799\n")
    assert np.corrcoef(app.values[0, :, 100:])[0, 1] == pytest.approx(-0.8, abs=0.04)
    app.type(slider.field, "2", enter=True)
    app.settle()
    assert app.runner.stale
    app.type(slider.field, "0", enter=True)
    app.settle()
    assert not app.runner.stale


def test_the_plots_make_way_for_a_lone_edit_but_not_for_a_slider_in_motion(app, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    now = 1000.0
    monkeypatch.setattr("workbench.state.builder.time", clock)
    slider = app.open("normal-2d").setup.target.sliders["rho"].slider
    for wait, makes_way in (5, True), (0.05, False), (5, True):
        app.settle()
        now += wait
        slider.setValue(slider.value() - 10)
        assert app.runner.builder.preparation
        assert app.runner.builder.just_begun == makes_way
    now += 0.2
    assert not app.runner.builder.just_begun


def test_a_count_stays_whole(app):
    form = app.open("binomial-gibbs").setup.target
    form.sliders["N"].slider.setFocus()
    app.key(Qt.Key.Key_Right)
    app.settle()
    assert form.formula.text.startswith("N <- 21\n")
    assert app.runner.error is None


def test_a_method_that_does_not_apply_is_greyed_out_with_the_reason(app):
    choice = app.open("incompatible").setup.sampler.choice
    item = choice.model().item(choice.findText(METHODS["metropolis"].title))
    assert not item.isEnabled()
    assert "needs the joint density" in item.toolTip()


def test_the_form_shows_only_options_that_apply(app):
    form = app.open("normal-mh").setup.sampler
    assert [name for name, field in form.fields.items() if field.isVisible()] == ["proposal", "width"]
    app.choose(form.fields["proposal"].choice, "typed…")
    app.settle()
    assert form.fields["width"].isHidden()
    assert app.runner.error is None
    app.type(form.fields["proposal"].editor.box, "x_new ~ norml(x, 1)")
    app.settle()
    assert form.fields["proposal"].editor.box.extraSelections()[0].cursor.selectedText() == "norml"


def test_every_method_has_a_form(app):
    app.open("normal-mh")
    app.runner.builder.held = True
    for name, method in METHODS.items():
        app.runner.set_sampler(name, {})
        assert [*app.window.setup.sampler.fields] == [option.name for option in method.options]


def test_choosing_an_example_shows_its_lesson_and_resets_the_view(app):
    window = app.open("normal-2d")
    app.bench.look(thin=5, hidden=frozenset({1}))
    app.choose(window.setup.lesson.choice, "A random walk")
    app.until(lambda: app.bench.draws.names == ("x",))
    assert window.setup.lesson.watch.text() == app.runner.project.lesson.watch != ""
    assert window.setup.target.conditionals.isHidden()
    assert (app.bench.view.thin, app.bench.view.hidden, app.bench.view.selected) == (1, frozenset(), ("x",))


@pytest.mark.parametrize("text", ["10000", "10,000", "10 000", "10.000", "1e4", "10k", "0.01M"])
def test_counts_are_read_as_people_type_them(text):
    assert read_count(text) == 10_000


@pytest.mark.parametrize("text", ["", "1,5", "1.5", "-3", "many"])
def test_what_is_no_count_is_not_guessed_at(text):
    assert read_count(text) is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-1e100, 1e100).filter(lambda value: value == 0 or abs(value) > 1e-100), st.booleans())
def test_a_guessed_range_reaches_its_value(value, whole):
    value = float(round(value)) if whole else value
    covers = Range.around(value, whole)
    assert covers.low <= value <= covers.high
    assert abs(covers.value(covers.notch(value)) - value) <= (covers.high - covers.low) / 100


def test_no_formula_is_cut_short_by_the_one_before(app):
    form = app.open("binomial-gibbs", (1024, 740)).setup.target
    for name in "normal-2d", "triangle", "funnel", "islands":
        app.runner.load(example(name))
        app.until(lambda: not app.runner.busy)
        app.qtbot.wait(50)
        for editor in filter(QWidget.isVisible, (form.formula, form.conditionals)):
            assert editor.height() == editor.box.height(), name


def test_an_option_grows_with_its_text(app):
    editor = app.open("rejection", (1024, 740)).setup.sampler.fields["instrumental"].editor
    app.type(editor.box, "# one\n# two\nx ~ uniform(0, 1)")
    app.until(lambda: not app.runner.busy)
    app.qtbot.wait(50)
    assert editor.height() == editor.box.height() > 3 * editor.box.fontMetrics().lineSpacing()
