"""Where scouts found mass that the chains have missed."""

import numpy as np

from samplers.draws import MissedMode
from workbench.plots.figure import Dots, Label, Labels, Mark
from workbench.plots.plotter import Request
from workbench.plots.spans import Span, extent


def _modes(request: Request, *names: str) -> list[MissedMode]:
    return [mode for mode in request.scene.draws.missed or () if all(name in mode.at for name in names)]


def missed_extent(request: Request, name: str) -> Span | None:
    return extent(np.array([mode.at[name] for mode in _modes(request, name)]))


def missed_points(request: Request) -> list[Mark]:
    """For the scatter."""
    x, y = request.names[0], request.names[:2][-1]
    return _flags(request, [(mode.at[x], mode.at[y], mode.share) for mode in _modes(request, x, y)])


def missed_along(request: Request, name: str, height: float) -> list[Mark]:
    """For a chart that has the variable across."""
    return _flags(request, [(mode.at[name], height, mode.share) for mode in _modes(request, name)])


def _flags(request: Request, places: list[tuple[float, float, float]]) -> list[Mark]:
    if not places:
        return []
    (x, y, _), colour = np.array(places).T, request.theme.error
    labels = tuple(Label(across, up, f"missed: about {share:.0%}", colour) for across, up, share in places)
    return [Dots(x, y, colour, 0.2, 30), Dots(x, y, colour, size=11, name="missed mode", shape="head"), Labels(labels)]
