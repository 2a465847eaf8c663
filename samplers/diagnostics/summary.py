"""The summary of a set of draws, all at once or a variable at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from samplers.diagnostics.columns import is_judged
from samplers.diagnostics.evidence import Evidence
from samplers.diagnostics.examination import Examination, examine
from samplers.diagnostics.findings import Verdict
from samplers.diagnostics.statistics import Statistics, describe, fewest_compared
from samplers.diagnostics.verdict import judge
from samplers.diagnostics.weights import Weights, assess, describe_weighted, normalised
from samplers.diagnostics.wording import fill
from samplers.draws import LOG_WEIGHT, Chain, Draws

_DIC = "DIC {dic:.1f} (not WinBUGS's): mean deviance {mean_deviance:.1f}, plus half its variance, {pd:.1f}."


@dataclass(frozen=True)
class Summary:
    variables: Mapping[str, Statistics]  # in the order of the columns
    draws: tuple[int, ...]  # kept, in each chain
    verdict: Verdict
    notes: tuple[str, ...] = ()  # those of the draws, then those on how the figures were made
    weights: Weights | None = None
    complete: bool = True  # False while some variables are yet to be done
    running: bool = False  # whether more draws were on their way

    @property
    def dic(self) -> dict[str, float] | None:
        return _dic(self.variables)


class Summarizer:
    """Works through a snapshot a variable at a time. To abandon it, stop iterating.

    `running` says that more draws are on their way, so that having few of them is no fault.
    """

    def __init__(self, kept: Draws, *, running: bool = False) -> None:
        self._kept, self._running = kept, running
        self._done: dict[str, Examination] = {}
        self._weights = normalised(kept.series(LOG_WEIGHT)) if kept.weighted else None
        self._assessed = assess(self._weights) if kept.weighted else None

    def work(self, first: Iterable[str] = ()) -> Iterator[str]:
        """Do each variable that is not done yet, those in `first` before the others, and yield its name."""
        for name in (*first, *self._kept.variables):
            if name not in self._done and name in self._kept.columns and name != LOG_WEIGHT:
                self._add(name)
                yield name

    def _add(self, name: str) -> None:
        series = self._kept.series(name)
        if self._assessed:
            self._done[name] = Examination(describe_weighted(series, self._weights, self._assessed.ess))
        elif self._kept.independent or not is_judged(name):
            self._done[name] = Examination(describe(series)[0])
        else:
            self._done[name] = examine(series, len(self._kept.names))

    def summary(self) -> Summary:
        """Of the variables done so far. Until all are, the verdict is never `no-problems-found`."""
        kept = self._kept
        done = {name: self._done[name] for name in kept.variables if name in self._done}
        complete = len(done) == len(kept.variables)
        judged = {name: found for name, found in done.items() if is_judged(name)}
        verdict = judge(Evidence(kept, judged, self._assessed, self._running), complete)
        variables = {name: found.statistics for name, found in done.items()}
        draws = tuple(map(len, kept.chains))
        notes = (*kept.notes, *_notes(kept, draws), *_dic_notes(variables))
        return Summary(variables, draws, verdict, notes, self._assessed, complete, self._running)


def summarize(kept: Draws, *, running: bool = False) -> Summary:
    """The statistics and verdict of draws that `Draws.kept` has already sliced."""
    summarizer = Summarizer(kept, running=running)
    for _ in summarizer.work():
        pass
    return summarizer.summary()


def _dic(variables: Mapping[str, Statistics]) -> dict[str, float] | None:
    """With half the variance of the deviance as the penalty (Gelman et al. 2004), which needs no point estimate."""
    deviance = variables.get("deviance")
    if deviance is None or not np.isfinite(deviance.sd):
        return None
    return {"mean_deviance": deviance.mean, "pd": deviance.sd**2 / 2, "dic": deviance.mean + deviance.sd**2 / 2}


def _dic_notes(variables: Mapping[str, Statistics]) -> Iterator[str]:
    if dic := _dic(variables):
        yield _DIC.format(**dic)


def _notes(kept: Draws, draws: tuple[int, ...]) -> Iterator[str]:
    if kept.weighted:
        yield "Every statistic is weighted. Bulk ESS is that of the weights."
        return
    fewest = fewest_compared(draws)
    if short := [chain.number for chain in kept.chains if len(chain) < fewest]:
        yield fill("R-hat, ESS and MCSE leave out {short:chains}, with under {n} kept draws.", short=short, n=fewest)
    if len(compared := {count for count in draws if count >= fewest}) > 1:
        yield (
            f"The chains differ in length. R-hat, ESS and MCSE use the first {min(compared):,} kept draws of each; "
            f"the mean, sd and quantiles use all {sum(draws):,}."
        )


def warm_up() -> None:
    """Compile every kernel of the diagnostics, or load it from the cache."""
    values = np.random.default_rng(0).normal(size=(2, 2, 200))
    values[0, 0, 100:] = 0  # a frozen stretch has a kernel of its own
    chains = (Chain(1, values[0]), Chain(2, values[1]))
    summarize(Draws(("x", "y"), chains))
    summarize(Draws(("x", LOG_WEIGHT), chains, independent=True))
