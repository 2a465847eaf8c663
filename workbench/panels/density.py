"""Each chain's marginal density, against the true one."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from samplers.draws import Chain, Draws, Floats
from workbench.panels.missed import missed_along, missed_extent
from workbench.plots.binning import Histogram
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Band, Bars, Chart, Dots, Figure, Key, Line, Mark, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request, Zoom
from workbench.plots.spans import Span, Steady, union
from workbench.plots.survey import survey
from workbench.plots.truth import Curve, TruthWorker, marginal

_CELLS = 512
_MOST_BARS = 40


class Densities(EachVariable):
    def __init__(self) -> None:
        super().__init__()
        self._histograms: FigureCache[Histogram] = FigureCache()
        self._truth = TruthWorker(marginal)
        self._searched: defaultdict[str, Steady] = defaultdict(Steady)
        self._has_truth = False

    def close(self) -> None:
        self._truth.close()

    def draw(self, request: Request) -> Figure:
        self._has_truth = False
        figure = super().draw(request)
        self._histograms.sweep()
        return replace(figure, pending=self._truth.pending())

    def legend(self, request: Request) -> list[Key]:
        weighted = [Key("none", "weighted")] * request.scene.draws.weighted
        return request.caveat + [Key("band", "target")] * self._has_truth + request.pinned_key + weighted

    def chart(self, request: Request, name: str, width: int) -> Chart:
        chains = [chain for chain in request.counted if len(chain)]
        bulk, whole = survey(request, name, chains)
        if bulk is None:
            return request.blank(name, "density", "No finite values")
        bulk = union([bulk, missed_extent(request, name)]) or bulk
        truth = self._truth.ask(request, name, self._searched[name].fit(bulk, 0.3, self.settling), whole)
        self._has_truth |= truth is not None
        if not whole and truth is None and bulk.width == 0:
            return request.blank(name, "density", f"Constant at {bulk.low:.15g}")
        if whole:
            return self._bars(request, name, chains, bulk, truth, width)
        x = Scale(name, self.fit(name, union([bulk, truth and truth.home]), 0.09))
        view = request.zooms.get((name, "density"), Zoom()).x or x.span
        view = view.padded(0.12)  # what lies just out of view is smoothed into it
        curves = self._curves(request.scene.draws, name, chains, view)
        marks: list[Mark] = []
        if pinned := request.pinned(name):
            pooled = np.mean(self._curves(pinned, name, [*filter(len, pinned.chains)], view), axis=0)
            marks.append(request.pinned_line(view.centres(_CELLS)[::2], pooled[::2]))
        if truth:
            marks += [Band(truth.x, 0 * truth.y, truth.y, request.theme.muted, 0.16)]
            marks += [Line(truth.x, truth.y, request.theme.muted, 0.8, name="target")]
        for chain, curve in zip(chains, curves, strict=True):
            label, few = f"chain {chain.number}", len(chains) <= 8
            marks.append(
                Line(
                    view.centres(_CELLS)[::2],
                    curve[::2],
                    request.colour(chain),
                    request.opacity,
                    1 + 0.5 * few,
                    label,
                    few,
                )
            )
        y = self._height(name, "density", _top([curve.max() for curve in curves], truth))
        return Chart(x, y, marks + missed_along(request, name, y.span.at(0.1)))

    def _height(self, name: str, label: str, top: float) -> Scale:
        return Scale(label, Span(0, self.fit((name, label), Span(0, top), 0.1).high))

    def _shares(self, draws: Draws, name: str, chain: Chain, span: Span, cells: int) -> Floats:
        """The share of the chain's weight in each cell."""
        histogram = self._histograms.get(
            (chain.lineage, name, span, cells), lambda: Histogram(span, Span(-1, 1), (1, cells))
        )
        histogram.extend(0, chain.values[draws.columns[name]], None, chain.values[-1] if draws.weighted else None)
        return histogram.weights[0] / (histogram.total or 1)

    def _curves(self, draws: Draws, name: str, chains: list[Chain], view: Span) -> list[Floats]:
        shares = [self._shares(draws, name, chain, view, _CELLS) for chain in chains]
        cell = view.width / _CELLS
        coarsest = math.ulp(max(-view.low, view.high)) / cell  # floats themselves are this far apart
        pooled, count = np.mean(shares, axis=0), sum(map(len, chains))
        shared = _support(pooled, count)
        supports = [
            _support(one, len(chain)) if len(chain) >= 2000 else shared
            for one, chain in zip(shares, chains, strict=True)
        ]
        widths = [max(_bandwidth(one, len(chain)), coarsest) for one, chain in zip(shares, chains, strict=True)]
        return [
            _smooth(one, width, support) / cell for one, width, support in zip(shares, widths, supports, strict=True)
        ]

    def _bars(
        self, request: Request, name: str, chains: list[Chain], bulk: Span, truth: Curve | None, width: int
    ) -> Chart:
        """One bar for each whole number, or for each few if there are many."""
        span = self.fit(name, Span(bulk.low - 0.5, bulk.high + 0.5), 0.04)
        size = math.ceil(span.width / _MOST_BARS)
        first = bulk.low - math.ceil((bulk.low - span.low) / size) * size - 0.5
        cells = math.ceil((span.high - first) / size)
        covered = Span(first, first + cells * size)
        x, theme = covered.centres(cells), request.theme
        shares = [self._shares(request.scene.draws, name, chain, covered, cells) / size for chain in chains]
        each = 0.8 * size / len(chains)
        apart = each * width / span.width >= 2.5
        marks: list[Mark] = [] if apart else [Bars(x, np.mean(shares, axis=0), 0.85 * size, theme.muted, 0.3)]
        for index, (chain, y) in enumerate(zip(chains, shares, strict=True)):
            colour, label = request.colour(chain), f"chain {chain.number}"
            if apart:
                marks.append(Bars(x - 0.4 * size + (index + 0.5) * each, y, each, colour, request.opacity, name=label))
            else:
                marks.append(Dots(x[y > 0], y[y > 0], colour, request.opacity, 4, label))
        if truth:
            marks.insert(
                0, Bars(truth.x, truth.y, 0.96 * max(1, np.diff(truth.x).min(initial=size)), theme.muted, 0.25)
            )
        if pinned := request.pinned(name):
            pooled = [self._shares(pinned, name, chain, covered, cells) / size for chain in filter(len, pinned.chains)]
            marks.append(request.pinned_line(x, np.mean(pooled, axis=0)))
        height = self._height(name, "probability", _top([y.max() for y in shares], truth))
        return Chart(Scale(name, span, whole=True), height, marks + missed_along(request, name, height.span.at(0.1)))


def _top(peaks: list[float], truth: Curve | None) -> float:
    """A chain that has hardly moved is a spike, which must not flatten the true curve; nor may a pole in that."""
    if truth is None or not truth.y.any():
        return max(peaks)
    true = min(float(truth.y.max()), 3 * max(*peaks, float(np.median(truth.y))))
    return max(true, min(max(peaks), 2.5 * true))


def _bandwidth(shares: Floats, count: int) -> float:
    """In cells. Silverman's rule, with the spread taken from the densest half so that two modes stay two."""
    width = _CELLS / 12 * count**-0.2
    for _ in range(2):
        ordered = np.sort(_smooth(shares, width, slice(0, _CELLS)))[::-1]
        spread = (np.searchsorted(np.cumsum(ordered), ordered.sum() / 2) + 1) / 1.349
        width = max(1.1 * spread * count**-0.2, _CELLS / 12 * count**-0.5, 1.0)
    return width


def _support(shares: Floats, count: int) -> slice:
    """The cells in which to draw a curve. It stops where many draws end abruptly, as they do at a bound."""
    cells = np.flatnonzero(shares)
    if len(cells) < 40:
        return slice(0, _CELLS)
    rim = (cells[-1] - cells[0]) // 25 + 1
    low, high = shares[cells[0] : cells[0] + rim].sum(), shares[cells[-1] + 1 - rim : cells[-1] + 1].sum()
    abrupt = max(0.015, 25 / count)
    return slice(cells[1] if low > abrupt else 0, cells[-1] if high > abrupt else _CELLS)  # end cells are part empty


def _smooth(shares: Floats, width: float, support: slice) -> Floats:
    """A normal kernel, reflected at the ends of the support."""
    reach = math.ceil(4 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    smooth = np.zeros(len(shares))
    smooth[support] = np.convolve(np.pad(shares[support], reach, "symmetric"), kernel / kernel.sum(), "valid")
    return smooth


class DensityPanel(Panel):
    title = "Density"
    explanation = "Each chain's estimate of the variable's distribution. They should agree, and match the target."
    plotter = Densities
    period = 0.05
