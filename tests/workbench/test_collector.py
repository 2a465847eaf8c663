import gc
import weakref

from workbench import collector


def test_a_model_that_was_frozen_is_freed_once_its_run_has_gone(app, monkeypatch):
    monkeypatch.setattr(collector, "_PERIOD", 0)
    monkeypatch.setattr(collector, "_LARGE", 0)
    app.open("regression", draws=10)
    app.settle()
    graph, collecting = weakref.ref(app.runner.run.target.graph), collector.Collector()
    try:
        app.runner.builder.closed_runs.connect(collecting.note_discard)
        app.runner.slide("centre", 1)
        app.settle()
        app.until(lambda: collecting.collect() or graph() is None)
    finally:
        gc.unfreeze()
