"""One function for each kind of finding. Each reads the evidence and yields faults; `kinds` has their words."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from samplers.diagnostics.evidence import Evidence, Fault
from samplers.diagnostics.examination import FEWEST_TO_JUDGE
from samplers.diagnostics.findings import ENOUGH_ESS, HIGHEST_PARETO_K, Action
from samplers.diagnostics.splits import crosses_valley
from samplers.draws import LOG_WEIGHT, Chain

_FEWEST_WHILE_RUNNING = 2000  # draws of a chain before a run that is still going can be called slow
_FEWEST_TO_DRIFT = 200  # while running
_FEWEST_TO_WANDER = 500  # in a short enough stretch, any chain looks like a random walk
_CLEARLY_HIGH_RHAT = 1.05
PLAINLY_HIGH_RHAT = 1.2
_OUT_OF_SIGHT = 1e15  # times the size of a chain's start


def non_finite(evidence: Evidence) -> Iterator[Fault]:
    runs = [(chain.number, chain.sampling) for chain in evidence.draws.chains if chain.sampling]
    if failed := {number: run for number, run in runs if run.error}:
        first = next(iter(failed.values()))
        yield Fault(
            "error", chains=tuple(failed), facts={"error": str(first.error).rstrip("."), "at": first.iterations}
        )
    if met := {number: run for number, run in runs if run.non_finite}:
        point = next((run.non_finite_at for run in met.values() if run.non_finite_at), {})
        count = sum(run.non_finite for run in met.values())
        name = min(point or evidence.draws.variables, key=lambda name: point.get(name, 0) >= 0, default="x")
        yield Fault("density", chains=tuple(met), facts={"count": count, "point": point, "name": name})
    counts = {name: each.statistics.nans + each.statistics.infinities for name, each in evidence.variables.items()}
    if names := sorted((name for name in counts if counts[name]), key=lambda name: -counts[name]):
        bad = [~np.isfinite(values) for values in evidence.draws.series(names[0])]
        chains = [chain for chain, rows in enumerate(bad) if rows.any()]
        rows = bad[chains[0]]
        start, end = (evidence.iteration(names[0], chains[0], int(row)) for row in np.flatnonzero(rows)[[0, -1]])
        yield Fault("draws", tuple(names), evidence.numbers(chains), (start, end), facts={"count": counts[names[0]]})


def runaway(evidence: Evidence) -> Iterator[Fault]:
    """Every chain is out of sight of its start, and they have not come together there."""
    fewest = _FEWEST_TO_DRIFT if evidence.running else FEWEST_TO_JUDGE
    starts = {chain: chain.sampling.start for chain in evidence.draws.chains if chain.sampling and len(chain) >= fewest}
    ends = {
        name: [chain.values[evidence.draws.columns[name], -1] for chain in starts]
        for name, each in evidence.variables.items()
        if starts and each.statistics.rhat > PLAINLY_HIGH_RHAT
    }
    names = tuple(
        name
        for name in ends
        if all(
            abs(end) > _OUT_OF_SIGHT * max(abs(start.get(name, math.inf)), 1)
            for start, end in zip(starts.values(), ends[name], strict=True)
        )
    )
    if names:
        case = "up" if min(ends[names[0]]) > 0 else "down" if max(ends[names[0]]) < 0 else "both"
        yield Fault(case, names, tuple(chain.number for chain in starts))


def envelope(evidence: Evidence) -> Iterator[Fault]:
    runs = {chain.number: chain.sampling for chain in evidence.draws.chains if chain.sampling}
    if point := next((run.uncovered for run in runs.values() if run.uncovered), None):
        yield Fault("uncovered", tuple(evidence.variables), facts={"point": point})
    if seen := {number: run.envelope for number, run in runs.items() if run.envelope}:
        count, enough = sum(each.count for each in seen.values()), max(each.enough for each in seen.values())
        facts = {"count": count, "worst_ratio": max(each.worst for each in seen.values()), "values": {"M": enough}}
        fixes: dict[Action, int | None] = {"set-bound": None} if enough < math.inf else {}
        yield Fault("low" if fixes else "unbounded", tuple(evidence.variables), tuple(seen), None, fixes, facts)


def missed_mode(evidence: Evidence) -> Iterator[Fault]:
    for mode in (evidence.draws.missed or ())[:3]:
        names = tuple(name for name in mode.at if name in evidence.variables)
        facts = {"share": round(mode.share, 3 if mode.share < 0.1 else 2), "values": mode.at}
        yield Fault("found", names, fixes={"start-chain": None, "temper": None}, facts=facts)


def duplicate_chains(evidence: Evidence) -> Iterator[Fault]:
    """Compare rows from the later half: chains that share their random numbers merge even from different starts."""
    columns = [evidence.draws.columns[name] for name in evidence.variables]
    columns = columns[:: len(columns) // 200 + 1]
    chains = [chain for chain in evidence.draws.chains if len(chain) >= 20]
    twins: dict[int, list[int]] = {}
    if columns and len(chains) > 1:
        for one, other in combinations(chains, 2):
            if not any(other.number in group for group in twins.values()) and _same(one, other, columns):
                twins.setdefault(one.number, [one.number]).append(other.number)
    for group in twins.values():
        yield Fault(
            "same", tuple(evidence.variables), tuple(group), None, {"restart-chains": None}, {"restart": group[1:]}
        )


def _same(one: Chain, other: Chain, columns: list[int]) -> bool:
    length = min(len(one), len(other))
    last, other_last = one.values[columns[0], length - 1], other.values[columns[0], length - 1]
    if last != other_last and not math.isnan(last):
        return False
    places = np.ix_(columns, range(length // 2, length, length // 512 + 1))
    sample = np.nan_to_num(one.values[places])
    moves = (sample[:, 1:] != sample[:, :-1]).any(axis=0).sum()
    return bool(moves >= 8) and np.array_equal(sample, np.nan_to_num(other.values[places]))


def heavy_weights(evidence: Evidence) -> Iterator[Fault]:
    weights, count = evidence.weights, sum(map(len, evidence.draws.chains))
    if weights is None or count < ENOUGH_ESS:
        return
    facts = {"k": weights.pareto_k, "ess": weights.ess, "count": count, "largest": weights.largest}
    if math.isnan(weights.ess):
        yield Fault("none", facts=facts)
        return
    series = zip(evidence.draws.chains, evidence.draws.series(LOG_WEIGHT), strict=True)
    few = weights.ess < min(ENOUGH_ESS, count / 20) and not (evidence.running and count < 20 * _FEWEST_WHILE_RUNNING)
    if weights.pareto_k > HIGHEST_PARETO_K or few:
        chain, heaviest = max(series, key=lambda pair: pair[1].max(initial=-math.inf))
        at = chain.iteration(int(heaviest.argmax()))
        case = "tail" if weights.pareto_k > HIGHEST_PARETO_K else "few"
        yield Fault(case, tuple(evidence.variables), (chain.number,), (at, at), facts=facts)


def divergences(evidence: Evidence) -> Iterator[Fault]:
    if "divergent__" not in evidence.draws.columns:
        return
    rows = [np.flatnonzero(values > 0) for values in evidence.draws.series("divergent__")]
    if chains := [chain for chain, found in enumerate(rows) if len(found)]:
        ends = [evidence.iteration("divergent__", chain, int(rows[chain][end])) for chain in chains for end in (0, -1)]
        facts = {"count": sum(map(len, rows)), "total": sum(map(len, evidence.draws.chains))}
        fixes: dict[Action, int | None] = {"aim-higher": None} if evidence.draws.chains[0].sampling else {}
        yield Fault("some", (), evidence.numbers(chains), (min(ends), max(ends)), fixes, facts)


def steps_too_small(evidence: Evidence) -> Iterator[Fault]:
    return _steps(evidence, too_small=True)


def steps_too_large(evidence: Evidence) -> Iterator[Fault]:
    if not _jumping(evidence):
        yield from _steps(evidence, too_small=False)


def _jumping(evidence: Evidence) -> str | None:
    """A variable whose modes the chains cross by long steps. That is worth a low acceptance rate."""
    runs = [chain.sampling for chain in evidence.draws.chains if chain.sampling]
    if not any(run.band and run.acceptance and run.acceptance < run.band[0] for run in runs):
        return None
    slowest = evidence.worst_first(list(evidence.variables))[:5]
    return next((name for name in slowest if crosses_valley(evidence.draws.series(name))), None)


def _steps(evidence: Evidence, too_small: bool) -> Iterator[Fault]:
    """Efficiency is flat around the band, so only rates far outside it count, or less far if ESS is short too.

    Steps that are too small make rejections rare; steps that are too large, acceptances.
    """
    leeway = 3 if _slow_variables(evidence) else 12 if too_small else 6
    rates, band = {}, (0.0, 1.0)
    for chain in evidence.draws.chains:
        run = chain.sampling
        if run and run.band and run.acceptance is not None and len(chain) >= FEWEST_TO_JUDGE:
            rare, edge = (1 - run.acceptance, 1 - run.band[1]) if too_small else (run.acceptance, run.band[0])
            if rare < edge / leeway and run.proposals * edge > 20:
                rates[chain.number], band = run.acceptance, run.band
    if 2 * len(rates) > len(evidence.draws.chains):  # a lone chain that rejects everything is stuck
        facts = {"rate": sum(rates.values()) / len(rates), "low": band[0], "high": band[1]}
        yield Fault("rate", evidence.worst_first(list(evidence.variables)), tuple(rates), None, {"tune": None}, facts)


def stuck(evidence: Evidence) -> Iterator[Fault]:
    frozen = {name: each.freezes for name, each in evidence.variables.items() if each.freezes}
    if not frozen:
        return
    lengths = {name: sum(freeze.stop - freeze.start for freeze in freezes) for name, freezes in frozen.items()}
    names = tuple(sorted(frozen, key=lambda name: (name == "lp__", -lengths[name])))
    chains = sorted({freeze.chain for freezes in frozen.values() for freeze in freezes})
    worst = max(frozen[names[0]], key=lambda freeze: freeze.stop - freeze.start)
    start, end = (evidence.iteration(names[0], worst.chain, row) for row in (worst.start, worst.stop - 1))
    length = len(evidence.draws.series(names[0])[worst.chain])
    fixes: dict[Action, int | None] = {"restart-chains": None}
    if all(2 * freeze.stop <= length for freezes in frozen.values() for freeze in freezes):
        ends = (evidence.iteration(name, freeze.chain, freeze.stop) for name in names for freeze in frozen[name])
        fixes = {"set-burn-in": max(ends), **fixes}
    leader = evidence.numbers([worst.chain])
    others = evidence.numbers([chain for chain in chains if chain != worst.chain])
    facts = {"leader": leader, "others": others, "value": worst.value, "restart": evidence.numbers(chains)}
    yield Fault(
        "still" if worst.stop == length else "over", names, evidence.numbers(chains), (start, end), fixes, facts
    )


def drift(evidence: Evidence) -> Iterator[Fault]:
    drifts = {name: each.drift for name, each in evidence.variables.items() if each.drift}
    if evidence.shortest < (_FEWEST_WHILE_RUNNING if evidence.running else _FEWEST_TO_WANDER):
        drifts = {name: found for name, found in drifts.items() if found.how != "wandering"}
    if not drifts or (evidence.running and max(map(len, evidence.draws.chains)) < _FEWEST_TO_DRIFT):
        return
    chains = sorted({chain for found in drifts.values() for chain in found.chains})
    drifting = [evidence.draws.chains[chain] for chain in chains]
    first = min(each.first for each in drifting)
    ends = {
        name: max(evidence.iteration(name, chain, found.settled - 1) for chain in found.chains)
        for name, found in drifts.items()
        if found.settled
    }
    if len(ends) == len(drifts):
        names, end = tuple(sorted(ends, key=lambda name: (name == "lp__", -ends[name]))), max(ends.values())
        end = _rounded_up(end - first + 1) + first - 1
        yield Fault("transient", names, evidence.numbers(chains), (first, end), {"set-burn-in": end})
        return
    names = (*evidence.worst_first([name for name in drifts if name not in ends]), *ends)
    worst = drifts[names[0]]
    if worst.rows:
        start, end = (evidence.iteration(names[0], worst.chains[0], row) for row in worst.rows)
        yield Fault(worst.how, names, evidence.numbers(worst.chains), (start, end))
        return
    last = max(each.iteration(len(each) - 1) for each in drifting)
    fixes: dict[Action, int | None] = {"run-more": _rounded_up(last - first + 1)}
    yield Fault(worst.how, names, evidence.numbers(chains), (first, last), fixes)


def disagree(evidence: Evidence) -> Iterator[Fault]:
    badly_tuned = bool(evidence.found & {"steps-too-small", "steps-too-large"})
    young = evidence.running and evidence.shortest < _FEWEST_TO_WANDER
    kinds = defaultdict(list)
    for name, each in evidence.variables.items():
        if each.split and (each.split.settled or not (badly_tuned or young)):
            kinds[each.split.how].append(name)
    if not kinds:
        return
    names = (*evidence.worst_first(kinds["location"]), *evidence.worst_first(kinds["spread"]))
    statistics, _, _, split = evidence.variables[names[0]]
    assert split
    series = [values[split.start :: len(values) // 2000 + 1] for values in evidence.draws.series(names[0])]
    measure = np.std if split.how == "spread" else np.mean if statistics.whole else np.median
    with np.errstate(over="ignore", invalid="ignore"):
        levels = [float(np.mean([measure(series[chain]) for chain in group])) for group in split.groups]
    groups = list(zip(map(evidence.numbers, split.groups), levels, strict=True))
    facts = {"groups": groups, "ours": evidence.draws.chains[0].sampling is not None}
    chains = evidence.numbers(sorted(chain for group in split.groups for chain in group))
    yield Fault(split.how, names, chains, None, {"temper": None}, facts)


def slow_mixing(evidence: Evidence) -> Iterator[Fault]:
    if not (names := evidence.worst_first(_slow_variables(evidence))):
        return
    if (jumping := _jumping(evidence)) in names:
        names = tuple(sorted(names, key=lambda name: name != jumping))
    chains, worst = evidence.draws.chains, evidence.variables[names[0]].statistics
    ess = min(evidence.variables[name].statistics.ess for name in names)
    draws = min(map(len, evidence.draws.series(names[0])))
    growth = 1.2 * ENOUGH_ESS / ess if ess < ENOUGH_ESS else 2  # with a margin, since ESS is only an estimate
    more = _rounded_up(evidence.shortest * chains[0].step * (growth - 1))
    runs = [chain.sampling for chain in chains if chain.sampling and chain.sampling.iterations]
    seconds = sum(more * run.seconds / run.iterations for run in runs)
    count = draws * len(chains)
    fixes: dict[Action, int | None] = {"run-more": more}
    if jumping:
        fixes["temper"] = None
    elif any(run.band and run.acceptance and not run.band[0] <= run.acceptance <= run.band[1] for run in runs):
        fixes["tune"] = None
    case = "jumps" if jumping in names else "slow" if count > 2 * ess else "short"
    facts = {"ess": worst.ess, "rhat": worst.rhat, "count": count, "more": more, "seconds": seconds}
    numbers = evidence.numbers(range(len(chains)))
    yield Fault(case if worst.ess < ENOUGH_ESS else "rhat", names, numbers, None, fixes, facts)


def short_of_draws(evidence: Evidence) -> list[str]:
    """The variables whose figures cannot be relied on yet."""
    rows = ((name, each.statistics) for name, each in evidence.variables.items())
    return [name for name, row in rows if row.ess < ENOUGH_ESS or (row.rhat > _CLEARLY_HIGH_RHAT and row.ess > 0)]


def _slow_variables(evidence: Evidence) -> list[str]:
    if evidence.shortest < (_FEWEST_WHILE_RUNNING if evidence.running else FEWEST_TO_JUDGE):
        return []
    # While the run goes on, a shortfall that it will soon make up is no fault.
    bar = evidence.shortest * len(evidence.draws.chains) / 200 if evidence.running else math.inf
    return [name for name in short_of_draws(evidence) if evidence.variables[name].statistics.ess < bar]


def _rounded_up(count: float) -> int:
    """To two significant digits."""
    unit = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / unit) * unit
