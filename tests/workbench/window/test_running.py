import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from samplers.formats import read_chains
from samplers.running.run import Run
from workbench.docks.chain_table import ACCEPTED, NUMBER, REMOVE, START


def click_cell(app, number, column):
    table = app.window.chains.table
    app.click(table.viewport(), table.visualItemRect(table.cell(number, column)).center())


def test_pausing_stepping_pacing_and_extending_give_the_draws_of_one_run(app):
    app.open("normal-2d", pace=1, draws=300)
    app.press("play")
    app.settle()
    assert app.status.startswith("Paused")
    before = [len(chain) for chain in app.bench.draws.chains]
    app.press("step")
    app.settle()
    assert [len(chain) - 1 for chain in app.bench.draws.chains] == before
    app.press("play")
    app.key(Qt.Key.Key_F8)
    app.settle()
    assert not app.window.commands["play"].isEnabled()
    app.press("step")
    app.settle()
    assert app.window.setup.extent.draws.value() == 301
    app.press("more")
    app.settle()
    assert app.window.setup.extent.draws.value() == 602
    with Run(app.runner.run.target, app.runner.project.settings) as run:
        run.resume()
        run.wait()
    assert np.array_equal(app.values, [chain.values for chain in run.snapshot().chains])
    app.press("restart")
    app.settle()
    assert np.array_equal(app.values, [chain.values for chain in run.snapshot().chains])


def test_a_start_outside_the_support_is_refused_and_harms_no_chain(app):
    window = app.open("triangle")
    app.settle()
    chains = app.bench.draws.chains
    app.type(window.chains.entry, "x=0.9, y=0.9", enter=True)
    app.settle()
    assert "cannot start at x = 0.9, y = 0.9" in window.chains.problem.text()
    assert app.bench.draws.chains == chains
    app.type(window.chains.entry, "x=0.1, y=0.2", enter=True)
    app.settle()
    assert window.chains.problem.isHidden()
    assert app.bench.draws.chains[:4] == chains
    assert app.bench.draws.chains[4].sampling.start == {"x": 0.1, "y": 0.2}


def test_starts_are_dragged_and_retyped_and_outlive_an_edit(app):
    window = app.open("normal-2d")
    app.settle()
    app.drag(window.scatter, app.at(window.scatter, -4, 3), app.at(window.scatter, -2, 2))
    app.settle()
    click_cell(app, 2, START)
    app.key(Qt.Key.Key_Return)
    app.type(window.chains.table.focusWidget(), "y = 1.5", enter=True)
    app.until(lambda: app.runner.project.settings.starts[2] == {"x": 4, "y": 1.5})
    app.type(window.setup.target.sliders["rho"].field, "0.5", enter=True)
    app.settle()
    starts = app.runner.run.settings.starts
    assert starts[2] == {"x": 4, "y": 1.5}
    assert starts[3] == pytest.approx({"x": -2, "y": 2}, abs=0.1)


def test_chains_are_hidden_and_removed(app):
    window = app.open("normal-2d")
    app.settle()
    click_cell(app, 2, NUMBER)
    app.key(Qt.Key.Key_Space)
    click_cell(app, 4, REMOVE)
    app.settle()
    assert [chain.number for chain in app.bench.draws.chains] == [1, 2, 3]
    assert [chain.number for chain in window.trace.scene.draws.chains] == [1, 3]
    assert window.summary.coverage.text() == "From all 10,000 kept draws of 2 chains"
    assert len(read_chains([app.export("kept.csv")]).draws.chains) == 2
    assert "Hidden chains were left out" in app.status
    assert [*map(len, read_chains([app.export("all.csv", "export-all")]).draws.chains)] == [5030] * 3


def test_an_acceptance_rate_outside_the_band_is_marked(app):
    table = app.open("too-near").chains.table
    app.settle()
    assert table.cell(1, ACCEPTED).text().startswith("▴ 9")


def test_undefined_points_are_shown_beside_their_chain(app):
    table = app.open("sqrt(x) * exp(-x)", sampler="metropolis").chains.table
    app.settle()
    assert "first at x = -" in table.cell(1, 0, second_row=True).text()


def test_a_python_target_runs_on_request_and_a_chain_that_raises_keeps_its_draws(app):
    file = app.folder / "target.py"
    file.write_text(
        f"with open({str(app.folder / 'ran')!r}, 'a') as file:\n    file.write('.')\n"
        "def log_density(v):\n    if 101.5 < v[0] < 102:\n        raise ValueError('too far')\n"
        "    return -min(v[0] ** 2, (v[0] - 100) ** 2) / 2\n"
    )
    window = app.open("normal-mh", draws=1000, starts={1: {"x": 0}, 2: {"x": 100}}, chains=(1, 2))
    form = window.setup.target
    app.choose(form.kind, "Python function")
    app.click(form.python.file)
    app.choose_file("target.py")
    assert form.python.function.currentText() == "log_density"
    assert not (app.folder / "ran").exists()
    app.type(form.python.variables, "x", enter=True)
    app.settle()
    app.press("restart")
    app.settle()
    assert (app.folder / "ran").read_text() == "."
    assert "ValueError: too far" in window.chains.table.cell(2, 0, second_row=True).text()
    assert len(app.bench.draws.chains[0]) == 1100 > len(app.bench.draws.chains[1])


def test_a_run_too_large_is_refused_with_a_button_that_thins_it(app):
    extent = app.open("normal-2d", pace=1).setup.extent
    run = app.runner.run
    app.type(extent.draws, "1e12", enter=True)
    assert app.runner.run is run
    assert "would fit with thinning" in extent.problem.text()
    app.click(extent.remedy)
    app.until(lambda: not app.runner.busy)
    assert extent.stored.isVisible()
    assert app.runner.project.settings.draws == 10**12
    assert app.runner.project.settings.thin > 1


def test_burn_in_and_thinning_slice_plots_table_and_export_without_sampling_again(app):
    window = app.open("normal-2d")
    app.settle()
    run = app.runner.run
    app.type(window.toolbar.burn_in, "1,030", enter=True)
    app.type(window.toolbar.thin, "4", enter=True)
    app.settle()
    assert app.runner.run is run
    assert (window.scatter.scene.burn_in, window.trace.scene.thin) == (1030, 4)
    kept = app.values[:, 0, 1030::4]
    assert app.bench.statistics.rows["x"].mean == pytest.approx(kept.mean())
    assert np.array_equal(read_chains([app.export("kept.csv")]).draws["x"], kept)
    app.type(window.toolbar.burn_in, "9000", enter=True)
    app.settle()
    assert app.bench.statistics.verdict.status == "too-early"
    assert not window.commands["export"].isEnabled()


def test_tuning_cannot_be_dragged_into_the_kept_draws(app):
    window = app.open("block")
    app.settle()
    app.drag(window.trace, app.at(window.trace, 1000, 0), app.at(window.trace, 200, 0))
    assert window.toolbar.burn_in.value() == 1000


def test_an_export_during_a_run_holds_its_first_draws_exactly(app):
    app.open("normal-2d", pace=500, draws=10**6)
    app.until(lambda: min(map(len, app.bench.scene.kept.chains), default=0) > 10)
    written = read_chains([app.export("early.csv")]).draws
    for chain, later in zip(written.chains, app.runner.run.kept().chains, strict=True):
        assert np.array_equal(chain.values, later.values[:, : len(chain)])


def test_an_export_that_fails_says_why(app):
    app.open("normal-2d")
    app.settle()
    app.window.commands["export"].trigger()
    app.window.findChild(QFileDialog).fileSelected.emit(str(app.folder / "missing" / "draws.csv"))
    app.until(lambda: app.question)
    assert "its folder does not exist" in app.question.text()


def test_a_far_start_is_off_the_axes_until_the_burn_in_is_shown(app):
    window = app.open("exp(-x^2 / 2)", starts={1: {"x": 1e6}}, chains=(1,), sampler="metropolis")
    app.settle()
    app.drawn(window.trace)
    app.until(lambda: window.trace.canvas.plots[0].frame.y.width < 20)
    assert window.trace.zoom_button.text() == "Zoom out to the burn-in"
    app.click(window.trace.zoom_button)
    app.until(lambda: window.trace.canvas.plots[0].frame.y.width > 1e5)
    app.click(window.trace.zoom_button)
    app.until(lambda: window.trace.canvas.plots[0].frame.y.width < 20)
    app.bench.set_burn_in(0)
    app.bench.edits.start_chain({"x": 0}, 1)
    app.until(lambda: not window.trace.zoom_button.isVisible())


def test_an_invalid_start_in_a_project_is_refused_and_not_replaced(app):
    app.open("triangle", starts={1: {"x": 0.9, "y": 0.9}})
    assert app.runner.run is None
    assert "cannot start at x = 0.9, y = 0.9" in app.status
