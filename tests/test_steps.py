"""The printed arithmetic adds up, and it and the marks agree with the draws."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from samplers.project import example
from samplers.running.run import Run


def steps(name, count=40, **settings):
    """Each step of chain 1, with its last point before it and after it, and whether it made a draw."""
    project = example(name)
    with Run(project.source.target(), replace(project.settings, seed=3, **settings)) as run:
        before, made = np.array([run.walkers[0].start.get(name, np.nan) for name in run.names]), 0
        for _ in range(count):
            run.step()
            run.wait()
            rows = run.snapshot().chains[0].values
            after = rows[:, -1] if rows.size else before
            yield run.last_step(1, run.snapshot().variables[:2]), before, after, rows.shape[1] > made
            before, made = after, rows.shape[1]


def numbers(line):
    return [float(text) for text in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", line)]


def marks(step, shape):
    return [mark for mark in step.marks if mark.shape == shape]


def printed(value):
    return pytest.approx(value, rel=3e-3, abs=1e-12)


def test_hastings_ratio_has_the_true_terms_and_decides_the_move():
    outcomes = set()
    for step, (old,), (now,), _ in steps("hastings"):
        (arrow,), (u,) = marks(step, "arrow"), numbers(step.lines[2])
        new, (*terms, r) = arrow.x[1], numbers(step.lines[1])
        densities = [x**2 * np.exp(-x) for x in (new, old)]
        assert terms == printed(
            [*densities, stats.lognorm.pdf(old, 1, scale=new), stats.lognorm.pdf(new, 1, scale=old)]
        )
        assert r == printed(terms[0] / terms[1] * terms[2] / terms[3])
        assert numbers(step.lines[0]) == printed([old, new])
        assert (u < r) == (now == new) == (arrow.role == "kept") == ("accepted" in step.lines[2])
        outcomes.add(arrow.role)
    assert outcomes == {"kept", "rejected"}


def test_a_block_proposal_falls_in_its_region():
    for step, old, now, _ in steps("two-modes"):
        (region,), (arrow,) = marks(step, "region"), marks(step, "arrow")
        assert [region.x.min(), region.y.max()] == pytest.approx(old + np.array([-2.5, 2.5]))
        assert abs(np.array([arrow.x[1], arrow.y[1]]) - old).max() <= 2.5
        assert [*now] == ([arrow.x[1], arrow.y[1]] if arrow.role == "kept" else [*old])


def test_gibbs_names_and_draws_the_conditional_that_it_used():
    for step, old, now, _ in steps("normal-2d"):
        assert numbers(step.lines[0]) == printed([0.9 * old[1], 0.19**0.5, now[0]])
        assert numbers(step.lines[1]) == printed([0.9 * now[0], 0.19**0.5, now[1]])
        across, up = marks(step, "profile")
        assert across.x[across.sizes.argmax()] == pytest.approx(0.9 * old[1], abs=0.02)
        assert ({*across.y}, {*up.x}) == ({old[1]}, {now[0]})


def test_a_slice_lies_under_the_density_and_inside_its_interval():
    for step, (old,), (now,), _ in steps("normal-mh", sampler="slice", options={}):
        (height, u, level), interval = numbers(step.lines[0]), marks(step, "line")[1]
        assert height == printed(np.exp(-(old**2) / 2))
        assert level == pytest.approx(height * u, abs=1e-3)
        assert interval.y[0] <= np.exp(-(now**2) / 2)
        assert interval.x[0] <= now <= interval.x[1]
        assert marks(step, "arrow")[0].x == pytest.approx([old, now])


def test_inverse_cdf_goes_across_to_the_curve_and_down_to_the_draw():
    for step, _, (now,), _ in steps("inverse-cdf"):
        across, down = marks(step, "arrow")
        assert (across.x[1], down.x[1], down.y[1]) == (now, now, 0)
        assert [across.y[1], numbers(step.lines[0])[0]] == pytest.approx([1 - np.exp(-2 * now)] * 2, abs=1e-4)


def test_rejection_keeps_just_the_points_under_the_density():
    draws = []
    for step, _, (now,), made in steps("rejection"):
        draws += [now] * made
        thrown, kept = marks(step, "points")
        assert [*kept.x] == draws
        assert all(kept.y < stats.beta.pdf(kept.x, 3, 6))
        assert all(thrown.y > stats.beta.pdf(thrown.x, 3, 6))
        density, bound, g, chance = numbers(step.lines[1])
        assert chance == printed(density / (bound * g))
        assert (numbers(step.lines[2])[0] < chance) == made == step.lines[2].endswith("kept")


def test_importance_sizes_its_marks_by_the_stored_weights():
    weights = []
    for step, _, (now, log_weight), _ in steps("importance"):
        weights.append(np.exp(log_weight))
        assert numbers(step.lines[1]) == printed([stats.norm.pdf(now), stats.norm.pdf(now, 0, 2), weights[-1]])
        assert marks(step, "points")[0].sizes == pytest.approx(np.array(weights) / max(weights))


def test_abc_keeps_just_the_pairs_in_the_band():
    draws = []
    for step, _, now, made in steps("abc-tolerance", options={"epsilon": 1}):
        draws += [now[0]] * made
        (band,), (thrown, kept, _) = marks(step, "region"), marks(step, "points")
        assert (band.y.min(), band.y.max(), [*kept.x]) == (0.5, 2.5, draws)
        assert all(abs(kept.y - 1.5) <= 1)
        assert all(abs(thrown.y - 1.5) > 1)
        assert step.lines[-1].endswith("kept") == made
    assert draws
