"""What the scatter shows: two variables over the target's contours, or one against its previous draw."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Chain
from workbench.panels.missed import missed_extent, missed_points
from workbench.panels.steps import Planes, Reach, step_keys, step_marks, within
from workbench.plots import layout
from workbench.plots.cache import FigureCache
from workbench.plots.cloud import MOST_DOTS, Cloud, Pairs, View
from workbench.plots.figure import Chart, Dots, Figure, Key, Line, Mark, Region, Scale
from workbench.plots.plotter import DIVERGENT, Plotter, Request, Zoom
from workbench.plots.spans import Span, Steady, extent, union
from workbench.plots.survey import sample, survey
from workbench.plots.truth import Contours, TruthWorker, contours
from workbench.scene import Followed

_PATH = 24  # steps
_MOST_CELLS = 500_000
_MOST_MARKED = 600
BEFORE = ", the draw before"
BEHIND_A_STEP = 0.35  # the opacity of the draws and starts while a step is shown


class _Flagged:
    """The rows of a growing column that are above zero."""

    def __init__(self) -> None:
        self._rows: NDArray[np.intp] = np.empty(0, np.intp)
        self._read = 0

    def rows(self, flags: NDArray[np.float64]) -> NDArray[np.intp]:
        self._rows = np.hstack([self._rows, self._read + np.flatnonzero(flags[self._read :] > 0)])
        self._read = max(self._read, len(flags))
        return self._rows[self._rows < len(flags)]


def _pairs(request: Request, chain: Chain, colour: str) -> Pairs:
    """With one variable, pair `i` is made of rows `i` and `i + 1`."""
    draws, names = request.scene.draws, request.names[:2]
    x, y = (chain.values[draws.columns[name]] for name in (names[0], names[-1]))
    lag = len(names) == 1
    weights = chain.values[-1, lag:] if draws.weighted else None
    return Pairs(x[: len(x) - lag], y[lag:], weights, colour, f"chain {chain.number}", (chain.lineage, names))


class Scatter(Plotter):
    def __init__(self) -> None:
        super().__init__()
        self._burn_in, self._kept = Cloud(), Cloud()
        self._truth = TruthWorker(contours)
        self._searched = Steady(), Steady()
        self._regions: FigureCache[tuple[Mark, ...]] = FigureCache()
        self._flagged: FigureCache[_Flagged] = FigureCache()
        self._last = 0
        self._reach, self._planes = Reach(), Planes()

    def close(self) -> None:
        self._truth.close()

    def draw(self, request: Request) -> Figure:
        followed = _followed(request)
        reach = self._reach.spans(followed) if followed else (None, None)
        if followed and followed.step.plane:
            return self._planes.figure(request, followed, reach)
        return self._scatter(request, followed, reach)

    def _scatter(self, request: Request, followed: Followed | None, reach: tuple[Span | None, Span | None]) -> Figure:
        thinned = [request.thinned(chain) for chain in request.chains]
        x, y, jitter, truth = self._scales(request, thinned, reach)
        strength = BEHIND_A_STEP if followed and followed.slow else 1.0
        zoom, total = request.zooms.get((x.label, y.label), Zoom()), sum(len(rows) for rows, _ in thinned)
        view = View(zoom.x or x.span, zoom.y or y.span, _cells(request), jitter)
        pairs = [(_pairs(request, rows, request.colour(rows)), burnt) for rows, burnt in thinned]
        marks = self._burn_in.marks(
            [one.part(0, burnt) for one, burnt in pairs], view, total, request.paleness * strength
        )
        marks += self._kept.marks([one.part(burnt) for one, burnt in pairs], view, total, strength)
        if truth and total > MOST_DOTS / 2:  # the draws would hide the contours
            marks += [
                Line(ring[:, 0], ring[:, 1], request.theme.text, 0.38) for rings in truth.levels for ring in rings
            ]
        divergent = [] if followed else self._divergences(request, thinned)
        marks += _highlighted(request) + divergent + self._paths(request, total, followed) + missed_points(request)
        marks += step_marks(followed, request.theme) if followed else []
        backdrop = self._regions.get((truth, request.theme), partial(_regions, truth, request.theme.muted))
        self._regions.sweep()
        self._flagged.sweep()
        legend = step_keys(followed, request.theme) if followed else []
        hint = ": drag it, or click for another" * (request.scene.can_start and not request.final)
        legend += [Key("ring", "start" + hint)] * any(start_of(chain, request.names) for chain in request.chains)
        legend += [Key("cross", "divergence", request.theme.error)] * bool(divergent)
        legend += [Key("band", "target")] * bool(backdrop) + [Key("none", "whole numbers are jittered")] * any(jitter)
        legend += [Key("none", f"{self._kept.outside:,} out of view")] * bool(self._kept.outside and not any(zoom))
        legend += [Key("dot", "by weight")] * (request.scene.draws.weighted and not followed)
        return Figure((Chart(x, y, marks, backdrop),), legend=tuple(legend), pending=self._truth.pending())

    def _scales(
        self, request: Request, thinned: list[tuple[Chain, int]], reach: tuple[Span | None, Span | None]
    ) -> tuple[Scale, Scale, tuple[bool, bool], Contours | None]:
        names = request.names[0], request.names[:2][-1]
        fitted = [Chain(0, rows.values[:, request.first_fitted(rows, burnt) :]) for rows, burnt in thinned]
        surveys = [survey(request, name, fitted) for name in names]
        needed = [_with_starts(request, name, found.bulk) for name, found in zip(names, surveys, strict=True)]
        needed = [union([span, missed_extent(request, name)]) for name, span in zip(names, needed, strict=True)]
        jitter = surveys[0].whole, surveys[1].whole
        truth = None
        if names[0] != names[1] and not any(jitter) and all(needed):
            search = (steady.fit(span, 0.3, self.settling) for steady, span in zip(self._searched, needed, strict=True))
            truth = self._truth.ask(request, names, *search)
        if truth and truth.home:
            needed = [union(spans) for spans in zip(needed, truth.home, strict=True)]
        needed = [
            span and union([span, within(far, span.padded(0.3))]) for span, far in zip(needed, reach, strict=True)
        ]
        needed = [
            span and Span(span.low - 0.3 * j, span.high + 0.3 * j) for span, j in zip(needed, jitter, strict=True)
        ]
        label = names[0] + BEFORE if names[0] == names[1] else names[0]
        x, y = (self.fit(name, span, 0.08) for name, span in zip(names, needed, strict=True))
        return Scale(label, x, jitter[0]), Scale(names[1], y, jitter[1]), jitter, truth

    def _paths(self, request: Request, total: int, followed: Followed | None) -> list[Mark]:
        """Where each chain is now and, if the eye can follow it and no step is shown, the way it came."""
        slow = total <= MOST_DOTS or (request.running and 0 <= request.last - self._last <= _PATH)
        self._last = request.last
        paths: list[Mark] = []
        heads: list[Mark] = []
        for chain in request.chains:
            if chain.sampling is None or request.scene.draws.independent:
                continue
            pairs = _pairs(request, chain, request.colour(chain))
            x, y = pairs.x[-_PATH:], pairs.y[-_PATH:]
            if len(pairs.x) < _PATH and (start := start_of(chain, request.names)):
                x, y = np.hstack([start[0], x]), np.hstack([start[1], y])
            if slow and len(request.chains) <= 12 and not followed:
                for steps, opacity, width in (_PATH, 0.45, 1), (_PATH // 2, 0.6, 1), (_PATH // 4, 0.85, 1.7):
                    paths.append(Line(x[-steps:], y[-steps:], pairs.colour, opacity, width, smooth=width > 1))
            heads.append(Dots(pairs.x[-1:], pairs.y[-1:], pairs.colour, size=11, name=pairs.name, shape="head"))
        return paths + heads if slow or request.running or followed else []

    def _divergences(self, request: Request, thinned: list[tuple[Chain, int]]) -> list[Mark]:
        if DIVERGENT not in request.scene.draws.columns:
            return []
        marks: list[Mark] = []
        for rows, burnt in thinned:
            found = self._flagged.get(rows.lineage, _Flagged).rows(rows.values[request.scene.draws.columns[DIVERGENT]])
            found = found[found >= burnt] - (len(request.names) == 1)
            found = found[found >= 0][:: 1 + len(found) // _MOST_MARKED]
            pairs = _pairs(request, rows, request.theme.error)
            if len(found):
                name = f"{pairs.name}, divergence"
                marks.append(Dots(pairs.x[found], pairs.y[found], pairs.colour, size=7, name=name, shape="cross"))
        return marks


def _followed(request: Request) -> Followed | None:
    """The step to draw. When they fly by, their own picture does not displace a scatter of two variables."""
    followed = request.scene.followed
    if followed is None or followed.shown != request.names[:2] or not (followed.step.marks or followed.step.plane):
        return None
    return followed if followed.slow or not followed.step.plane or len(request.names) == 1 else None


def _cells(request: Request) -> tuple[int, int]:
    """A cell is one pixel, unless that makes too many cells to colour."""
    _, _, width, height = layout.areas(request.size, 1)[0]
    side = 1 if width * height <= _MOST_CELLS else 2
    return height // side, width // side


def _highlighted(request: Request) -> list[Mark]:
    stretch = request.highlighted(request.names[0]) or request.highlighted(request.names[:2][-1])
    marks: list[Mark] = []
    for chain in filter(request.stands_out, request.chains) if stretch else ():
        assert stretch is not None
        start, stop = (max(0, int(end - chain.first) // chain.step + 1) for end in (stretch.low - 1, stretch.high))
        pairs = _pairs(request, chain, request.colour(chain)).part(start, stop)
        x, y = (sample(values, _MOST_MARKED // 2) for values in pairs[:2])
        marks.append(Dots(x, y, pairs.colour, size=8, name=pairs.name, shape="head"))
    return marks


def _regions(truth: Contours | None, colour: str) -> tuple[Mark, ...]:
    return tuple(Region(rings, colour, 0.055) for rings in truth.levels) if truth else ()


def start_of(chain: Chain, names: tuple[str, ...]) -> tuple[float, float] | None:
    start = chain.sampling.start if chain.sampling else {}
    x, y = names[0], names[:2][-1]
    return (start[x], start[y]) if x in start and y in start else None


def _with_starts(request: Request, name: str, bulk: Span | None) -> Span | None:
    """Make room for the starts, but not for one so far off that the kept draws would shrink to a speck."""
    starts = request.starts(name)
    if bulk and request.has_kept and not request.scene.fit_burn_in:
        near = bulk.padded(1.0)
        starts = starts[(near.low <= starts) & (starts <= near.high)]
    return union([bulk, extent(starts)])
