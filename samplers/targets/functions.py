"""The functions and operators that can be typed."""

from collections.abc import Callable
from dataclasses import dataclass

from samplers.tape import algebra, arithmetic
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes


@dataclass(frozen=True)
class Function:
    """Works element by element. `meaning` builds its nodes from the graph and the arguments, or is a formula."""

    parameters: str
    meaning: Callable[..., Nodes] | Operation | str
    repeats: bool = False  # a function of two arguments that takes any number, from left to right
    on_arrays: bool = False  # takes its arguments whole; if it `repeats`, it takes all of them at once


_PLAIN = "exp expm1 floor log1p loggam sqrt trunc ilogit phi probit erf"
_TRIGONOMETRIC = "sin cos tan sinh cosh tanh"

FUNCTIONS: dict[str, Function] = {
    **{name: Function("x", getattr(arithmetic, name)) for name in f"{_PLAIN} {_TRIGONOMETRIC}".split()},
    **{
        prefix + name: Function("x", getattr(arithmetic, "a" + name))
        for name in _TRIGONOMETRIC.split()
        for prefix in ("a", "arc")
    },
    "abs": Function("x", arithmetic.absolute),
    "atan2": Function("y, x", arithmetic.atan2),
    "ceil": Function("x", "-floor(-x)"),
    "cloglog": Function("p", "log(-log1m(p))"),
    "equals": Function("a, b", arithmetic.equals),
    "expit": Function("x", arithmetic.ilogit),
    "gamma": Function("x", "exp(loggam(x)) * ifelse(x < 0 && floor(x) %% 2, -1, 1)"),
    "icloglog": Function("x", "-expm1(-exp(x))"),
    "ifelse": Function("condition, yes, no", algebra.if_else),
    "lgamma": Function("x", arithmetic.loggam),
    "ln": Function("x", algebra.logarithm),
    "log": Function("x", algebra.logarithm),
    "log10": Function("x", "log(x) / log(10)"),
    "log2": Function("x", "log(x) / log(2)"),
    "log1m": Function("x", algebra.log_complement),
    "logfact": Function("n", "loggam(n + 1)"),
    "logit": Function("p", "log(p) - log1m(p)"),
    "max": Function("a, b", arithmetic.larger, repeats=True),
    "min": Function("a, b", arithmetic.smaller, repeats=True),
    "pow": Function("x, power", algebra.raise_to),
    "round": Function("x", "floor(x + 0.5)"),
    "sign": Function("x", "(x > 0) - (x < 0)"),
    "step": Function("x", "x >= 0"),
}

OPERATORS: dict[str, Function] = {
    "^": FUNCTIONS["pow"],
    "<": Function("a, b", arithmetic.less),
    "<=": Function("a, b", arithmetic.at_most),
    ">": Function("a, b", "b < a"),
    ">=": Function("a, b", "b <= a"),
    "==": FUNCTIONS["equals"],
    "!=": Function("a, b", "1 - (a == b)"),
    "!": Function("a", "a == 0"),
    "&&": Function("a, b", arithmetic.both, repeats=True),
    "||": Function("a, b", arithmetic.either, repeats=True),
    "%/%": Function("a, b", "floor(a / b)"),
    "%%": Function("a, b", "a - b * floor(a / b)"),
}

# For the formulas that define distributions.
INTERNAL: dict[str, Function] = {
    "may_be_positive": Function("x", lambda graph, x: graph.constants(~graph.is_constant(x) | (graph.values[x] > 0))),
    "log_choose": Function("n, k", algebra.log_choose),
    "scaled_square": Function("x, centre, scale", arithmetic.scaled_square),
    "softplus": Function("x", algebra.log1p_exp),
    "digamma": Function("x", arithmetic.digamma),
    "logistic_from": Function("x, small", arithmetic.logistic_from),
    "within": Function("x, low, high", algebra.require_within),
}
