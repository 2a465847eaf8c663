"""Starts: checking the given ones, and finding valid, spread-out ones for the rest."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from samplers.chains.model_starts import ModelStarts
from samplers.chains.walker import Plan, Walker
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.markov import gibbs
from samplers.tape.machine import Tally
from samplers.targets.density import Evaluator
from samplers.targets.python import last_failure
from samplers.targets.target import Start, Target, describe

_ATTEMPTS = 400
_PILOT = 60  # sweeps of a pilot chain, which finds the mass and its spread
_SPREAD = 2.0  # starts lie about this many standard deviations from where the pilot chain ended


def starts_for(target: Target) -> "Starts | ModelStarts":
    return ModelStarts(target) if target.model else Starts(target)


class Starts:
    """For any target but a model. With only conditionals, their product stands in for the density."""

    def __init__(self, target: Target) -> None:
        self._target, graph = target, target.graph.copy()
        self._laws = [(each.variable, each.law.on(graph)) for each in target.conditionals]
        self._terms = [law.log_density(target.unknowns[[k]]) for k, law in self._laws]
        root = target.log_density if target.log_density is not None else int(graph.add(self._terms)[0])
        self._log_density = Evaluator(graph, root, target.unknowns)

    def complete(self, given: Start, others: Sequence[Start], generator: Generator) -> dict[str, float]:
        """The given values, with any that are missing filled in. With none given, a start near one of the `others`."""
        names = self._target.names
        fixed = self._target.vector(given)
        if len(given) == len(names):
            if reason := self._objection(fixed):
                raise InputError(f"A chain cannot start at {describe(given)}: {reason}.")
            return self._target.named(fixed)
        if given:
            return self._target.named(self._search(fixed, generator))
        if others:
            centre = np.array([*self.complete(others[int(generator.integers(len(others)))], (), generator).values()])
            return self._target.named(self._around(centre, self._pilot(centre, generator)[1], generator))
        return self._target.named(self._around(*self._pilot(self._search(fixed, generator), generator), generator))

    def _objection(self, point: Floats) -> str | None:
        for name, value, whole in zip(self._target.names, point, self._target.whole, strict=True):
            if not math.isfinite(value) or (whole and not value.is_integer()):
                return f"{name} must be a {'whole' if whole else 'finite'} number"
        values = self._log_density.values()
        height = float(self._log_density(point, values))
        if Tally.at(values).halted:
            raise InputError(last_failure())
        if math.isfinite(height):
            return None
        if self._target.log_density is not None:
            state = "zero" if height < 0 else "infinite" if height > 0 else "negative or undefined"
            return f"the density is {state} there"
        k, law = next(pair for pair, term in zip(self._laws, self._terms, strict=True) if not np.isfinite(values[term]))
        law = law.frozen_at(values)
        return law.broken_rule() or f"{self._target.names[k]} is outside {law.describe()}"

    def _search(self, fixed: Floats, generator: Generator) -> Floats:
        """Any valid point with the values that are not NaN in `fixed`."""
        raised, undefined = None, 0.0
        for attempt in range(_ATTEMPTS):
            points = self._guesses(attempt, 1 if self._target.python else 1 + 500 // len(fixed), generator)
            points = np.where(np.isnan(fixed), np.where(self._target.whole, np.rint(points), points), fixed)
            values = self._log_density.values()
            heights = self._log_density(points, values)
            if (valid := np.isfinite(heights)).any():
                return np.asarray(points[valid.argmax()])
            raised = last_failure() if Tally.at(values).halted else raised
            undefined += np.isnan(heights).mean() / _ATTEMPTS
        example = ", ".join(f"{name}=1" for name in self._target.names[:3])
        given = {name: value for name, value in self._target.named(fixed).items() if not math.isnan(value)}
        with_given = f" with {describe(given)}" if given else ""
        advice = f"Give one, such as {example}."
        if undefined > 0.9 and self._target.log_density is not None:
            advice = (
                "The density was negative or undefined wherever it was tried. "
                f"If you typed its logarithm, make the target a log density; otherwise give a start, such as {example}."
            )
        raise InputError(raised or f"No valid start could be found{with_given}. {advice}")

    def _guesses(self, attempt: int, count: int, generator: Generator) -> Floats:
        """Ordinary numbers at first; then positive, small, ordered, and near the numbers in the text."""
        shape = (count, len(self._target.names))
        uniform, kind = generator.random(shape), attempt % 8
        each = (count, 1) if attempt % 16 < 8 else shape  # one scale for all variables, or one for each
        scales = 10.0 ** (min(attempt // 8, 12) * generator.uniform(-1, 1, each))
        marks = np.array([0.0, *self._target.landmarks])
        marks = np.concatenate([marks, -marks])[np.tile(np.abs(marks) < 1e300, 2)]
        low, high = generator.choice(marks, (2, *each))
        plain = (4 * uniform - 2, uniform, uniform / shape[1], np.sort(uniform))
        near_marks = (low + (high - low) * each for each in (uniform, np.sort(uniform), np.sort(uniform)[:, ::-1]))
        return np.asarray([*(each * scales for each in plain), low + uniform * scales, *near_marks][kind])

    @cached_property
    def _pilot_plan(self) -> Plan:
        return Plan(self._target, gibbs.build(self._target, {}, 5 * _PILOT), self._target.unknowns)

    def _pilot(self, point: Floats, generator: Generator) -> tuple[Floats, Floats]:
        """The mean and the spread of the later part of a short chain from `point`."""
        walker = Walker(self._pilot_plan, 0, self._target.named(point), generator)
        walker.advance(_PILOT, _PILOT)
        later = walker.chain.values[:, _PILOT // 2 :]
        if not later.size or np.abs(later).max() > 1e30:  # it halted, or the target has no finite mass
            return point, np.ones(len(point))
        return later[:, -1].copy(), np.subtract(*np.quantile(later, [0.84, 0.16], axis=1)) / 2

    def _around(self, centre: Floats, sds: Floats, generator: Generator) -> Floats:
        """A valid point that is wide of `centre`, but not so far out that a chain would be stranded there."""
        spread = _SPREAD * np.where(self._target.whole, np.maximum(sds, 0.5), sds)
        lowest = float(self._log_density(centre)) - 30 - 10 * len(centre)
        for attempt in range(100):
            point = centre + 0.8 ** (attempt // 2) * spread * generator.standard_normal(len(centre))
            point = np.where(self._target.whole, np.rint(point), point)
            if lowest < self._log_density(point) < math.inf:
                return point
        return centre
