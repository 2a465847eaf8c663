import pytest

from samplers.project import example
from tests.monkey import Monkey


def test_random_actions_leave_nothing_stale(app):
    app.open("normal-2d", pace=200)
    Monkey(app, seed=0).run(100)


def test_plots_come_to_rest_when_the_chains_go_just_after_a_restart(app):
    window = app.open("normal-2d", draws=100)
    app.settle()
    app.drawn(window.trace)
    app.runner.restart()
    app.until(lambda: window.trace._plotter.settling or not (app.runner.busy or window.trace.busy))
    app.bench.edits.set_chain_count(0)
    app.settle()
    app.drawn(window.trace)
    assert not any(chart.marks for chart in window.trace.figure.charts)


@pytest.mark.parametrize("early", [True, False])
def test_changes_to_the_old_run_stay_out_of_an_example_that_is_being_set_up(app, early):
    app.open("normal-2d")
    runner, wanted = app.runner, example("normal-mh")
    if early:
        app.bench.edits.start_chain({"x": 1, "y": 2})
    runner.load(wanted)
    app.bench.edits.start_chain({"x": 1, "y": 2})
    app.bench.edits.run_more()
    app.until(lambda: not runner.busy)
    assert (runner.error, runner.project) == (None, wanted)


def test_run_more_is_not_lost_to_an_edit_that_is_being_set_up(app):
    app.open("normal-2d", draws=100)
    app.runner.slide("rho", 0.5)
    app.bench.edits.run_more()
    app.settle()
    assert app.runner.run.settings.draws == app.runner.project.settings.draws == 200
