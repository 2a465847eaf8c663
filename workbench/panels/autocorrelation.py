"""Each chain's autocorrelation against the lag."""

from functools import partial

import numpy as np

from samplers.diagnostics import autocorrelation
from samplers.draws import Draws, Floats
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Chart, Dots, Figure, Key, Line, Mark, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request, Zoom
from workbench.plots.spans import Span

_LAGS = 20, 50, 100, 200, 500, 1000, 2000, 5000
_MOST_DRAWS = 1_000_000  # over all chains; more would not move the curves by a pixel
_GONE = 0.05  # a correlation that counts as none


class Autocorrelations(EachVariable):
    def __init__(self) -> None:
        super().__init__()
        self._rungs: dict[str, int] = {}  # places in `_LAGS`
        self._pinned: FigureCache[Floats] = FigureCache()

    def draw(self, request: Request) -> Figure:
        self._pinned.sweep()
        return super().draw(request)

    def legend(self, request: Request) -> list[Key]:
        most = _MOST_DRAWS // len(request.chains)
        cut = any(len(chain) > most for chain in request.counted)
        known = any(exact.by_lag for name, exact in request.scene.exact.items() if name in request.names)
        keys = request.caveat + [Key("dashes", "exact", request.theme.text)] * known + request.pinned_key
        return keys + [Key("none", f"last {most:,} draws of each chain")] * cut

    def chart(self, request: Request, name: str, width: int) -> Chart:
        label = f"lag of {name}"
        series = [request.finite(chain, name, _MOST_DRAWS // len(request.chains)) for chain in request.counted]
        pinned, spacing = request.pinned(name), request.counted[0].step
        before = self._pinned.get((pinned, name), partial(_pooled, pinned, name)) if pinned else np.empty(0)
        before_lags = np.arange(len(before)) * (pinned.chains[0].step if pinned else 1) / spacing
        if zoom := request.zooms.get((label, "autocorrelation"), Zoom()).x:
            lags = int(min(max(zoom.high + 1, 1), 10 * _LAGS[-1]))
            curves = _curves(series, lags)
        else:
            lags, curves = self._until_gone(name, series, before_lags[: _gone(before) + 1].max(initial=0))
        if not any(map(len, curves)):
            why = "Too few draws" if max(map(len, series)) < 4 else "The value never changes"
            return request.blank(label, "autocorrelation", why)
        marks: list[Mark] = [Rule(0, request.theme.muted)]
        if len(before):
            shown = slice(0, np.searchsorted(before_lags, lags) + 1, 1 + int(lags / before_lags[1]) // width)
            marks.append(request.pinned_line(before_lags[shown], before[shown]))
        few = len(curves) <= 8
        for chain, curve in zip(request.counted, curves, strict=True):
            every = 1 if zoom else 1 + lags // width
            x, y = np.arange(len(curve), dtype=float)[::every], curve[::every]
            colour, whose = request.colour(chain), f"chain {chain.number}"
            marks.append(Line(x, y, colour, request.opacity, 1 + 0.5 * few, whose, smooth=few and len(x) < 400))
            if few and width / lags > 8:
                marks.append(Dots(x, y, colour, request.opacity))
        x = np.unique(np.linspace(0, lags, width).round())
        if (exact := request.scene.exact.get(name)) and (true := exact.autocorrelation(x * spacing)) is not None:
            marks.append(Line(x, true, request.theme.text, width=1.6, name="exact", dashed=True))
        lowest = min(-0.1, *(curve.min() for curve in curves if len(curve)))
        y_span = Span(max(self.fit(name, Span(lowest, 0.2), 0.15).low, -1.06), 1.06)
        return Chart(Scale(label, Span(0, lags), whole=True), Scale("autocorrelation", y_span), marks)

    def _until_gone(self, name: str, series: list[Floats], least: float) -> tuple[int, list[Floats]]:
        """Enough lags to see the correlation die away, and `least` too. The number changes only when it is well out."""
        rung, longest = self._rungs.get(name, 0), max(map(len, series))
        while True:
            curves = _curves(series, _LAGS[rung])
            gone = [_gone(curve) for curve in curves if len(curve)]
            typical = max(float(np.median(gone)) if gone else 0, least)
            if typical < 0.9 * _LAGS[rung] or rung + 1 == len(_LAGS) or 2 * _LAGS[rung] > longest:
                break
            rung += 1
        while rung and typical < 0.4 * _LAGS[rung - 1] and not self.settling:
            rung -= 1
        self._rungs[name] = rung
        return _LAGS[rung], [curve[: _LAGS[rung] + 1] for curve in curves]


def _gone(curve: Floats) -> int:
    """The lag at which the correlation has died away."""
    return int(np.argmax(np.append(curve[:-1] + curve[1:] < 2 * _GONE, True)))


def _pooled(draws: Draws, name: str) -> Floats:
    """The mean of the chains' curves, as far as the shortest goes."""
    series = [values[-_MOST_DRAWS // len(draws.chains) :] for values in draws.series(name)]
    curves = [curve for curve in _curves([values[np.isfinite(values)] for values in series], _LAGS[-1]) if len(curve)]
    return np.mean([curve[: min(map(len, curves))] for curve in curves], axis=0) if curves else np.empty(0)


def _curves(series: list[Floats], lags: int) -> list[Floats]:
    """Empty for a chain that has none."""
    curves = [
        autocorrelation(values, min(lags, len(values) // 2)) if len(values) >= 4 else values[:0] for values in series
    ]
    return [curve[np.isfinite(curve)] for curve in curves]


class AutocorrelationPanel(Panel):
    title = "Autocorrelation"
    explanation = "How much a draw resembles the one so many draws before. The sooner it falls to zero, the better."
    plotter = Autocorrelations
    rest = 10.0
