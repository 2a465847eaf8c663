"""Exact draws from gamma, beta, Dirichlet and Wishart conditionals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from samplers.distributions import beta, dirichlet, gamma, uniform, wishart
from samplers.distributions.family import Family
from samplers.markov.updates.statistics import LOG, LOG_COMPLEMENT, PLAIN, Statistics
from samplers.markov.updates.update import Joint, Update
from samplers.tape.graph import ONE, ZERO
from samplers.tape.machine import Cell, Operation, Tally
from samplers.tape.nodes import Nodes, joined
from samplers.targets.bugs.model import Site
from samplers.targets.laws import Law

# prior: (the conditional's family, its name, the ways in which a member may enter the density)
_CONJUGATES = {
    gamma.FAMILY: (gamma.FAMILY, "gamma", (LOG, PLAIN)),
    beta.FAMILY: (beta.FAMILY, "beta", (LOG, LOG_COMPLEMENT)),
    uniform.FAMILY: (beta.FAMILY, "beta", (LOG, LOG_COMPLEMENT)),
    dirichlet.FAMILY: (dirichlet.FAMILY, "Dirichlet", (LOG,)),
    wishart.FAMILY: (wishart.FAMILY, "Wishart", (LOG, PLAIN)),
}


@Operation
def accept(x: Cell, draw: float, tally: Tally) -> None:
    """A draw fails only if its parameters have overflowed. That is counted, and x stays."""
    if math.isfinite(draw):
        x.value = draw
    else:
        tally.non_finite += 1


def conjugate_updates(joint: Joint) -> Iterator[Update]:
    """The members of an array are drawn together: their statistics show that they are independent, given the rest."""
    groups: dict[tuple[str, Family, tuple[int, ...]], list[Site]] = defaultdict(list)
    for site in joint.model.sampled:
        if site.law.family in _CONJUGATES:
            groups[site.array.name, site.law.family, site.law.shape] += site.split(_is_candidate(joint, site))[0]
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
            sites = [kept for site, part in zip(sites, parts, strict=True) for kept in site.split(part)[0]]


def _is_candidate(joint: Joint, site: Site) -> np.ndarray:
    whole = (site.free | site.pinned).all(axis=1)
    if site.law.family is not uniform.FAMILY:
        return np.asarray(whole)
    return np.asarray(whole & (joint.model.ranges.low[site.x] >= 0) & (joint.model.ranges.high[site.x] <= 1))


def _update(joint: Joint, family: Family, name: str, sites: Sequence[Site], coefficients: Nodes) -> Update:
    graph, shape = joint.graph, sites[0].law.shape
    rows, moving = np.vstack([site.rows for site in sites]), np.vstack([site.free for site in sites])
    first, second = graph.add([ONE, coefficients[0]]), coefficients[-1]
    if family is wishart.FAMILY:
        halves = second.reshape(-1, *shape)
        df = graph.add([coefficients[0, :, 0], ONE], [2, shape[0] + 1])
        arguments = [graph.add([halves, halves.transpose(0, 2, 1)], -1), df]
    elif family is dirichlet.FAMILY:
        arguments = [np.where(moving, first, ZERO).astype(np.int32)]
    else:
        arguments = [first[:, 0], graph.add([ONE, second[:, 0]], [1, 1] if family is beta.FAMILY else [0, -1])]

    limits = None
    if not shape:
        low, high = (end[rows[:, 0] - joint.target.unknowns[0]] for end in joint.model.limits)
        top = 1 if family is beta.FAMILY else 1e308
        natural = (
            graph.is_constant(low) & graph.is_constant(high) & (graph.values[low] <= 0) & (graph.values[high] >= top)
        )
        limits = None if natural.all() else (low, high)
    law = Law(
        graph,
        name,
        family,
        family.spellings[0],
        len(rows),
        dict(zip(family.parameters, arguments, strict=True)),
        limits,
    )
    draws = law.draw().reshape(rows.shape)[moving]
    why = f"its conditional is a {'truncated ' * bool(limits)}{name} distribution"
    return Update(f"conjugate {name}", why, rows[moving], [accept(rows[moving], draws)], draws, sums=joined(arguments))
