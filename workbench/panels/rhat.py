"""R-hat of the draws up to each iteration."""

from samplers.diagnostics import HIGHEST_RHAT, evolution
from workbench.plots.figure import Chart, Dots, Key, Line, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request
from workbench.plots.spans import Span, extent


class Rhats(EachVariable):
    def legend(self, request: Request) -> list[Key]:
        return [*request.caveat, Key("dashes", f"aim below {HIGHEST_RHAT}", request.theme.warning), *request.estimated]

    def chart(self, request: Request, name: str, width: int) -> Chart:
        label, theme = f"R-hat of {name}", request.theme
        x, rhat, *_ = evolution(request.counted_draws, name)
        if (seen := extent(rhat[len(rhat) // 8 :])) is None:
            return request.blank("iteration", label, "Too few draws that are finite and vary")
        y = Scale(label, self.fit(name, Span(min(seen.low, 1), max(seen.high, HIGHEST_RHAT + 0.005))))
        limit = Rule(HIGHEST_RHAT, theme.warning)
        curve = Line(x, rhat, theme.text, request.opacity, 1.5, "all chains", smooth=True)
        return Chart(request.iterations(), y, [*request.shades(name), limit, curve, Dots(x, rhat, theme.text)])


class RhatPanel(Panel):
    title = "R-hat"
    explanation = "R-hat of the draws up to each iteration. It falls towards 1 as the chains come to agree."
    plotter = Rhats
    period, rest = 0.2, 10.0
