from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from samplers.project import Project, example
from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.saving import Work, load, save, work_of
from samplers.targets.source import Source
from tests.driver import CONTROL, Driver
from workbench.state import unsaved


def saved_run(project):
    with Run(project.source.target(), project.settings) as run:
        run.resume()
        run.wait()
        return work_of(project, run)


def retype(app, text):
    app.type(app.window.setup.target.formula.box, text)
    app.until(lambda: app.runner.project.source.density == text)


def test_a_paused_run_is_saved_reopened_and_goes_on_as_it_would_have(app):
    window = app.open("exp(-x^2 - y^2)", pace=300, sampler="metropolis")
    app.until(lambda: app.bench.draws.chains and len(app.bench.draws.chains[0]) > 20)
    app.press("play")
    app.bench.select(["y"])
    app.bench.show_chain(2, False)
    app.bench.set_burn_in(1500)
    app.settle()
    app.key(Qt.Key.Key_S, CONTROL)
    path, view, part = app.name_file("rho-0.9").with_name("rho-0.9.mcmcw"), app.bench.view, app.bench.draws["x"]
    assert (app.status, window.isWindowModified()) == ("Saved rho-0.9.mcmcw, with its draws.", False)
    app.runner.playback.set_pace(None)
    app.press("play")
    app.settle()
    whole = app.values
    assert window.isWindowModified()

    window = app.open("islands")
    window.filing.recent.aboutToShow.emit()
    window.filing.recent.actions()[0].trigger()
    app.until(lambda: window.filing.document.path == path)
    app.settle()
    assert (app.bench.view, app.status[:6], window.isWindowModified()) == (view, "Paused", False)
    assert np.array_equal(app.bench.draws["x"], part)
    app.runner.playback.set_pace(None)
    app.press("play")
    app.settle()
    assert np.array_equal(app.values, whole)


def test_a_project_without_draws_makes_them_again(app):
    app.open("normal-2d")
    app.bench.set_burn_in(77)
    app.settle()
    first = app.values
    app.window.commands["save-as"].trigger()
    path = app.name_file("p.mcmcw", "Project without")
    assert load(path).draws is None
    app.open("islands")
    app.drop(path)
    app.settle()
    assert (np.array_equal(app.values, first), app.bench.view.burn_in) == (True, 77)


def test_typing_is_not_lost_without_a_question_but_sliding_is(app):
    window = app.open("normal-2d")
    app.runner.slide("rho", 0.5)
    app.settle()
    assert not window.isWindowModified()
    retype(app, "exp(-x^2")
    window.close()
    app.answer("Cancel")
    assert (window.isVisible(), window.isWindowModified()) == (True, True)
    window.commands["new"].trigger()
    app.answer("Save")
    assert load(app.name_file("broken.mcmcw")).project.source.density == "exp(-x^2"
    assert app.runner.project.source.density == "exp(-(x^2 + y^2) / 2)"


def test_costly_draws_are_not_lost_to_an_edit_until_the_user_agrees(app, monkeypatch):
    window = app.open("exp(-x^2)", draws=200_000)  # enough for Windows' coarse CPU clock
    app.settle()
    run, bar = app.runner.run, window.filing.cost
    monkeypatch.setattr(unsaved, "COSTLY", 0)
    for change in (
        lambda: retype(app, "exp(-x^4)"),
        lambda: app.bench.edits.remove_chain(1),
        lambda: app.press("restart"),
    ):
        change()
        app.settle()
        app.click(bar.buttons["Keep the draws"])
        assert (app.runner.run, len(run.walkers), window.setup.target.formula.text) == (run, 4, "exp(-x^2)")
    window.close()
    assert "raws that took" in app.question.text()
    app.answer("Cancel")
    retype(app, "exp(-x^4)")
    app.click(bar.buttons["Discard them"])
    app.settle()
    assert (app.runner.run is run, bar.isVisible()) == (False, False)


def test_python_waits_for_consent_whatever_else_is_changed(app):
    witness, file = app.folder / "ran", app.folder / "m.py"
    file.write_text(f"open({str(witness)!r}, 'w').close()\ndef f(v): return -v[0] ** 2")
    work = saved_run(Project(Source(python=f"{file}:f", variables=("x",)), Settings(chains=(1,), burn_in=9, draws=30)))
    save(work, path := app.folder / "p.mcmcw")
    witness.unlink()
    window = app.open("normal-2d")
    app.drop(path)
    assert str(file) in app.question.text()
    app.answer("without running")
    app.runner.restart()
    app.settle()
    assert (witness.exists(), app.runner.run, len(app.bench.scene.kept.chains[0])) == (False, None, 30)
    app.click(window.setup.target.python.load)
    app.settle()
    assert (witness.exists(), app.runner.run.finished) == (True, True)
    assert np.array_equal(app.bench.draws["x"], work.draws["x"])


def test_draws_that_cannot_be_continued_are_shown_until_a_restart(app):
    work = saved_run(Project(Source("exp(-x^2)"), Settings(draws=300)))
    checkpoints = {number: replace(each, state={}) for number, each in work.checkpoints.items()}
    save(replace(work, checkpoints=checkpoints), path := app.folder / "p.mcmcw")
    app.open("normal-2d")
    app.drop(path)
    app.settle()
    assert "starts afresh" in app.status
    assert np.array_equal(app.bench.scene.kept["x"], work.kept()["x"])
    app.press("restart")
    app.settle()
    assert np.array_equal(app.bench.scene.kept["x"], work.kept()["x"])
    assert app.status.startswith("Finished")


def test_a_bad_option_in_a_project_is_shown_beside_the_sampler(app):
    save(Work(Project(Source("exp(-x^2)"), Settings("metropolis", {"width": -1}))), path := app.folder / "p.toml")
    app.open("normal-2d")
    app.drop(path)
    app.settle()
    assert "width must be a number above 0" in app.status


@pytest.mark.parametrize(
    ("name", "cause"), [("p.mcmcw", "damaged"), ("&lt;a.txt", "&lt;a.txt"), ("d.R", "together with the model")]
)
def test_a_bad_file_gets_a_message_and_costs_nothing(app, name, cause):
    (path := app.folder / name).write_text("y <- c(1, 2)" if name == "d.R" else "no\nnumbers\nhere\n")
    app.open("normal-2d")
    run = app.runner.run
    app.drop(path)
    assert cause in app.question.text()
    assert (app.question.textFormat(), app.runner.run) == (Qt.TextFormat.PlainText, run)


def test_a_model_is_dropped_with_its_data_and_inits_even_on_an_editor(app):
    texts = {"m.txt": "# a mean\nmodel { mu ~ dnorm(0, 1E-6)\n y ~ dnorm(mu, 100) }", "d.txt": "list(y = 7)"}
    texts |= {"m-in1.txt": "list(mu = -3)", "inits2.R": "mu <- 4", "more.json": '{"y": 20}'}
    paths = [app.folder / name for name in texts]
    for path in paths:
        path.write_text(texts[path.name], encoding="utf-16" if path.name == "m.txt" else "utf-8")
    window = app.open("normal-2d")
    app.drop(*paths[:4], on=window.setup.target.formula)
    app.settle()
    assert sorted(start["mu"] for start in app.runner.run.settings.starts.values()) == [-3, 4]
    assert app.bench.scene.kept["mu"].mean() == pytest.approx(7, abs=0.02)
    app.drop(paths[4])
    app.settle()
    assert app.bench.scene.kept["mu"].mean() == pytest.approx(20, abs=0.02)


def test_unsaved_text_comes_back_after_a_kill_but_not_from_a_window_that_is_open(app, qtbot):
    app.open("exp(-x^2)", seed=77)
    retype(app, "exp(-x^4")
    app.until(
        lambda: [load(path).project.source.density for path in app.folder.glob("recovery/*.mcmcw")] == ["exp(-x^4"]
    )
    other = Driver(qtbot, app.folder)
    assert not other.open("islands").filing.recovery.notice.isVisible()
    other.close()
    app.close(interrupted=True)
    window = app.open("islands")
    app.click(window.filing.recovery.notice.buttons["Restore it"])
    app.until(lambda: not window.filing.recovery.notice.isVisible())
    app.settle()
    assert (window.setup.target.formula.text, app.runner.project.settings.seed) == ("exp(-x^4", 77)
    assert window.isWindowModified()
    window.close()
    app.answer("Discard")
    app.close()
    assert not [*app.folder.glob("recovery/*")]


@pytest.mark.parametrize("name", ["rejection", "normal-mh", "regression"])
def test_no_field_takes_a_dropped_file_which_a_file_manager_would_then_delete(app, name):
    window = app.open(name)
    assert [child for child in window.findChildren(QWidget) if child.acceptDrops()] == []


def test_the_project_that_was_last_open_is_offered_again(app):
    app.open("exp(-x^4)", draws=10)
    app.settle()
    path = app.export("mine.mcmcw", "save")
    filing = app.open("normal-2d").filing
    filing.offer_last()
    app.click(filing.last.buttons["Reopen it"])
    app.until(lambda: filing.document.path == path and not filing.last.isVisible())
    app.runner.load(example("islands"))
    filing = app.open("normal-2d").filing
    filing.offer_last()
    assert not filing.last.isVisible()


@pytest.mark.parametrize(("typed", "asks"), [("x ~ cauchy(0, 1)", False), ("x ~ cauchy(0, 1.25)", True)])
def test_only_what_a_lesson_dictated_is_let_go_without_a_question(app, typed, asks):
    window = app.open("importance-light-tails", draws=10)
    app.type(window.setup.sampler.fields["instrumental"].editor.box, typed)
    app.settle()
    window.commands["new"].trigger()
    assert bool(app.question) == asks


def test_a_lesson_may_dictate_several_lines(app):
    window = app.open("incompatible", draws=10)
    app.type(window.setup.target.conditionals.box, "x ~ normal(0.9*y, 1)\ny ~ normal(0.9*x, 1)")
    app.settle()
    window.commands["new"].trigger()
    assert not app.question
