"""Each chain's running mean, with its error band."""

import numpy as np

from samplers.diagnostics import running_means
from workbench.plots.figure import Band, Chart, Key, Line, Mark, Rule, Scale
from workbench.plots.panel import Panel
from workbench.plots.plotter import EachVariable, Request
from workbench.plots.spans import Span, extent, union

_MOST_BANDS = 8
_ROUNDING = 1e-13  # means that differ by less than this share differ only by the rounding of their sums


class Means(EachVariable):
    def legend(self, request: Request) -> list[Key]:
        weighted = [Key("dashes", "plain: valid only if π is normalised"), Key("line", "self-normalised")]
        known = any(_exact(request, name) is not None for name in request.names)
        keys = (
            request.caveat
            + weighted * request.scene.draws.weighted
            + [Key("dashes", "exact", request.theme.text)] * known
        )
        return keys + [Key("band", "± 2 standard errors")] * (len(request.chains) <= _MOST_BANDS)

    def chart(self, request: Request, name: str, width: int) -> Chart:
        label, draws = f"mean of {name}", request.counted_draws
        curves = dict(zip(draws.chains, running_means(draws, name, max(width // 2, 10)), strict=True))
        bands: list[Mark] = []
        lines: list[Mark] = []
        spans = []
        for chain in request.counted:
            curve, colour = curves[chain], request.colour(chain)
            low, high = curve.mean - 2 * curve.error, curve.mean + 2 * curve.error
            settled = len(curve.mean) // 8  # the first few means are wild, and would flatten the rest
            spans += [extent(curve.mean[settled:]), extent(low[2 * settled :]), extent(high[2 * settled :])]
            if len(curves) <= _MOST_BANDS:
                bands.append(Band(curve.iterations, low, high, colour, 0.22 / np.sqrt(len(curves))))
            lines.append(Line(curve.iterations, curve.mean, colour, request.opacity, 1.5, f"chain {chain.number}"))
            if curve.plain is not None:
                spans.append(extent(curve.plain[settled:]))
                lines.append(
                    Line(curve.iterations, curve.plain, colour, name=f"chain {chain.number}, plain", dashed=True)
                )
        if (exact := _exact(request, name)) is not None:
            spans.append(Span(exact, exact))
            lines.append(Rule(exact, request.theme.text))
        if (needed := union(spans)) is None:
            return request.blank("iteration", label, "The mean is not finite")
        if needed.width < _ROUNDING * abs(needed.low):
            needed = Span(needed.low, needed.low)
        return Chart(request.iterations(), Scale(label, self.fit(name, needed)), request.shades(name) + bands + lines)


def _exact(request: Request, name: str) -> float | None:
    return request.scene.exact[name].mean if name in request.scene.exact else None


class MeansPanel(Panel):
    title = "Means"
    explanation = "Each chain's mean so far. The bands should overlap, and narrow as the draws come in."
    plotter = Means
    rest = 10.0
