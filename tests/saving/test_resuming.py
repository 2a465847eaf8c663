from dataclasses import replace

import numpy as np
import pytest

from samplers.methods import METHODS
from samplers.project import Project, example
from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.saving import CannotContinue, load, resumed, save, work_of
from samplers.targets.source import Source, Text

MIXTURE = """model {
  for (i in 1:6) { z[i] ~ dcat(p[]); y[i] ~ dnorm(mu[z[i]], tau) }
  for (k in 1:2) { mu[k] ~ dnorm(0, 0.1) }
  tau ~ dgamma(2, 2); gap <- mu[2] - mu[1]; next_y ~ dnorm(mu[1], tau)
}"""
SOURCES = {
    "line": Source("(x > 0) * x^2 * exp(-x)"),
    "plane": example("normal-2d").source,
    "mixture": Source(model=MIXTURE, data=(Text("data", "list(p = c(0.5, 0.5), y = c(-2, -1.5, -2.2, 1, 2, 1.7))"),)),
    "normal": Source(
        model="theta ~ normal(0, 2); s ~ gamma(4, 4); x ~ normal(theta, s)", data=(Text("d", "list(x=1)"),)
    ),
}


def project_of(source, sampler, **options):
    options |= {"epsilon": 1} if sampler == "abc" else {}
    return Project(source, Settings(sampler, options, (2, 5), burn_in=200, draws=90, thin=3, seed=7))


def applicable(sampler):
    hopeless = [SOURCES["mixture"]] * (sampler in ("rejection", "abc"))  # they would accept next to nothing
    return [each for each in SOURCES.values() if each not in hopeless and not METHODS[sampler].objection(each.target())]


def finished(work):
    with resumed(work, work.project.source.target()) as run:
        run.resume()
        assert run.wait(60)
    return run.snapshot()


def assert_same(draws, expected):
    assert (draws.names, len(draws.chains)) == (expected.names, len(expected.chains))
    for chain, other in zip(draws.chains, expected.chains, strict=True):
        assert chain.values.tobytes() == other.values.tobytes()
        assert replace(chain.sampling, seconds=0) == replace(other.sampling, seconds=0)


@pytest.mark.parametrize("sampler", METHODS)
def test_a_reopened_run_makes_the_draws_that_it_would_have_made(sampler, made, tmp_path):
    lengths = []
    for source in applicable(sampler):
        project = project_of(source, sampler)
        whole = made(project).draws
        lengths += map(len, whole.chains)
        for stop in 0, 30, 101, 200, 251:
            save(made(project, stop), tmp_path / "p.mcmcw")
            assert_same(finished(load(tmp_path / "p.mcmcw")), whole)
    assert set(lengths) == {96}


def test_a_run_can_be_saved_while_it_runs(made, tmp_path):
    project = Project(SOURCES["plane"], Settings("metropolis", draws=400_000, seed=1))
    with Run(project.source.target(), project.settings) as run:
        run.resume()
        while not run.walkers[0].iteration:
            run.wait(0.001)
        save(work_of(project, run), tmp_path / "p.mcmcw")
        run.wait()
    assert_same(finished(load(tmp_path / "p.mcmcw")), run.snapshot())


def test_rejected_points_and_stopped_chains_stay_on_record(made, tmp_path):
    undefined = Project(Source("sqrt(x) * exp(-x)"), Settings("metropolis", burn_in=50, draws=50, seed=1))
    failing = Project(Source(conditionals="x ~ normal(0, x)"), Settings(starts={1: {"x": 1}}, chains=(1,), seed=1))
    for project, field in (undefined, "non_finite_at"), (failing, "error"):
        save(work := made(project, 40), tmp_path / "p.mcmcw")
        assert getattr(work.draws.chains[0].sampling, field)
        assert_same(finished(load(tmp_path / "p.mcmcw")), made(project).draws)


def spoilt(work, **changes):
    return replace(work, checkpoints={number: replace(each, **changes) for number, each in work.checkpoints.items()})


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("tally", {"iteration": 5.0}),
        ("tally", {"iteration": 1e18}),
        ("tally", {"iteration": 100.5}),
        ("tally", {"iteration": np.nan}),
        ("tally", {"accepted": np.inf}),
        ("unknowns", {"z[1]": 3.0}),
        ("unknowns", {"z[1]": -1e9}),
        ("unknowns", {"z[1]": 1.5}),
        ("unknowns", {"tau": np.nan}),
        ("unknowns", {"other": 1.0}),
        ("state", {"from another release": np.ones(2)}),
        ("state", {"widths": np.ones(1000)}),
    ],
)
def test_state_that_does_not_fit_never_reaches_a_kernel(field, change, made):
    work = made(project_of(SOURCES["mixture"], "slice"), 100)
    with pytest.raises(CannotContinue, match="starts afresh"):
        finished(spoilt(work, **{field: {**getattr(work.checkpoints[2], field), **change}}))


@pytest.mark.parametrize("sampler", METHODS)
def test_wild_tuning_is_refused_or_harmless(sampler, made):
    work = made(project_of(applicable(sampler)[-1], sampler), 100)
    state = work.checkpoints[2].state
    for name in (name for name in state if state[name].size):
        with pytest.raises(CannotContinue):
            finished(spoilt(work, state={**state, name: state[name] * np.nan}))
        for value in -1e9, 1e9:
            try:
                draws = finished(spoilt(work, state={**state, name: np.full_like(state[name], value)}))
            except CannotContinue:
                continue
            assert all(len(chain) == 96 or chain.sampling.error for chain in draws.chains)


def test_an_edited_python_function_does_not_continue_the_old_draws(made, tmp_path):
    (file := tmp_path / "model.py").write_text("def f(v): return -v[0] ** 2")
    project = Project(Source(python=f"{file}:f", variables=("x",)), Settings(chains=(1,), burn_in=9, draws=9, seed=1))
    work = made(project, 12)
    assert_same(finished(work), made(project).draws)
    file.write_text("def f(v): return -abs(v[0])")
    with pytest.raises(CannotContinue, match="Python function"):
        finished(work)
