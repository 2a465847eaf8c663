"""What a distribution declares. Its density is a formula, so its constants fold and its gradient comes for free."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from samplers.distributions.bounded import Operations
from samplers.tape.calling import helper

TINY = 2.2250738585072014e-308


@dataclass(frozen=True)
class Rule:
    """What a parameter may be. The limits are inclusive, and are formulas that may name the other parameters."""

    low: str
    high: str
    words: str


REAL = Rule("-huge", "huge", "a finite number")
POSITIVE = Rule("tiny", "huge", "positive and finite")
NOT_NEGATIVE = Rule("0", "huge", "finite and not negative")
PROBABILITY = Rule("0", "1", "between 0 and 1")


@dataclass(frozen=True)
class Spelling:
    """One way to write a distribution. `arguments` turn its parameters into the family's, if they differ."""

    names: tuple[str, ...]
    parameters: Mapping[str, Rule]
    arguments: tuple[str, ...] = ()
    hint: tuple[str, str] | None = None  # a more familiar quantity and its formula, such as the sd for a precision


@dataclass(frozen=True, eq=False)
class Family:
    """The first spelling gives the parameters that the formulas and functions here take."""

    spellings: tuple[Spelling, ...]
    log_density: str  # of `x`, inside the support
    draw: Callable[..., float]  # (generator, *parameters)
    log_tail: Callable[..., float]  # (x, upper, *parameters): log P(X > x) if upper, else log P(X <= x)
    support: tuple[str, str] = ("-huge", "huge")
    whole: bool = False
    operations: Operations = field(init=False)

    def __post_init__(self) -> None:
        operations = Operations(helper(self.draw), helper(self.log_tail), len(self.parameters), self.whole)
        object.__setattr__(self, "operations", operations)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.spellings[0].parameters)


@helper
def from_log_survival(log_survival: float, upper: bool) -> float:
    return log_survival if upper else math.log(-math.expm1(log_survival))
