"""A target's own marginals and contours, by quadrature, to draw beneath the draws."""

import math
import time
from functools import cached_property

import numpy as np

from samplers.draws import Draws, Floats
from samplers.tape.flow import ancestors
from samplers.targets.density import log_density_of
from samplers.targets.target import Target

_OPERATIONS = 2e7  # the work allowed for one answer
_SECONDS = 0.05  # the same, for a Python function
_REACH = 8.0  # grids extend to sinh of this many times the draws' spread, to take in heavy tails and distant modes
_FEWEST = 40  # points along each variable that is integrated out, below which there is no answer


class Quadrature:
    """Each method returns None where too many variables would have to be integrated out."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._log_density = log_density_of(target)

    @cached_property
    def _budget(self) -> float:
        """How many points can be evaluated for one answer."""
        if not self._target.python:
            return _OPERATIONS / (10 + len(ancestors(self._target.graph, [self._target.log_density])))
        began, count, points = time.thread_time(), 0, np.full((32, len(self._target.names)), 0.5)
        while (spent := time.thread_time() - began) < 0.001:  # on Windows this clock ticks only every 16 ms
            count += len(self._log_density(points))
        return max(count, 1) * _SECONDS / spent

    def marginal(self, name: str, grid: Floats, draws: Draws) -> Floats | None:
        """The normalised density of one variable on a grid, or its probabilities if it is a count."""
        if name not in self._target.names:
            return None
        own, weights = self._rule(name, draws, 4001 if len(self._target.names) == 1 else 401)
        logs = self._integrate({name: np.concatenate([grid, own])}, draws)
        if logs is None or not np.isfinite(top := logs[len(grid) :].max()):
            return None
        with np.errstate(over="ignore"):
            density = np.exp(logs - top)
        normalised: Floats = density[: len(grid)] / (density[len(grid) :] @ weights)
        return normalised

    def joint(self, x: str, y: str, xs: Floats, ys: Floats, draws: Draws) -> Floats | None:
        """The log density of two variables, up to a constant, shaped (xs, ys). A count holds for a unit around it."""
        grids = {x: xs, y: ys}
        if x == y or not grids.keys() <= set(self._target.names):
            return None
        return self._integrate({name: np.rint(at) if self._is_whole(name) else at for name, at in grids.items()}, draws)

    def _is_whole(self, name: str) -> bool:
        return bool(self._target.whole[self._target.places[name]])

    def _integrate(self, grids: dict[str, Floats], draws: Draws) -> Floats | None:
        others = [name for name in self._target.names if name not in grids]
        room = self._budget / math.prod(map(len, grids.values()))
        size = min(int(room ** (1 / len(others))), 2001) if others else 0
        affordable = size >= _FEWEST if others else room >= 0.05
        if not affordable:
            return None
        rules = {name: self._rule(name, draws, size) for name in others}
        axes = grids | {name: points for name, (points, _) in rules.items()}
        mesh = dict(zip(axes, np.meshgrid(*axes.values(), indexing="ij", copy=False), strict=True))
        logs = self._log_density(np.stack([mesh[name] for name in self._target.names], axis=-1))
        logs[~(logs < np.inf)] = -np.inf
        for _, weights in reversed(rules.values()):
            top = np.maximum(logs.max(axis=-1, keepdims=True), -1e300)
            with np.errstate(divide="ignore"):
                logs = np.log(np.exp(logs - top) @ weights) + top[..., 0]
        return logs

    def _rule(self, name: str, draws: Draws, size: int) -> tuple[Floats, Floats]:
        """Points and weights over the whole line, closest where the later draws lie."""
        series = draws.series(name) if name in draws.columns else []
        sample = np.concatenate([[], *(each[len(each) // 2 :: len(each) // 1000 + 1] for each in series)])
        sample = sample[np.isfinite(sample)]
        least, low, centre, high, most = np.quantile(sample if len(sample) else [-2, 2], [0.01, 0.1, 0.5, 0.9, 0.99])
        if self._is_whole(name):
            stride = math.ceil(8 * (high - low + 1) / size)
            points = np.rint(centre) + stride * (np.arange(size) - size // 2)
            return points, np.full(size, float(stride))
        reach = min(_REACH, 2 + size / 150)
        wide = centre + ((high - low) / 3 or 1.0) * np.sinh(np.linspace(-reach, reach, size // 2))
        margin = (most - least) / 10  # an even grid resolves the edges of a bounded variable
        points = np.sort(np.append(wide, np.linspace(least - margin, most + margin, size // 2)))
        return points, np.gradient(points)
