"""The effective sample size of the draws up to each iteration."""

from functools import partial

import numpy as np

from samplers.diagnostics import ENOUGH_ESS, Evolution, evolution
from workbench.plots.cache import FigureCache
from workbench.plots.figure import Chart, Figure, Key, Line, Mark, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request
from workbench.plots.spans import Span, extent, union


class Sizes(EachVariable):
    def __init__(self) -> None:
        super().__init__()
        self._pinned: FigureCache[Evolution] = FigureCache()

    def draw(self, request: Request) -> Figure:
        self._pinned.sweep()
        return super().draw(request)

    def legend(self, request: Request) -> list[Key]:
        kinds = [Key("line", "bulk", request.theme.text), Key("dashes", "tail", request.theme.text)]
        return [
            *kinds,
            *request.pinned_key,
            *request.caveat,
            *request.estimated,
            Key("dashes", f"aim above {ENOUGH_ESS}", request.theme.warning),
        ]

    def chart(self, request: Request, name: str, width: int) -> Chart:
        label, theme = f"ESS of {name}", request.theme
        x, _, bulk, tail = evolution(request.counted_draws, name)
        if (seen := extent(np.hstack([bulk, tail]))) is None:
            return request.blank("iteration", label, "Too few draws that are finite and vary")
        before: list[Mark] = []
        if pinned := request.pinned(name):
            curve = self._pinned.get((pinned, name), partial(evolution, pinned, name))
            shifted = curve.iterations - pinned.chains[0].first + request.counted[0].first
            before = [request.pinned_line(shifted, curve.ess_bulk)]
            seen = union([seen, extent(curve.ess_bulk[shifted <= request.iterations().span.high])]) or seen
        y = Scale(label, Span(0, self.fit(name, Span(0, max(seen.high, 1.15 * ENOUGH_ESS))).high), whole=True)
        marks: list[Mark] = [
            Rule(ENOUGH_ESS, theme.warning),
            Line(x, bulk, theme.text, request.opacity, 1.5, "bulk", smooth=True),
            Line(x, tail, theme.text, request.opacity, 1.2, "tail", smooth=True, dashed=True),
        ]
        return Chart(request.iterations(), y, request.shades(name) + before + marks)


class EssPanel(Panel):
    title = "ESS"
    explanation = "How many independent draws those so far are worth. It should grow in a straight line."
    plotter = Sizes
    period, rest = 0.2, 10.0
