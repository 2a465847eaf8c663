"""NUTS on a block of coordinates, with its tuning. The sampler for formulas and the update for models both use it."""

import numpy as np

from samplers.draws import Floats
from samplers.markov.coordinates import Coordinates
from samplers.markov.hamiltonian import MAX_DEPTH, WORK_ROWS, Trajectory, no_u_turn
from samplers.markov.metric import fit_metric
from samplers.markov.tuning import StepSizes
from samplers.tape.flow import Flow, code_for
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.tape.history import History
from samplers.tape.machine import Table, Tape
from samplers.tape.nodes import Nodes, joined
from samplers.targets.expressions import expand_arrays
from samplers.targets.gradients import gradient

DIVERGENT = "divergent__"
_MOST_AXES = 40
_MOST_FOR_AXES = 600  # coordinates; beyond, the metric is diagonal


class NutsBlock:
    """`code` is one transition, and `learn` follows it while the metric is being learnt.

    `aim` is the acceptance to tune for. If it is `traced`, `path` holds the points of the last trajectory.
    """

    def __init__(self, graph: Graph, coordinates: Coordinates, aim: float, traced: bool = False) -> None:
        self.coordinates, size = coordinates, len(coordinates.u)
        most = min(size, _MOST_AXES) if 1 < size <= _MOST_FOR_AXES else 0
        metric = [graph.block(values) for values in (np.ones(size), np.zeros((most, size)), np.zeros(most))]
        self._scales, self._axes, self._stretches = map(graph.elements, metric)
        self.trajectory = int(graph.records(Trajectory, step=0.1, aim=aim, deepest=MAX_DEPTH)[0])
        step, error, signed_step, self.divergent = (
            self.trajectory + Trajectory.offset(field) for field in ("step", "error", "signed_step", "divergent")
        )
        self.step_size = StepSizes(graph, joined([step]), joined([error]))
        self.path = History(graph, [*coordinates.x, signed_step], 2**MAX_DEPTH) if traced else None

        with coordinates.reparameterised() as root:
            slopes, information = _gradients(graph, coordinates, root)
            fixed, moving = coordinates.codes(joined([root, slopes]))
            place, work = code_for(graph, coordinates.x), graph.block(np.zeros((WORK_ROWS, size)))
            leapfrog = Tape([moving, *([place, self.path.code] if self.path else [])], root)
            transition = no_u_turn(coordinates.block, leapfrog, Table(slopes), *metric, work, self.trajectory)
            remembered = joined([coordinates.u, slopes, information])
            self._history = History(graph, remembered, int(np.clip(120_000 // size, 20, 200)))
            self.code = [*coordinates.enter, fixed, transition, place]
            self.learn = [code_for(graph, remembered), self._history.code]
        self.leapfrog_work = moving.work + 200 + 8 * size
        self.state = {
            "metric": joined([self._scales, self._axes, self._stretches, Trajectory.slots(self.trajectory)]),
            "step": self.step_size.state,
            "window": self._history.state,
            "shares": coordinates.non_centring,
        }

    def windows(self, first: int, last: int) -> list[int]:
        """Short at first, since even a few draws give the scales."""
        ends, length = [first], 8.0
        while ends[-1] + 2.5 * length < last:
            ends.append(ends[-1] + int(length))
            length *= 1.5
        return [*ends[1:], last]

    def window(self, values: Floats) -> list[Floats]:
        """Since the last refit: the draws, their gradients, and the information on the effects."""
        rows, size = self._history.rows(values), len(self._scales)
        return np.split(rows[np.isfinite(rows).all(axis=1)], [size, 2 * size], axis=1)

    def refit(self, values: Floats, progress: float) -> None:
        """Use the window that has just ended. `progress`, from 0 to 1, is how much of the learning is over."""
        (draws, gradients, information), trajectory = self.window(values), Trajectory.at(values, self.trajectory)
        self._history.clear(values)
        trajectory.deepest = 6 if progress < 0.15 else MAX_DEPTH  # long paths are wasted while the scales are far off
        if len(draws) < 4:
            return
        scales, axes, stretches = fit_metric(draws, gradients, len(self._stretches))
        values[self._scales] = np.where(np.isnan(scales), values[self._scales], scales)
        values[self._axes[: axes.size]], values[self._stretches[: len(axes)]] = axes.ravel(), stretches
        trajectory.rank = len(axes)
        if progress < 0.2 and not np.isnan(scales).all():
            trajectory.step = len(scales) ** -0.25 / 2
        self.step_size.restart(values)
        if progress < 0.3 and information.size:
            whole, prior = information.mean(axis=0).reshape(-1, 2).T
            values[self.coordinates.non_centring] = np.clip(prior / np.maximum(whole, 1e-300), 0, 1)


def _gradients(graph: Graph, coordinates: Coordinates, root: int) -> tuple[Nodes, Nodes]:
    """The gradient; and for each site of effects, their mean squared slope and their mean prior precision.

    The first of those two is on average all the information on an effect, and the second is the prior's share of it.
    The larger that share, the more the effects should be standardised.
    """
    groups = [coordinates.u, *(site.x for site in coordinates.rescaled)]
    slopes, *effect_slopes = np.split(gradient(graph, root, joined(groups)), np.cumsum([*map(len, groups)])[:-1])
    information = joined(
        expand_arrays(graph, "c(mean(g^2), mean(t))", {"g": slope[None], "t": site.law.parameters["precision"][None]})
        for site, slope in zip(coordinates.rescaled, effect_slopes, strict=True)
    )
    Flow(graph, joined([root, slopes, information])).settle()
    fuse(graph, joined([root, slopes]), whole=[root])
    return slopes, information
