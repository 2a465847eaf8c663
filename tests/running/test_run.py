import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers import InputError, RunFailed, sample
from samplers.running.monitors import monitored, split_monitors
from samplers.running.run import Run, TooLarge
from samplers.running.settings import Settings, read_start
from samplers.store import Store
from samplers.targets.typed import typed_target
from tests.answers import assert_moments

RIDGE = typed_target("exp(-x^2 - 5 * (y - x)^2)")
TRIANGLE = "(x > 0) * (y > 0) * (x + y < 1)"


def rows(run):
    run.resume()
    run.wait()
    return np.stack([chain.values for chain in run.snapshot().chains])


@pytest.mark.parametrize("sampler", ["metropolis", "slice"])
def test_a_seed_fixes_the_draws_whatever_happens_on_the_way(sampler):
    whole = Settings(sampler, burn_in=300, draws=700, seed=5)
    with Run(RIDGE, whole, threads=1) as plain, Run(RIDGE, replace(whole, draws=100), threads=3) as disturbed:
        for _ in range(3):
            disturbed.step()
        disturbed.wait()
        assert [len(chain) for chain in disturbed.snapshot().chains] == [3] * 4
        disturbed.set_pace(2000)
        disturbed.resume()
        disturbed.wait(0.05)
        disturbed.pause()
        disturbed.set_pace(None)
        rows(disturbed)
        disturbed.extend(600)
        assert np.array_equal(rows(plain), rows(disturbed))
        with Run(RIDGE, disturbed.settings) as again:
            assert np.array_equal(rows(plain), rows(again))
    assert not any(thread.name == "sampler" for thread in threading.enumerate())


def test_a_part_of_a_run_and_a_thinned_run_match_the_whole():
    arguments = {"density": TRIANGLE, "draws": 100, "burn_in": 52, "seed": 2}
    whole = sample(**arguments)["x"]
    assert np.array_equal(sample(**arguments, first_chain=3, chains=2)["x"], whole[2:])
    assert np.array_equal(sample(**arguments, thin=7)["x"], whole[:, ::7])


def test_tuning_draws_are_never_kept():
    for options, kept in (({}, 10), ({"width": 1}, 60)):
        with Run(RIDGE, Settings("metropolis", options, burn_in=50, draws=10)) as run:
            rows(run)
        assert len(run.snapshot().kept(0).chains[0]) == kept


def test_a_bad_start_is_refused_and_harms_no_other_chain():
    with Run(typed_target(TRIANGLE), Settings(draws=10)) as run:
        with pytest.raises(InputError, match=r"x = 0.9, y = 0.9: the density is zero"):
            run.start_chain({"x": 0.9, "y": 0.9})
        assert run.start_chain({"x": 0.9}) == 5
        run.remove_chain(2)
        assert rows(run).shape == (4, 2, 1010)
        assert run.settings.chains == (1, 3, 4, 5)
    with pytest.raises(InputError, match=r"x is outside uniform\(low = 0, high = 0.1\)"):
        sample(conditionals="x ~ uniform(0, 1 - y); y ~ uniform(0, 1 - x)", starts=[{"x": 0.9, "y": 0.9}])


def test_mending_keeps_the_starts_that_still_suit():
    starts = {1: {"x": 0.2, "y": 0.3, "gone": 1}, 2: {"x": 5, "y": 5}}
    with Run(typed_target(TRIANGLE), Settings(starts=starts), mend_starts=True) as run:
        assert run.settings.starts[1] == {"x": 0.2, "y": 0.3}
        assert sum(run.settings.starts[2].values()) < 1


@pytest.mark.parametrize(("centre", "sd"), [(0, 1), (1e6, 1), (0, 1e-8), (-3e9, 1e8)])
def test_found_starts_are_wider_than_the_target(centre, sd):
    draws = sample(f"normal_pdf(x, {centre}, {sd})", chains=40, draws=0, burn_in=0, seed=1)
    starts = np.array([chain.sampling.start["x"] for chain in draws.chains])
    assert 1.2 < np.sqrt(np.mean((starts - centre) ** 2)) / sd < 5


def test_no_start_can_be_found():
    with pytest.raises(InputError, match=r"No valid start could be found\. Give one"):
        sample("(x^2 < 0)")
    with pytest.raises(InputError, match="make the target a log density"):
        sample("-x^2 / 2")


def test_non_finite_densities_are_counted():
    draws = sample(log_density="2 * log(x) - x", seed=1)
    sampling = draws.chains[0].sampling
    assert sampling.non_finite > 0
    assert sampling.non_finite_at["x"] < 0
    assert_moments(draws, x=(3, 3**0.5))


@pytest.mark.parametrize("sampler", ["metropolis", "slice"])
def test_a_python_function_is_a_target(sampler):
    draws = sample(
        log_density=lambda v: -((v - [1, 5]) ** 2).sum() / 2, starts=[{"b": 0, "a": 0}], sampler=sampler, seed=1
    )
    assert_moments(draws, b=(1, 1), a=(5, 1))


def test_a_python_function_that_raises_stops_only_its_chain():
    def two_islands(v):
        return -(v[0] ** 2) / 2 if abs(v[0]) < 50 else math.log(101 - v[0])

    with pytest.raises(RunFailed, match=r"Chain 2 stopped .* at x = 10\d.*ValueError") as failure:
        sample(log_density=two_islands, starts=[{"x": 0}, {"x": 100}], width=30, burn_in=0, draws=500, seed=1)
    healthy, stopped = failure.value.draws.chains
    assert len(stopped) < len(healthy) == 500


def test_a_conditional_that_cannot_be_drawn_says_why():
    with pytest.raises(RunFailed, match=r"y could not be drawn at x = -.*the sd of normal must be positive"):
        sample(conditionals="x ~ normal(3, 1); y ~ normal(0, x)", seed=1)


def test_a_run_that_cannot_fit_names_a_thinning_that_does():
    huge = Settings(draws=10**13)
    with pytest.raises(TooLarge) as refusal:
        Run(RIDGE, huge)
    with Run(RIDGE, replace(huge, thin=2 * refusal.value.thin)) as run:
        assert run.planned > 10**13


def test_monitors_and_starts_as_typed():
    available = typed_target("a + Y[1,1] + Y[1,2] + Y[2,1] + Y[2,2]")
    assert list(monitored(split_monitors("Y[2, 1:2], a, Y[,1]"), available)) == ["Y[2,1]", "Y[2,2]", "a", "Y[1,1]"]
    with pytest.raises(InputError, match=r"runs from Y\[1,1\] to Y\[2,2\]"):
        monitored(["Y[3,1]"], available)
    assert read_start(" x = −4; v[1, 2]=1e3,") == {"x": -4, "v[1,2]": 1000}
    with pytest.raises(InputError, match="point for decimals"):
        read_start("x=1,5")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 40), max_size=12))
def test_the_store_never_changes_what_it_has_shown(sizes):
    store, views = Store(2), []
    everything = np.arange(2.0 * sum(sizes)).reshape(2, -1)
    for size in sizes:
        store.append(everything[:, store.rows : store.rows + size])
        views.append(store.filled)
    assert [view.tolist() for view in views] == [everything[:, :end].tolist() for end in np.cumsum(sizes, dtype=int)]
