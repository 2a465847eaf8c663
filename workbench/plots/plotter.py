"""The half of a panel that runs off the GUI thread: from a scene to a figure."""

import time
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samplers.diagnostics.curves import EXACT_DRAWS
from samplers.draws import Chain, Draws, Floats
from workbench.plots import layout
from workbench.plots.figure import PINNED_OPACITY, Chart, Figure, Key, Line, Mark, Scale, Shade
from workbench.plots.spans import UNIT, Span, Steady, round_up
from workbench.scene import Scene
from workbench.theme import Theme, blend

DIVERGENT = "divergent__"
_SETTLING = 0.5  # seconds after a restart in which axes don't shrink
_ENOUGH_TO_FIT = 100  # rows


class Zoom(NamedTuple):
    """The ranges that the user has chosen."""

    x: Span | None = None
    y: Span | None = None


@dataclass(frozen=True, eq=False)
class Request:
    scene: Scene
    theme: Theme
    size: tuple[int, int]
    zooms: Mapping[tuple[str, str], Zoom] = field(default_factory=dict)  # by `Chart.key`
    final: bool = False  # wait for everything; the figure is for export

    @property
    def names(self) -> tuple[str, ...]:
        return self.scene.plotted

    @cached_property
    def chains(self) -> list[Chain]:
        """In the order in which to paint them."""
        return sorted(self.scene.draws.chains, key=self.stands_out)

    @cached_property
    def has_kept(self) -> bool:
        return any(map(len, self.scene.kept.chains))

    @property
    def counted_draws(self) -> Draws:
        """The kept draws. Until there are any, the burn-in stands in for them, with a `caveat` and less `opacity`."""
        return self.scene.kept if self.has_kept else self.scene.draws

    @cached_property
    def counted(self) -> list[Chain]:
        return sorted(self.counted_draws.chains, key=self.stands_out)

    @property
    def caveat(self) -> list[Key]:
        return [] if self.has_kept or not self.has_rows else [Key("none", "burn-in only")]

    @property
    def estimated(self) -> list[Key]:
        """Says so when `diagnostics.evolution` reads only some of the draws, and so may differ from the table."""
        return [Key("none", "estimated")] * (sum(map(len, self.counted)) > EXACT_DRAWS)

    def left_out(self, shown: int) -> list[Key]:
        """Says so when there is no room for all that the user has selected. Up to three may be there unasked."""
        selected = len(self.scene.selected)
        return [Key("none", f"{shown} of {selected:,} selected")] * (selected > max(shown, 3))

    @property
    def opacity(self) -> float:
        return 1.0 if self.has_kept else 0.6

    @property
    def paleness(self) -> float:
        """The opacity of the burn-in. While there is nothing else to look at, it is only a little pale."""
        return 0.4 if self.has_kept else 0.85

    @property
    def has_rows(self) -> bool:
        return any(map(len, self.chains))

    @property
    def running(self) -> bool:
        """Whether more draws are to come."""
        return self.last + max(chain.step for chain in self.chains) <= (self.scene.planned or -np.inf)

    @cached_property
    def last(self) -> int:
        """The latest iteration so far."""
        return max((chain.iteration(len(chain) - 1) for chain in self.chains), default=0)

    def stands_out(self, chain: Chain) -> bool:
        highlight = self.scene.highlight
        return highlight is None or not highlight.chains or chain.number in highlight.chains

    def colour(self, chain: Chain) -> str:
        colour = self.theme.chain_colour(chain.number)
        return colour if self.stands_out(chain) else blend(self.theme.base, colour, 0.22)

    def highlighted(self, name: str) -> Span | None:
        """The iterations of this variable that a finding points at."""
        highlight = self.scene.highlight
        if highlight and highlight.iterations and name in (highlight.variables or (name,)):
            return Span(*highlight.iterations)
        return None

    def shades(self, name: str) -> list[Mark]:
        stretch = self.highlighted(name)
        return [Shade(stretch, self.theme.warning, 0.13)] if stretch else []

    def pinned(self, name: str) -> Draws | None:
        """The pinned run, if it has this variable."""
        pinned = self.scene.pinned
        return pinned if pinned and name in pinned.columns else None

    def pinned_line(self, x: Floats, y: Floats) -> Line:
        return Line(x, y, self.theme.text, PINNED_OPACITY, 4, "pinned run", smooth=True)

    @property
    def pinned_key(self) -> list[Key]:
        return [Key("wide", "pinned", self.theme.text)] * any(map(self.pinned, self.names))

    def thinned(self, chain: Chain) -> tuple[Chain, int]:
        """The kept rows, led by burn-in rows at the same spacing; and how many of those there are."""
        first, thin = chain.first_kept(self.scene.burn_in), self.scene.thin
        phase = first % thin
        rows = Chain(
            chain.number,
            chain.values[:, phase::thin],
            first=chain.iteration(phase),
            step=chain.step * thin,
            lineage=(chain.lineage, phase, thin),
        )
        return rows, min(first // thin, len(rows))

    def first_fitted(self, rows: Chain, burnt: int) -> int:
        """The first of the `thinned` rows that axes make room for. A run's first few kept draws are too few."""
        if self.scene.fit_burn_in or not self.has_kept:
            return 0
        return min(burnt, max(0, len(rows) - _ENOUGH_TO_FIT)) if self.running else burnt

    def starts(self, name: str) -> Floats:
        starts = [chain.sampling.start for chain in self.chains if chain.sampling]
        return np.array([start[name] for start in starts if name in start], float)

    def finite(self, chain: Chain, name: str, most: int) -> Floats:
        """The finite values among the chain's last `most` rows."""
        values: Floats = chain.values[self.scene.draws.columns[name], -most:]
        finite = np.isfinite(values)
        return values if finite.all() else values[finite]

    def blank(self, x: str, y: str, why: str) -> Chart:
        x_scale, y_scale = (Scale(label, UNIT, names=((0, ""),)) for label in (x, y))
        return Chart(x_scale, y_scale, [], message=why if self.has_rows else "No draws yet")

    def iterations(self) -> Scale:
        first = min((chain.first - chain.step for chain in self.chains), default=0)
        first = 0 if -max(chain.step for chain in self.chains) <= first < 0 else first
        if self.scene.planned:
            end = min(first + round_up(max(self.last - first, 50)), self.scene.planned)
        else:  # a file, which may or may not grow
            end = first + round_up(max(self.last - first, 10), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8))
        return Scale("iteration", Span(first, max(end, self.last, first + 1)), whole=True)


class Plotter:
    """It may keep what it has worked out: one thread at a time calls it. It holds no Qt object."""

    def __init__(self) -> None:
        self.settling = False
        self._ranges: defaultdict[Hashable, Steady] = defaultdict(Steady)
        self._lineages: set[object] = set()
        self._restarted = -np.inf
        self._drawn: tuple[object, Figure] = None, Figure()

    def figure(self, request: Request) -> Figure:
        self.settling = False
        if not request.chains:
            return self._without_chains(request)
        if not request.names:
            return Figure(message="Select a variable in the table")
        lineages = {chain.lineage for chain in request.chains}
        if self._lineages and not lineages & self._lineages:
            self._restarted = time.monotonic()
        self._lineages = lineages
        self.settling = not request.final and time.monotonic() < self._restarted + _SETTLING
        with np.errstate(all="ignore"):  # draws may be anything, and what is not finite is not painted
            figure = self.draw(request)
        self._drawn = (request.names, request.scene.truth, request.theme), figure
        return figure

    def _without_chains(self, request: Request) -> Figure:
        """The axes stay, so that a click can start the first chain."""
        subject, figure = self._drawn
        if not request.scene.can_start or subject != (request.names, request.scene.truth, request.theme):
            return Figure(message="No chains to show")
        charts = tuple(replace(chart, marks=[]) for chart in figure.charts)
        return Figure(charts, figure.columns, legend=(Key("none", "no chains"),))

    def draw(self, request: Request) -> Figure:
        raise NotImplementedError

    def fit(self, key: Hashable, needed: Span | None, margin: float = 0.1) -> Span:
        """A steady range for the axis that `key` names."""
        return self._ranges[key].fit(needed, margin, hold=self.settling)

    def forget(self) -> None:
        """Let go of any draws that it holds."""

    def close(self) -> None:
        """End any thread of its own."""


class EachVariable(Plotter):
    """One chart for each selected variable, as far as there is room."""

    def draw(self, request: Request) -> Figure:
        count, columns = layout.grid(request.size, len(request.names))
        width = layout.areas(request.size, count, columns)[0].width
        charts = tuple(self.chart(request, name, width) for name in request.names[:count])
        return Figure(charts, columns, legend=(*request.left_out(count), *self.legend(request)))

    def chart(self, request: Request, name: str, width: int) -> Chart:
        raise NotImplementedError

    def legend(self, request: Request) -> list[Key]:
        raise NotImplementedError
