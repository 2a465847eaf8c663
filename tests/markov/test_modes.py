import pytest

from samplers import sample, summarize
from tests.answers import assert_moments

LOPSIDED = "0.2 * normal_pdf(x, -30, 0.5) * normal_pdf(y, 0, 1) + 0.8 * normal_pdf(x, 20, 2) * normal_pdf(y, 40, 1)"
IN_THE_SMALL_MODE = {"starts": [{"x": -30, "y": 0}] * 4, "seed": 1}


def test_tempering_weighs_distant_modes():
    draws = sample(LOPSIDED, sampler="tempering", draws=10_000, **IN_THE_SMALL_MODE)
    assert_moments(draws, x=(10, 403.25**0.5), y=(32, 257**0.5))
    assert all(0.3 < chain.sampling.acceptance < 0.6 for chain in draws.chains)


def test_tempering_crosses_a_gap_and_bears_heavy_tails():
    islands = "(0 < x < 1) * (0 < y < 1) + 3 * (4 < x < 5) * (4 < y < 5)"
    assert_moments(sample(islands, sampler="tempering", seed=1), x=(3.5, (3 + 1 / 12) ** 0.5))
    assert_moments(sample("student_t_pdf(x, 9, 0, 1)", sampler="tempering", seed=1), x=(0, (9 / 7) ** 0.5))


def test_scouts_find_a_missed_mode_and_its_mass():
    draws = sample(LOPSIDED, sampler="metropolis", scout=True, **IN_THE_SMALL_MODE)
    (mode,), (finding,) = draws.missed, summarize(draws).verdict.findings
    assert mode.share == pytest.approx(0.8, abs=0.02)
    assert mode.at == pytest.approx({"x": 20, "y": 40}, abs=1)
    assert (finding.kind, finding.fixes[0].values) == ("missed-mode", mode.at)


@pytest.mark.parametrize("density", ["1 / (1 + x^2)", "poisson_pdf(k, 4) * exp(-(x - k)^2)", "exp(-x^2 - (y - x^2)^2)"])
def test_scouts_that_find_nothing_say_that_it_proves_nothing(density):
    draws = sample(density, scout=True, draws=20_000, seed=1)
    assert draws.missed == ()
    assert "proves nothing" in summarize(draws).verdict.detail


def test_a_mode_is_no_longer_missed_once_a_chain_has_reached_it():
    draws = sample(LOPSIDED, sampler="metropolis", scout=True, **IN_THE_SMALL_MODE)
    (mode,) = draws.missed
    assert not mode.reached_by(draws)
    assert mode.reached_by(sample(LOPSIDED, sampler="tempering", **IN_THE_SMALL_MODE))
