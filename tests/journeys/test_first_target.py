import numpy as np
import pytest
from PySide6.QtCore import Qt

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_type_a_density_start_three_chains_run_drag_the_burn_in_and_export(app):
    window = app.open("normal-2d")
    app.key(Qt.Key.Key_N, CONTROL)
    app.type(window.setup.target.formula.box, "exp(-(x - 1)^2 / 2 - (y + 2)^2 / 8)")
    app.type(window.setup.extent.seed, "7", enter=True)
    app.key(Qt.Key.Key_F8)
    app.settle()
    places = [app.at(window.scatter, x, y) for x, y in [(-1.5, -7), (3.5, 3), (3.5, -7)]]
    app.press("restart")
    app.runner.playback.play(False)
    app.settle()

    app.type(window.setup.extent.chains, "0", enter=True)
    app.settle()
    assert "Click the scatter" in app.status
    for count, place in enumerate(places, 1):
        app.drawn(window.scatter)
        app.click(window.scatter.canvas.viewport(), place)
        app.until(lambda count=count: len(app.bench.draws.chains) == count)
    assert len({tuple(chain.sampling.start.values()) for chain in app.bench.draws.chains}) == 3

    app.press("play")
    app.settle()
    app.drag(window.trace, app.at(window.trace, 1000, 1), app.at(window.trace, 2000, 1))
    burn_in = int(window.toolbar.burn_in.value())
    assert burn_in == pytest.approx(2000, abs=50)

    table = np.loadtxt(app.export("draws.csv"), delimiter=",", skiprows=1)
    assert (app.folder / "draws.csv").read_text().startswith(".chain,.iteration,x,y\n")
    assert np.bincount(table[:, 0].astype(int)).tolist() == [0, *[6000 - burn_in] * 3]
    sds, effective = np.array([1, 2]), len(table) / 4
    assert np.all(np.abs(table[:, 2:].mean(axis=0) - [1, -2]) < 4 * sds / np.sqrt(effective))
    assert np.all(np.abs(table[:, 2:].std(axis=0) - sds) < 4 * sds / np.sqrt(2 * effective))
