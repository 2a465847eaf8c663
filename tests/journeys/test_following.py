"""A Stan or BEAST user drops in files that are still being written, and decides when to stop."""

import numpy as np
from PySide6.QtCore import Qt

from samplers.saving import load
from workbench.docks.chain_table import START

HEADER = """# model = eight_model
# method = sample (Default)
#     num_samples = 2000
#     num_warmup = 50
#     save_warmup = 1
#     thin = 1 (Default)
lp__,accept_stat__,divergent__,mu,theta.1
"""


class Writer:
    def __init__(self, path, seed):
        self.path, self.values = path, np.random.default_rng(seed).normal(size=(2050, 5))
        self.values[:, 1:3] = 0.9, 0
        self.lines = [",".join(map(repr, row)) + "\n" for row in self.values.tolist()]

    def reach(self, rows, torn=0):
        """The file grows by appending, and ends `torn` characters into the next row."""
        text = HEADER + "".join(self.lines[:rows]) + "".join(self.lines[rows : rows + 1])[:torn]
        with self.path.open("a", newline="") as file:
            file.write(text[file.tell() :])


def lengths(app):
    return [len(chain) for chain in app.bench.draws.chains]


def test_growing_stan_files_are_followed_to_a_verdict_and_saved(app):
    writers = [Writer(app.folder / f"output_{number}.csv", number) for number in (1, 2, 3, 4)]
    for writer in writers:
        writer.reach(70, torn=-6)
    window = app.open("normal-2d")
    app.drop(*(writer.path for writer in writers))
    app.settle()
    assert (lengths(app), app.bench.view.selected) == ([70] * 4, ("mu", "theta[1]"))
    assert (len(app.bench.scene.kept.chains[0]), app.bench.statistics.verdict.status) == (20, "too-early")
    assert window.toolbar.burn_in.value() == 50
    assert "output_1.csv and 3 more" in window.windowTitle()
    controls = window.setup, window.chains.add, window.toolbar.pace, window.commands["play"], window.commands["restart"]
    assert not any(control.isVisible() for control in controls)
    assert not window.docks["Step"].isVisible()
    assert window.summary.height() > window.height() / 4
    assert [window.chains.table.isColumnHidden(column) for column in range(5)] == [False, False, False, True, True]
    assert "last line" in window.filing.form.notes.text()

    app.drag(window.trace, app.at(window.trace, 40, 0), app.at(window.trace, 20, 0))
    zoom = window.trace.canvas.plots[0].zoom
    assert zoom.x
    for rows in 1200, 2050:
        for writer in writers:
            writer.reach(rows)
        app.until(lambda rows=rows: lengths(app) == [rows] * 4)
        app.settle()
    assert np.array_equal(app.values, [writer.values.T for writer in writers])
    app.until(lambda: app.bench.statistics.verdict.status == "no-problems-found")

    writers[0].path.unlink()
    app.until(lambda: "Not up to date" in window.filing.form.notes.text())
    assert lengths(app) == [2050] * 4
    writers[0].reach(300)
    app.until(lambda: lengths(app) == [300, 2050, 2050, 2050])
    app.drawn(window.trace)
    assert window.trace.canvas.plots[0].zoom == zoom

    project = app.export("watched.mcmcw", "save")
    assert [len(chain) for chain in load(project).draws.chains] == lengths(app)
    writers[0].reach(400)
    window = app.open("normal-2d")
    app.drop(project)
    app.settle()
    assert (lengths(app)[0], app.status[:11]) == (300, "Saved draws")
    app.click(window.filing.form.follow)
    app.until(lambda: lengths(app)[0] == 400 and window.isWindowModified())
    app.click(window.filing.form.leave)
    app.answer("Discard")
    app.until(lambda: app.runner.run and window.setup.isVisible() and window.commands["play"].isVisible())
    app.until(window.docks["Step"].isVisible)


def test_the_usual_burn_in_keeps_up_with_a_beast_log_until_one_is_typed(app):
    def write(rows):
        lines = [f"{1000 * row}\t{np.sin(row)}\t{row % 7}\t{row % 3}\n" for row in range(rows)]
        (app.folder / "run.log").write_text("".join(["# BEAST v1.10\nstate\tposterior\t=1+1\t<b>x</b>\n", *lines]))

    write(100)
    window = app.open("normal-2d")
    app.drop(app.folder / "run.log")
    assert (app.bench.draws.names[1:], len(app.bench.scene.kept.chains[0])) == (("=1+1", "<b>x</b>"), 90)
    write(1000)
    app.until(lambda: len(app.bench.scene.kept.chains[0]) == 900)
    app.type(window.toolbar.burn_in, "4500", enter=True)
    write(3000)
    app.until(lambda: lengths(app) == [3000])
    assert len(app.bench.scene.kept.chains[0]) == 2995


def test_a_further_chain_is_added_if_the_user_says_so(app):
    writers = [Writer(app.folder / f"output_{number}.csv", number) for number in (1, 2, 3)]
    for writer in writers:
        writer.reach(200)
    window = app.open("normal-2d")
    app.drop(writers[0].path)
    app.drop(writers[1].path)
    app.answer("Add the chains")
    app.until(lambda: lengths(app) == [200] * 2 and window.filing.form.add.isVisible())
    app.click(window.filing.form.add)
    app.choose_file("output_3.csv")
    app.settle()
    assert [window.chains.table.cell(k, START).text() for k in (1, 2, 3)] == [each.path.name for each in writers]
    (program := app.folder / "model.stan").write_text("model {\n y ~ normal(0, 1);\n}")
    app.drop(program)
    assert "Run it in Stan" in app.question.text()
    assert lengths(app) == [200] * 3


def test_a_burn_in_that_is_being_typed_is_not_overwritten(app):
    field = app.open("normal-2d").toolbar.burn_in
    app.type(field, "20")
    app.bench.look(burn_in=1199)
    app.qtbot.keyClicks(field, "00")
    app.key(Qt.Key.Key_Return)
    assert app.bench.view.burn_in == field.value() == 2000
