"""The effective sample size of the draws up to each iteration."""

import numpy as np

from workbench.plots.figure import Chart, Key, Line, Mark, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request
from workbench.plots.spans import Span, extent


class Sizes(EachVariable):
    def legend(self, request: Request) -> list[Key]:
        from samplers.diagnostics import ENOUGH_ESS

        kinds = [Key("line", "bulk", request.theme.text), Key("dashes", "tail", request.theme.text)]
        return [
            *kinds,
            *request.caveat,
            *request.estimated,
            Key("dashes", f"aim above {ENOUGH_ESS}", request.theme.warning),
        ]

    def chart(self, request: Request, name: str, width: int) -> Chart:
        from samplers.diagnostics import ENOUGH_ESS, evolution

        label, theme = f"ESS of {name}", request.theme
        x, _, bulk, tail = evolution(request.counted_draws, name)
        if (seen := extent(np.hstack([bulk, tail]))) is None:
            return request.blank("iteration", label, "Too few draws that are finite and vary")
        y = Scale(label, Span(0, self.fit(name, Span(0, max(seen.high, 1.15 * ENOUGH_ESS))).high), whole=True)
        marks: list[Mark] = [
            Rule(ENOUGH_ESS, theme.warning),
            Line(x, bulk, theme.text, request.opacity, 1.5, "bulk", smooth=True),
            Line(x, tail, theme.text, request.opacity, 1.2, "tail", smooth=True, dashed=True),
        ]
        return Chart(request.iterations(), y, request.shades(name) + marks)


class EssPanel(Panel):
    title = "ESS"
    explanation = "How many independent draws those so far are worth. It should grow in a straight line."
    plotter = Sizes
    period, rest = 0.2, 10.0
