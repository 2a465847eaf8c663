"""What the plots show in one frame."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from samplers.draws import Draws, Floats
from samplers.lessons import Exact
from samplers.steps import Step

_MOST_PLOTTED = 4


def warm_up_of(draws: Draws) -> int:
    """The last iteration that can never be kept."""
    return min((chain.iteration(chain.warmup - 1) for chain in draws.chains if chain.warmup), default=0)


@dataclass(frozen=True, eq=False)
class Truth:
    """What the target itself says, to draw beneath the draws. A new target makes a new `Truth`.

    Both functions may take tens of milliseconds, so they are called off the GUI thread. They return None where the
    answer is not known. Each is given the draws so far, which tell where to integrate the other variables out.
    """

    marginal: Callable[[str, Floats, Draws], Floats | None]  # (name, grid) -> normalised density or probability
    joint: Callable[[str, str, Floats, Floats, Draws], Floats | None]  # (x, y, xs, ys) -> log density [xs, ys]


@dataclass(frozen=True)
class Highlight:
    """The place of a finding. What lies outside it is dimmed."""

    variables: tuple[str, ...] = ()  # empty for all
    chains: tuple[int, ...] = ()  # by number; empty for all
    iterations: tuple[int, int] | None = None  # the first and the last; None for all


@dataclass(frozen=True, eq=False)
class Followed:
    """The latest step of the chain that is being followed."""

    number: int
    shown: tuple[str, ...]  # the variables in whose plane it was drawn
    step: Step
    slow: bool  # whether the eye can follow single steps
    lineage: object  # of its chain; for a moment after a restart, that is still the old one


@dataclass(frozen=True, eq=False)
class Scene:
    draws: Draws  # every row so far of the chains that are not hidden, burn-in included
    burn_in: int = 0  # the last iteration that is left out
    thin: int = 1
    selected: tuple[str, ...] = ()  # the variables to plot; the scatter takes the first two
    truth: Truth | None = None
    planned: int | None = None  # the iteration at which the run will stop, if known
    can_start: bool = False  # whether a click on the scatter starts a chain, and starts can be dragged
    fit_burn_in: bool = False  # whether axes make room for the burn-in too, or only for the kept draws
    highlight: Highlight | None = None
    followed: Followed | None = None
    exact: Mapping[str, Exact] = field(default_factory=dict)  # a lesson's answers, by variable
    pinned: Draws | None = None  # the kept draws of an earlier run

    @cached_property
    def kept(self) -> Draws:
        return self.draws.kept(self.burn_in, self.thin)

    @cached_property
    def plotted(self) -> tuple[str, ...]:
        """The selected variables that the draws have, up to the most that a panel shows."""
        return tuple(islice(filter(self.draws.columns.__contains__, self.selected), _MOST_PLOTTED))
