"""A picture as frozen data, in the units of its axes. It is made off the GUI thread, and painted on it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from samplers.draws import Floats
from workbench.plots.spans import Span

PINNED_OPACITY = 0.4


@dataclass(frozen=True, eq=False)
class Line:
    """Points that are not finite are passed over. If it has a `name`, the read-out snaps to it."""

    x: Floats
    y: Floats
    colour: str
    opacity: float = 1.0
    width: float = 1.0
    name: str = ""
    smooth: bool = False  # a wide pen looks best, but on a zigzag it is a hundred times slower than hairlines
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    low: Floats
    high: Floats
    colour: str
    opacity: float


@dataclass(frozen=True, eq=False)
class Dots:
    x: Floats
    y: Floats
    colour: str
    opacity: float = 1.0
    size: float | Floats = 4.0  # in pixels
    name: str = ""
    shape: Literal["dot", "head", "cross"] = "dot"  # a head has a rim, which lifts it off what lies beneath


@dataclass(frozen=True, eq=False)
class Bars:
    x: Floats  # the middles
    y: Floats  # the tops
    width: float
    colour: str
    opacity: float = 1.0
    base: float = 0.0
    name: str = ""


@dataclass(frozen=True, eq=False)
class Whiskers:
    x: Floats
    low: Floats
    high: Floats
    colour: str
    opacity: float
    width: float  # in pixels


@dataclass(frozen=True, eq=False)
class Raster:
    pixels: NDArray[np.uint32]  # ARGB, shaped (y, x), lowest y first
    x: Span
    y: Span


@dataclass(frozen=True, eq=False)
class Region:
    rings: list[Floats]  # closed outlines, each shaped (points, 2); one inside another is a hole
    colour: str
    opacity: float


@dataclass(frozen=True)
class Rule:
    """A dashed level to judge by."""

    y: float
    colour: str


@dataclass(frozen=True)
class Shade:
    """A stretch of the x axis, over the whole height."""

    x: Span
    colour: str
    opacity: float


@dataclass(frozen=True)
class Arrow:
    start: tuple[float, float]
    end: tuple[float, float]
    colour: str
    refused: bool = False  # it is dashed, and ends in a cross


@dataclass(frozen=True, eq=False)
class Profile:
    """A curve that stands on the straight line through its points."""

    x: Floats
    y: Floats
    heights: Floats  # from 0 to 1
    colour: str
    level: float | None = None  # a height to rule across it


@dataclass(frozen=True, eq=False)
class Label:
    x: float
    y: float
    text: str
    colour: str
    corner: tuple[int, int] = 1, -1  # where it would rather lie, as signs of pixels: this is right and above


@dataclass(frozen=True, eq=False)
class Labels:
    """They are painted together, so that they can keep out of one another's way."""

    each: tuple[Label, ...]


Mark = Line | Band | Dots | Bars | Whiskers | Raster | Region | Rule | Shade | Arrow | Profile | Labels


@dataclass(frozen=True)
class Scale:
    label: str
    span: Span  # what is shown unless the user has zoomed
    whole: bool = False  # ticks and read-outs are whole numbers
    names: tuple[tuple[float, str], ...] = ()  # words to show in place of numbers


@dataclass(frozen=True, eq=False)
class Chart:
    x: Scale
    y: Scale
    marks: list[Mark]
    backdrop: tuple[Mark, ...] = ()  # beneath the marks; painted again only when it differs
    message: str = ""  # in the middle, when there is nothing to draw

    @property
    def key(self) -> tuple[str, str]:
        """Charts with the same key show the same thing, and so keep the user's zoom."""
        return self.x.label, self.y.label


@dataclass(frozen=True)
class Key:
    """One entry of the legend."""

    symbol: Literal["line", "wide", "dashes", "band", "dot", "ring", "cross", "none"]
    text: str
    colour: str = ""  # that of the text, if empty


@dataclass(frozen=True, eq=False)
class Figure:
    charts: tuple[Chart, ...] = ()
    columns: int = 1
    linked: bool = False  # the charts are rows over one x axis
    legend: tuple[Key, ...] = ()  # the most needed first: those that don't fit are left out
    message: str = ""  # in place of charts
    crops_burn_in: bool = False  # the axes fit the kept draws, and some of the burn-in lies beyond them
    pending: bool = False  # asking again will give a better one
