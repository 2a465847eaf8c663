"""What a verdict is made of. All of it is plain, frozen data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ENOUGH_ESS = 400
HIGHEST_RHAT = 1.01
HIGHEST_PARETO_K = 0.7

Status = Literal["problems", "no-problems-found", "too-early"]
Action = Literal[
    "set-burn-in",
    "run-more",
    "tune",
    "aim-higher",
    "temper",
    "restart-chains",
    "add-chains",
    "set-bound",
    "start-chain",
]


@dataclass(frozen=True)
class Fix:
    """Something for a button to do.

    | action           | `amount`                                          |
    |------------------|---------------------------------------------------|
    | `set-burn-in`    | the iteration to give to `Draws.kept`             |
    | `run-more`       | further iterations for each chain                 |
    | `add-chains`     | how many                                          |
    | `restart-chains` | none; `chains` has their numbers                  |
    | `set-bound`      | none; `values` has the rejection sampler's M      |
    | `start-chain`    | none; `values` is the start                       |
    | `aim-higher`     | none; NUTS is to tune for a higher acceptance     |
    | `tune`, `temper` | none                                              |
    """

    action: Action
    label: str
    amount: int | None = None
    chains: tuple[int, ...] = ()
    values: Mapping[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Finding:
    kind: str
    title: str  # a few words
    message: str  # the evidence, in a sentence
    advice: str  # what to do about it
    variables: tuple[str, ...] = ()  # the worst first
    chains: tuple[int, ...] = ()  # by `Chain.number`
    iterations: tuple[int, int] | None = None  # the first and last to highlight
    fixes: tuple[Fix, ...] = ()  # the best first


@dataclass(frozen=True)
class Verdict:
    status: Status
    headline: str
    detail: str = ""  # why it is too early; what a clean result cannot rule out; what more chains would add
    findings: tuple[Finding, ...] = ()  # root causes first
    suggested_burn_in: int | None = None  # an iteration, for `Draws.kept`
    fixes: tuple[Fix, ...] = ()  # those that belong to no finding
