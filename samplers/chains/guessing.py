"""A first guess at a model's start, as nodes: a value for each unknown, given the guesses at its parents."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from samplers.tape import algebra
from samplers.tape.graph import Graph
from samplers.tape.machine import Operation
from samplers.tape.nodes import Nodes
from samplers.targets.bugs.model import Site
from samplers.targets.expressions import expand
from samplers.targets.laws import Law

# A value of ordinary size within the support, from noise u; and the log Jacobian that puts x on the scale of u.
_MODERATE = """ifelse(low > -huge, ifelse(high - low < 10, low + (high - low) * (0.5 + 0.25 * u), low + exp(u)),
                                   ifelse(high < huge, high - exp(u), u))"""
_LOG_JACOBIAN = "ifelse(low > -huge, log(x - low), 0) + ifelse(high < huge, log(high - x), 0)"


@Operation
def jitter(generator: Generator, spread: float) -> float:
    return spread * (2 * generator.random() - 1)


def _near_mean(law: Law, u: Nodes) -> Nodes:
    """An effect stays close to a mean that is itself unknown: yearly growth rates, say, must not start negative."""
    mean = law.parameters["mean"]
    return law.formula(
        "mean + scale * u", u=u, scale=law.graph.constants(np.where(law.graph.is_constant(mean), 1, 0.1))
    )


def guesses(site: Site, graph: Graph, spread: Nodes, margin: Nodes) -> Nodes:
    """A draw from the prior, unless that is so vague that a moderate value is about as likely.

    `spread` is that of the moderate values. The prior must favour its own draw by `margin`, on the log scale.
    """
    law, family = site.law.on(graph), site.law.family
    if law.limits and not law.truncation and not all(graph.is_constant(end).all() for end in law.limits):
        law = replace(law, limits=None)  # they may name a later node; mending sees to them
    u = graph.apply(jitter, np.broadcast_to(spread, site.x.shape))
    if family.start:
        return law.formula(family.start, x=law.draw(), u=u)
    if family.draw and (family.whole or not family.log_tail):
        return law.draw()
    limits = dict(zip(("low", "high"), law.support, strict=True))
    has_mean = "mean" in family.parameters and not law.limits
    moderate = _near_mean(law, u) if has_mean else expand(graph, _MODERATE, {"u": u, **limits})
    if not family.draw:
        return moderate
    drawn = law.draw()
    a, b = (
        graph.add([law.log_density(x), expand(graph, _LOG_JACOBIAN, {"x": x, **limits})]) for x in (drawn, moderate)
    )
    favoured = expand(graph, "a > b + margin", {"a": a, "b": b, "margin": margin})
    return algebra.if_else(graph, favoured, drawn, moderate)
