"""A sampler's step as marks: on the scatter, or on a chart of its own that takes the scatter's place."""

from collections import deque

import numpy as np

from samplers import steps
from samplers.draws import Floats
from workbench.plots.figure import (
    Arrow,
    Band,
    Chart,
    Dots,
    Figure,
    Key,
    Label,
    Labels,
    Line,
    Mark,
    Profile,
    Region,
    Scale,
)
from workbench.plots.plotter import Request, Zoom
from workbench.plots.spans import UNIT, Span, Steady, extent, union
from workbench.scene import Followed
from workbench.theme import Theme, blend

_REMEMBERED = 25  # steps for which the axes keep room, so that they don't jump with each one
_CURVE = 400  # points


def step_marks(followed: Followed, theme: Theme) -> list[Mark]:
    """Shapes lie beneath the moves, and the labels above all."""
    own = theme.chain_colour(followed.number)
    colours = {"kept": own, "rejected": theme.error, "guide": blend(theme.muted, theme.text, 0.5)}
    ordered = sorted((each for each in followed.step.marks if len(each.x)), key=lambda each: each.shape == "arrow")
    marks: list[Mark] = []
    for each in ordered:
        colour = own if each.shape in ("profile", "region") else colours[each.role]
        if each.shape == "arrow" and each.role != "rejected":  # it must stand out from the chain's own draws
            colour = blend(colour, theme.text, 0.45)
        marks += _marks(each, colour)
    labels = {each.label: _label(each, theme.text) for each in ordered if each.label and each.shape != "points"}
    return [*marks, Labels(tuple(labels.values()))]


def _marks(mark: steps.Mark, colour: str) -> list[Mark]:
    x, y, refused = mark.x, mark.y, mark.role == "rejected"
    match mark.shape:
        case "arrow":
            return [Dots(x[:1], y[:1], colour, size=7), Arrow((x[0], y[0]), (x[-1], y[-1]), colour, refused)]
        case "line":
            return [Line(x, y, colour, 0.85, 1.7, smooth=True)]
        case "region":
            outline = Line(np.append(x, x[0]), np.append(y, y[0]), colour, 0.9, 1.4, smooth=True)
            return [Region([np.column_stack([x, y])], colour, 0.14), outline]
        case "profile":
            return [_profile(mark, colour)]
    if len(x) == 1 and mark.sizes is not None:  # the latest
        return [Dots(x, y, colour, size=14, shape="head")]
    if mark.role == "guide" and mark.sizes is not None:
        return [Dots(x, y, colour, 0.75, 6 + 9 * np.sqrt(mark.sizes), shape="head")]
    sizes = 5.5 if mark.sizes is None else np.maximum(13 * np.sqrt(mark.sizes), 2)
    opacity = 0.55 if refused else 0.75 if mark.sizes is None and mark.role == "kept" else 0.4
    return [Dots(x, y, colour, opacity, sizes, shape="cross" if refused else "dot")]


def _profile(mark: steps.Mark, colour: str) -> Profile:
    """Without its flat ends, unless they are part of a slice's interval."""
    assert mark.sizes is not None
    raised = np.flatnonzero(mark.sizes > 0.002)
    part = slice(max(raised[0] - 1, 0), raised[-1] + 2) if len(raised) and mark.level is None else slice(None)
    return Profile(mark.x[part], mark.y[part], mark.sizes[part], colour, mark.level)


def _label(mark: steps.Mark, colour: str) -> Label:
    """At the mark's far end. Two profiles that cross have theirs on their own flanks, away from each other."""
    x, y, corner = mark.x, mark.y, (1, -1)
    if mark.shape == "profile" and mark.sizes is not None:
        raised = np.flatnonzero(mark.sizes >= 0.1 * mark.sizes.max())
        at, corner = (raised[0], (1, 1) if np.ptp(y) else (-1, -1)) if y.any() else (raised[-1], corner)
    else:
        at = np.argmax(x / (np.ptp(x) or 1) + y / (np.ptp(y) or 1)) if mark.shape == "region" else -1
    return Label(x[at], y[at], mark.label, colour, corner)


def step_keys(followed: Followed, theme: Theme) -> list[Key]:
    own, marks = theme.chain_colour(followed.number), followed.step.marks
    points = [mark for mark in marks if mark.shape == "points"]
    if any(mark.role == "rejected" for mark in points):
        return [Key("dot", "kept", own), Key("cross", "thrown away", theme.error)]
    weighted = any(mark.role == "kept" and mark.sizes is not None and len(mark.x) > 1 for mark in points)
    keys = [Key("dot", f"chain {followed.number}{', by weight' * weighted}", own)]
    keys += [Key("dot", mark.label, theme.text) for mark in points if mark.label]
    keys += [Key("dashes", "level", own)] * any(mark.level is not None for mark in marks)
    return keys + [Key("cross", "rejected", theme.error)] * any(mark.role == "rejected" for mark in marks)


class Reach:
    """How far the last few steps went."""

    def __init__(self) -> None:
        self._steps: deque[Followed] = deque(maxlen=_REMEMBERED)
        self._subject: object = None

    def spans(self, followed: Followed) -> tuple[Span | None, Span | None]:
        subject = followed.shown, followed.lineage
        if subject != self._subject:
            self._subject = subject
            self._steps.clear()
        if followed not in self._steps:
            self._steps.append(followed)
        marks = [mark for each in self._steps for mark in each.step.marks]
        return union(extent(_bulk(mark, mark.x)) for mark in marks), union(
            extent(_bulk(mark, mark.y)) for mark in marks
        )


def _bulk(mark: steps.Mark, values: Floats) -> Floats:
    return values[mark.sizes > 0.3] if mark.shape == "profile" and mark.sizes is not None else values


def within(span: Span | None, limit: Span) -> Span | None:
    return span and Span(*np.clip(span, *limit))


class Planes:
    """Draws the steps that bring a plane of their own."""

    def __init__(self) -> None:
        self._axes = Steady(), Steady()
        self._kind: object = None

    def figure(self, request: Request, followed: Followed, reach: tuple[Span | None, Span | None]) -> Figure:
        plane, theme = followed.step.plane, request.theme
        assert plane
        if (kind := (plane.x_label, plane.y_label, plane.x_range, plane.y_range)) != self._kind:
            self._axes, self._kind = (Steady(), Steady()), kind
        across, up = reach
        if plane.x_range:
            home = Span(*plane.x_range)
            across = union([home, within(across, home.padded(0.25)) if request.scene.draws.independent else across])
        x = Scale(plane.x_label, self._axes[0].fit(across or UNIT, 0.02))
        view = request.zooms.get((plane.x_label, plane.y_label), Zoom()).x or x.span
        grid = np.union1d(view.centres(_CURVE), Span(*plane.x_range or view).centres(_CURVE))
        curves = {name: curve(grid) for name, curve in plane.curves.items()}
        up = Span(*plane.y_range) if plane.y_range else union([up, *map(extent, curves.values())])
        y = Scale(plane.y_label, self._axes[1].fit(up or UNIT, 0.04))
        marks: list[Mark] = []
        legend = step_keys(followed, theme)
        for position, (name, heights) in enumerate(curves.items()):
            colour = theme.warning if position else theme.muted
            marks += [] if position else [Band(grid, 0 * heights, heights, colour, 0.12)]
            marks.append(Line(grid, heights, colour, width=2, name=name, smooth=True))
            legend.insert(position, Key("line", name, colour))
        return Figure((Chart(x, y, marks + step_marks(followed, theme)),), legend=tuple(legend))
