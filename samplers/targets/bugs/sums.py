"""`y ~ dsum(a, b)`, which no update of a or b alone could keep true.

So b is defined as `y - a`, and its density becomes the likelihood of y. Moving a then moves b to match.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samplers.distributions import observed_sum
from samplers.distributions.family import REAL, Rule, Spelling
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.graph import ZERO
from samplers.tape.nodes import Mask, Nodes, joined
from samplers.targets.bugs.model import Site

_SPELLING = Spelling(
    ("dsum",), {"terms": REAL.array(), "log_likelihood": Rule("-1/0", "1/0", "a number")}, repeats=True
)
SOLVED = replace(observed_sum.FAMILY, spellings=(_SPELLING,), log_density="log_likelihood")


def solve_sums(sums: Sequence[Site], others: Sequence[Site], levels: Nodes) -> list[Site]:
    """All the sites, less the terms that a sum now defines. `levels` put each unknown after its parents."""
    graph = sums[0].law.graph
    observed = [site for site in sums if not site.free.any()]
    for site in (site for site in sums if site.free.any()):  # with no datum, it is just a definition
        graph.alias(site.x, graph.total(_terms(site)))
    if not observed:
        return list(others)

    merits = _merits(observed, others, levels)
    defined = [_define_a_term(site, merits) for site in observed]
    log_densities, kept = np.full(len(merits), ZERO, np.int32), []
    for site in others:
        solved, rest = site.split(np.isin(site.rows[:, 0], joined(terms[merits[terms] > 0] for terms in defined)))
        kept += rest
        for part in solved:
            log_densities[part.x] = part.law.log_density(part.x)
    for site, terms in zip(observed, defined, strict=True):
        solved, given = site.split(merits[terms] > 0)
        kept += given + [_with_likelihood(part, log_densities[terms[merits[terms] > 0]]) for part in solved]
    return kept


def fit_into_totals(site: Site, values: Floats, movable: Mask, whole: Mask) -> None:
    """For a start: shrink the `movable` terms of a solved sum, if they leave the defined one less than nothing."""
    graph, terms = site.law.graph, _terms(site)
    room = values[site.x] - np.where(graph.is_constant(terms), values[terms], 0).sum(axis=1)
    taken = np.where(movable[terms], values[terms], 0).sum(axis=1)
    over = (taken > room) & (room >= 0)
    terms = terms[over]
    shrunk = values[terms] * (room[over] / taken[over] * (1 - 1 / terms.shape[1]))[:, None]
    values[terms[movable[terms]]] = np.where(whole[terms], np.floor(shrunk), shrunk)[movable[terms]]


def _terms(site: Site) -> Nodes:
    terms = site.law.typed["terms"]
    return np.broadcast_to(terms, (len(site), terms.shape[1]))


def _merits(observed: Sequence[Site], others: Sequence[Site], levels: Nodes) -> Nodes:
    """How well each node would do as the term that is defined; 0 unless it is an unknown number in just one sum.

    A continuous one can make up any difference. The latest cannot be a parent of another term.
    """
    merits = np.zeros(len(levels), np.int32)
    for site in (site for site in others if not site.law.shape):
        unknowns = site.unknowns
        merits[unknowns] = 1 + levels[unknowns] + len(levels) * (not site.law.family.whole)
    merits[np.bincount(joined(map(_terms, observed)), minlength=len(merits)) != 1] = 0
    return merits


def _define_a_term(site: Site, merits: Nodes) -> Nodes:
    """Returns each member's best term. That is left as it is if the data give all the terms."""
    graph, terms = site.law.graph, _terms(site)
    is_best = np.arange(terms.shape[1]) == merits[terms].argmax(axis=1)[:, None]
    best, is_open = terms[is_best], ~graph.is_constant(terms).all(axis=1)
    for member in np.flatnonzero(is_open & (merits[best] == 0))[:1]:
        cause = f"One term of the dsum for {site.name(member)} must be an unknown number that is on the left of a ~"
        raise InputError(f"{cause}, and is in no other dsum.", site.place)
    if is_open.any():
        rest = graph.total(terms[is_open], ~is_best[is_open])
        graph.alias(best[is_open], graph.add([site.x[is_open], rest], [1, -1]))
    return best


def _with_likelihood(site: Site, log_likelihood: Nodes) -> Site:
    typed = site.law.typed | {"log_likelihood": log_likelihood}
    return replace(site, law=replace(site.law, family=SOLVED, spelling=_SPELLING, typed=typed))
