import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
from samplers.language.parsing import parse_formula, parse_model, parse_statements
from samplers.targets.typed import typed_target
from tests.answers import value_of


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("2**3**2", 512),
        ("1 - 2 - 3", -4),
        ("12 / 3 / 2 * 5", 10),
        ("3 − 2 × 4", -5),
        ("3² + 2³", 17),
        ("1.e1 + .5 + 2E-1", 10.7),
        ("0 < 0.5 < 1", 1),
        ("0 < 2 < 1", 0),
        ("(-2<-1)", 1),
        ("1 ≤ 1 && 2 != 2 || !0", 1),
        ("2 && 3", 1),
        ("7 %% 3 + 7 %/% 3", 3),
        ("min(3, 1, 2) + max(3, 5)", 6),
        ("ifelse(1 > 2, 1 / 0, 7)", 7),
        ("round(2.5) + round(-2.5) + step(0)", 2),
        ("0 * log(0)", 0),
        ("equals(0.1 + 0.2, 0.3)", 1),
        ("ln(e^pi) # a comment", math.pi),
        ("gamma(-0.5)", math.gamma(-0.5)),
        ("logit(ilogit(0.3)) + probit(phi(0.4)) + cloglog(icloglog(0.5))", 1.2),
    ],
)
def test_arithmetic(formula, value):
    assert value_of(formula + "\n") == pytest.approx(value)


def test_a_definition_ends_with_its_line():
    assert value_of("a <- 3\n-x^2", x=2) == -4
    assert value_of("a = 3; b <- a +\n 1\n(x > 0) * b", x=2) == 4
    assert value_of("x<-1", x=-2) == 1


@pytest.mark.parametrize(
    ("text", "cause", "line", "column"),
    [
        ("exp(-x^2", "')' is needed", 1, 4),
        ("a <- 1\n2x", "To multiply, write *", 2, 2),
        ("x +", "A number, a name or '(' is needed", 1, 3),
        ("x)", "closes nothing", 1, 2),
        ("x $ 2", "no meaning", 1, 3),
        ("3^k / factorial(k)", "exp(logfact(k))", 1, 7),
        ("exq(x)", "Did you mean exp?", 1, 1),
        ("x(1 - x)", "write x * (...)", 1, 1),
        ("1 + dnorm(x, 0, 2)", "normal_pdf(x, mean, sd)", 1, 5),
        ("normal_pdf(x, 0)", "takes 3 arguments", 1, 1),
        ("normal_pdf(x, 0, -1)", "sd of normal must be positive", 1, 1),
        ("a <- 1", "formula itself is missing", 1, 7),
        ("a <- 1\na <- 2\nx", "already defined", 2, 1),
        ("3 + 4", "no variable", 1, 1),
        ("x /* open", "never closed", 1, 3),
        ("", "Type a formula", 1, 1),
        ("f(x) = exp(-x^2)", "without 'f(x)'", 1, 6),
        ("x ~ normal(0, 1)", "normal_pdf(x, 0, 1)", 1, 3),
        ("x * exp(-x), x > 0", "(x > 0) * ...", 1, 12),
        ("x for 0 < x < 1", "(0 < x < 1) * ...", 1, 3),
        ("x^0,5", "decimals take a point", 1, 4),
        ("exp(-|x|)", "abs(x)", 1, 6),
        ("e^{-x^2}", "LaTeX", 1, 3),
    ],
)
def test_errors_name_the_place_and_the_cause(text, cause, line, column):
    with pytest.raises(InputError) as error:
        typed_target(text)
    assert cause in error.value.cause
    assert (error.value.place.source, error.value.place.line, error.value.place.column) == ("density", line, column)


@pytest.mark.parametrize("text", ["exp(" * 5000 + "x" + ")" * 5000, "-" * 5000 + "x", "0<(" * 40 + "x" + ")<1" * 40])
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="nested"):
        typed_target(text)


def test_a_long_sum_is_not_deep():
    assert value_of(" + ".join(["x"] * 3000), x=2) == 6000


def test_bounds_and_the_names_that_look_like_them():
    first, second, third = parse_statements("x ~ dnorm(0, 1) T(0,) I ~ dnorm(0, 1) T[1] <- 2", "model")
    assert (first.bounds.truncates, first.bounds.high, second.bounds, third.left.name) == (True, None, None, "T")


PIECES = [*"xy12()[],+-*/^<>=~;:{}\n ", "<-", "exp", "normal", "_pdf", "for", " in ", "model", "T(", "1e400", "&&"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_is_parsed_or_cleanly_refused(text):
    for parse in (parse_formula, parse_model):
        try:
            parse(text, "text")
        except InputError as error:
            place = error.place
        else:
            continue
        assert 1 <= place.line <= text.count("\n") + text.count("\r") + 1
    with contextlib.suppress(InputError):
        typed_target(text)
