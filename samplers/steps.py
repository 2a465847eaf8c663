"""What a sampler just did, as lines of arithmetic and marks to draw. Each method fills one in from its own record."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.flow import code_for
from samplers.tape.machine import Tape
from samplers.targets.density import Evaluator, log_density_of
from samplers.targets.laws import Law
from samplers.targets.survey import Survey
from samplers.targets.target import Target

Shape = Literal["points", "line", "arrow", "region", "profile"]
Role = Literal["kept", "rejected", "guide"]
Curve = Callable[[Floats], Floats]

MOST_LINES = 8


@dataclass(frozen=True, eq=False)
class Mark:
    """`sizes`, from 0 to 1, are the areas of points, or the heights of a profile that stands on a straight line."""

    shape: Shape
    role: Role
    x: Floats
    y: Floats
    sizes: Floats | None = None
    level: float | None = None  # the height at which a profile is cut
    label: str = ""


@dataclass(frozen=True, eq=False)
class Plane:
    """A picture of the step's own. Without one, the marks belong on the scatter."""

    x_label: str
    y_label: str
    curves: Mapping[str, Curve] = field(default_factory=dict)  # the target's own comes first
    x_range: tuple[float, float] | None = None  # the same for every step of a run; None to follow the marks
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Step:
    lines: tuple[str, ...]
    marks: tuple[Mark, ...] = ()
    plane: Plane | None = None


def mark(shape: Shape, role: Role, x: Any, y: Any, **details: Any) -> Mark:
    x, y = np.broadcast_arrays(np.array(x, float, ndmin=1), np.array(y, float, ndmin=1))
    return Mark(shape, role, x, y, **details)


def exponential(logarithm: float) -> str:
    return f"{math.exp(logarithm):.4g}" if abs(logarithm) < 700 or logarithm == -math.inf else f"exp({logarithm:.5g})"


def point_text(values: Any) -> str:
    numbers = [f"{value:.4g}" for value in np.ravel(values)[:5]]
    return numbers[0] if len(numbers) == 1 else f"({', '.join(numbers[:4] + ['...'] * (len(numbers) > 4))})"


def law_curve(law: Law, at: Floats | None = None) -> tuple[Floats, Floats]:
    """A frozen law's density at these points, or over its bulk."""
    graph = law.graph
    if at is None:
        draws = replace(law, members=400).draw()
        Tape([code_for(graph, draws)])(graph.values, np.random.default_rng(0))
        low, high = np.quantile(graph.values[draws], [0.01, 0.99])
        at = np.linspace(low - 0.3 * (high - low), high + 0.3 * (high - low), 161)
    density = law.log_density(graph.constants(np.rint(at) if law.family.whole else at))
    with np.errstate(over="ignore"):
        return at, np.nan_to_num(np.exp(np.broadcast_to(graph.values[density], at.shape)), posinf=0)


class Canvas:
    """Where a target's steps are drawn: under its density if it has one variable, and else on the scatter."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.flat = len(target.names) == 1 and target.log_density is not None

    @cached_property
    def log_density(self) -> Evaluator:
        return log_density_of(self.target)

    @cached_property
    def survey(self) -> Survey | None:
        try:
            return None if self.target.python else Survey(self.target)
        except InputError:
            return None

    @cached_property
    def unit(self) -> float:
        """The log density that is drawn at height 1. It is 0 unless the density as typed is far too large or small."""
        return self.survey.peak if self.survey and abs(self.survey.peak) > 30 else 0.0

    def height(self, logarithm: Any) -> Any:
        return np.nan_to_num(np.exp(np.minimum(np.subtract(logarithm, self.unit), 700)))

    def curve(self, log_density: Evaluator, log_factor: float = 0.0) -> Curve:
        whole = self.target.whole[0]
        return lambda xs: self.height(log_density((np.rint(xs) if whole else xs)[:, None]) + log_factor)

    @cached_property
    def plane(self) -> Plane | None:
        if not self.flat:
            return None
        (name,), curves = self.target.names, {"π": self.curve(self.log_density)}
        if self.survey is None:
            return Plane(name, "density", curves)
        top = 1.15 * float(self.height(self.survey.peak))
        return Plane(name, "density" + " (rescaled)" * bool(self.unit), curves, self.survey.bulk, (0, top))

    def axes(self, shown: Sequence[str]) -> list[int]:
        """The positions of the scatter's two variables, or none if it does not show two unknowns."""
        axes = [self.target.places[name] for name in shown[:2] if name in self.target.places]
        return axes if len(axes) == 2 else []

    def project(self, shown: Sequence[str], shape: Shape, role: Role, points: Any, **details: Any) -> list[Mark]:
        """A mark through points shaped (count, unknowns), unless they lie outside the scatter's plane."""
        if not (axes := self.axes(shown)):
            return []
        x, y = np.asarray(points)[:, axes].T
        return [mark(shape, role, x, y, **details)] if shape == "points" or np.ptp(x) or np.ptp(y) else []

    def step(self, lines: Sequence[str], marks: Sequence[Mark]) -> Step:
        more = [f"... and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
        return Step((*lines[:MOST_LINES], *more), tuple(marks), self.plane)
