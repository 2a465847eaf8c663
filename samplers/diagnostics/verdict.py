"""Run the checks, leave out the symptoms of what is already found, and put the rest into words."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from samplers.diagnostics import wording
from samplers.diagnostics.checks import PLAINLY_HIGH_RHAT, short_of_draws
from samplers.diagnostics.evidence import Evidence, Fault
from samplers.diagnostics.examination import FEWEST_TO_JUDGE
from samplers.diagnostics.findings import ENOUGH_ESS, HIGHEST_RHAT, Action, Finding, Fix, Verdict
from samplers.diagnostics.kinds import KINDS, Kind
from samplers.diagnostics.statistics import Statistics
from samplers.diagnostics.wording import DETAILS, HEADLINES, fill
from samplers.draws import FROM_THE_PRIOR


def judge(evidence: Evidence, complete: bool) -> Verdict:
    findings = _findings(evidence)
    alone = len(evidence.draws.chains) == 1 and not evidence.draws.independent
    remarks, fixes = ([DETAILS["one-chain"]], (_fix("add-chains", 3, {}),)) if alone else ([], ())
    if findings:
        remarks = [*_unmentioned_ess(evidence, findings), *_heavy_tails(evidence, findings), *remarks]
        return Verdict(
            "problems", wording.headline(len(findings)), " ".join(remarks), findings, _burn_in(findings), fixes
        )
    if reason := _why_too_early(evidence) or (not complete and DETAILS["unfinished"]):
        headline = HEADLINES["too-early" if evidence.running or not complete else "too-few"]
        return Verdict("too-early", headline, " ".join([*_apart(evidence), reason, *remarks]), fixes=fixes)
    if high := [name for name, each in evidence.variables.items() if each.statistics.rhat > HIGHEST_RHAT]:
        remarks.append(fill(DETAILS["chance"], names=high))
    remarks += [DETAILS["scouted"]] * (evidence.draws.missed == ())
    caveat = DETAILS["independent" if evidence.draws.independent else "no-problems-found"]
    prior = [FROM_THE_PRIOR] * (FROM_THE_PRIOR in evidence.draws.notes)
    detail = " ".join([caveat, *prior, *_heavy_tails(evidence, findings), *remarks])
    return Verdict("no-problems-found", HEADLINES["no-problems-found"], detail, fixes=fixes)


def _heavy_tails(evidence: Evidence, findings: tuple[Finding, ...]) -> list[str]:
    """They are no fault of the chains. Beside slow mixing, though, they are how a barely improper target looks."""
    rows = ((name, each.statistics) for name, each in evidence.variables.items())
    names = [name for name, row in rows if row.heavy_tailed or (findings and _lopsided(row))]
    if not names or any(finding.kind not in ("slow-mixing", "disagree") for finding in findings):
        return []
    return [fill(DETAILS["spreading" if findings else "heavy-tails"], names=names)]


def _lopsided(row: Statistics) -> bool:
    shorter, longer = sorted([row.q50 - row.q2_5, row.q97_5 - row.q50])
    return 0 < 1000 * shorter < longer


def _unmentioned_ess(evidence: Evidence, findings: tuple[Finding, ...]) -> list[str]:
    """A low ESS that is no finding yet must not hide behind findings that are about no variable."""
    sizes = (each.statistics.ess for each in evidence.variables.values())
    low = [] if any(finding.variables for finding in findings) else [ess for ess in sizes if ess < ENOUGH_ESS]
    return [fill(DETAILS["low-ess"], ess=min(low))] if low else []


def _apart(evidence: Evidence) -> list[str]:
    """Too early for a finding is no reason to keep quiet about what the table plainly shows."""
    rows = {name: each.statistics for name, each in evidence.variables.items()}
    high = {name: row.rhat for name, row in rows.items() if row.rhat > PLAINLY_HIGH_RHAT and row.ess > 0}
    worst = max(high, key=high.__getitem__, default=None)
    return [fill(DETAILS["apart"], name=worst, rhat=high[worst])] if worst else []


def _findings(evidence: Evidence) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    explained: dict[str, set[str]] = defaultdict(set)
    for kind in KINDS:
        if kind.markov_only and (evidence.draws.independent or evidence.draws.weighted):
            continue
        left = evidence.variables
        if explained[kind.name]:
            left = {name: each for name, each in left.items() if name not in explained[kind.name]}
        for fault in kind.check(replace(evidence, variables=left, found=frozenset(found.kind for found in findings))):
            findings.append(_worded(kind, fault))
            for symptom in kind.explains:
                explained[symptom].update(fault.variables)
            if kind.explains_all:
                return tuple(findings)
    return tuple(findings)


def _worded(kind: Kind, fault: Fault) -> Finding:
    start, end = fault.iterations or (None, None)
    worst = fault.variables[0] if fault.variables else None
    facts = {"variables": fault.variables, "worst": worst, "chains": fault.chains, "start": start, "end": end}
    title, message, advice = (fill(text, **facts, **fault.facts) for text in kind.cases[fault.case])
    fixes = tuple(_fix(action, amount, fault.facts) for action, amount in fault.fixes.items())
    return Finding(kind.name, title, message, advice, fault.variables, fault.chains, fault.iterations, fixes)


def _fix(action: Action, amount: int | None, facts: Mapping[str, Any]) -> Fix:
    chains = tuple(facts.get("restart", ())) if action == "restart-chains" else ()
    values = facts.get("values", {})
    label = fill(wording.LABELS[action], amount=amount, chains=chains, values=values)
    return Fix(action, label, amount, chains, values)


def _burn_in(findings: tuple[Finding, ...]) -> int | None:
    """The longest that a finding offers, unless a drift goes on past any."""
    offers = [(found.kind, fix.amount) for found in findings for fix in found.fixes if fix.action == "set-burn-in"]
    if any(found.kind == "drift" for found in findings) and "drift" not in dict(offers):
        return None
    return max((amount for _, amount in offers if amount is not None), default=None)


def _why_too_early(evidence: Evidence) -> str | None:
    chains, independent = evidence.draws.chains, evidence.draws.independent or evidence.draws.weighted
    lengths = [len(chain) for chain in chains]
    if not any(lengths):
        return DETAILS["no-draws"]
    count, needed = (sum(lengths), ENOUGH_ESS) if independent else (max(lengths), FEWEST_TO_JUDGE)
    if count < needed:
        return fill(DETAILS["few-draws"], count=count, needed=needed, each=" a chain" * (not independent))
    if independent:
        weights = evidence.weights
        return fill(DETAILS["low-ess"], ess=weights.ess) if weights and weights.ess < ENOUGH_ESS else None
    if min(lengths) < needed:
        shortest = min(chains, key=len)
        return fill(DETAILS["short-chain"], chains=[shortest.number], count=len(shortest), needed=needed)
    if names := short_of_draws(evidence):
        ess = min(evidence.variables[name].statistics.ess for name in names)
        return fill(DETAILS["low-ess"], ess=ess) if ess < ENOUGH_ESS else DETAILS["confirming"]
    if evidence.variables and all(each.statistics.constant for each in evidence.variables.values()):
        runs = [chain.sampling for chain in chains if chain.sampling]
        return DETAILS["nothing-varies"] if any(run.acceptance == 0 for run in runs) else None
    return None
