"""The operations that every distribution gets from its generator and its tail probabilities."""

import math
import sys
from collections.abc import Callable
from typing import Annotated, Any

from numpy.random import Generator

from samplers.tape import calling
from samplers.tape.arithmetic import log_add_exp
from samplers.tape.calling import helper
from samplers.tape.machine import Operation

_HUGE = sys.float_info.max
_TRIES = 12  # plain draws to try before inverting the distribution function, which costs about as much as a hundred


class Operations:
    """A draw takes `valid`, the log indicator of its parameters, and is NaN unless that is 0."""

    def __init__(self, draw: Callable[..., float], log_tail: Callable[..., float], count: int, whole: bool) -> None:
        Parameters = Annotated[Any, calling.numbers_kind(count)]

        @helper
        def ends(low: float, high: float, parameters: Any) -> tuple[bool, float, float]:
            """Log tail probabilities on both sides of an interval, in whichever tail keeps more digits."""
            before = math.ceil(low) - 1.0 if whole and abs(low) < 1e15 else low
            upper = before > -_HUGE and log_tail(before, True, *parameters) < -0.7
            first = log_tail(before, upper, *parameters) if before > -_HUGE else -math.inf
            last = log_tail(high, upper, *parameters) if high < _HUGE else -math.inf if upper else 0.0
            return upper, first, last

        @helper
        def invert(level: float, upper: bool, low: float, high: float, parameters: Any) -> float:
            """The least x in (low, high] at which the log tail probability has reached `level`, by bisection."""
            stride = 1.0
            while True:
                if low > -_HUGE and high < _HUGE:
                    middle = low / 2 + high / 2
                else:
                    middle = low + stride if low > -_HUGE else high - stride if high < _HUGE else 0.0
                    stride = 4 * stride + 1e-15 * abs(middle)
                    if middle in (low, high) and stride < _HUGE:
                        continue
                if not low < middle < high:
                    return float(round(high)) if whole and abs(high) < 1e15 else high
                reached = log_tail(middle, upper, *parameters)
                if (reached <= level) if upper else (reached >= level):
                    high = middle
                else:
                    low = middle

        def plain_draw(generator: Generator, valid: float, parameters: Parameters) -> float:
            return float(draw(generator, *parameters)) if valid == 0 else math.nan

        def draw_between(generator: Generator, valid: float, low: float, high: float, parameters: Parameters) -> float:
            if valid != 0 or not low <= high:
                return math.nan
            for _ in range(_TRIES):
                x = float(draw(generator, *parameters))
                if low <= x <= high:
                    return x
            upper, first, last = ends(low, high, parameters)
            if whole and first == last:
                return math.nan
            u = generator.random()
            level = log_add_exp(first + math.log(u), last + math.log1p(-u))
            return invert(level, upper, low - 0.5 if whole else low, high, parameters)

        def log_mass(low: float, high: float, parameters: Parameters) -> float:
            upper, first, last = ends(low, high, parameters)
            more, less = (first, last) if upper else (last, first)
            return more + math.log(-math.expm1(less - more)) if more > less else -math.inf

        def quantile(p: float, parameters: Parameters) -> float:
            level = math.log1p(-p) if p > 0.5 else math.log(p)
            return invert(level, p > 0.5, -math.inf, math.inf, parameters) if 0 < p < 1 else math.nan

        self.draw = Operation(plain_draw, around=draw, cost=50)
        self.draw_between = Operation(draw_between, around=draw, cost=100)
        self.log_mass = Operation(log_mass, around=draw, cost=300)
        self.quantile = Operation(quantile, around=draw)
