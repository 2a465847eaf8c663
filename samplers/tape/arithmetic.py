"""The operations on single numbers."""

import math
from typing import Any

import numpy as np

from samplers.tape import special
from samplers.tape.calling import helper
from samplers.tape.machine import Operation, costing

_TOLERANCE = 16 * np.finfo(np.float64).eps
_COSTS = {"fabs": 0, "floor": 0, "trunc": 0, "sqrt": 3}
_LOG_GAMMAS = np.array([math.lgamma(n) for n in range(1, 2049)])


def _of_one_number(function: Any) -> Operation:
    def body(x: float) -> float:
        return float(function(x))

    return Operation(body, name=function.__name__, cost=_COSTS.get(function.__name__, 15))


absolute, exp, expm1, floor, log, log1p, sqrt, trunc = map(
    _of_one_number, (math.fabs, math.exp, math.expm1, np.floor, math.log, math.log1p, math.sqrt, np.trunc)
)
sin, cos, tan, asin, acos, atan, sinh, cosh, tanh = map(
    _of_one_number, (math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.sinh, math.cosh, math.tanh)
)
asinh, acosh, atanh, erf = map(_of_one_number, (math.asinh, math.acosh, math.atanh, math.erf))


@Operation
def times(a: float, b: float) -> float:
    """Zero times anything is zero, so that a false indicator wins."""
    product = a * b
    return 0.0 if math.isnan(product) and (a == 0 or b == 0) else product


@Operation
def over(a: float, b: float) -> float:
    return a / b


@costing(35)
def power(a: float, b: float) -> float:
    return math.pow(a, b)


@costing(30)
def atan2(y: float, x: float) -> float:
    return math.atan2(y, x)


@costing(16)
def ilogit(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@helper
def log_add_exp(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high + math.log1p(math.exp(low - high)) if low != -math.inf else high


log_add = Operation(log_add_exp, cost=35)


@costing(12)
def exp_minus_abs(x: float) -> float:
    return math.exp(-abs(x))


@costing(12)
def softplus(x: float, small: float) -> float:
    """log(1 + exp(x)), given `small` = exp(-|x|), which its slope needs too."""
    return max(x, 0.0) + (math.log(1 + small) if small > 1e-5 else small * (1 - small / 2))


@Operation
def logistic_from(x: float, small: float) -> float:
    """The slope of `softplus`."""
    return (1.0 if x > 0 else small) / (1 + small)


@costing(50)
def digamma(x: float) -> float:
    return float(special.digamma(x))


@costing(30)
def phi(x: float) -> float:
    return 0.5 * math.erfc(-x / math.sqrt(2))


@costing(70)
def log_phi(x: float) -> float:
    return float(special.log_ndtr(x))


@costing(60)
def probit(p: float) -> float:
    return float(special.ndtri(p))


@helper
def _log_gamma(x: float) -> float:
    """Counts come up so often that theirs are looked up."""
    return float(_LOG_GAMMAS[int(x) - 1]) if 1 <= x <= len(_LOG_GAMMAS) and x == int(x) else math.lgamma(x)


loggam = Operation(_log_gamma, cost=25)


@helper
def log_ways(n: float, k: float) -> float:
    return _log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1) if 0 <= k <= n else -math.inf


log_choose = Operation(log_ways, cost=20)


@Operation
def scaled_square(x: float, centre: float, scale: float) -> float:
    return scale * (x - centre) ** 2


@Operation
def less(a: float, b: float) -> float:
    return 1.0 if a < b else 0.0


@Operation
def at_most(a: float, b: float) -> float:
    return 1.0 if a <= b else 0.0


@Operation
def equals(a: float, b: float) -> float:
    return 1.0 if a == b or abs(a - b) < _TOLERANCE * min(abs(a), abs(b)) else 0.0


@Operation
def both(a: float, b: float) -> float:
    return 1.0 if a != 0 and b != 0 else 0.0


@Operation
def either(a: float, b: float) -> float:
    return 1.0 if a != 0 or b != 0 else 0.0


@Operation
def smaller(a: float, b: float) -> float:
    return a if a < b or math.isnan(a) else b


@Operation
def larger(a: float, b: float) -> float:
    return a if a > b or math.isnan(a) else b


@Operation
def ifelse(condition: float, yes: float, no: float) -> float:
    return yes if condition != 0 else no


@Operation
def within(x: float, low: float, high: float) -> float:
    """The logarithm of an indicator."""
    return 0.0 if low <= x <= high else -math.inf


@Operation
def log_indicator(holds: float) -> float:
    return 0.0 if holds else -math.inf


INDICATORS = (less, at_most, equals, both, either)
