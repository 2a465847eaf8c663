import math

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from samplers import InputError, sample, summarize
from samplers.distributions import DISTRIBUTIONS
from samplers.markov import nuts_block
from samplers.methods import method_for
from samplers.tape.flow import Flow
from samplers.tape.fusing import fuse
from samplers.targets.density import Evaluator, log_density_of
from samplers.targets.functions import FUNCTIONS
from samplers.targets.gradients import gradient
from samplers.targets.source import Source, Text
from samplers.targets.typed import typed_target
from tests.answers import assert_moments


def assert_gradient(target, point):
    graph, density, point = target.graph.copy(), log_density_of(target), np.array(point, float)
    slopes = gradient(graph, target.log_density, target.unknowns)
    Flow(graph, slopes).settle()
    fuse(graph, slopes)
    steps = 1e-6 * np.eye(len(point))
    differences = (density(point + steps) - density(point - steps)) / 2e-6
    assert np.isfinite(differences).all()
    assert [Evaluator(graph, slope, target.unknowns)(point) for slope in slopes] == pytest.approx(
        differences, rel=1e-5, abs=1e-6
    )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_gradient_of_every_function(name):
    arguments = ["a * b + 1" if "cosh" in name else "a * b", "b", "a"][: len(FUNCTIONS[name].parameters.split(","))]
    assert_gradient(typed_target(log_density=f"a * {name}({', '.join(arguments)}) / b"), [0.4, 0.7])


@pytest.mark.parametrize(
    "name", [name for name, (family, _) in DISTRIBUTIONS.items() if family.log_tail and "hyper" not in name]
)
def test_the_gradient_of_every_truncated_distribution(name):
    spelling = DISTRIBUTIONS[name][1]
    values = {parameter: {"p": 0.4, "low": 0.2, "lower": 0.2}.get(parameter, 3.3) for parameter in spelling.parameters}
    model = f"y ~ {name}({', '.join(values)}) T(0.3, 2.5);" + ";".join(f"{each} ~ dflat()" for each in values)
    datum = 1 if DISTRIBUTIONS[name][0].whole else 0.6
    target = Source(
        model=model.replace("(n,", "(3,").replace(", n)", ", 3)"), data=(Text("data", f"list(y = {datum})"),)
    ).target()
    assert_gradient(target, [values[name] for name in target.names])


def test_the_gradient_through_links_and_picks():
    model = """for (i in 1:2) { b[i] ~ dnorm(0, 2); logit(p[i]) <- b[z] + i * b[i]; y[i] ~ dbin(p[i], 5) }
               z ~ dcat(c(1, 1)); probit(q) <- b[1]; w ~ dbern(q)"""
    target = Source(model=model, data=(Text("data", "list(y = c(1, 4), w = 0)"),)).target()
    graph, point = target.graph.copy(), np.array([0.3, -0.8, 2])
    slopes = gradient(graph, target.log_density, target.unknowns[:2])
    steps, density = 1e-6 * np.eye(3)[:2], log_density_of(target)
    expected = (density(point + steps) - density(point - steps)) / 2e-6
    assert [Evaluator(graph, slope, target.unknowns)(point) for slope in slopes] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("density", "exact"),
    [
        ("(x > 0) * x^1.5 * exp(-2*x)", {"x": (1.25, math.sqrt(2.5) / 2)}),
        ("exp(-(x / 1e-8)^2 / 2 - ((y - 1e9) / 1e8)^2 / 2)", {"x": (0, 1e-8), "y": (1e9, 1e8)}),
        ("(1000 < x < 1001) * (y < 2) * exp(y)", {"x": (1000.5, 12**-0.5), "y": (1, 1)}),
        ("beta_pdf(p, 2, 6) * normal_pdf(x, 10 * p, 1)", {"p": (0.25, 48**-0.5), "x": (2.5, (1 + 100 / 48) ** 0.5)}),
    ],
)
def test_exact_moments_without_divergences(density, exact):
    draws = sample(density, sampler="nuts", seed=1, acceptance=0.9)
    assert_moments(draws, **exact)
    assert draws["divergent__"].mean() < 1e-3


def test_auto_uses_gradients_for_many_correlated_variables():
    text = "-(" + " + ".join(f"(x{k} - 0.9 * x{k + 1})^2" for k in range(1, 60)) + " + 0.19 * x60^2) / 2"
    assert method_for(typed_target(log_density=text), "auto").name == "nuts"
    assert method_for(typed_target(log_density=text + " + log(x1 < x2)"), "auto").name == "slice"
    assert_moments(sample(log_density=text, draws=2000, seed=1), x1=(0, 0.19**-0.5), x30=(0, 0.19**-0.5))


def test_a_funnel_gives_divergences_and_counts_are_refused():
    assert "divergences" in [
        each.kind for each in summarize(sample(example="funnel", sampler="nuts", seed=1)).verdict.findings
    ]
    with pytest.raises(InputError, match="whole numbers"):
        sample("poisson_pdf(k, 3)", sampler="nuts")


def test_tuning_keeps_blas_to_one_thread_so_that_cores_cannot_change_the_draws(monkeypatch):
    seen, fit = set(), nuts_block.fit_metric

    def watched(*arguments):
        seen.update(pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"])
        return fit(*arguments)

    monkeypatch.setattr(nuts_block, "fit_metric", watched)
    sample("exp(-x^2 - y^2)", sampler="nuts", draws=1)
    assert seen <= {1}


def test_tuning_leaves_a_block_where_it_is_when_its_limit_has_moved():
    model = "top ~ dunif(0, 9); x ~ dunif(0, 9) I(, top); y ~ dpois(1 - x)"
    draws = sample(model=model, data={"y": 1}, sampler="nuts", draws=100, seed=1)
    assert draws["x"].max() < 1
