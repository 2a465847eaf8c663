import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.targets.hints import hint_at


def at_cursor(text):
    return hint_at(text.replace("@", ""), text.index("@"))


@pytest.mark.parametrize(
    ("text", "shown", "current"),
    [
        ("dnorm(0, 100)@", "dnorm(mean, precision): sd 0.1", None),
        ("x ~ dno@rm(0, 1.0E-6)", "dnorm(mean, precision): sd 1000", None),
        ("x ~ dnorm(mu[i,@ j], 1 / pow(5, 2))", "dnorm(mean, precision): sd 5", 0),
        ("model { x ~ dnorm(0, 4@", "dnorm(mean, precision): sd 0.5", 1),
        ("x ~ dnorm(0, 4@\ny ~ dbeta(1, 3)", "dnorm(mean, precision): sd 0.5", 1),
        ("x ~ dnorm(0, # (a, b\n @tau)", "dnorm(mean, precision)", 1),
        ("x ~ dnorm(0, @0)", "dnorm(mean, precision)", 1),
        ("x ~ dnorm(log(@m), 1)", "log(x)", 0),
        ("x ~ dnorm(log(m)@, 1)", "dnorm(mean, precision): sd 1", 0),
        ("x ~ dnorm(0, (1 + @3)) T(0, )", "dnorm(mean, precision): sd 0.5", 1),
        ("x ~ dnorm(0, 1) T(0, @)", "T(low, high)", 1),
        ("x ~ gamma(3, @2)", "gamma(shape, rate): mean 1.5", 1),
        ("x * gamma(@2)", "gamma(x)", 0),
        ("p <- pnorm(x, @0, 16)", "pnorm(x, mean, precision): sd 0.25", 1),
        ("2 * normal_pdf(x, 0, @", "normal_pdf(x, mean, sd)", 2),
        ("max(1, 2, 3, @4)", "max(a, b, ...)", 2),
    ],
)
def test_the_enclosing_call(text, shown, current):
    hint = at_cursor(text)
    assert (str(hint), hint.current) == (shown, current)


@pytest.mark.parametrize(
    "text", ["@", "for (i in 1:@N) {", "x ~ dnorm(0, 1)\n@y", "# dnorm(0, @1)", "x ~ dnrom(0, @1)"]
)
def test_no_hint_elsewhere(text):
    assert at_cursor(text) is None


PIECES = ["dnorm(", "dweib(", "pow(", "(", ")", "[", "]", ",", "~", "0", "-1", "1e999", "/", "^", "#", "/*", "\n", "x"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_at_any_position(text):
    for hint in filter(None, (hint_at(text, position) for position in range(len(text) + 1))):
        assert hint.name in text
        assert hint.current in (None, *range(len(hint.parameters)))
