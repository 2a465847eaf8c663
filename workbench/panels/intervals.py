"""Central intervals side by side: of all the elements of a selected array, or of the selected variables."""

import re
from collections.abc import Sequence

import numpy as np

from samplers.draws import Draws, Floats
from workbench.plots import layout
from workbench.plots.figure import Chart, Dots, Figure, Key, Mark, Scale, Whiskers
from workbench.plots.panel import Panel
from workbench.plots.plotter import Plotter, Request, Zoom
from workbench.plots.spans import Span, extent
from workbench.plots.survey import sample

_LEVELS = 0.025, 0.25, 0.5, 0.75, 0.975
_MOST_ELEMENTS = 500
_MOST_VALUES = 400_000  # that one chart sorts
_ELEMENT = re.compile(r"(.+?)(?:\[([\d,]+)\]|\.(\d[\d.]*))")


def _split(name: str) -> tuple[str, str]:
    """The array, which is empty for a variable that is in none; and the index, or else the name."""
    found = _ELEMENT.fullmatch(name)
    return (found[1], found[2] or found[3]) if found else ("", name)


def _groups(draws: Draws, selected: Sequence[str]) -> dict[str, list[str]]:
    """By array, the longest first. One element stands for all of its array, as do the two that are plotted unasked."""
    groups: dict[str, list[str]] = {}
    for name in filter(draws.columns.__contains__, selected):
        groups.setdefault(_split(name)[0], []).append(name)
    for array, names in groups.items():
        if array and len(names) <= 2:
            names[:] = [name for name in draws.variables if name.startswith(array) and _split(name)[0] == array]
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _quantiles(values: Floats, log_weights: Floats | None) -> Floats:
    finite = np.isfinite(values) if log_weights is None else np.isfinite(values + log_weights)
    if not finite.any():
        return np.full(len(_LEVELS), np.nan)
    order = np.flatnonzero(finite)[np.argsort(values[finite])]
    weights = np.ones(len(order)) if log_weights is None else np.exp(log_weights[order] - log_weights[order].max())
    running = np.cumsum(weights)
    return values[order[np.searchsorted(running, np.multiply(_LEVELS, running[-1]))]]


class Intervals(Plotter):
    def draw(self, request: Request) -> Figure:
        groups = _groups(request.scene.draws, request.scene.selected)
        count, columns = layout.grid(request.size, len(groups))
        width, shown = layout.areas(request.size, count, columns)[0].width, [*groups.items()][:count]
        charts = tuple(self._chart(request, array, names[:_MOST_ELEMENTS], width) for array, names in shown)
        ink, most = request.theme.muted, max(len(names) for _, names in shown)
        legend = [*request.caveat, Key("line", "95%", ink), Key("wide", "50%", ink), Key("dot", "each chain's median")]
        legend += [Key("none", f"first {_MOST_ELEMENTS} of {most:,}")] * (most > _MOST_ELEMENTS)
        return Figure(charts, columns, legend=tuple(legend))

    def _chart(self, request: Request, array: str, names: list[str], width: int) -> Chart:
        draws, label = request.scene.draws, f"element of {array}" if array else "variable"
        chains = [chain for chain in request.counted if len(chain)]
        rows = [sample(chain.values, max(_MOST_VALUES // (len(names) * len(chains)), 50)) for chain in chains]
        if not rows:
            return request.blank(label, array or "value", "No draws yet")

        def quantiles(parts: list[Floats]) -> Floats:
            """Shaped (levels, variables)."""
            weights = np.hstack([part[-1] for part in parts]) if draws.weighted else None
            columns = (np.hstack([part[draws.columns[name]] for part in parts]) for name in names)
            return np.array([_quantiles(values, weights) for values in columns]).T

        x, (lowest, low, _, high, highest) = np.arange(len(names), dtype=float), quantiles(rows)
        whole = Span(-0.5, len(names) - 0.5)
        view = request.zooms.get((label, array or "value"), Zoom()).x or whole
        room, ink = width / view.width, request.theme.muted  # pixels for each variable
        marks: list[Mark] = [
            Whiskers(x, lowest, highest, ink, request.opacity, 1.2),
            Whiskers(x, low, high, ink, 0.3 * request.opacity, min(max(0.7 * room, 1.5), 26)),
        ]
        shifts = np.linspace(-1, 1, len(chains) + 2)[1:-1] * min(0.45, 14 / room)
        for chain, part, shift in zip(chains, rows, shifts, strict=True):
            size, whose = min(max(0.3 * room, 2.5), 5.5), f"chain {chain.number}"
            marks.append(Dots(x + shift, quantiles([part])[2], request.colour(chain), request.opacity, size, whose))
        y = Scale(array or "value", self.fit(array, extent(np.hstack([lowest, highest])), 0.06))
        return Chart(Scale(label, whole, names=_ticks(names, room)), y, marks)


def _ticks(names: list[str], room: float) -> tuple[tuple[float, str], ...]:
    labels = [_split(name)[1] for name in names]
    every = 1 + int((7 * max(map(len, labels)) + 10) / room)
    return tuple(enumerate(labels))[::every]


class IntervalsPanel(Panel):
    title = "Intervals"
    explanation = "Select one element of an array to compare them all, or three or more to compare just those."
    plotter = Intervals
    period, rest = 0.2, 10.0
