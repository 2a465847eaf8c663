"""Exact draws from gamma, beta, Dirichlet and Wishart conditionals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from samplers.distributions import beta, dirichlet, gamma, uniform, wishart
from samplers.distributions.family import Family
from samplers.markov.updates.statistics import LOG, LOG_COMPLEMENT, PLAIN, Statistics
from samplers.markov.updates.update import Joint, Update
from samplers.tape.graph import ONE, ZERO, Graph
from samplers.tape.machine import Cell, Operation, Tally
from samplers.tape.nodes import Mask, Nodes, joined
from samplers.targets.bugs.model import Site
from samplers.targets.laws import Law, Limits

# prior: (the conditional's family, its name, the ways in which a member may enter the density)
_CONJUGATES = {
    gamma.FAMILY: (gamma.FAMILY, "gamma", (LOG, PLAIN)),
    beta.FAMILY: (beta.FAMILY, "beta", (LOG, LOG_COMPLEMENT)),
    uniform.FAMILY: (beta.FAMILY, "beta", (LOG, LOG_COMPLEMENT)),
    dirichlet.FAMILY: (dirichlet.FAMILY, "Dirichlet", (LOG,)),
    wishart.FAMILY: (wishart.FAMILY, "Wishart", (LOG, PLAIN)),
}
_WINDOW = 8.0  # the width of a slice, in log x


@Operation
def accept(x: Cell, draw: float, tally: Tally) -> None:
    """A draw fails only if its parameters have overflowed. That is counted, and x stays."""
    if math.isfinite(draw):
        x.value = draw
    else:
        tally.non_finite += 1


@Operation
def accept_within(
    x: Cell, draw: float, a: float, b: float, is_beta: int, low: float, high: float, tally: Tally, generator: Generator
) -> None:
    """Between limits a conditional is proper even with a negative a or b. With no draw, it gets a slice step."""
    if math.isfinite(draw):
        x.value = draw
        return
    depth, left = generator.standard_exponential(), -_WINDOW * generator.random()
    right = left + _WINDOW
    for _ in range(200):
        step = left + (right - left) * generator.random()  # in log x
        new = x.value * math.exp(step)
        rise = a * step + ((b - 1) * math.log((1 - new) / (1 - x.value)) if is_beta else b * (x.value - new))
        if low <= new <= high and rise > -depth:
            x.value = new
            return
        left, right = (step, right) if step < 0 else (left, step)
    tally.non_finite += 1


def conjugate_updates(joint: Joint) -> Iterator[Update]:
    """The members of an array are drawn together: their statistics show that they are independent, given the rest."""
    groups: dict[tuple[str, Family, tuple[int, ...]], list[Site]] = defaultdict(list)
    for site in joint.model.sampled:
        if site.law.family in _CONJUGATES:
            groups[site.array.name, site.law.family, site.law.shape] += site.where(_is_candidate(joint, site))
    for (_, prior, _), sites in groups.items():
        family, name, ways = _CONJUGATES[prior]
        for _ in range(2):  # once for all the members, and once more without those that turn out not to fit
            if not sites:
                break
            rows, moving = np.vstack([site.rows for site in sites]), np.vstack([site.free for site in sites])
            statistics = Statistics(joint, rows, rows[moving])
            if (fits := statistics.only(ways)).all():
                yield _update(joint, family, name, sites, statistics.coefficients(*ways))
                break
            parts = np.split(fits, np.cumsum([len(site) for site in sites])[:-1])
            sites = [kept for site, part in zip(sites, parts, strict=True) for kept in site.where(part)]


def _is_candidate(joint: Joint, site: Site) -> np.ndarray:
    """Which members have no datum among their elements. A uniform prior must also be a truncated beta(1, 1)."""
    unobserved = (site.free | site.pinned).all(axis=1)
    if site.law.family is not uniform.FAMILY:
        return np.asarray(unobserved)
    return np.asarray(unobserved & (joint.model.ranges.low[site.x] >= 0) & (joint.model.ranges.high[site.x] <= 1))


def _update(joint: Joint, family: Family, name: str, sites: Sequence[Site], coefficients: Nodes) -> Update:
    graph, shape = joint.graph, sites[0].law.shape
    rows, moving = np.vstack([site.rows for site in sites]), np.vstack([site.free for site in sites])
    arguments = _arguments(graph, family, shape, moving, coefficients)
    limits = None if shape else _limits(joint, family, rows[:, 0])
    typed = dict(zip(family.parameters, arguments, strict=True))
    draws = Law(graph, name, family, family.spellings[0], len(rows), typed, limits).draw().reshape(rows.shape)[moving]
    why = f"its conditional is a {'truncated ' if limits else ''}{name} distribution"
    x, sums = rows[moving], joined(arguments)
    if not limits:
        return Update(f"conjugate {name}", why, x, [accept(x, draws)], draws, sums=sums)
    code = accept_within(x, draws, *arguments, int(family is beta.FAMILY), *limits)
    return Update(f"conjugate {name}", why, x, [code], joined([draws, sums, *limits]), sums=sums)


def _arguments(graph: Graph, family: Family, shape: tuple[int, ...], moving: Mask, coefficients: Nodes) -> list[Nodes]:
    """The conditional's parameters, from the coefficients in its log density."""
    of_log, of_other = coefficients[0], coefficients[-1]
    power = graph.add([ONE, of_log])
    if family is wishart.FAMILY:  # (df - size - 1) / 2 * logdet(x) - trace(R x) / 2
        halves, df = of_other.reshape(-1, *shape), graph.add([of_log[:, 0], ONE], [2, shape[0] + 1])
        return [graph.add([halves, halves.transpose(0, 2, 1)], -1), df]
    if family is dirichlet.FAMILY:  # (alpha - 1) * log(x)
        return [np.where(moving, power, ZERO).astype(np.int32)]
    if family is beta.FAMILY:  # (a - 1) * log(x) + (b - 1) * log(1 - x)
        return [power[:, 0], graph.add([ONE, of_other[:, 0]])]
    return [power[:, 0], graph.add([of_other[:, 0]], -1)]  # (shape - 1) * log(x) - rate * x


def _limits(joint: Joint, family: Family, x: Nodes) -> Limits | None:
    """None if they are just the family's own."""
    low, high = (end[joint.target.positions_of(x)] for end in joint.model.limits)
    lowest, highest = joint.graph.constant_or(low, np.inf), joint.graph.constant_or(high, -np.inf)
    natural = (lowest <= 0) & (highest >= (1 if family is beta.FAMILY else 1e308))
    return None if natural.all() else (low, high)
