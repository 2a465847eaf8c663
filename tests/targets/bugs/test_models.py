import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from samplers import InputError, RunFailed, sample, summarize
from samplers.targets.density import log_density_of
from samplers.targets.source import Source, Text
from tests.answers import assert_moments, derived

NA = math.nan
DATA = {"v": [7, 2, 9, 2], "M": [[1, 2, 3], [4, 5, 6]], "S": [[2, 1], [1, 3]], "k": 3}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("sum(v[2:k-1]) + sum(v[3:2])", 2),
        ("M[2, ]", [4, 5, 6]),
        ("M[, k] * 2 + v[1:2]", [13, 14]),
        ("v[M[1, ]]", [7, 2, 9]),
        ("mean(M) + sd(v) + prod(v[]) + length(M)", 3.5 + np.std([7, 2, 9, 2], ddof=1) + 252 + 6),
        ("max(v) + min(M[2, ], 3) + dim(M)", [14, 15]),
        ("inprod(M[1, ], M[2, ])", 32),
        ("S %*% M[, 1]", [6, 13]),
        ("t(M) %*% S[, 1]", [6, 9, 12]),
        ("inverse(S)", [0.6, -0.2, -0.2, 0.4]),
        ("logdet(S)", math.log(5)),
        ("sort(v)", [2, 2, 7, 9]),
        ("order(v)", [2, 4, 1, 3]),
        ("rank(v)", [3, 1, 4, 2]),
        ("rank(v[], 1) + 10 * ranked(v[], 4)", 93),
        ("rep(c(1, k), 2)", [1, 3, 1, 3]),
        ("interp.lin(2.5, M[1, ], M[2, ]) + interp.lin(9, M[1, ], M[2, ])", 11.5),
        (
            "pnorm(1, 0, 4) + qgamma(0.3, 2, 1) + dpois(2, k)",
            stats.norm.cdf(2) + stats.gamma.ppf(0.3, 2) + stats.poisson.pmf(2, 3),
        ),
    ],
)
def test_functions_of_arrays(expression, value):
    assert derived(expression, **DATA) == pytest.approx(value)


def test_statements_in_any_order_with_ragged_loops_and_recurrences():
    model = """var total[G];
    data { for (g in 1:G) { size[g] <- n[g] + 0 } }
    model {
      for (g in 1:G) { total[g] <- sum(x[first[g]:last[g]]); last[g] <- first[g] + size[g] - 1 }
      first[1] <- 1; for (g in 2:G) { first[g] <- last[g - 1] + 1 }
      for (g in 1:G) { for (j in first[g]:last[g]) { x[j] <- g * j + 0 * T } }
      for (i in 2:1) { never[i] ~ dnorm(0, 1) }
      T ~ dnorm(0, 1)
    }"""
    draws = sample(model=model, data={"G": 3, "n": [2, 1, 3]}, monitor=["total"], chains=1, draws=1)
    assert draws.chains[0].values[:, 0].tolist() == [3, 6, 45]


SIZED = """data { D <- dim(y); columns <- length(y) / D[1] }
model { for (i in 1:D[1]) { for (j in 1:columns) { y[i, j] ~ dnorm(m, 1) } }; m ~ dnorm(0, 1) }"""
ORDERED_RATES = "r[1] ~ dexp(1) I(, r[2]); r[2] ~ dexp(1); for (i in 1:2) { y[i] ~ dpois(r[i]) }"
SUMMED_COUNTS = "r ~ dexp(1); for (i in 1:4) { y[i] ~ dsum(n[i, ]); for (j in 1:2) { n[i, j] ~ dpois(r) } }"
CENSORED = {"mu": (0.916353, 0.786431)}


@pytest.mark.parametrize(
    ("model", "data", "exact"),
    [
        ("y ~ dnorm(mu, 1) T(0, ); mu ~ dnorm(0, 1)", {"y": 0.5}, {"mu": (-0.275227, 0.865974)}),
        ("y ~ dnorm(mu, 1) I(1, ); mu ~ dnorm(0, 1)", {}, CENSORED),
        ("y ~ dnorm(mu, 1) I(5, ); mu ~ dnorm(0, 1)", {"y": 1}, {"mu": (0.5, 0.5**0.5)}),
        ("c ~ dinterval(y, 1); y ~ dnorm(mu, 1); mu ~ dnorm(0, 1)", {"c": 1}, CENSORED),
        ("c ~ dinterval(2 * y, 2); y ~ dnorm(mu, 1); mu ~ dnorm(0, 1)", {"c": 1}, CENSORED),
        ("c ~ dinterval(k, c(1, 3)); k ~ dcat(c(1, 1, 4, 1))", {"c": 1}, {"k": (2.8, 0.4)}),
        ("c ~ dinterval(k, c(1, 3)); k ~ dpois(12)", {"c": 1}, {"k": (2.8, 0.4)}),
        ("a ~ dunif(0, 1) I(, b); b ~ dunif(0, 1) I(a, )", {}, {"a": (1 / 3, 18**-0.5)}),
        ("n <- x + y; y ~ dbin(p, n); p ~ dbeta(1, 1)", {"x": 2, "y": 1.5}, {"p": (2.5 / 5.5, stats.beta.std(2.5, 3))}),
        ("z <- sqrt(y); z ~ dnorm(m, 4); m ~ dflat()", {"y": 9}, {"m": (3, 0.5)}),
        ("y[1:2] ~ dmnorm(c(0, 0), S); z <- y[2]", {"y": [3, NA], "S": DATA["S"]}, {"z": (-1, 3**-0.5)}),
        ("N ~ dpois(20); y ~ dbin(0.25, N)", {"y": 40}, {"N": (55, 15**0.5)}),
        ("n ~ dpois(8); y[1:3] ~ dmulti(c(1, 1, 2), n)", {"y": [1, NA, NA]}, {"n": (7, 6**0.5)}),
        ("n ~ dpois(8); y[1:2] ~ dmulti(c(1, 3), n)", {"y": [1, NA]}, {"n": (7, 6**0.5)}),
        ("d ~ dloglik(-m^2 / 8); m ~ dflat()", {}, {"m": (0, 2)}),
        (SIZED, {"y": [[1, 3], [NA, 8]]}, {"m": (3, 0.5)}),
        ("p ~ dunif(0, 0.3); y ~ dbin(p, 10000)", {"y": 9000}, {"p": (0.3 - 3.4991e-5, 3.4987e-5)}),
        ("r ~ dexp(1) T(30, ); y ~ dpois(100 * r)", {"y": 0}, {"r": (30 + 1 / 101, 1 / 101)}),
        (ORDERED_RATES, {"y": [0, 0]}, {"r[1]": (0.25, 0.25), "r[2]": (0.75, 5**0.5 / 4)}),
        ("p ~ ddirch(c(2, 1, 3))", {"p": [0.8, NA, NA]}, {"p[2]": (0.05, 0.2 * stats.beta.std(1, 3))}),
        ("a ~ dpois(2); b ~ dpois(6); y ~ dsum(a, b)", {"y": 40}, {"a": (10, 7.5**0.5), "b": (30, 7.5**0.5)}),
        ("a ~ dpois(20); b ~ dpois(20); c ~ dpois(40); y ~ dsum(a, b, c)", {"y": 1}, {"a": (0.25, 3**0.5 / 4)}),
        ("a ~ dnorm(0, 1); b ~ dnorm(0, 1); y ~ dsum(a, b, 1)", {"y": 5}, {"b": (2, 0.5**0.5)}),
        ("k ~ dbern(0.5); x ~ dexp(1); y ~ dsum(k, x)", {"y": 3}, {"k": (0.731059, 0.443409)}),
        ("a ~ dbin(0.5, b); b ~ dpois(2); y ~ dsum(b, a)", {"y": 2}, {"b": (4 / 3, 2**0.5 / 3)}),
        ("for (k in 1:3) { x[k] ~ dexp(1) }; y ~ dsum(x[])", {"y": 0.03}, {"x[2]": (0.01, 0.03 / 18**0.5)}),
        (SUMMED_COUNTS, {"y": [3, 0, NA, 4], "n": [[NA, NA]] * 3 + [[1, 3]]}, {"r": (8 / 7, 8**0.5 / 7)}),
        ("y ~ dunif(0, top); top ~ dpar(9, 1)", {"y": 500}, {"top": (5000 / 9, stats.pareto.std(10) * 500)}),
    ],
)
def test_exact_posteriors(model, data, exact):
    assert_moments(sample(model=model, data=data, seed=1), **exact)


def test_ordered_means_of_random_effects():
    model = """m[1] ~ dnorm(0, 1) I(, m[2]); m[2] ~ dnorm(0, 1) I(m[1], ); s ~ dunif(0, 1)
               for (i in 1:2) { b[i] ~ dnorm(m[i], 1 / s^2); y[i] ~ dnorm(b[i], 1e-8) }"""
    larger = (math.pi**-0.5, (1 - 1 / math.pi) ** 0.5)  # of two standard normals, since the data say nothing
    assert_moments(sample(model=model, data={"y": [0, 0]}, draws=20_000, seed=1), **{"m[2]": larger})


def test_a_pole_does_not_hold_a_chain():
    model = "x ~ dunif(0, 2); y ~ dgamma(ifelse(x < 1, 1, 0.5), 1)"
    assert_moments(sample(model=model, data={"y": 0}, burn_in=200, seed=1), x=(0.5, 12**-0.5))


def test_latent_states_get_valid_starts_and_missing_data_are_predicted():
    model = """for (i in 1:3) { z[i, 1] <- 1
                 for (t in 2:25) { z[i, t] ~ dbern(phi * z[i, t - 1]); y[i, t] ~ dbern(p * z[i, t]) } }
               phi ~ dunif(0, 1); p ~ dunif(0, 1)"""
    y = np.zeros((3, 25))
    y[:, -1], y[0, 3] = 1, NA
    draws = sample(model=model, data={"y": y}, monitor=["phi", "y[1,4]"], seed=1)
    assert_moments(draws, **{"phi": (73 / 74, stats.beta.std(73, 1)), "y[1,4]": (4 / 73, (4 * 69) ** 0.5 / 73)})


REGRESSION = {
    "model": """for (i in 1:3) { y[i] ~ dnorm(b[1] + b[2] * x[i] + u[i], tau); u[i] ~ dnorm(0, tau) }
                for (k in 1:2) { b[k] ~ dnorm(0, 1.0E-6) }; tau ~ dgamma(0.001, 0.001); sigma <- 1 / sqrt(tau)""",
    "data": {"y": [1, 3, 2], "x": [1, 2, 3], "spare": 1},
}


def test_defaults_monitor_the_top_level_and_start_apart_but_not_wildly():
    draws = sample(**REGRESSION, draws=10, seed=1)
    assert draws.names == ("b[1]", "b[2]", "tau", "sigma", "deviance")
    assert "does not use these data: spare" in draws.notes[0]
    starts = np.array([[*chain.sampling.start.values()] for chain in draws.chains])
    assert np.abs(starts).max() < 10
    assert np.ptp(starts, axis=0).min() > 0.05


def test_partial_inits_are_honoured_and_one_set_is_spread():
    first, *others = (chain.sampling.start for chain in sample(**REGRESSION, inits=[{"b": [50, NA]}], draws=1).chains)
    assert first["b[1]"] == 50
    assert all(5 < start["b[1]"] < 500 and start["b[1]"] != 50 for start in others)
    assert len(sample(**REGRESSION, inits=[{"tau": 1}, {"tau": 2}], draws=1).chains) == 2


def test_the_deviance_is_that_of_the_data():
    draws = sample(model="m ~ dnorm(0, 1); y ~ dpois(exp(m))", data={"y": 3}, draws=5)
    assert draws["deviance"] == pytest.approx(-2 * stats.poisson.logpmf(3, np.exp(draws["m"])))


@pytest.mark.parametrize(
    ("model", "data", "line", "words"),
    [
        ("model {\n m ~ dnorm(0, 1)\n y ~ dnrom(m, 1) }", {}, 3, ["dnrom", "Did you mean dnorm"]),
        ("m ~ dnormal(0, 1.0E-6)", {}, 1, ["Did you mean dnorm(mean, precision)?"]),
        ("m ~ dbinomial(0.5, 3)", {}, 1, ["Did you mean dbinom(p, n)?"]),
        ("m ~ dlaplace(0, 1)", {}, 1, ["Did you mean laplace(mean, scale)?"]),
        ("for (i in 1:N) { y[i] ~ dnorm(0, 1) }", {"y": [1]}, 1, ["Add it to the data."]),
        ("model {\n for (i in 1:2) {\n m[i] ~ dnorm(0, 1)\n}", {}, 1, ["'{' is not closed"]),
        ("p ~ dbeta(1, 1)\nfor (i in 1:2) { y[i] ~ dbin(p, 10) }", {"y": [3, 12]}, 2, ["y[2] is 12", "at most 10"]),
        (
            "m ~ dnorm(0, 1)\nfor (i in 1:2) { y[i] ~ dnorm(m, 1 / s[i]) }",
            {"y": [1, 2], "s": [1, 0]},
            2,
            ["y[2]", "precision", "inf"],
        ),
        ("for (i in 1:n) { y[i] ~ dnorm(0, 1) }", {"N": 2}, 1, ["n is not in the data", "Did you mean N"]),
        ("for (i in 1:3) {\n y[i] ~ dnorm(x[i], 1) }", {"x": [1, 2]}, 2, ["x[3]", "i = 3", "size 2"]),
        ("for (i in 1:2) { y[i] ~ dnorm(x[i], 1) }", {"x": [1, NA]}, 1, ["x[2]", "NA"]),
        ("y ~ dnorm(M[1], 1)", DATA, 1, ["2 x 3", "2 indices"]),
        ("y ~ dnorm(v, 1)", DATA, 1, ["mean of dnorm must be one number"]),
        ("a ~ dnorm(b, 1)\nb <- 2 * a", {}, 1, ["cycle", "a", "b"]),
        ("a <- b\nb <- a\nx ~ dnorm(a, 1)", {}, 2, ["cycle"]),
        ("for (i in 1:2) {\n s ~ dnorm(0, 1) }", {}, 2, ["s is defined more than once"]),
        ("s <- 1\ns <- 2", {}, 2, ["twice", "line 1"]),
        ("k <- 2\nx ~ dnorm(k, 1)", DATA, 1, ["also in the data"]),
        ("n ~ dpois(3)\nfor (i in 1:n) { x[i] ~ dnorm(0, 1) }", {}, 2, ["must be fixed by the data"]),
        ("for (i in 1:1e12) { x[i] ~ dnorm(0, 1) }", {}, 1, ["limit"]),
        ("x[1e12] ~ dnorm(0, 1)", {}, 1, ["limit"]),
        ("x ~ dnorm(sum(1:1e12), 1)", {}, 1, ["limit"]),
        ("x[1:2] ~ dmnorm(v[1:2], M[, 1:2])", DATA, 1, ["positive definite"]),
        ("x ~ dhyper(5, 6, 8, 1)", {}, 1, ["dialects", "dhyper.jags"]),
        ("k ~ dpois(3) T(1.2, 1.8)\ny ~ dnorm(k, 1)", {"y": 1}, 1, ["No valid start", "between 1.2 and 1.8"]),
        ("a ~ dpois(1)\ny ~ dsum(2 * a, 1)", {"y": 3}, 2, ["dsum for y", "on the left of a ~"]),
        ("a ~ dpois(1)\ny ~ dsum(1, 1)", {"y": 3}, 2, ["y is 3", "impossible"]),
        ("a ~ dbern(0.5); b ~ dbern(0.5)\ny ~ dsum(a, b)", {"y": 3}, 2, ["y is 3", "impossible"]),
        ("s[1:2] ~ car.proper(c(0, 0), c(1, 1), c(2, 1), c(1, 1), c(1, 2), 1, 0)", {}, 1, ["same C / M"]),
        ("t ~ dunif(0, 1)\ny ~ dunif(0, t)", {"y": 4}, None, ["No valid start"]),
    ],
)
def test_errors_give_the_line_the_node_and_the_rule(model, data, line, words):
    with pytest.raises(InputError) as error:
        sample(model=model, data=data)
    assert line in (None, error.value.place.line)
    assert [word for word in words if word not in error.value.cause] == []


LEFT = st.sampled_from(["a", "b", "x[i]", "x[1]", "x[]", "x[1:2]", "v[i]", "W[i, ]", "W[, ]", "log(a)", "x[a]", "x[0]"])
ATOM = st.sampled_from(
    ["a", "b", "i", "0", "2", "-1", "0.5", "x[i]", "x", "v", "v[a]", "v[2:1]", "M[b, ]", "M[a, b]", "S", "W"]
)
CALLS = "sum inverse sort max rank inprod logdet rep exp mean c t ranked interp.lin pnorm"
LAWS = "dnorm dcat dmnorm ddirch dwish dmulti dbin dinterval dgamma dflat dpois dnormmix"


def calls(names, arguments):
    return st.builds(
        lambda name, parts: f"{name}({', '.join(parts)})",
        st.sampled_from(names.split()),
        st.lists(arguments, min_size=1, max_size=3),
    )


VALUE = st.recursive(
    ATOM,
    lambda inner: calls(CALLS, inner) | st.tuples(inner, st.sampled_from(["+", "*", "%*%", ":"]), inner).map("".join),
    max_leaves=4,
)
STATEMENT = st.builds("{} <- {}".format, LEFT, VALUE) | st.builds("{} ~ {}".format, LEFT, calls(LAWS, VALUE))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(STATEMENT, min_size=1, max_size=2))
def test_any_model_runs_or_is_cleanly_refused(statements):
    body = "\n".join(
        f"for (i in 1:2) {{ {each} }}" if "i" in each.split("(")[0] or "[i" in each else each for each in statements
    )
    priors = "".join(
        f"\n{name} ~ dcat(c(1, 1))" for name in "ab" if not any(each.startswith(name) for each in statements)
    )
    with contextlib.suppress(InputError, RunFailed):
        assert len(sample(model=body + priors, data=DATA, chains=1, burn_in=2, draws=3, seed=1).chains[0]) == 3


def test_a_rate_that_underflows_does_not_hide_a_term_that_overflows():
    model = "t ~ dweib(r, exp(b)); gone ~ dweib(r, exp(b)) C(4, ); b ~ dflat(); r ~ dflat()"
    target = Source(model=model, data=(Text("data", "list(t = 3)"),)).target()
    hazards = [math.exp(-800 + 750 * math.log(t)) for t in (3, 4)]
    exact = math.log(750) - 800 + 749 * math.log(3) - sum(hazards)
    assert log_density_of(target)(target.vector({"b": -800, "r": 750})) == pytest.approx(exact)


def test_dic_has_one_effective_parameter_for_one_mean():
    draws = sample(model="m ~ dflat(); for (i in 1:3) { y[i] ~ dnorm(m, 1) }", data={"y": [1, 2, 6]}, seed=1)
    least = -2 * stats.norm.logpdf([1, 2, 6], 3).sum()
    assert summarize(draws).dic == pytest.approx({"mean_deviance": least + 1, "pd": 1, "dic": least + 2}, abs=0.1)
