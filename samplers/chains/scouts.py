"""The search for mass that a run never reached, by short chains that start far from it."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from samplers.chains.pilots import walk
from samplers.chains.starts import starts_for
from samplers.chains.walker import Walker, stream
from samplers.draws import Draws, Floats, MissedMode
from samplers.errors import InputError
from samplers.kernel import needs_density
from samplers.markov import metropolis, slice, tempering
from samplers.targets.density import log_density_of
from samplers.targets.target import Target

_MOST_VARIABLES = 50
_DISTANT = 48  # chains that start far away
_VALLEY = 4.0  # the fall in log density that separates two regions
_LEAST_SHARE = 0.005


def objection(target: Target) -> str | None:
    too_many = f"Scouts search at most {_MOST_VARIABLES} variables, and this target has {len(target.names):,}."
    return needs_density(target) or (too_many if len(target.names) > _MOST_VARIABLES else None)


def search(target: Target, kept: Draws, walkers: Sequence[Walker], seed: int) -> tuple[MissedMode, ...]:
    """The largest first. An empty answer proves nothing."""
    scouts = _Scouts(target, stream(seed, 0, 2))
    visited = [points for k, walker in enumerate(walkers) if len(points := scouts.visited(kept, k, walker)) > 10]
    if not visited:
        raise InputError("Missed modes can be looked for once the chains have some kept draws.")
    reached = np.vstack(visited)
    candidates = scouts.separated(np.vstack([scouts.from_afar(reached), scouts.tempered(reached)]), reached)
    regions: list[Floats] = []
    for _ in range(8):
        if len(candidates):
            best = candidates[scouts.log_density(candidates).argmax()]
            local = scouts.separated(scouts.nearby(best, 1500)[::3], np.vstack([reached, *regions]))
            regions += [local] * (len(local) > 100)
            candidates = scouts.separated(candidates, np.vstack([local, best]))
    shares = scouts.shares([*visited, *regions])[len(visited) :] if regions else np.zeros(0)
    found = (scouts.mode(points, float(share), reached) for points, share in zip(regions, shares, strict=True))
    return tuple(sorted((mode for mode in found if mode.share >= _LEAST_SHARE), key=lambda mode: -mode.share))


class _Scouts:
    def __init__(self, target: Target, generator: Generator) -> None:
        self._target, self._generator, self._evaluate = target, generator, log_density_of(target)
        self._small_steps = metropolis.build(target, {"proposal": "normal", "width": None, "update": "block"}, 1000)

    def log_density(self, points: Floats) -> Floats:
        points = np.where(self._target.whole, np.rint(points), points)
        singly = self._target.python  # because a function that raises ends its batch
        logs = np.apply_along_axis(self._evaluate, -1, points) if singly else self._evaluate(points)
        return np.where(logs < np.inf, logs, -np.inf)

    def visited(self, kept: Draws, chain: int, walker: Walker) -> Floats:
        if set(self._target.names) <= set(kept.names):
            values = kept.chains[chain].values
            rows = values[:, :: values.shape[1] // 500 + 1]
            return rows[[kept.columns[name] for name in self._target.names]].T
        return self.nearby(walker.values[self._target.unknowns], 1500)[::3]

    def nearby(self, point: Floats, draws: int) -> Floats:
        return walk(self._target, self._small_steps, point, 1000, draws, self._generator)

    def from_afar(self, reached: Floats) -> Floats:
        """Where short chains settle that start up to a thousand standard deviations away, or anywhere."""
        generator, target = self._generator, self._target
        scales = 10 ** generator.uniform(0.3, 3, (40 * _DISTANT, 1)) * (reached.std(axis=0) + 0.5 * target.whole)
        points = reached.mean(axis=0) + scales * generator.standard_normal(scales.shape)
        points = np.where(target.whole, np.rint(points), points)
        starts, finder = list(points[np.isfinite(self.log_density(points))][:_DISTANT]), starts_for(target)
        for _ in range(_DISTANT // 4):
            with suppress(InputError):
                starts.append(target.vector(finder.complete({}, (), generator)))
        kernel = slice.build(target, {"directions": "axes"}, 200)
        return np.vstack([reached[:0], *(walk(target, kernel, start, 0, 40, generator)[-1:] for start in starts)])

    def tempered(self, reached: Floats) -> Floats:
        length = 3000 // math.ceil(math.sqrt(reached.shape[1]))
        kernel = tempering.build(self._target, {"rungs": None}, length // 3)
        return walk(self._target, kernel, reached[-1], length // 3, length, self._generator)[:: length // 300]

    def separated(self, points: Floats, reached: Floats) -> Floats:
        """The points that a valley of low density separates from each of their nearest neighbours in `reached`."""
        from scipy.spatial import KDTree

        if not len(points):
            return points
        scale = reached.std(axis=0) + 1e-300 + 1e-9 * np.abs(points).max(axis=0)
        nearest = reached[KDTree(reached / scale).query(points / scale, k=[1, 2, 3][: len(reached)])[1]]
        along = np.linspace(0, 1, 33)[:, None, None, None]
        logs = self.log_density(along * nearest + (1 - along) * points[:, None])
        return points[(logs.min(axis=0) < np.minimum(logs[0], logs[-1]) - _VALLEY).all(axis=1)]

    def mode(self, region: Floats, share: float, reached: Floats) -> MissedMode:
        """It extends 3 standard deviations from its peak, or half way to the nearest point that was `reached`."""
        peak, sds = region[self.log_density(region).argmax()], region.std(axis=0) + 1e-100
        extent = min(3, (np.abs(reached - peak) / sds).max(axis=1).min() / 2)
        within = dict(zip(self._target.names, (extent * sds).tolist(), strict=True))
        return MissedMode(self._target.named(peak), share, within)

    def shares(self, regions: Sequence[Floats]) -> Floats:
        """Each region's share of the mass, by importance sampling from a mixture with a Student t on each."""
        from scipy.special import logsumexp
        from scipy.stats import multivariate_t

        scale = np.mean([points.std(axis=0) for points in regions], axis=0) + 0.3 * self._target.whole + 1e-300
        ridge = np.diag(np.where(self._target.whole, 0.1 / scale**2, 1e-6))
        parts = [multivariate_t((p / scale).mean(axis=0), np.cov((p / scale).T) + ridge, df=4) for p in regions]
        count = (20_000 if self._target.python else 200_000) // len(parts)
        points = np.vstack([part.rvs(count, random_state=self._generator).reshape(count, -1) for part in parts])
        log_parts = np.array([part.logpdf(points) for part in parts])
        log_weights = self.log_density(points * scale) - logsumexp(log_parts, axis=0)
        masses = np.bincount(log_parts.argmax(axis=0), np.exp(log_weights - log_weights.max()), len(parts))
        return np.asarray(masses / masses.sum())
