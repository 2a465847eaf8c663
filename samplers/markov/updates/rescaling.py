"""Move each parameter of some normal effects while the standardised effects stay (Yu and Meng 2011).

A small variance holds its effects together, and they hold it small; this breaks the hold.
"""

import numpy as np

from samplers.markov.coordinates import Coordinates, random_effects
from samplers.markov.slicer import Slices, slice_step
from samplers.markov.updates.update import Joint, Update
from samplers.tape.blankets import Blankets
from samplers.tape.flow import Flow, ancestors, code_for
from samplers.tape.fusing import fuse
from samplers.tape.nodes import Nodes, joined

_MOST_PARAMETERS = 20


def rescaling(joint: Joint, in_blocks: Nodes) -> Update | None:
    """Means that are `in_blocks` are left out, since they are drawn with their effects already."""
    graph, target = joint.graph, joint.target
    if not (sites := random_effects(target)):
        return None
    effects = joined(site.x for site in sites)
    parents = ancestors(graph, joined(nodes for site in sites for nodes in site.law.on(graph).parameters.values()))
    movable = np.intersect1d(joint.model.singles, target.unknowns[~target.whole])
    parameters = np.setdiff1d(np.intersect1d(parents, movable), joined([effects, in_blocks]))
    if not 0 < len(parameters) <= _MOST_PARAMETERS:
        return None
    coordinates = Coordinates(graph, target, joined([parameters, effects]), sites, tunable=False)
    slices, u = Slices(graph, len(parameters)), coordinates.u[: len(parameters)]
    with coordinates.reparameterised() as root:
        if (Flow(graph, coordinates.x).levels < 0).any():  # ordered means that limit each other have no coordinates
            return None
        fuse(graph, [root])
        steps = slice_step(u, Blankets(graph, root).tapes(u), 0, slices.records)
        code = [*coordinates.enter, code_for(graph, [root]), steps, code_for(graph, coordinates.x)]
    why = "a variance and its effects hold each other in place, so they also move together"
    return Update("rescaling", why, coordinates.x, code, widths=slices.widths)
