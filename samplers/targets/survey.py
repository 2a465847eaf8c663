"""Where the mass of a density of one variable lies, cell by cell, found without sampling."""

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.machine import Tally
from samplers.targets.density import log_density_of
from samplers.targets.python import last_failure
from samplers.targets.target import Target

_TOLERANCE = 1e-7  # the share of the mass that may be misplaced within a cell
_MOST_CELLS = 400_000
_FAR = 1e30


class Survey:
    """`cdf[k]` is the mass below `edges[k]`. For a count, a cell holds its left edge but not its right."""

    def __init__(self, target: Target) -> None:
        self._evaluate, self._whole = log_density_of(target), bool(target.whole[0])
        self._far = 1e15 if self._whole else _FAR
        edges, logs = self._with_peaks(self._first_edges(target))
        if not np.isfinite(logs.max()):
            raise InputError("No mass could be found: the density was zero or undefined wherever it was tried.")
        self.edges, masses = self._refined(edges, logs)
        self.cdf = np.append(0, np.cumsum(masses) / masses.sum())
        self.cdf[self.cdf >= self.cdf[-1]] = 1
        if np.diff(self.cdf)[np.abs(self.edges[1:]) > self._far / 1e3].sum() > 1e-3:
            raise InputError("This density has no finite mass, or tails too heavy to invert.")
        low, left, right, high = self.quantiles(np.array([0.0005, 0.1, 0.9, 0.9995]))
        low, high = max(low, left - 2 * (right - left)), min(high, right + 2 * (right - left))
        margin = 0.12 * (high - low) + self._whole
        self.bulk = (float(low - margin), float(high + margin))
        self.peak = float(self._log(self.quantiles(np.linspace(0.02, 0.98, 97))).max())  # a pole is cut short

    def quantiles(self, levels: Floats) -> Floats:
        cells = np.searchsorted(self.cdf, levels, side="right").clip(1, len(self.cdf) - 1) - 1
        within = (levels - self.cdf[cells]) / np.diff(self.cdf)[cells]
        return self._rounded(self.edges[cells] + within * np.diff(self.edges)[cells])

    def _log(self, at: Floats) -> Floats:
        values = self._evaluate.values()
        logs = self._evaluate(at[:, None], values)
        if Tally.at(values).halted:
            raise InputError(last_failure())
        return np.where(logs < np.inf, logs, -np.inf)

    def _first_edges(self, target: Target) -> Floats:
        """At every scale around zero and around the numbers in the text."""
        scales = np.concatenate(
            [np.logspace(-12, -3, 90), np.logspace(-3, 4, 700), np.logspace(4, np.log10(self._far), 260)]
        )
        marks = np.unique(
            [0.0, *(sign * mark for mark in target.landmarks[:20] for sign in (1, -1) if abs(mark) < 1e15)]
        )
        edges = np.add.outer(marks, np.concatenate([-scales, [0], scales])).ravel()
        return np.unique(self._rounded(edges))

    def _with_peaks(self, edges: Floats) -> tuple[Floats, Floats]:
        """Close in on each local maximum. The log density shows a narrow mode from afar, where the density is 0."""
        logs = self._log(edges)
        for _ in range(40):
            middle, sides = logs[1:-1], (logs[:-2], logs[2:])
            peaks = 1 + np.flatnonzero((middle >= np.maximum(*sides)) & (middle > np.minimum(*sides) + 0.01))
            peaks = peaks[np.argsort(-logs[peaks])[:500]]
            added = np.setdiff1d(self._rounded(np.linspace(edges[peaks - 1], edges[peaks + 1], 10)), edges)
            if not len(added):
                break
            order = np.argsort(np.append(edges, added))
            edges, logs = np.append(edges, added)[order], np.append(logs, self._log(added))[order]
        return edges, logs

    def _rounded(self, at: Floats) -> Floats:
        return np.floor(at) if self._whole else at

    def _refined(self, edges: Floats, logs: Floats) -> tuple[Floats, Floats]:
        """Halve each cell over which the density is not level enough, and above all each that holds an end of it."""
        middles = self._rounded((edges[:-1] + edges[1:]) / 2)
        inner = self._log(middles)
        for _ in range(300):
            top, widths = max(logs.max(), inner.max()), np.diff(edges)
            three = np.exp(np.array([logs[:-1], inner, logs[1:]]) - top)
            masses = widths * three[1]
            at_end = (np.isinf(logs[:-1]) | np.isinf(logs[1:]) | np.isinf(inner)) & (three.max(axis=0) > 0)
            rough = widths * np.ptp(three, axis=0) > np.where(at_end, 1e-16, _TOLERANCE) * masses.sum()
            split = np.flatnonzero(rough & (edges[:-1] < middles) & (middles < edges[1:]))
            if not len(split) or len(edges) > _MOST_CELLS:
                break
            edges, logs = np.insert(edges, split + 1, middles[split]), np.insert(logs, split + 1, inner[split])
            middles, inner = self._rounded((edges[:-1] + edges[1:]) / 2), np.insert(inner, split + 1, 0.0)
            halves = np.concatenate([split, split + 1]) + np.tile(np.arange(len(split)), 2)
            inner[halves] = self._log(middles[halves])
        else:
            masses = np.diff(edges) * np.exp(inner - inner.max())
        if not masses.sum() > 0:
            raise InputError("No mass could be found: the density is positive only at single points.")
        return edges, masses
