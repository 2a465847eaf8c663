"""Facts into English: lists, counts, buttons, and the words of a verdict that has no findings."""

import math
from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

from samplers.diagnostics.findings import ENOUGH_ESS

HEADLINES = {
    "no-problems-found": "No problems found",
    "too-early": "Too early to tell",
    "too-few": "Too few draws to tell",  # and no more are coming
}
DETAILS = {
    "no-problems-found": "That is not proof: no check can see a region that no chain has visited, or a wrong model.",
    "independent": "That is not proof: no check can see a region that no draw has reached, or a wrong model.",
    "chance": "R-hat is a little over 1.01 for {names:names}, but the chains show no clear difference.",
    "heavy-tails": "A few extreme draws make most of the sd of {names:names}, so go by the quantiles: the mean and sd "
    "may not exist.",
    "spreading": "The draws of {names:names} have a very long tail. If it keeps growing with the run, check that "
    "the target is a proper distribution.",
    "one-chain": "With one chain, only its halves can be compared. More chains, started far apart, would show "
    "whether the start matters or another mode exists.",
    "scouted": "Scouts from distant starts found no other mode, which proves nothing: one may be narrower or "
    "farther than they looked.",
    "no-draws": "There are no draws past the burn-in.",
    "few-draws": "The checks need {needed:,} kept draws{each}, and have {count:,}.",
    "short-chain": "{chains:Chains} has only {count:kept draw}; the checks need {needed:,}.",
    "low-ess": "The checks need an effective sample size (ESS) of 400, and have {ess:ess}.",
    "apart": "So far the chains, or their halves, do not agree: R-hat of {name} is {rhat:.2f}.",
    "unfinished": "Some variables are yet to be checked.",
    "nothing-varies": "No proposal has been accepted, so there is nothing to judge.",
    "confirming": "Waiting for more draws to confirm the checks.",
    "holding": "Waiting a few seconds to see whether the latest checks hold.",
}
LABELS = {
    "set-burn-in": "Set burn-in to {amount:,}",
    "run-more": "Run {amount:,} more",
    "tune": "Tune the steps",
    "aim-higher": "Raise the acceptance",
    "temper": "Try tempering",
    "restart-chains": "Restart {chains:chains}",
    "add-chains": "Add {amount:chain}",
    "set-bound": "Set M to {values[M]:g}",
    "start-chain": "Start a chain there",
}


def _listed(items: Sequence[Any], most: int) -> str:
    words = [str(item) for item in items[: most if len(items) <= most else most - 1]]
    if len(items) > most:
        words.append(f"{len(items) - len(words):,} others")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _chains(numbers: Sequence[int]) -> str:
    return f"chain{'s' * (len(numbers) > 1)} {_listed(numbers, 8)}"


def _groups(groups: Sequence[tuple[Sequence[int], float]]) -> str:
    """With the digits that it takes to tell their levels apart."""
    levels = [level for _, level in groups]
    ratio = max(map(abs, levels)) / ((max(levels) - min(levels)) or math.inf)
    digits = min(max(math.ceil(math.log10(ratio)) + 2, 2), 16) if 0 < ratio < math.inf else 3
    parts = [
        f"about {float(f'{level:.{digits}g}'):z.{max(digits, 6)}g} in {_chains(chains)}" for chains, level in groups
    ]
    if len(parts) > 4:
        parts[3:] = [f"elsewhere in {len(parts) - 3} other groups"]
    return ", but ".join(parts) if len(parts) == 2 else f"{', '.join(parts[:-1])}, and {parts[-1]}"


def _time(seconds: float) -> str:
    if not seconds:
        return ""
    if seconds < 1:
        return " (under a second)"
    unit, size = ("second", 1) if seconds < 120 else ("minute", 60) if seconds < 7200 else ("hour", 3600)
    return f" (about {_counted(round(seconds / size), unit)} of computing)"


def _coordinates(point: Mapping[str, float]) -> str:
    return _listed([f"{name} = {value:.4g}" for name, value in point.items()], 5)


def _point(point: Mapping[str, float]) -> str:
    return f", first at {_coordinates(point)}" if point else ""


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "chains": _chains,
    "Chains": lambda numbers: _chains(numbers).capitalize(),
    "names": lambda names: _listed(names, 4) or "the target",
    "also": lambda names: f". The same problem shows in {_listed(names[1:], 3)}" if names[1:] else "",
    "too": lambda numbers: f"; {_chains(numbers)} froze too" if numbers else "",
    "remedy": lambda ours: "Try tempering or wider steps" if ours else "Restart any chain that hardly moves",
    "groups": _groups,
    "time": _time,
    "at": _point,
    "coordinates": _coordinates,
    "percent": lambda share: f"{share:.0%}" if 0.1 <= share <= 0.9 else f"{share:.1%}",
    "ess": lambda ess: f"{min(ess, ENOUGH_ESS - 1):.0f}",  # one that falls short, rounded as in the table
}
_NOUNS = ("chain", "draw", "kept draw", "iteration", "point")


class _Sentences(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in _NOUNS:
            return _counted(value, format_spec)
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


def fill(template: str, /, **facts: Any) -> str:
    """`str.format`, with the further formats above. A noun as a format counts: `{n:draw}` gives "2 draws"."""
    return _Sentences().format(template, **facts)


def headline(count: int) -> str:
    return f"{_counted(count, 'problem')} found"
