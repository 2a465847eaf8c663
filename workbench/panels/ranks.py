"""Rank plots (Vehtari and others, 2021): where each chain's draws fall among those of all chains."""

import numpy as np

from samplers.diagnostics import rank_histograms
from samplers.draws import Floats
from workbench.plots.figure import Band, Bars, Chart, Key, Line, Mark, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request
from workbench.plots.spans import Span

_BINS = 20
_MOST_ROWS = 8  # more chains are drawn over one another
_PERCENT = Span(0, 100)


class Ranks(EachVariable):
    def legend(self, request: Request) -> list[Key]:
        unweighted = [Key("none", "unweighted")] * request.scene.draws.weighted
        return request.caveat + unweighted + [Key("band", "chance, if mixed")] * (1 < len(request.chains) <= _MOST_ROWS)

    def chart(self, request: Request, name: str, width: int) -> Chart:
        x = Scale(f"rank of {name} (%)", _PERCENT)
        if len(request.chains) < 2:
            return request.blank(x.label, "chain", "Ranks compare chains, so they need two or more")
        shares, margins = rank_histograms(request.counted_draws, name, _BINS)
        if np.isnan(shares).all():
            return request.blank(x.label, "chain", "No values")
        heights = np.nan_to_num(shares) * _BINS  # 1 if mixed
        top = self.fit(name, Span(0, max(1.5, heights.max()))).high
        if len(heights) > _MOST_ROWS:
            return Chart(x, Scale("share / even share", Span(0, top)), _overlaid(request, heights))
        rows = [
            (len(heights) - index - 0.6, str(chain.number)) for index, chain in enumerate(request.scene.draws.chains)
        ]
        y = Scale("chain", Span(0, len(heights)), names=tuple(rows))
        return Chart(x, y, _stacked(request, heights / top, 1 / top, margins * _BINS / top))


def _stacked(request: Request, heights: Floats, even: float, margins: Floats) -> list[Mark]:
    marks: list[Mark] = []
    ends, theme = np.array(_PERCENT, float), request.theme
    for index, (chain, bars, margin) in enumerate(zip(request.scene.draws.chains, heights, margins, strict=True)):
        base, colour, name = len(heights) - 1 - index, request.colour(chain), f"chain {chain.number}"
        low, level, high = (np.full(2, base + np.clip(even + side * margin, 0, 0.95)) for side in (-1, 0, 1))
        marks += [
            Band(ends, low, high, theme.muted, 0.18),
            Bars(_PERCENT.centres(_BINS), base + bars, 88 / _BINS, colour, 0.8 * request.opacity, base, name),
            Line(ends, level, theme.text, 0.6),
        ]
    return marks


def _overlaid(request: Request, heights: Floats) -> list[Mark]:
    pairs = sorted(zip(request.scene.draws.chains, heights, strict=True), key=lambda pair: request.stands_out(pair[0]))
    x = _PERCENT.centres(_BINS)
    lines = [Line(x, y, request.colour(chain), request.opacity, name=f"chain {chain.number}") for chain, y in pairs]
    return [*lines, Rule(1, request.theme.text)]


class RanksPanel(Panel):
    title = "Ranks"
    explanation = "Where each chain's draws rank among those of all chains. If they mix, every chain's bars are level."
    plotter = Ranks
    period, rest = 0.2, 10.0
