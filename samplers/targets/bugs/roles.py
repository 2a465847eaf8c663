"""Which unknowns must be sampled, and which can simply be drawn forwards."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplers.distributions import interval
from samplers.tape.flow import Flow, ancestors
from samplers.tape.graph import ZERO, Graph
from samplers.tape.nodes import CONSTANT, VARIABLE, Mask, Nodes, joined, runs
from samplers.targets.bugs.model import Site
from samplers.targets.expressions import expand, expand_arrays


class Roles(NamedTuple):
    observed: list[Site]
    sampled: list[Site]
    forward: list[Site]


def pin_zeros(site: Site) -> None:
    """Make constants of the elements that their distribution holds at zero."""
    graph, nodes = site.law.graph, site.rows[site.pinned & site.free]
    graph.kind[nodes], graph.values[nodes] = CONSTANT, 0


def absorb_intervals(sites: Sequence[Site]) -> list[Site]:
    """An observed `dinterval` on an unknown only limits it, just as `C(,)` would, so it is rewritten as that."""
    if not (intervals := [site for site in sites if site.law.family is interval.FAMILY and not site.free.any()]):
        return list(sites)
    graph = sites[0].law.graph
    can_limit = np.zeros(graph.size, bool)
    can_limit[joined(site.x for site in sites if site.law.family.log_tail)] = True
    subjects = [np.broadcast_to(site.law.typed["t"], len(site)) for site in intervals]
    can_limit &= (np.bincount(joined(subjects), minlength=graph.size) == 1) & (graph.kind[: graph.size] == VARIABLE)
    limits, kept = np.full((2, graph.size), -1, np.int32), [site for site in sites if site not in intervals]
    for site, subject in zip(intervals, subjects, strict=True):
        known = {"x": site.x, "cuts": site.law.typed["cuts"]}
        ends = [expand_arrays(graph, f"element(c(-1/0, cuts, 1/0), x + {k})", known) for k in (1, 2)]
        absorbed = can_limit[subject] & ~np.isnan(graph.values[ends]).any(axis=0)
        limits[:, subject[absorbed]] = np.array(ends)[:, absorbed]
        kept += site.where(~absorbed)
    return [part for site in kept for part in _limited(site, limits)]


def _limited(site: Site, limits: Nodes) -> list[Site]:
    limited, others = site.split(limits[0, site.rows[:, 0]] >= 0)
    for part in limited:
        law, (low, high) = part.law, limits[:, part.x]
        low = expand(law.graph, "floor(low) + 1" if law.family.whole else "low", {"low": low})
        if law.limits:
            low = expand(law.graph, "max(a, b)", {"a": low, "b": law.limits[0]})
            high = expand(law.graph, "min(a, b)", {"a": high, "b": law.limits[1]})
        others.append(replace(part, law=replace(law, limits=(low, high)), censored=True))
    return others


def parents(site: Site, limits: bool = True) -> list[Nodes]:
    """For each argument, one node a member that depends on all of it."""
    graph, law = site.law.graph, site.law
    arguments = [*law.typed.values(), *(law.limits or () if limits else law.truncation or ())]
    return [graph.total(nodes.reshape(len(nodes), -1)) if nodes.ndim > 1 else nodes for nodes in arguments]


def with_parents(graph: Graph, sites: Iterable[Site], limits: bool) -> Graph:
    """A copy of the graph in which each unknown depends on the arguments of its distribution."""
    links = [(site, graph.add([[ZERO], *parents(site, limits)])) for site in sites]
    copy = graph.copy()
    for site, hub in links:
        copy.alias(site.unknowns, np.broadcast_to(hub[:, None], site.rows.shape)[site.free])
    return copy


def sort_sites(graph: Graph, sites: Sequence[Site]) -> Roles:
    """A censored unknown that nothing else needs is integrated out, and so is forward."""
    observed: list[Site] = []
    unknown: list[Site] = []
    for site in sites:
        complete, incomplete = site.split(~site.free.any(axis=1))
        observed, unknown = observed + complete, unknown + incomplete
    evidence = [node for site in (*observed, *(site for site in unknown if site.censored)) for node in parents(site)]
    for site in unknown:
        improper = site.law.family.draw is None
        partly_observed = (~site.free & ~site.pinned).any(axis=1)
        evidence.append(site.rows[partly_observed | improper])
    linked = with_parents(graph, unknown, limits=True)
    needed = np.zeros(linked.size, bool)
    needed[ancestors(linked, joined(evidence))] = True
    splits = [site.split((needed[site.rows] & site.free).any(axis=1)) for site in unknown]
    return Roles(observed, [site for used, _ in splits for site in used], [site for _, rest in splits for site in rest])


def top_level(flow: Flow, sites: Sequence[Site]) -> Mask:
    """In a graph `with_parents`: the nodes that depend on no unknown but themselves."""
    unknowns = joined(site.unknowns for site in sites)
    users = flow.users
    below = flow.mask(flow.descendants(users[2][runs(users[0][unknowns], users[1][unknowns])]))
    return flow.mask(unknowns) & ~below
