"""Short labels for ticks and read-outs, whatever the size of the numbers."""

import math
from typing import NamedTuple

from workbench.plots.spans import Span

_HUGE = 1e12  # from here on, a count of millions is no easier to read than a power of ten


class Ticks(NamedTuple):
    shares: list[float]  # of the way along the axis
    labels: list[str]
    note: str = ""  # the factor and the offset that the labels leave out


def ticks(span: Span, step: float, longest: int) -> Ticks:
    """The multiples of `step`, labelled in at most about `longest` characters."""
    values = _multiples(span, step)
    labels = [_fixed(value, step, max(-span.low, span.high)) for value in values]
    if max(-span.low, span.high) < _HUGE and all(len(label) <= longest for label in labels):
        return Ticks([span.share(value) for value in values], labels)
    offset = 0.0
    if abs(span.low) > 100 * span.width:
        offset = round(span.at(0.5), -math.ceil(math.log10(span.width)))
    rest = Span(span.low - offset, span.high - offset)
    values = _multiples(rest, step)
    power = _power(step) if abs(_power(step)) > 3 else 0
    notes = [f"×1e{power}"] * bool(power) + [f"{offset:+}".removesuffix(".0")] * bool(offset)
    labels = [_fixed(value / 10.0**power, step / 10.0**power) for value in values]
    return Ticks([rest.share(value) for value in values], labels, " ".join(notes).replace("-", "−"))


def reading(value: float, resolution: float) -> str:
    """`value` to as many digits as differences of `resolution` call for."""
    if 1e-6 <= resolution < 1e6 and abs(value) < 1e12:
        return _signed(f"{value:z,.{max(0, -_power(resolution))}f}")
    digits = _power(max(abs(value), resolution)) - _power(resolution) + 1
    return _signed(f"{value:.{min(digits, 17)}g}")


def _multiples(span: Span, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(span.low / step), math.floor(span.high / step + 1e-9) + 1)]


def _power(step: float) -> int:
    return math.floor(math.log10(step) + 1e-9)


def _fixed(value: float, step: float, largest: float = 0.0) -> str:
    if abs(value) >= 1e6 and step >= 1e4:
        return _signed(f"{value / 1e6:,.15g}M")
    if value and step >= 1e3 and largest >= 1e4:
        return _signed(f"{value / 1e3:,.15g}k")
    return _signed(f"{value:z,.{max(0, -_power(step))}f}")


def _signed(text: str) -> str:
    return text.replace("-", "−")
