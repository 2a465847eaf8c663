"""NUTS on a block of coordinates, with its tuning. The sampler for formulas and the update for models both use it."""

import numpy as np

from samplers.draws import Floats
from samplers.markov.coordinates import Coordinates
from samplers.markov.hamiltonian import MAX_DEPTH, WORK_ROWS, Flight, no_u_turn
from samplers.markov.metric import fit_metric
from samplers.markov.tuning import Scales
from samplers.tape.flow import Flow, code_for
from samplers.tape.fusing import fuse
from samplers.tape.graph import Graph
from samplers.tape.history import History
from samplers.tape.machine import Table, Tape
from samplers.targets.bugs.roles import joined
from samplers.targets.expressions import expand_arrays
from samplers.targets.gradients import gradient

DIVERGENT = "divergent__"
_MOST_AXES = 40


class Flights:
    """`code` is one transition, and `learn` follows it while the metric is being learnt."""

    def __init__(self, graph: Graph, coordinates: Coordinates, aim: float, traced: bool = False) -> None:
        self._coordinates, size = coordinates, len(coordinates.u)
        most = min(size, _MOST_AXES) if 1 < size <= 600 else 0
        blocks = [graph.block(values) for values in (np.ones(size), np.zeros((most, size)), np.zeros(most))]
        self._scales, self._axes, self._stretches = map(graph.elements, blocks)
        self.flight = int(graph.records(Flight, step=0.1, aim=aim, deepest=MAX_DEPTH)[0])
        self.divergent = self.flight + Flight.offset("divergent")
        self.steps = Scales(
            graph, np.array([self.flight], np.int32), np.array([self.flight + Flight.offset("error")], np.int32)
        )
        stride = self.flight + Flight.offset("stride")
        self.path = History(graph, [*coordinates.x, stride], 2**MAX_DEPTH) if traced else None

        with coordinates.view() as root:
            effects = [site.x for site in coordinates.rescaled]
            slopes, *pulls = np.split(
                gradient(graph, root, coordinates.u, joined(effects)), np.cumsum([size, *map(len, effects)])
            )[:-1]
            precisions = [site.law.on(graph).parameters["precision"] for site in coordinates.rescaled]
            means = [expand_arrays(graph, "mean(g^2)", {"g": pull[None]}) for pull in pulls]
            means += [expand_arrays(graph, "mean(t)", {"t": precision[None]}) for precision in precisions]
            roots = joined([[root], slopes])
            Flow(graph, joined([roots, *means])).settle()
            fuse(graph, roots, whole=[root])
            before, during = coordinates.codes(roots)
            self._history = History(
                graph, joined([coordinates.u, slopes, *means]), int(np.clip(1.2e5 // size, 20, 200))
            )
            leap = Tape([during, *([code_for(graph, coordinates.x), self.path.code] if self.path else [])], root)
            transition = no_u_turn(
                coordinates.block, leap, Table(slopes), *blocks, graph.block(np.zeros((WORK_ROWS, size))), self.flight
            )
            self.code = [*coordinates.enter, before, transition, code_for(graph, coordinates.x)]
            self.learn = [code_for(graph, joined([slopes, *means])), self._history.code]
        self.leap_work = during.work + 200 + 8 * size
        metric = joined([self._scales, self._axes, self._stretches, self.flight + np.arange(Flight.size())])
        self.state = {
            "metric": metric,
            "step": self.steps.state,
            "window": self._history.state,
            "shares": coordinates.shares,
        }

    def windows(self, first: int, last: int) -> list[int]:
        """Short at first, since even a few draws give the scales."""
        ends, length = [first], 8.0
        while ends[-1] + 2.5 * length < last:
            ends.append(ends[-1] + int(length))
            length *= 1.5
        return [*ends[1:], last]

    def window(self, values: Floats) -> tuple[Floats, Floats]:
        """The draws since the last refit, and their gradients."""
        rows, size = self._history.rows(values), len(self._scales)
        rows = rows[np.isfinite(rows).all(axis=1)]
        return rows[:, :size], rows[:, size : 2 * size]

    def refit(self, values: Floats, progress: float) -> None:
        """Use the window that has just ended. `progress`, from 0 to 1, is how much of the learning is over."""
        rows, size, flight = self._history.rows(values), len(self._scales), Flight.at(values, self.flight)
        self._history.clear(values)
        flight.deepest = 6 if progress < 0.15 else MAX_DEPTH
        rows = rows[np.isfinite(rows).all(axis=1)]
        if len(rows) < 4:
            return
        scales, axes, stretches = fit_metric(rows[:, :size], rows[:, size : 2 * size], len(self._stretches))
        values[self._scales] = np.where(np.isnan(scales), values[self._scales], scales)
        values[self._axes[: axes.size]], values[self._stretches[: len(axes)]] = axes.ravel(), stretches
        flight.rank, flight.step = (
            len(axes),
            flight.step if np.isnan(scales).all() or progress > 0.2 else size**-0.25 / 2,
        )
        self.steps.restart(values)
        if progress < 0.3 and len(shares := self._coordinates.shares):
            pull, precision = rows[:, 2 * size :].mean(axis=0).reshape(2, -1)
            values[shares] = np.clip(precision / np.maximum(pull, 1e-300), 0, 1)  # the prior's share of the information
