"""What people really type: spellings that must work, and mistakes that must be named."""

import math

import pytest

from samplers import InputError, sample, summarize

NA = math.nan
PRIOR = "m ~ dnorm(0, 1)"
LOOP = "for (i in 1:2) { b[i] ~ dnorm(0, 1) }\n"


def run(model, data=None, inits=None):
    return sample(model=model, data=data, inits=[inits] if inits else [], chains=1, burn_in=0, draws=2, seed=1)


@pytest.mark.parametrize("header", ["", "model", "model;\n", "MODEL", "model rats", "jags.model <- function()"])
def test_headers(header):
    assert run(f"# a comment\n{header} {{ {PRIOR} %_% T(9, ) }}")["m"].min() >= 9


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("model line;\nconst N = 5;\n{ m ~ dnorm(0, 1) }", 2, "BUGS 0.5"),
        (f"model {{ {PRIOR} }}\nData\nlist(y = 2)", 2, "ends on line 1, and data"),
        (f"model {{ {PRIOR} }}\ny[] x[]\n1 2\nEND", 2, "--data"),
        (f"{PRIOR}\nlist(y = 2)", 2, "--data"),
        (f"model {{ {PRIOR} }}\ns <- m }}", 2, "one '}' too many"),
        (f'cat("model {{ {PRIOR} }}")', 1, "R code"),
        ("data { int<lower=0> N; }", 1, "Stan"),
        (f"{PRIOR}\nif (m > 0) {{ y <- 1 }}", 2, "ifelse"),
        ("for (i in 1:3) y[i] ~ dnorm(0, 1)", 1, "braces"),
        ("for (i = 1:3) { }", 1, "for (i in 1:N)"),
        ("m ~ dnorm(mean = 0, sd = 1)", 1, "take out 'mean ='"),
        (f"{PRIOR} + 1", 1, "one distribution"),
        ("log(m) ~ dnorm(0, 1)", 1, "z <- log(y)"),
        ("m(1) ~ dnorm(0, 1)", 1, "square brackets"),
        ("m <- x[1][2]", 1, "x[i, j]"),
        (f"{PRIOR} I(0)", 1, "I(low, )"),
        (f"{PRIOR} // vague", 1, "begins with #"),
        ("m ~ dnorm(0, 1.0E - 6)", 1, "1.0E-6"),
        (f"{PRIOR}\ns <- 2m\nt <- 1", 3, "missing before 'm'"),
        ("m <- dnorm(0, 1)", 1, "write ~"),
        ("m ~ dinvgamma(1, 1)", 1, "1 / z"),
        (f"{LOOP}s <- b[i]", 2, "i counts the loop on line 1"),
        (f"{LOOP}z ~ dbern(0.5); s <- b[z]", 2, "write z + 1"),
        (f"{LOOP}z ~ dcat(c(1, 1, 1)); s <- b[z]", 2, "can be 3"),
        (f"{LOOP}z ~ dunif(1, 2); s <- b[z]", 2, "not a whole number"),
        (f"x[{', '.join('1' * 70)}] <- 1", 1, "16 indices"),
        ("for (i in 1:1e5) { x[i] <- i; s[i] <- sum(x[1:i]) }", 1, "limit"),
        ("A[1:1600, 1:1600] <- 1; B <- inverse(A)", 1, "1,500 rows"),
        ("x ~ dhyper.jags(9e6, 9e6, 9e6, 2)", 1, "100,000 values"),
        (f"{PRIOR} T(2, 1)", 1, "they are 2 and 1"),
        (f"{PRIOR}\nb[1:2] ~ car.normal(c(2, 1, 1), c(1, 1), c(1, 1), 1)", 2, "adds up to 2"),
    ],
)
def test_mistakes_in_the_text(text, line, words):
    with pytest.raises(InputError) as error:
        run(text)
    assert words in error.value.cause
    assert error.value.place.line == line


@pytest.mark.parametrize(
    ("text", "data", "inits", "words"),
    [
        ("p[1:2] ~ ddirch(c(1, 1)); y ~ dcat(p[])", {"y": 0}, {}, "Categories count from 1"),
        ("p[1:2] ~ ddirch(c(1, 1)); y[] ~ dmulti(p[], 9)", {"y": [2, 1]}, {}, "adds up to 3"),
        ("a ~ dexp(1); y ~ dbeta(a, a)", {"y": 1}, {}, "very edge"),
        (f"{LOOP}y ~ dnorm(b[g[2]], 1)", {"g": [1, 3]}, {}, "Check the values of g"),
        (
            f"{PRIOR}\nfor (i in 1:2) {{ y[i] ~ dnorm(m * log(x[i]), 1) }}",
            {"x": [1, -1], "y": [1, 1]},
            {},
            "log gives nan when i = 2",
        ),
        ("t <- 1 / s\ny ~ dnorm(0, t)", {"s": 0}, {}, "On line 1, a division gives inf"),
        ("N ~ dpois(5); y ~ dbin(0.5, N)", {"y": 8}, {"N": 3}, "Here N = 3. Change those inits"),
        ("y ~ dnorm(0, tau); tau ~ dgamma(1, 1)", {"y": 8}, {"tau": -1}, "tau is -1, but under dgamma"),
    ],
)
def test_mistakes_in_the_values(text, data, inits, words):
    with pytest.raises(InputError) as error:
        run(text, data, inits)
    assert words in error.value.cause


@pytest.mark.parametrize(
    ("text", "data", "inits", "words"),
    [
        (f"{PRIOR}; Y ~ dnorm(m, 1); z ~ dnorm(Y, 1)", {"y": 1, "z": 1}, {}, "Capitals matter"),
        (f"{LOOP}", {"y": 1}, {}, "from the prior"),
        (f"{PRIOR}; for (i in 1:2) {{ y[i] ~ dnorm(m, 1) }}", {"y": [1, 2, 3]}, {}, "beyond number 2"),
        (f"{PRIOR}; for (i in N) {{ y[i] ~ dnorm(m, 1) }}", {"y": [1, 2], "N": 2}, {}, "one turn"),
        (f"{LOOP}y ~ dnorm(sum(b), 1)", {"y": 1}, {"b": [1, 2, 3]}, "b is of size 3"),
        (f"{LOOP}z ~ dbin(0.1, 2); y ~ dnorm(b[z + 1], 1)", {"y": 1}, {}, "may reach 3"),
    ],
)
def test_doubtful_models_run_with_a_note(text, data, inits, words):
    assert words in " ".join(run(text, data, inits).notes)


def test_observations_that_are_given_with_other_capitals_are_refused():
    with pytest.raises(InputError, match=r"line 2, .* give Y, which is not used, and nothing for y"):
        run(f"{PRIOR}\nfor (i in 1:2) {{ y[i] ~ dnorm(m, 1) }}", {"Y": [1, 2]})


def test_the_verdict_says_when_draws_are_from_the_prior():
    draws = sample(model=f"{PRIOR}; y ~ dnorm(m, 1)", data={"weight": 1}, seed=1)
    assert "from the prior" in summarize(draws).verdict.detail


def test_a_sound_model_has_no_note():
    text = f"{LOOP}z ~ dcat(c(1, 1, 0)); k ~ dbern(0.5); for (i in 2:3) {{ y[i] ~ dnorm(b[z] + b[k + 1], 1) }}"
    assert run(text, {"y": [1, 2, 3, NA]}).notes == ("Seed 1.",)
