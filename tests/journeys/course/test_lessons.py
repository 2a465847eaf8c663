"""Do what each lesson says to try, and see what it says will happen."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from samplers.project import examples
from workbench.docks.chain_table import NUMBER
from workbench.plots.figure import Labels, Line


def named(panel, name, chart=0):
    return next(mark for mark in panel.figure.charts[chart].marks if isinstance(mark, Line) and mark.name == name)


def test_every_lesson_has_a_journey():
    assert [name for name in examples() if f"test_{name.replace('-', '_')}" not in globals()] == []


def test_inverse_cdf(student):
    student.open("inverse-cdf")
    assert student.step()[1] == f"x = F⁻¹(u) = {student.bench.draws.series('x')[0][-1]:.4g}"
    student.press(Qt.Key.Key_F5)
    student.press(Qt.Key.Key_F8)
    assert student.near("x", 0.5)
    student.type(student.target.formula, "exp(-(x - 4)^2) + exp(-(x + 4)^2)")
    curve = named(student.window.scatter, "F")
    assert curve.y[abs(curve.x) < 1] == pytest.approx(0.5, abs=1e-3)
    assert student.near("x", 0)


def test_rejection(student):
    student.finish("rejection")
    assert student.acceptance == pytest.approx(1 / 2.6, abs=0.01)
    student.set("M", 8)
    assert student.acceptance == pytest.approx(1 / 8, abs=0.005)
    assert student.near("x", 1 / 3)
    student.set("M", 1.5)
    assert student.findings == {"envelope"}
    assert not student.near("x", 1 / 3)
    student.button("Set M to 2.55")
    assert student.findings == set()
    assert student.sampler.fields["M"].number.value == pytest.approx(2.55, abs=0.002)


def test_importance(student):
    student.finish("importance")
    assert student.row("x").ess_bulk / 20_000 == pytest.approx(0.6614, abs=0.01)
    for g in "normal(0, 10)", "normal(3, 2)":
        student.type(student.sampler.fields["instrumental"].editor, f"x ~ {g}")
        assert student.row("x").ess_bulk / 20_000 < 0.2
    means = student.tab("Means")
    student.type(student.target.formula, "5 * normal_pdf(x, 1, 1)")
    assert named(means, "chain 1").y[-1] == pytest.approx(1, abs=0.1)
    assert named(means, "chain 1, plain").y[-1] == pytest.approx(5, abs=0.4)
    assert "valid only if π is normalised" in means.figure.legend[0].text


def test_importance_light_tails(student):
    student.finish("importance-light-tails")
    assert abs(np.diff(named(student.tab("Means"), "chain 1").y[10:])).max() > 0.05
    assert student.findings == {"heavy-weights"}
    assert student.row("x").sd < 1
    student.type(student.sampler.fields["instrumental"].editor, "x ~ cauchy(0, 1)")
    assert student.findings == set()


def test_composition(student):
    student.open("composition")
    assert [line.partition("(")[0] for line in student.step()] == ["theta ~ uniform", "x ~ binomial"]
    student.press(Qt.Key.Key_F5)
    student.press(Qt.Key.Key_F8)
    student.select("x")
    assert student.target.sliders["N"].covers.whole
    student.type(student.window.model_pages.model, "N <- 20\ntheta ~ beta(5, 5)\nx ~ binomial(N, theta)")
    assert student.bench.scene.plotted == ("x",)
    assert student.row("x").sd == pytest.approx((20 * 25 * 30 / (100 * 11)) ** 0.5, rel=0.03)


def test_abc_binomial(student):
    student.finish("abc-binomial")
    assert student.near("theta", 8 / 22)
    student.set("N", 40)
    assert student.acceptance == pytest.approx(1 / 41, rel=0.04)
    student.set_draws(300)
    pages = student.window.model_pages
    student.type(pages.model, pages.model.box.text + "\ny ~ binomial(N, theta)")
    student.type(pages.data, "list(x = 7, y = 9)")
    assert student.near("theta", 17 / 82)


def test_abc_tolerance(student):
    student.finish("abc-tolerance")
    student.set("epsilon", 2)
    assert student.acceptance == pytest.approx(0.53, abs=0.01)
    assert student.near("theta", 0.91823)
    assert student.bench.scene.exact["theta"].mean == pytest.approx(0.91823, abs=1e-5)
    student.set("epsilon", 0.01)
    assert student.acceptance == pytest.approx(0.00285, rel=0.04)


def test_triangle(student):
    student.open("triangle")
    assert len(student.step()) == 2
    student.click_scatter(0.8, 0.8)
    assert "zero" in student.window.chains.problem.text()
    assert len(student.bench.draws.chains) == 4
    student.press(Qt.Key.Key_F5)
    student.press(Qt.Key.Key_F8)
    curve = named(student.tab("Density"), "chain 1")
    assert np.interp([0.25, 0.75], curve.x, curve.y) == pytest.approx([1.5, 0.5], abs=0.15)


def test_islands(student):
    student.finish("islands")
    assert student.findings == {"disagree"}
    for number in 2, 4:
        student.click_chain(number, NUMBER)
    assert student.findings == set()
    assert student.near("x", 0.5)
    for number in 2, 4:
        student.click_chain(number, NUMBER)
    student.choose(student.sampler.choice, "Metropolis-Hastings")
    student.untick("width")
    student.set("width", 6)
    assert all(np.ptp(values) > 2 for values in student.bench.scene.kept.series("x"))


def test_binomial_gibbs(student):
    student.finish("binomial-gibbs")
    panel, ess = student.tab("Autocorrelation"), student.row("x").ess_bulk
    assert named(panel, "exact").y[1] == pytest.approx(20 / 22)
    assert named(panel, "chain 1").y[1] == pytest.approx(20 / 22, abs=0.02)
    student.set("N", 100)
    assert student.row("x").ess_bulk < ess / 2


def test_normal_2d(student):
    student.finish("normal-2d")
    student.click_scatter(-2, 2)
    assert len(student.bench.draws.chains) == 5
    student.set("rho", 0.99)
    assert student.row("x").ess_bulk < 600
    student.set("rho", 0)
    assert student.row("x").ess_bulk > 22_000


def test_incompatible(student):
    student.finish("incompatible")
    student.press(Qt.Key.Key_F7)
    assert student.findings
    assert student.bench.statistics.verdict.suggested_burn_in is None
    student.type(student.target.conditionals, "x ~ normal(0.9 * y, 1)\ny ~ normal(0.9 * x, 1)")
    assert student.findings == set()


def test_normal_mh(student):
    student.finish("normal-mh")
    assert student.acceptance == pytest.approx(0.3176, abs=0.015)
    app, trace = student.app, student.window.trace
    app.drag(trace, app.at(trace, 100, 0), app.at(trace, 2500, 0))
    student.settle()
    assert student.bench.statistics.summary.draws[0] == pytest.approx(2600, abs=30)


def test_too_near(student):
    student.finish("too-near")
    assert "steps-too-small" in student.findings
    student.set_draws("1,000,000")
    panel, ess = student.tab("Autocorrelation"), student.row("x").ess_bulk
    assert np.interp(10, named(panel, "chain 1").x, named(panel, "chain 1").y) > 0.9
    student.enter(student.window.toolbar.thin, "1,000")
    assert named(panel, "chain 1").y[10] < 0.2
    assert student.row("x").ess_bulk == pytest.approx(ess, rel=0.15)
    student.set_draws(5000)
    student.enter(student.window.toolbar.thin, 1)
    student.set("width", 10)
    assert student.findings == set()


def test_too_far(student):
    student.open("too-far")
    student.step()
    assert student.window.scatter.figure.charts[0].x.span.width > 200
    student.press(Qt.Key.Key_F5)
    student.press(Qt.Key.Key_F8)
    assert "steps-too-large" in student.findings
    student.set("width", 10)
    assert student.findings == set()


def test_hastings(student):
    student.open("hastings")
    assert "Q(old | new) / Q(new | old)" in student.step()[1]
    student.press(Qt.Key.Key_F5)
    student.press(Qt.Key.Key_F8)
    student.type(student.sampler.fields["proposal"].editor, "x_new ~ exponential(1/3)")
    assert student.runner.error is None
    assert student.near("x", 3)


def test_block(student):
    student.finish("block")
    student.pin()
    student.choose(student.sampler.fields["update"].choice, "each")
    assert student.window.compare.rows[0][1:] == ("Update", "block", "each")
    assert student.bench.comparison.pinned.ess_per_draw["x"] > 10 * student.bench.record().ess_per_draw["x"]
    panel = student.tab("Autocorrelation")
    before, now = named(panel, "pinned run"), named(panel, "chain 1")
    assert np.interp(20, before.x, before.y) < 0.1 < 0.7 < np.interp(20, now.x, now.y)


def test_two_modes(student):
    student.finish("two-modes")
    assert student.findings == {"disagree"}
    assert all(0.2 < chain.sampling.acceptance < 0.4 for chain in student.bench.draws.chains)
    student.button("Try tempering")
    assert student.findings == set()
    assert student.near("x", 2)
    student.finish("two-modes")
    student.set("width", 30)
    assert student.acceptance < 0.05
    assert all(np.ptp(values) > 10 for values in student.bench.scene.kept.series("x"))


def test_hidden_mode(student):
    student.finish("hidden-mode")
    assert student.bench.statistics.verdict.status == "no-problems-found"
    assert student.near("x", -5)
    student.button("Look for missed modes")
    assert student.findings == {"missed-mode"}
    chart = student.window.scatter.figure.charts[0]
    (flag,) = (label for mark in chart.marks if isinstance(mark, Labels) for label in mark.each)
    assert (flag.x, flag.y, flag.text) == (pytest.approx(5, abs=0.5), pytest.approx(5, abs=0.5), "missed: about 70%")
    assert chart.x.span.high > 5
    student.button("Start a chain there")
    assert student.findings == {"disagree"}
    student.button("Try tempering")
    assert student.near("x", 2)


def test_banana(student):
    student.finish("banana")
    student.pin()
    student.choose(student.sampler.choice, "NUTS")
    assert student.window.compare.rows[0][1:] == ("Sampler", "Metropolis-Hastings", "NUTS")
    assert all({"×", "÷"} & {*row[3]} for row in student.window.compare.rows[1:])
    student.set("bend", 0)
    assert student.row("y").sd == pytest.approx(0.5, rel=0.03)
    student.runner.playback.play(False)
    student.press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    assert "momentum" in student.step()[0]


def test_ring(student):
    student.finish("ring")
    student.set_draws("30,000")
    student.pin()
    ess = student.row("x").ess_bulk
    student.set("thickness", 0.1)
    assert student.row("x").ess_bulk < ess
    ess = student.row("x").ess_bulk
    student.set_draws(3000)
    student.choose(student.sampler.choice, "NUTS")
    assert student.row("x").ess_bulk > 2 * ess


def test_funnel(student):
    student.finish("funnel")
    student.select("y")
    assert student.tab("Density").figure.charts[0].x.label == "y"
    ess = student.row("y").ess_bulk
    assert student.window.scatter.zoom_button.text() == "Plot against x"
    student.click(student.window.scatter.zoom_button)
    assert student.bench.scene.plotted == ("x", "y")
    student.choose(student.sampler.choice, "NUTS")
    assert "divergences" in student.findings
    student.choose(student.sampler.choice, "Gibbs")
    assert student.row("y").ess_bulk > 5 * ess
    assert student.row("y").sd == pytest.approx(3, rel=0.1)


def test_regression(student):
    student.finish("regression")
    assert student.bench.scene.plotted[:2] == ("a", "b")
    blocked = student.row("b").ess_bulk
    student.set("centre", 20.5)
    assert student.near("b", 0.5398601)
    assert abs(np.corrcoef(*(student.bench.scene.kept[name].ravel() for name in "ab"))[0, 1]) < 0.05
    student.set("centre", 0)
    student.choose(student.sampler.choice, "Metropolis-Hastings")
    student.choose(student.sampler.fields["update"].choice, "each")
    assert student.row("b").ess_bulk < blocked / 20


def test_hierarchical(student):
    student.finish("hierarchical")
    assert student.bench.scene.plotted[:2] == ("sigma", "theta[1]")
    assert student.row("theta[1]").mean < 56
    ess = student.row("sigma").ess_bulk
    student.set("noise", 0.1)
    assert student.row("theta[1]").mean == pytest.approx(61, abs=0.3)
    student.finish("hierarchical")
    student.choose(student.sampler.choice, "Slice sampling")
    assert student.row("sigma").ess_bulk < ess / 2


def test_random_effects(student):
    student.finish("random-effects")
    sd, deviance = student.row("b").sd, student.row("deviance").mean
    student.set("trays", 0)
    assert student.row("b").sd < sd
    assert student.row("deviance").mean > deviance
    assert student.near("sigma", 2.5)


def test_label_switching(student):
    student.finish("label-switching")
    assert student.bench.scene.plotted[:2] == ("mu[1]", "mu[2]")
    student.set("gap", 6)
    assert student.row("mu[1]").rhat > 1.2
    assert student.row("low").rhat < 1.01
