"""Starts for a model: moderate values drawn down its graph, and then a search that mends what the data rule out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.random import Generator

from samplers.distributions import dirichlet, multivariate_normal
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape import algebra
from samplers.tape.blankets import Blankets
from samplers.tape.calling import helper, run
from samplers.tape.flow import code_for, tape_for
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Operation, Tape
from samplers.tape.nodes import Mask, Nodes, joined, mask_of
from samplers.targets.bugs import sums
from samplers.targets.bugs.faults import start_fault
from samplers.targets.bugs.model import Site
from samplers.targets.density import Evaluator
from samplers.targets.expressions import expand
from samplers.targets.laws import Law
from samplers.targets.target import Start, Target

# Each attempt's spread of moderate values, and by how much a prior must favour its own draw, on the log scale.
_ATTEMPTS = ((1.5, 5), (1.5, 12), (1.0, 0), (1.0, 5), (1.0, 0), (0.3, 0), (0.3, 5), (0.1, 12), (0.01, 5), (1e-8, 5))
_ORDINARY = -20  # a log density, for each term
_WORSE = 4  # how many times lower than the best found a start's log density may be
_MOST_SITES = 100
_FEW = 50  # values of a count, among which any may be tried
_MODERATE = """ifelse(low > -huge, ifelse(high - low < 10, low + (high - low) * (0.5 + 0.25 * u), low + exp(u)),
                                   ifelse(high < huge, high - exp(u), u))"""
_LOG_STRETCH = "ifelse(low > -huge, log(x - low), 0) + ifelse(high < huge, log(high - x), 0)"


@Operation
def jitter(generator: Generator, spread: float) -> float:
    return spread * (2 * generator.random() - 1)


@Operation
def is_invalid(term: float) -> float:
    return 0.0 if math.isfinite(term) else 1.0


@helper
def _mend_count(x: Cell, faults: Tape, fewest: float) -> bool:
    """The nearest count that mends something, within a factor of two. A far one would take long to come back."""
    first = x.value
    for doubling in range(30):
        for sign in (1.0, -1.0):
            x.value = first + sign * 2.0**doubling
            if run(faults) < fewest:
                return True
    x.value = first
    return False


@Operation
def mend(x: Cell, faults: Tape, given: float, whole: int, highest: float, generator: Generator) -> None:
    """Try other values for x while terms around it are invalid. Ties let a fault travel until it can be resolved."""
    best, fewest = x.value, run(faults)
    if not fewest or not math.isnan(given) or (whole and highest >= _FEW and _mend_count(x, faults, fewest)):
        return
    for turn in range(12):
        u, sign = generator.random(), 1.0 if generator.random() < 0.7 else -1.0
        if whole:
            x.value = np.floor(u * (highest + 1)) if highest < _FEW else best + sign * np.ceil(2 * u)
        else:
            far = (turn + u) / 12  # near values first
            x.value = (best + sign * 10 ** (6 * far - 2), best * 10 ** (sign * 2 * far), u)[int(3 * generator.random())]
        count = run(faults)
        if count < fewest or (count == fewest and whole and (x.value > best or generator.random() < 0.03)):
            best, fewest = x.value, count
            break
    if x.value != best:
        x.value = best
        run(faults)


def _near_mean(law: Law, u: Nodes) -> Nodes:
    """An effect stays close to a mean that is itself unknown: yearly growth rates, say, must not start negative."""
    mean = law.parameters["mean"]
    return law.formula(
        "mean + scale * u", u=u, scale=law.graph.constants(np.where(law.graph.is_constant(mean), 1, 0.1))
    )


def _candidates(site: Site, graph: Graph, spread: Nodes, margin: Nodes) -> Nodes:
    """A draw from the prior, unless that is so vague that a moderate value is about as likely."""
    law, family = site.law.on(graph), site.law.family
    if law.limits and not law.truncation and not all(graph.is_constant(end).all() for end in law.limits):
        law = replace(law, limits=None)  # they may name a later node; mending sees to them
    u = graph.apply(jitter, np.broadcast_to(spread, site.x.shape))
    if family is dirichlet.FAMILY:
        return law.formula("(x + (alpha > 0) / sum(alpha > 0)) / 2", x=law.draw())
    if family in (multivariate_normal.NORMAL, multivariate_normal.STUDENT):
        return law.formula("ifelse(abs(x - mean) < 2, x, mean + u)", x=law.draw(), u=u)
    if family.draw and (family.whole or not family.log_tail):
        return law.draw()
    limits = dict(zip(("low", "high"), law.support, strict=True))
    moderate = (
        _near_mean(law, u)
        if "mean" in family.parameters and not law.limits
        else expand(graph, _MODERATE, {"u": u, **limits})
    )
    if not family.draw:
        return moderate
    drawn = law.draw()
    a, b = (graph.add([law.log_density(x), expand(graph, _LOG_STRETCH, {"x": x, **limits})]) for x in (drawn, moderate))
    favoured = expand(graph, "a > b + margin", {"a": a, "b": b, "margin": margin})
    return algebra.if_else(graph, favoured, drawn, moderate)


def _restore_sums(site: Site, values: Floats, given: Nodes) -> None:
    """Make each member add up to its family's `fixed_sum`, because updates keep whatever sum they find.

    Elements that are not among the `given` make up the difference if they can. Proportions are scaled; effects shifted.
    """
    x, total, unknown = values[site.rows], site.law.family.fixed_sum or 0.0, site.free
    wrong = np.abs(x.sum(axis=1) - total) > 1e-7 * (1 + np.abs(x).sum(axis=1))
    for row, nodes, movable in zip(x[wrong], site.rows[wrong], unknown[wrong], strict=True):
        left_open = movable & ~np.isin(nodes, given)
        moved = left_open if left_open.any() and (not total or row[~left_open].sum() < total) else movable
        has, needs = row[moved].sum(), total - row[~moved].sum()
        if not total:
            values[nodes[moved]] += (needs - has) / moved.sum()
        elif has > 0:
            values[nodes[moved]] *= needs / has


class ModelStarts:
    def __init__(self, target: Target) -> None:
        assert target.model
        self._target, self._model, self._graph = target, target.model, target.graph.copy()
        self._given, self._style = self._graph.variables(len(target.names)), self._graph.variables(2)
        self._score = Evaluator(self._graph, target.log_density or 0, target.unknowns)
        tied = joined(site.x for site in self._model.constrained)
        self._alone = ~np.isin(target.unknowns, tied)

    @cached_property
    def _faults(self) -> int:
        """The node that counts the invalid terms."""
        invalid = self._graph.apply(is_invalid, joined(term for _, term in self._model.terms))
        return self._graph.grand_total(invalid)

    @cached_property
    def _count(self) -> Tape:
        return tape_for(self._graph, self._faults)

    @cached_property
    def _draw(self) -> Tape:
        graph, unknowns = self._graph, self._target.unknowns
        sites, (spread, margin) = self._model.sampled, self._style[:, None]
        rows = (_candidates(site, graph, spread, margin).reshape(site.rows.shape)[site.free] for site in sites)
        values = expand(graph, "ifelse(given == given, given, drawn)", {"given": self._given, "drawn": joined(rows)})
        with graph.redefining():
            graph.alias(unknowns, values)
            return Tape([code_for(graph, unknowns)])

    @cached_property
    def _mend(self) -> Tape:
        graph, alone = self._graph, self._alone
        if not alone.any():
            return Tape([])
        highest = self._model.limits[1]
        highest = np.where(graph.is_constant(highest), highest, graph.constants(np.inf))[alone]
        unknowns = self._target.unknowns[alone]
        tapes = Blankets(graph, self._faults).tapes(unknowns)
        return Tape([mend(unknowns, tapes, self._given[alone], self._target.whole[alone], highest)])

    def complete(self, given: Start, others: Sequence[Start], generator: Generator) -> dict[str, float]:
        """The given values, with any that are missing filled in. With none, a start around one of the `others`."""
        fixed = self._target.vector(given)
        for k in np.flatnonzero(self._target.whole & (np.nan_to_num(fixed) % 1 != 0))[:1]:
            raise InputError(f"The start gives {self._target.names[k]} as {fixed[k]:g}, but it must be a whole number.")
        if others and not given:
            centre = self._target.vector(others[int(generator.integers(len(others)))])
            return self._target.named(self._around(centre, generator))
        return self._target.named(self._find(fixed, generator))

    def _attempt(
        self, fixed: Floats, style: tuple[float, float], generator: Generator, patience: int
    ) -> tuple[float, Floats]:
        """How many terms are left invalid, and the values."""
        unknowns, draw = self._target.unknowns, self._draw if np.isnan(fixed).any() else None
        values = self._graph.values[: self._graph.size].copy()
        values[self._given], values[self._style], values[unknowns] = fixed, style, fixed
        for _ in range(1 + patience // 10 if draw else 1):
            if draw:
                draw(values, generator)
            values[unknowns] = np.nan_to_num(values[unknowns], nan=1.0, posinf=1.0, neginf=1.0)
            self._keep_sums(values, np.isnan(fixed))
            if np.isfinite(self._score(values[unknowns])):
                return 0, values
        count, sweep = self._count, self._mend
        values = self._graph.extended(values)
        fewest, waited = count(values), 0
        while fewest and draw and waited < patience:
            sweep(values, generator)
            fewest, waited = (now, 0) if (now := count(values)) < fewest else (fewest, waited + 1)
        return fewest, values

    def _keep_sums(self, values: Floats, left_open: Mask) -> None:
        unknowns, size = self._target.unknowns, len(values)
        for site in self._model.constrained:
            if site.law.family.fixed_sum is not None:
                _restore_sums(site, values, unknowns[~left_open])
        for site in self._model.observed:
            if site.law.family is sums.SOLVED:
                movable, whole = (mask_of(unknowns[each], size) for each in (left_open, self._target.whole))
                sums.fit_into_totals(site, values, movable, whole)

    def _find(self, fixed: Floats, generator: Generator) -> Floats:
        """The first valid start, drawn in towards a later one if that is far more likely."""
        unknowns, patience = self._target.unknowns, int(np.clip(2e7 / self._graph.size, 5, 200))
        ordinary = _ORDINARY * sum(len(site) for site, _ in self._model.terms)
        valid: list[tuple[float, Floats]] = []
        invalid: list[tuple[float, Floats]] = []
        for style in _ATTEMPTS if np.isnan(fixed).any() else _ATTEMPTS[:1]:
            faults, values = self._attempt(fixed, style, generator, patience)
            if faults:
                invalid.append((faults, values))
            else:
                valid.append((float(self._score(values[unknowns])), values[unknowns]))
            if valid and valid[-1][0] >= ordinary:
                break
        if not valid:
            raise start_fault(self._model, min(invalid, key=itemgetter(0))[1], unknowns[~np.isnan(fixed)])
        best, calm = max(valid, key=itemgetter(0))
        least = min(_WORSE * best, ordinary)
        return valid[0][1] if valid[0][0] >= least else self._towards(calm, valid[0][1], least)

    def _towards(self, calm: Floats, wild: Floats, least: float) -> Floats:
        """Move each array from `calm` as far towards `wild` as keeps the log density above `least`.

        A slope of 1 on a covariate in the thousands would strand a chain, but need not cost the others their spread.
        """
        point, free_to_move = calm, self._alone & ~self._target.whole
        for site in self._model.sampled[:_MOST_SITES]:
            way = np.where(free_to_move & np.isin(self._target.unknowns, site.x), wild - calm, 0)
            tried = (point + share * way for share in 0.2 ** np.arange(10))
            point = next((each for each in tried if least <= self._score(each) < math.inf), point)
        return point

    def _around(self, centre: Floats, generator: Generator) -> Floats:
        """Scale the continuous values at random, and draw the discrete ones afresh, as far as the model allows."""
        first = self._find(centre, generator)
        score = self._score
        lowest = (height := float(score(first))) - max(100 + 10 * len(centre), 3 * abs(height))
        for attempt in range(12):
            noise = 0.5 ** (attempt + 1) * generator.standard_normal(len(centre))
            moved = np.where(centre == 0, noise, centre * np.exp(noise))
            counts = np.nan if attempt < 4 else centre
            fixed = np.where(self._alone, np.where(self._target.whole, counts, moved), centre)
            faults, values = self._attempt(fixed, (1.0, 5), generator, patience=10)
            if not faults and score(values[self._target.unknowns]) > lowest:
                return values[self._target.unknowns]
        return first
