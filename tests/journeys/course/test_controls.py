"""The controls that the course needs, on any target."""

import csv
import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt

from samplers.methods import METHODS
from workbench.docks.chain_table import ACCEPTED, DRAWS, START
from workbench.docks.summary_rows import FIRST_ANSWER
from workbench.editors.reasons import REASON
from workbench.plots.figure import Arrow, Line


def test_a_step_draws_the_followed_chain_and_brings_its_arithmetic_forward(student):
    student.open("normal-2d")
    assert not student.window.docks["Step"].in_sight
    student.step()
    student.step()
    assert student.window.docks["Step"].in_sight
    student.click_chain(3, DRAWS)
    assert student.window.step.chain.currentText() == "Chain 3"
    student.choose(student.window.step.chain, "Chain 2")
    before, after = student.bench.draws.chains[1].values[:, -2:].T
    across, up = (mark for mark in student.window.scatter.figure.charts[0].marks if isinstance(mark, Arrow))
    assert [across.start, across.end, up.end] == [tuple(before), (after[0], before[1]), tuple(after)]
    assert student.window.step.lines[1].endswith(f"{after[1]:.4g}")
    assert student.window.scatter.figure.legend[0].text == "chain 2"


def test_no_step_of_a_markov_chain_is_worked_out_at_speed(student, monkeypatch):
    student.finish("normal-2d")
    monkeypatch.setattr(student.runner.run, "last_step", lambda *_: pytest.fail("a step was explained"))
    student.press(Qt.Key.Key_F7)
    assert student.bench.scene.followed is None
    assert student.window.docks["Verdict"].in_sight


def test_the_axes_forget_the_long_steps_of_an_earlier_run(student):
    student.open("too-far")
    student.step()
    student.set("width", 1)
    student.step()
    assert student.window.scatter.figure.charts[0].x.span.width < 12


def test_a_click_under_the_density_starts_a_chain_there(student):
    student.open("normal-mh")
    student.step()
    student.click_scatter(-3, 0.5)
    assert student.bench.draws.chains[-1].sampling.start == {"x": pytest.approx(-3, abs=0.1)}


@pytest.mark.parametrize("density", ["exp(-abs(z - 1))", "exp(-(a - 1)^2 - (b - a)^2)"])
def test_every_method_steps_on_a_typed_target_or_says_why_not(student, density):
    student.open("inverse-cdf")
    student.type(student.target.formula, density)
    choice, refused = student.sampler.choice, []
    for method in METHODS.values():
        item = choice.model().item(choice.findText(method.title))
        if not item.isEnabled():
            refused.append(method.name)
            assert item.data(REASON).startswith("It needs")
            continue
        student.choose(choice, method.title)
        assert student.step(), method.name
        assert student.bench.scene.followed.step.marks, method.name
    assert refused == ["inverse-cdf"] * ("z" not in density) + ["composition", "abc"]


def test_independent_draws_have_no_starts_or_burn_in_and_those_come_back(student):
    student.finish("normal-mh")
    window, starts = student.window, student.runner.run.settings.starts
    student.choose(student.sampler.choice, "Importance sampling")
    assert student.bench.statistics.summary.draws == (5000,) * 4 == tuple(map(len, student.bench.draws.chains))
    assert [window.chains.table.isColumnHidden(column) for column in (START, ACCEPTED)] == [True, True]
    assert not window.toolbar.burn_in.isVisible()
    assert not any(widget.isVisible() for widget in (window.chains.entry, window.verdict.scout))
    student.choose(student.sampler.choice, "Metropolis-Hastings")
    assert student.runner.run.settings.starts == starts
    assert window.toolbar.burn_in.isVisible()


def test_a_sampler_that_tunes_gets_time_to_and_a_pace_that_gets_through_it(student):
    student.open("triangle")
    student.choose(student.sampler.choice, "Slice sampling")
    assert (student.runner.run.burn_in, student.window.toolbar.burn_in.value(), student.runner.playback.pace) == (
        1000,
        1000,
        200,
    )
    student.enter(student.window.toolbar.burn_in, 50)
    student.press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    assert student.runner.run.burn_in == 50


def test_options_that_were_worked_out_are_shown_and_errors_are_marked(student):
    student.finish("normal-mh")
    student.choose(student.sampler.choice, "Rejection")
    g, bound = student.sampler.fields["instrumental"], student.sampler.fields["M"]
    assert g.chosen.text() == "Fitted to the target: x ~ cauchy(0.0, 1)"
    student.type(g.editor, "x ~ normal(0, 2)")
    assert not g.chosen.isVisible()
    assert float(bound.unset.text().removeprefix("Found: ")) == pytest.approx(2 * (2 * np.pi) ** 0.5, rel=1e-3)
    student.type(g.editor, "x ~ nromal(0, 2)")
    assert "normal" in g.editor.problem.text()
    assert g.editor.box.extraSelections()[0].cursor.selectedText() == "nromal"


def test_a_model_and_its_data_are_typed_with_errors_marked_in_each(student):
    student.finish("normal-mh")
    student.choose(student.target.kind, "BUGS model")
    pages = student.window.model_pages
    student.type(pages.model, "rate ~ gamma(2, 1)\nk ~ poisson(rate)")
    assert student.runner.run.method.name == "composition"
    student.type(pages.data, "list(k = 4")
    assert (pages.data.box.faulty_line, pages.model.box.faulty_line) == (1, 0)
    student.type(pages.data, "list(k = 4)")
    student.choose(student.sampler.choice, "ABC")
    assert student.near("rate", 3)
    student.type(pages.model, "rate ~ gamma(2, 1)\nk ~ poison(rate)")
    assert (pages.data.box.faulty_line, pages.model.box.faulty_line) == (0, 2)


def test_exact_answers_follow_sliders_and_go_when_the_target_is_retyped(student):
    student.finish("inverse-cdf")
    student.set("rate", 4)
    table, row = student.window.summary.table, student.row("x")
    cells = [table.rows.text("x", FIRST_ANSWER + column) for column in range(3)]
    assert cells == ["0.25", f"{(row.mean - 0.25) / row.mcse_mean:+z.1f} MCSE", "0.25"]
    assert not table.isColumnHidden(FIRST_ANSWER)
    student.type(student.target.formula, "exp(-x^2)")
    assert table.isColumnHidden(FIRST_ANSWER)


def test_the_exact_autocorrelation_allows_for_thinning(student):
    student.finish("normal-2d")
    student.enter(student.window.toolbar.thin, 3)
    marks = student.tab("Autocorrelation").figure.charts[0].marks
    assert next(mark for mark in marks if isinstance(mark, Line) and mark.name == "exact").y[1] == pytest.approx(0.9**6)


def test_weighted_draws_are_exported_with_their_weights(student):
    student.finish("importance")
    rows = [*csv.DictReader(student.app.export("draws.csv").read_text().splitlines())]
    x, logs = (np.array([row[name] for row in rows], float) for name in ("x", ".log_weight"))
    assert student.window.summary.table.rows.names == ["x"]
    assert np.average(x, weights=np.exp(logs)) == pytest.approx(student.row("x").mean)


def test_scouts_that_find_nothing_say_that_it_proves_nothing(student):
    student.finish("too-near")
    student.button("Look for missed modes")
    assert "proves nothing" in student.window.verdict.scouted.text()


def test_a_pinned_run_counts_thinned_draws_and_can_be_let_go(student):
    student.finish("normal-2d")
    student.tab("Compare")
    student.button("Pin this run")
    pinned = student.bench.comparison.pinned
    assert pinned.ess_per_draw["x"] == student.row("x").ess_bulk / 20_000
    assert pinned.ess_per_second("x") > 0
    student.enter(student.window.toolbar.thin, 2)
    assert student.bench.record().ess_per_draw["x"] == student.row("x").ess_bulk / 20_000
    student.button("Unpin")
    assert student.bench.scene.pinned is None
    assert student.window.compare.rows == []


def test_closed_plots_let_go_of_an_old_run(student):
    student.finish("normal-2d")
    rows = weakref.ref(student.bench.draws.chains[0].values.base)
    for title in "Trace", "Scatter":
        student.window.docks[title].close()
    student.finish("ring")
    gc.collect()
    assert rows() is None


def test_the_course_is_paged_through_and_a_pin_stays_with_its_target(student):
    student.finish("too-near")
    student.pin()
    student.click(student.window.setup.lesson.on)
    assert (student.runner.project.lesson.title, bool(student.bench.comparison.pinned)) == ("Steps too large", True)
    student.press(Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    assert (student.runner.project.lesson.title, student.bench.comparison.pinned) == ("An asymmetric proposal", None)
    assert student.window.setup.lesson.tries.isVisible()


def test_the_steps_shown_are_those_of_the_chain_that_was_just_started(student):
    student.open("normal-2d")
    student.click_scatter(1, -2)
    student.step()
    assert student.bench.scene.followed.number == 5
