"""Starts for a model: moderate values drawn down its graph, and then a search that mends what the data rule out."""

import math
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.random import Generator

from samplers.chains.guessing import guesses
from samplers.chains.mending import is_invalid, mend, restore_sums
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.blankets import Blankets
from samplers.tape.flow import code_for, tape_for
from samplers.tape.machine import Tape
from samplers.tape.nodes import Mask, joined, mask_of
from samplers.targets.bugs import sums
from samplers.targets.bugs.faults import start_fault
from samplers.targets.density import Evaluator
from samplers.targets.expressions import expand
from samplers.targets.target import Start, Target

# Each attempt's spread of moderate values, and by how much a prior must favour its own draw, on the log scale.
_ATTEMPTS = ((1.5, 5), (1.5, 12), (1.0, 0), (1.0, 5), (1.0, 0), (0.3, 0), (0.3, 5), (0.1, 12), (0.01, 5), (1e-8, 5))
_ORDINARY = -20  # for each term, a log density that is good enough to start from
_WORSE = 4  # how many times lower than the best found a start's log density may be
_MOST_SITES = 100


class ModelStarts:
    def __init__(self, target: Target) -> None:
        assert target.model
        self._target, self._model, self._graph = target, target.model, target.graph.copy()
        self._given, self._style = self._graph.variables(len(target.names)), self._graph.variables(2)
        self._log_density = Evaluator(self._graph, target.log_density or 0, target.unknowns)
        tied = joined(site.x for site in self._model.constrained)
        self._single = ~np.isin(target.unknowns, tied)

    @cached_property
    def _faults(self) -> int:
        """The node that counts the invalid terms."""
        invalid = self._graph.apply(is_invalid, joined(term for _, term in self._model.terms))
        return self._graph.grand_total(invalid)

    @cached_property
    def _count_faults(self) -> Tape:
        return tape_for(self._graph, self._faults)

    @cached_property
    def _guess(self) -> Tape:
        graph, unknowns = self._graph, self._target.unknowns
        sites, (spread, margin) = self._model.sampled, self._style[:, None]
        rows = (guesses(site, graph, spread, margin).reshape(site.rows.shape)[site.free] for site in sites)
        values = expand(graph, "ifelse(given == given, given, drawn)", {"given": self._given, "drawn": joined(rows)})
        with graph.redefining():
            graph.alias(unknowns, values)
            return Tape([code_for(graph, unknowns)])

    @cached_property
    def _mend(self) -> Tape:
        graph, alone = self._graph, self._single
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
        """How many terms are left invalid, and the values. It mends until `patience` sweeps have gained nothing."""
        unknowns, left_open = self._target.unknowns, np.isnan(fixed)
        guess = self._guess if left_open.any() else None
        values = self._graph.values[: self._graph.size].copy()
        values[self._given], values[self._style], values[unknowns] = fixed, style, fixed
        for _ in range(1 + patience // 10 if guess else 1):
            if guess:
                guess(values, generator)
            values[unknowns] = np.nan_to_num(values[unknowns], nan=1.0, posinf=1.0, neginf=1.0)
            self._keep_sums(values, left_open)
            if np.isfinite(self._log_density(values[unknowns])):
                return 0, values
        count_faults, sweep = self._count_faults, self._mend  # they add to the graph on first use
        values = self._graph.extended(values)
        fewest, waited = count_faults(values), 0
        while fewest and guess and waited < patience:
            sweep(values, generator)
            faults = count_faults(values)
            fewest, waited = (faults, 0) if faults < fewest else (fewest, waited + 1)
        return fewest, values

    def _keep_sums(self, values: Floats, left_open: Mask) -> None:
        unknowns, size = self._target.unknowns, len(values)
        for site in self._model.constrained:
            if site.law.family.fixed_sum is not None:
                restore_sums(site, values, unknowns[~left_open])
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
                valid.append((float(self._log_density(values[unknowns])), values[unknowns]))
            if valid and valid[-1][0] >= ordinary:
                break
        if not valid:
            raise start_fault(self._model, min(invalid, key=itemgetter(0))[1], unknowns[~np.isnan(fixed)])
        highest, best = max(valid, key=itemgetter(0))
        least = min(_WORSE * highest, ordinary)
        return valid[0][1] if valid[0][0] >= least else self._towards(best, valid[0][1], least)

    def _towards(self, best: Floats, first: Floats, least: float) -> Floats:
        """Move each array from `best` as far towards `first` as keeps the log density above `least`.

        A slope of 1 on a covariate in the thousands would strand a chain, but need not cost the others their spread.
        """
        point, free_to_move = best, self._single & ~self._target.whole
        for site in self._model.sampled[:_MOST_SITES]:
            way = np.where(free_to_move & np.isin(self._target.unknowns, site.x), first - best, 0)
            tried = (point + share * way for share in 0.2 ** np.arange(10))
            point = next((each for each in tried if least <= self._log_density(each) < math.inf), point)
        return point

    def _around(self, centre: Floats, generator: Generator) -> Floats:
        """Scale the continuous values at random, and draw the discrete ones afresh, as far as the model allows."""
        first = self._find(centre, generator)
        height = float(self._log_density(first))
        lowest = height - max(100 + 10 * len(centre), 3 * abs(height))
        for attempt in range(12):
            noise = 0.5 ** (attempt + 1) * generator.standard_normal(len(centre))
            moved = np.where(centre == 0, noise, centre * np.exp(noise))
            counts = np.nan if attempt < 4 else centre
            fixed = np.where(self._single, np.where(self._target.whole, counts, moved), centre)
            faults, values = self._attempt(fixed, (1.0, 5), generator, patience=10)
            if not faults and self._log_density(values[self._target.unknowns]) > lowest:
                return values[self._target.unknowns]
        return first
