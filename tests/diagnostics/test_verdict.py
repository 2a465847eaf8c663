from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers import sample
from samplers.diagnostics import (
    Steadier,
    Summarizer,
    as_json,
    as_text,
    doubt,
    evolution,
    rank_histograms,
    running_means,
    summarize,
)
from samplers.draws import LOG_WEIGHT, Sampling
from tests.diagnostics.known_runs import FAULTY, HEALTHY, SHAPES, ar, draws_of, metropolis

TIME = np.arange(4000)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def x(rng):
    return ar(rng, (4, len(TIME)))


def kinds(draws, **options):
    verdict = summarize(draws, **options).verdict
    return [finding.kind for finding in verdict.findings] or verdict.status


def only(draws):
    (finding,) = summarize(draws).verdict.findings
    return finding


def offers(finding):
    return {fix.action: fix.amount for fix in finding.fixes}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_runs_have_no_finding(name, rng):
    for shape in SHAPES:
        assert kinds(HEALTHY[name](rng, shape)) == "no-problems-found"


@pytest.mark.parametrize("name", FAULTY)
def test_faulty_runs_lead_with_their_fault(name, rng):
    wanted, make = FAULTY[name]
    for shape in SHAPES:
        assert kinds(make(rng, shape))[0] in wanted.split()


@pytest.mark.parametrize("transient", [8 * np.maximum(1 - TIME / 700, 0), 3 * (TIME < 700), 30 * np.exp(-TIME / 150)])
def test_a_transient_gets_a_burn_in_that_removes_it(x, transient):
    draws = draws_of(x + transient)
    burn_in = summarize(draws).verdict.suggested_burn_in
    assert 550 <= burn_in <= 850
    assert only(draws).iterations == (1, burn_in)
    assert kinds(draws.kept(burn_in)) == "no-problems-found"


def test_burn_in_is_an_iteration_whatever_the_slicing(x):
    draws = draws_of(x + 3 * (TIME < 700))
    logged = replace(draws, chains=tuple(replace(chain, first=10, step=10) for chain in draws.chains))
    assert 6900 <= summarize(logged.kept(2000, 2)).verdict.suggested_burn_in <= 7800


@pytest.mark.parametrize("trend", [TIME / 4000, TIME / 100, TIME, np.sqrt(TIME), np.outer([1, -1, 1, -1], TIME / 500)])
def test_a_drift_that_never_ends_gets_no_burn_in(x, trend):
    assert kinds(draws_of(x + trend)) == ["drift"]
    assert summarize(draws_of(x + trend)).verdict.suggested_burn_in is None


@pytest.mark.parametrize("length", [0, 1, 3, 10])
def test_few_draws_are_too_early(x, length):
    summary = summarize(draws_of(x).kept(len(TIME) - length if length else 10**6))
    assert (summary.draws, summary.verdict.status) == ((length,) * 4, "too-early")
    assert summary.verdict.headline == "Too few draws to tell"
    assert summarize(draws_of(x[:, :length]), running=True).verdict.headline == "Too early to tell"


@pytest.mark.parametrize("length", [0, 3, 11])
def test_a_chain_that_is_too_short_for_ess_is_left_out_of_it(x, length):
    draws = draws_of([*x, np.full(length, 50.0)])
    summary, without = summarize(draws), summarize(draws_of(x)).variables["x"]
    row = summary.variables["x"]
    assert (row.rhat, row.ess_bulk, row.ess_tail) == (without.rhat, without.ess_bulk, without.ess_tail)
    assert row.mcse_mean == pytest.approx(without.mcse_mean)
    assert row.mean == pytest.approx((x.sum() + 50 * length) / (x.size + length))
    assert summary.notes == ("R-hat, ESS and MCSE leave out chain 5, with under 12 kept draws.",)
    assert summary.verdict.status == "too-early"
    assert evolution(draws, "x").rhat[-1] == row.rhat
    assert only(draws_of([x[0, :length], x[1], x[2] + 5, x[3]])).chains == (2, 3, 4)


def test_unequal_chains_say_which_draws_rhat_used(rng):
    x = ar(rng, (3, 10_000))
    assert "first 150 kept draws" in as_text(summarize(draws_of([x[0], x[1, :9000], x[2, :150]])))


def test_a_short_chain_does_not_hide_what_the_others_do_later(x):
    assert only(draws_of([x[0, :20], x[1], x[2] + 5, x[3]])).chains == (2, 3, 4)


def test_groups_are_named(rng):
    draws = draws_of(rng.normal([[-5], [5], [5], [-5]], size=(4, 1000)))
    row = summarize(draws).variables["x"]
    assert row.ess_bulk < 10
    assert row.sd == pytest.approx(5.1, abs=0.05)
    assert only(draws).message == "x is about -5 in chains 1 and 4, but about 5 in chains 2 and 3."


def test_a_constant_is_no_problem_but_each_chain_at_its_own_is_stuck(x):
    summary = summarize(draws_of(x, np.full_like(x, 3.0)))
    assert summary.verdict.status == "no-problems-found"
    assert "constant" in as_text(summary)
    own = draws_of(np.zeros_like(x) + np.arange(4)[:, None])
    assert (only(own).kind, only(own).chains, summarize(own).variables["x"].rhat) == ("stuck", (1, 2, 3, 4), np.inf)


@pytest.mark.parametrize("rounding", [0, 10])
def test_stuck_names_the_chain_and_iteration(x, rounding):
    x = x.round(rounding)
    x[2, 3699], x[2, 3700:] = 1, 0
    finding = only(draws_of(x))
    assert (finding.kind, finding.chains, finding.iterations) == ("stuck", (3,), (3701, 4000))
    assert finding.fixes[0].chains == (3,)


def test_chains_on_one_seed_are_duplicates_even_from_different_starts(x):
    x[3, 100:] = x[1, 100:]
    finding = only(draws_of(x))
    assert (finding.kind, finding.chains, finding.fixes[0].chains) == ("duplicate-chains", (2, 4), (4,))


def test_sampler_columns_count_only_as_log_density_and_divergences(x):
    steps, divergent = np.zeros_like(x) + np.arange(4)[:, None], np.zeros_like(x)
    names = ("lp__", "stepsize__", "divergent__")
    assert kinds(draws_of(x, steps, divergent, names=names)) == "no-problems-found"
    assert "Sampler columns, not shown: stepsize__, div" in as_text(
        summarize(draws_of(x, steps, divergent, names=names))
    )
    assert only(draws_of(x + steps, steps, divergent, names=names)).variables == ("lp__",)
    divergent[1, [9, 99]] = 1
    finding = only(draws_of(x, steps, divergent, names=names))
    assert (finding.kind, finding.chains, finding.iterations) == ("divergences", (2,), (10, 100))


def test_slow_mixing_says_how_much_more_is_needed(rng):
    x = ar(rng, (4, 40_000), 0.98)
    finding = only(draws_of(x[:, :3000], sampling=[Sampling({}, 3000, 3.0)] * 4))
    assert list(offers(finding)) == ["run-more"]
    assert f"worth only {summarize(draws_of(x[:, :3000])).variables['x'].ess:.0f} independent" in finding.message
    assert "seconds" in finding.advice
    assert kinds(draws_of(x[:, : 3000 + 2 * offers(finding)["run-more"]])) == "no-problems-found"


def test_long_steps_that_cross_between_modes_are_not_too_large():
    for seed in range(5):
        finding = only(sample(example="two-modes", width=30, seed=seed))
        assert (finding.kind, list(offers(finding))) == ("slow-mixing", ["run-more", "temper"])
        assert only(sample(example="too-far", seed=seed)).kind == "steps-too-large"
    assert kinds(sample(example="two-modes", width=30, draws=50_000, seed=1)) == "no-problems-found"


@pytest.mark.parametrize("hop", [300, 1200, 2600])
def test_a_hop_to_another_mode_is_no_start(x, hop):
    x[2:] += 12
    x[0, hop:] += 12
    assert only(draws_of(x)).message.endswith("in chain 2, but about 12 in chains 1, 3 and 4.")
    x[0, :hop] -= 30  # where no chain is
    assert kinds(draws_of(x))[0] == "drift"


@pytest.mark.parametrize(
    ("density", "sampler", "towards", "bound"),
    [
        ("t^2 * exp(-t)", "slice", "minus infinity in t", "(t > 0)"),
        ("exp(t)", "metropolis", "plus infinity in t", "(t < 10)"),
        ("exp(t^2/2)", "slice", "both plus and minus infinity in t", "(-10 < t < 10)"),
    ],
)
def test_a_runaway_is_blamed_on_the_target(density, sampler, towards, bound):
    finding = only(sample(density, sampler=sampler, draws=500, seed=1))
    assert (finding.kind, finding.fixes) == ("drift", ())
    assert f"towards {towards}" in finding.message
    assert bound in finding.advice


def test_a_vast_but_proper_target_is_no_runaway():
    assert kinds(sample("exp(-(x/1e25)^2)", starts=[{"x": 1}] * 4, seed=1)) == "no-problems-found"


def test_divergences_do_not_hide_a_low_ess(rng):
    x, divergent = ar(rng, (4, 1000), 0.95), np.zeros((4, 1000))
    divergent[0, 5] = 1
    draws = draws_of(x, divergent, names=("x", "divergent__"))
    assert kinds(draws) == ["divergences", "slow-mixing"]
    growing = summarize(draws, running=True)
    assert [finding.fixes for finding in growing.verdict.findings] == [()]
    assert f"(ESS) of 400, and have {growing.variables['x'].ess:.0f}." in growing.verdict.detail


def test_a_young_run_is_too_early_only_while_it_runs(rng):
    draws = metropolis(rng, (4, 150), 10)
    assert (kinds(draws, running=True), kinds(draws)) == ("too-early", ["slow-mixing"])
    assert kinds(draws_of(ar(rng, (4, 20_000), 0.996)), running=True) == ["slow-mixing"]


def test_what_the_sampler_met_is_reported(x):
    fine = Sampling({}, 4000)
    runs = [
        fine,
        replace(fine, non_finite=3, non_finite_at={"a": 2, "b": -1.5}),
        replace(fine, error="KeyError: {a}"),
        fine,
    ]
    failed, undefined = summarize(draws_of(x, sampling=runs)).verdict.findings
    assert (failed.chains, undefined.chains) == ((3,), (2,))
    assert "KeyError: {a}" in failed.message
    assert "3 points tried by chain 2, first at a = 2 and b = -1.5" in undefined.message
    assert "(b > 0)" in undefined.advice


def test_many_variables_make_one_short_finding(rng):
    finding = only(draws_of(*(ar(rng, (300, 2, 200)) + np.array([[0], [9]]))))
    assert len(finding.variables) == 300
    assert len(finding.message) < 150


def test_one_chain_is_told_what_more_would_add(x):
    verdict = summarize(draws_of(x[:1])).verdict
    assert (verdict.status, verdict.fixes[0].action) == ("no-problems-found", "add-chains")
    assert not summarize(draws_of(x[:1], independent=True)).verdict.fixes


def test_sparse_columns_are_placed_by_their_own_iterations(x):
    x[0, 3000:] = 0.5
    x[:, 1::2] = np.nan
    assert only(draws_of(x, sparse=frozenset("x"))).iterations == (3001, 3999)


def test_work_can_be_ordered_published_and_resumed(x):
    draws = draws_of(x, -x, 2 * x)
    summarizer = Summarizer(draws)
    assert next(summarizer.work(["gone", "x[3]"])) == "x[3]"
    partial = summarizer.summary()
    assert (list(partial.variables), partial.complete, partial.verdict.status) == (["x[3]"], False, "too-early")
    assert list(summarizer.work()) == ["x[1]", "x[2]"]
    assert summarizer.summary() == summarize(draws)


def test_the_steadier_ignores_blips_but_not_news(x):
    steadier = Steadier()

    def shown(values, length, running=True):
        verdict = steadier.update(summarize(draws_of(values[:, :length]), running=running), now=length / 1000)
        return [finding.kind for finding in verdict.findings] or verdict.status

    apart, frozen = x + np.array([[0], [0], [0], [5]]), np.where(TIME > 1500, x[:, 1500:1501], x)
    assert [shown(x, 1000), shown(x, 1300)] == ["too-early", "no-problems-found"]
    assert [shown(apart, 1400), shown(x, 1500), shown(apart, 1800)] == ["no-problems-found"] * 3
    assert shown(apart, 2300) == shown(x, 2400) == ["disagree"]
    assert shown(frozen, 2500) == ["stuck"]
    assert shown(x, 2600, running=False) == "no-problems-found"


def test_a_held_verdict_quotes_no_old_figure(rng):
    x, steadier = ar(rng, (4, 180), 0.8), Steadier()
    assert "worth only" in steadier.update(summarize(draws_of(x[:, :160])), now=0).findings[0].message
    (held,) = steadier.update(summarize(draws_of(x), running=True), now=1).findings
    assert (held.kind, held.message) == ("slow-mixing", "Waiting a few seconds to see whether the latest checks hold.")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([0, 1, 5, 13, 50, 51, 400, 900]), min_size=1, max_size=4),
    st.lists(st.tuples(st.integers(0, 900), st.integers(1, 500), st.floats(), st.booleans()), max_size=4),
    st.sampled_from(["plain", "weighted", "sparse"]),
)
def test_any_draws_can_be_summarized(lengths, damage, form):
    x = ar(np.random.default_rng(1), (2, 4, 900))
    for index, (start, length, value, flat) in enumerate(damage):
        part = x[index % 2, index // 2, start : start + length]
        part[:] = value if flat else value / 8 * np.linspace(1, 0.5, len(part))
    columns = [[chain[:length] for chain, length in zip(column, lengths, strict=False)] for column in x]
    names = ("x", LOG_WEIGHT if form == "weighted" else "y")
    draws = draws_of(*columns, names=names, sparse=frozenset("x" if form == "sparse" else ""))
    summary = summarize(draws)
    assert as_json(summary)["draws"] == lengths
    assert "converged" not in as_text(summary)
    assert len(rank_histograms(draws, "x").shares) == len(running_means(draws, "x")) == len(lengths)
    assert len({len(curve) for curve in evolution(draws, "x", 3)}) == 1


def test_a_chain_that_lingers_in_a_tail_is_slow_but_one_that_starts_far_out_drifts():
    runs = (sample(example=name, seed=seed) for name in ("banana", "funnel", "ring") for seed in range(60))
    assert sum("drift" in kinds(run) for run in runs) <= 13  # about 7 are expected; 16 if lulls may set the noise
    start = np.outer([6, 0, 0, 0], np.exp(-TIME[:1000] / 30))
    assert all(kinds(draws_of(ar(np.random.default_rng(seed), (4, 1000)) + start)) == ["drift"] for seed in range(10))


def test_a_verdict_that_is_too_early_still_says_that_chains_are_far_apart(rng):
    together = rng.normal(size=(2, 30))
    for values, apart in (together, False), (together + np.array([[0], [3]]), True):
        verdict = summarize(draws_of(values), running=True).verdict
        assert (verdict.status, "do not agree" in verdict.detail) == ("too-early", apart)


def test_heavy_tails_are_no_fault_but_are_pointed_out(rng):
    summary = summarize(draws_of(rng.standard_cauchy((4, 2000)), rng.standard_t(3, (4, 2000)), names=("a", "b")))
    assert summary.verdict.status == "no-problems-found"
    assert "most of the sd of a, so go by the quantiles" in summary.verdict.detail
    assert [bool(doubt(row, "mcse_mean")) for row in summary.variables.values()] == [True, False]
    assert "proper distribution" in summarize(sample("(x > 1) / x", seed=2)).verdict.detail


def test_only_our_own_chains_are_advised_to_temper(x):
    x[2] += 5
    assert "tempering" not in only(draws_of(x)).advice
    assert "tempering" in only(draws_of(x, sampling=[Sampling({}, 4000)] * 4)).advice
