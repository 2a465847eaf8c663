"""What the lessons on models say is true."""

import pytest

from samplers import sample, summarize
from samplers.lessons import exact_answers
from samplers.project import example
from tests.answers import assert_moments


def rows(name, **values):
    return summarize(sample(example=name, seed=1, **values)).variables


def test_regression():
    project, draws = example("regression"), sample(example="regression", seed=1)
    assert_moments(draws, **{name: (x.mean, x.sd) for name, x in exact_answers(project, project).items()})
    centred = sample(example="regression", seed=1, centre=20.5)
    slopes = [((each["a"] - each["a"].mean()) * each["b"]).mean() / each["b"].var() for each in (draws, centred)]
    assert slopes == pytest.approx([-20.5, 0], abs=0.2)
    assert 10 * rows("regression", sampler="metropolis", update="each")["b"].ess_bulk < rows("regression")["b"].ess_bulk


def test_hierarchical():
    pooled, precise = rows("hierarchical"), rows("hierarchical", noise=0.1)
    assert pooled["theta[1]"].mean < 55 < 60.5 < precise["theta[1]"].mean
    assert pooled["sigma"].q5 < 1 < 3 < precise["sigma"].q5
    assert 2 * rows("hierarchical", sampler="slice")["sigma"].ess_bulk < pooled["sigma"].ess_bulk


def test_random_effects():
    on, off = rows("random-effects"), sample(example="random-effects", seed=1, trays=0)
    assert on["sigma"].q5 > 0.4
    assert on["b"].sd > 2 * off["b"].std()
    assert on["deviance"].mean + 30 < off["deviance"].mean()
    assert_moments(off, sigma=(2.5, 5 / 12**0.5))


def test_label_switching():
    swaps = []
    for gap in (1, 2, 6):
        draws = sample(example="label-switching", seed=1, gap=gap)
        order = draws["mu[1]"] < draws["mu[2]"]
        swaps.append((order[:, 1:] != order[:, :-1]).sum())
    assert swaps[0] > 3 * swaps[1] > 100 > 3 > swaps[2]
    (finding,) = summarize(draws).verdict.findings
    assert (finding.kind, set(finding.variables)) == ("disagree", {"mu[1]", "mu[2]"})
