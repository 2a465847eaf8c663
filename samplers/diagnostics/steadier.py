"""Keeps a live verdict from flickering while its evidence hovers at a threshold."""

from dataclasses import replace

from samplers.diagnostics.columns import is_sampler_column
from samplers.diagnostics.findings import ENOUGH_ESS, Verdict
from samplers.diagnostics.summary import Summary
from samplers.diagnostics.wording import DETAILS, HEADLINES

_GROWTH = 1.25  # by which the draws must grow under a new verdict before it is shown
_PATIENCE = 10.0  # seconds after which it is shown anyway, since long runs grow slowly
_WAVERING = {"drift", "disagree", "slow-mixing"}  # the other kinds are plain facts, and are shown at once


class Steadier:
    """Give it each summary of one run under one burn-in and thinning; start a new one when any of those changes."""

    def __init__(self) -> None:
        self._shown: Verdict | None = None
        self._differs_since: tuple[int, float] | None = None  # draws and time
        self._pending: object = None

    def update(self, summary: Summary, now: float) -> Verdict:
        """The verdict to show. `now` is in seconds, on any clock. A run at rest always gets its own verdict."""
        verdict, draws = summary.verdict, sum(summary.draws)
        if not summary.complete:
            return self._shown or verdict
        if self._shown and self._shown.status == "no-problems-found" and _barely_short(summary):
            return self._shown
        if self._shown is None and summary.running:
            self._shown = Verdict("too-early", HEADLINES["too-early"], DETAILS["holding"])
        if self._shown and summary.running and _needs_confirming(verdict, self._shown):
            # One finding giving way to another is still news that something is wrong, so the wait goes on.
            if self._differs_since is None or self._pending != verdict.status:
                self._differs_since, self._pending = (draws, now), verdict.status
            then, when = self._differs_since
            if draws < _GROWTH * then and now < when + _PATIENCE:
                self._shown = _without_figures(self._shown)
                return self._shown
        self._shown, self._differs_since = verdict, None
        return verdict


def _without_figures(held: Verdict) -> Verdict:
    """The table has moved on, so a verdict that is held must not go on quoting its old ESS or R-hat."""
    waiting = DETAILS["holding"]
    findings = (replace(each, message=waiting) if each.kind == "slow-mixing" else each for each in held.findings)
    if held.status == "too-early":
        return replace(held, headline=HEADLINES["too-early"], detail=waiting)
    return replace(held, findings=tuple(findings), detail="" if held.findings else held.detail)


def _barely_short(summary: Summary) -> bool:
    """An estimate of ESS wavers as it passes the threshold, and a dip back under it is no news."""
    if not summary.running or summary.verdict.status != "too-early":
        return False
    sizes = (row.ess for name, row in summary.variables.items() if not is_sampler_column(name) and row.ess > 0)
    return 0.7 * ENOUGH_ESS < min(sizes, default=0) < ENOUGH_ESS


def _needs_confirming(verdict: Verdict, shown: Verdict) -> bool:
    new, old = ({finding.kind for finding in one.findings} for one in (verdict, shown))
    return (verdict.status, new) != (shown.status, old) and not new - old - _WAVERING
