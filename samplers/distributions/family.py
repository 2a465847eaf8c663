"""What a distribution declares. Its density is a formula, so its constants fold and its gradient comes for free."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Literal

from samplers.distributions.bounded import Operations
from samplers.tape.calling import helper
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes

TINY = sys.float_info.min
FAR_TAIL = 1e-290  # a smaller probability is about to underflow, and must be worked out on the log scale


@dataclass(frozen=True)
class Rule:
    """What a parameter, or each of its elements, may be. The inclusive limits are formulas of the other parameters."""

    low: str
    high: str
    words: str
    rank: int = 0  # 1 for a vector, 2 for a square matrix

    def array(self, rank: int = 1) -> "Rule":
        return replace(self, rank=rank)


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
    repeats: bool = False  # it takes any number of arguments, which make up its one vector


@dataclass(frozen=True, eq=False)
class Family:
    """The first spelling gives the parameters that the formulas and functions here take.

    A family of numbers gives a function `draw(generator, *parameters)` and its `log_tail`. Any other gives an
    operation, whose arrays come as blocks, or a formula; an improper one gives nothing.
    """

    spellings: tuple[Spelling, ...]
    log_density: str | Callable[..., Nodes]  # of `x`, inside the support; or built from (graph, x, *parameters)
    draw: Callable[..., float] | Operation | str | None = None
    log_tail: Callable[..., float] | None = None  # (x, upper, *parameters): log P(X > x) if upper, else log P(X <= x)
    support: tuple[str, str] = ("-huge", "huge")
    whole: bool = False
    log_survival: str = ""  # log P(X > x), if a formula is quicker
    shaped_like: str = ""  # the parameter whose shape x has, if x is an array
    constraint: Literal["", "sum", "symmetric"] = ""  # what ties the elements of x together
    fixed_sum: float | None = None  # what the elements of x add up to, if its density takes that for granted
    start: str = ""  # a moderate start for an array, as a formula of a draw `x` and of noise `u`
    pinned: str = ""  # a formula that is true for the elements of x that are always 0
    requires: Mapping[str, str] = field(default_factory=dict)  # log indicators of the parameters, and what they say
    equal_sizes: bool = True  # whether all its arrays are of one length
    operations: Operations = field(init=False, repr=False)  # only if it has a `log_tail`

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.spellings[0].parameters)

    def __post_init__(self) -> None:
        if isinstance(self.draw, FunctionType):
            assert self.log_tail, f"{self.spellings[0].names[0]} is drawn by a function, so it needs a log_tail too"
            operations = Operations(helper(self.draw), helper(self.log_tail), len(self.parameters), self.whole)
            object.__setattr__(self, "operations", operations)


@helper
def from_log_survival(log_survival: float, upper: bool) -> float:
    return log_survival if upper else math.log(-math.expm1(log_survival))


@helper
def log_series(above: float, above_step: float, below: float, below_step: float) -> float:
    """log(1 + r[0] + r[0] r[1] + ...), with r[k] = (above + k above_step) / (below + k below_step).

    A far tail of the gamma or the beta distribution is a leading term times such a sum.
    """
    total = term = 1.0
    for k in range(1000):
        ratio = (above + k * above_step) / (below + k * below_step)
        if not abs(ratio) < 1 or abs(term) < 1e-16:
            return math.log(total)
        term *= ratio
        total += term
    return math.log(total + term * ratio / (1 - ratio))  # the rest is nearly geometric
