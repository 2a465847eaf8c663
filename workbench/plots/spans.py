"""Ranges of axes, and how they follow the draws without trembling."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samplers.draws import Floats

_LARGEST = 1e300  # so that widths and padding stay finite
_SMALLEST = 1e-290
_FEWEST_FLOATS = 32  # across a span


class Span(NamedTuple):
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def at(self, share: float) -> float:
        return self.low + share * self.width

    def share(self, value: float) -> float:
        return (value - self.low) / self.width

    def covers(self, other: "Span") -> bool:
        return self.low <= other.low and other.high <= self.high

    def padded(self, share: float) -> "Span":
        """Wider by `share` at each end, and always of a width that can be divided by."""
        low, high = (min(max(float(end), -_LARGEST), _LARGEST) for end in self)
        if low == high:
            margin = max(1.0, abs(low) * 1e-3)
        else:
            least = max(_FEWEST_FLOATS * math.ulp(max(-low, high)), _SMALLEST)
            margin = max(share * (high - low), (least - (high - low)) / 2)
        return Span(low - margin, high + margin)

    def centres(self, cells: int) -> Floats:
        return self.low + (np.arange(cells) + 0.5) * (self.width / cells)


UNIT = Span(0.0, 1.0)


def union(spans: Iterable[Span | None]) -> Span | None:
    known = [span for span in spans if span is not None]
    return Span(min(span.low for span in known), max(span.high for span in known)) if known else None


def extent(values: Floats) -> Span | None:
    finite = values[np.isfinite(values)]
    return Span(float(finite.min()), float(finite.max())) if len(finite) else None


def round_up(count: float, steps: tuple[float, ...] = (1, 2, 3, 5)) -> float:
    """The next number that is one of `steps` times a power of ten."""
    power = 10.0 ** math.floor(math.log10(max(count, 1)))
    return next(step * power for step in (*steps, 10, 20) if step * power >= count)


class Steady:
    """A range that moves in jumps: when what it must show leaves it, or comes to fill too little of it."""

    def __init__(self) -> None:
        self._span: Span | None = None

    def fit(self, needed: Span | None, margin: float = 0.1, hold: bool = False) -> Span:
        """With `hold`, the range would rather not shrink, because more is about to come."""
        span = self._span
        if needed is None:
            return span or Span(-1.0, 1.0)
        wanted = needed.padded(margin)
        if span is not None and span.covers(needed) and (hold or wanted.width > 0.72 * span.width):
            return span
        self._span = wanted
        return wanted
