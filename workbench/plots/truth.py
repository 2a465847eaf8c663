"""The target's own contours and marginal curves. They are worked out on a thread apart, so that draws never wait."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from samplers.draws import Draws, Floats
from workbench.background import Background
from workbench.plots.plotter import Request
from workbench.plots.spans import Span
from workbench.plots.survey import sample
from workbench.scene import Truth

MASSES = (0.99, 0.9, 0.7, 0.4, 0.1)  # what the contours enclose
_COARSE, _FINE, _CROWDED, _CURVE = 48, 120, 50, 400  # cells along an axis
_LINGER = 0.7  # seconds for which another target's answer may stand in

Answer = TypeVar("Answer")
Density = Callable[[list[Floats]], Floats | None]  # from one grid for each axis to a density over all of them


@dataclass(frozen=True, eq=False)
class Contours:
    levels: list[list[Floats]]  # the rings of each level, the outermost first
    home: list[Span] | None  # where nearly all the mass lies, if that could be found


class Curve(NamedTuple):
    x: Floats
    y: Floats
    home: Span | None


class TruthWorker(Generic[Answer]):
    """Gives the last answer until the next is ready, so that the truth doesn't blink while a slider is dragged."""

    def __init__(self, work: Callable[..., Answer | None]) -> None:
        self._work = work
        self._worker: Background[tuple[Hashable, tuple[object, ...], Answer | None]] = Background("plot truth")
        self._known: dict[Hashable, tuple[tuple[object, ...], Answer | None]] = {}
        self._truths: list[tuple[Truth, float]] = []  # the recent ones, and when each began
        self._waiting: set[Hashable] = set()

    def pending(self) -> bool:
        """Whether any answer since the last call of this was out of date."""
        waiting, self._waiting = self._waiting, set()
        if not waiting:
            del self._truths[:-1]  # they would keep their models alive
            recent = [truth for truth, _ in self._truths]
            self._known = {names: known for names, known in self._known.items() if known[0][0] in recent}
        return bool(waiting)

    def ask(self, request: Request, names: Hashable, *where: object) -> Answer | None:
        truth = request.scene.truth
        if truth is None:
            return None
        draws = request.counted_draws
        question = truth, where, sum(map(len, draws.chains)).bit_length() // 3  # again at eight times the draws
        self._collect(request.final)
        if self._known.get(names, (None,))[0] != question:
            self._waiting.add(names)
            if not self._worker.busy:
                work = partial(self._work, truth, draws, names, *where)
                self._worker.submit(lambda: (names, question, _quietly(work)))
                self._collect(request.final)
        (about, *_), answer = self._known.get(names, ((None,), None))
        return answer if about in self._recent(truth) else None

    def _recent(self, truth: Truth) -> list[Truth]:
        """This one, and those that gave way only a moment ago."""
        now, truths = time.monotonic(), self._truths
        if not truths or truths[-1][0] != truth:
            truths.append((truth, now))
        while len(truths) > 1 and truths[1][1] + _LINGER <= now:
            del truths[0]
        return [each for each, _ in truths]

    def _collect(self, wait: bool) -> None:
        if found := self._worker.take(wait):
            self._known[found[0]] = found[1:]

    def close(self) -> None:
        self._worker.close()


def _quietly(work: Callable[[], Answer]) -> Answer:
    with np.errstate(all="ignore"):
        return work()


def contours(truth: Truth, draws: Draws, names: tuple[str, str], x: Span, y: Span) -> Contours | None:
    from contourpy import contour_generator

    def density(grids: list[Floats]) -> Floats | None:
        logs = truth.joint(*names, grids[0], grids[1], draws)
        if logs is None or not np.isfinite(logs).any():
            return None
        return np.where(np.isfinite(logs), np.exp(logs - logs[np.isfinite(logs)].max()), 0)

    window, home = _locate(density, [x, y], _COARSE)
    grids = [_grid(span, draws, name) for span, name in zip(window, names, strict=True)]
    if min(map(len, grids)) < 2 or (values := density(grids)) is None:
        return None
    generator = contour_generator(grids[0], grids[1], values.T, fill_type="OuterOffset")
    areas, levels = np.outer(*map(np.gradient, grids)), []
    for level in sorted({_level(values, mass, areas) for mass in MASSES}):
        pieces = zip(*generator.filled(level * (1 - 1e-9), 2.0), strict=True)
        levels.append([ring for points, offsets in pieces for ring in np.split(points, offsets[1:-1])])
    return Contours(levels, home)


def _grid(span: Span, draws: Draws, name: str) -> Floats:
    """Even, with more lines where the draws crowd, so that a narrow neck is resolved too."""
    seen = np.sort(np.hstack([sample(values, 256) for values in draws.series(name)]))
    seen = seen[(span.low < seen) & (seen < span.high)]
    return np.union1d(span.centres(_FINE), seen[:: 1 + len(seen) // _CROWDED])


def marginal(truth: Truth, draws: Draws, name: str, seen: Span, whole: bool) -> Curve | None:
    def density(grids: list[Floats]) -> Floats | None:
        values = truth.marginal(name, grids[0], draws)
        return None if values is None else np.where(np.isfinite(values), values, 0)

    if whole:
        grid = np.unique(np.rint(seen.padded(0.5).centres(_CURVE)))
        home = None
    else:
        (window,), home = _locate(density, [seen], 2 * _COARSE)
        grid = np.union1d(window.centres(_CURVE // 2), seen.padded(0.2).centres(_CURVE // 2))
    values = density([grid])
    return None if values is None else Curve(grid, values, home[0] if home else None)


def _locate(density: Density, spans: list[Span], cells: int) -> tuple[list[Span], list[Span] | None]:
    """Search outwards or inwards from `spans` for a window on the density, and for where its mass lies."""
    window = [span.padded(1.0) for span in spans]
    for _ in range(5):
        values = density([span.centres(cells) for span in window])
        if values is None or not values.any():
            break
        box = _box(values, window, 0.995)
        cut = [not span.padded(-0.5 / cells).covers(part) for span, part in zip(window, box, strict=True)]
        if any(cut):
            window = [span.padded(1.0) if is_cut else span for span, is_cut in zip(window, cut, strict=True)]
        elif all(part.width > span.width / 8 for span, part in zip(window, box, strict=True)):
            return [part.padded(0.15) for part in box], box
        else:
            window = [part.padded(0.7) for part in box]
    return [span.padded(0.5) for span in spans], None


def _level(values: Floats, mass: float, areas: Floats | float = 1.0) -> float:
    """The density above which `mass` of the grid's total lies."""
    order = np.argsort(values, axis=None)[::-1]
    running = np.cumsum((values * areas).flat[order])
    return float(values.flat[order[np.searchsorted(running, mass * running[-1])]])


def _box(values: Floats, window: list[Span], mass: float) -> list[Span]:
    inside = np.nonzero(values >= _level(values, mass))
    return [
        Span(span.at(float(cells.min() / size)), span.at(float((cells.max() + 1) / size)))
        for span, cells, size in zip(window, inside, values.shape, strict=True)
    ]
