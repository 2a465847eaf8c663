"""What samplers learn during burn-in: the size of their steps, and the covariance of the target."""

import math

import numpy as np

from samplers.draws import Floats
from samplers.tape.graph import Graph
from samplers.tape.machine import Cell, Code, Matrix, Operation, Record, Vector
from samplers.tape.nodes import Nodes

DENSE = 100  # the most variables whose correlations are learnt
_SHORTEST_WINDOW = 25


class Gain(Record):
    flips: float  # how often the error has changed sign
    last_error: float


@Operation
def adapt(scale: Cell, error: float, gain: Gain, least_gain: float) -> None:
    """Kesten's (1958) rule: the gain falls only when the error changes sign, so a scale can cross 16 decades."""
    if error * gain.last_error < 0:
        gain.flips += 1
    gain.last_error = error
    scale.value = min(max(scale.value * math.exp(max(least_gain, 1 / (1 + gain.flips)) * error), 1e-100), 1e100)


class StepSizes:
    """Step sizes, each steered by an error that its sampler leaves in a slot: positive if the step should grow."""

    def __init__(self, graph: Graph, sizes: Nodes, errors: Nodes) -> None:
        self._graph, self.sizes, self._errors = graph, sizes, errors
        self._gains = graph.records(Gain, len(sizes))
        self.state = np.concatenate([sizes, self._gains, self._gains + 1])

    def code(self, least_gain: float = 0.0) -> Code:
        """One step of tuning for each. A `least_gain` keeps them agile while the chain is still finding the mass."""
        return adapt(self.sizes, self._errors, self._gains, self._graph.constants(least_gain))

    def restart(self, values: Floats) -> None:
        """Raise the gain again, as if the error had changed sign only twice."""
        values[self._gains] = 2


@Operation
def observe(x: Vector, count: Cell, mean: Vector, scatter: Matrix, deviation: Vector) -> None:
    """Welford's update of the lower triangle of a sum of squares, or of its diagonal if `scatter` has one column."""
    count.value += 1
    for i in range(len(x)):
        deviation[i] = x[i] - mean[i]
        mean[i] += deviation[i] / count.value
        if scatter.shape[1] == 1:
            scatter[i, 0] += deviation[i] * (x[i] - mean[i])
        else:
            for j in range(i + 1):
                scatter[i, j] += deviation[j] * (x[i] - mean[i])


class Covariance:
    """A `factor` F of the covariance FF' of the block `x`, refitted window by window. One column means a diagonal."""

    def __init__(self, graph: Graph, x: int) -> None:
        size = len(graph.elements(x))
        self._layout = (size, size if size <= DENSE else 1)
        self.factor = graph.block(np.eye(size) if self._layout[1] > 1 else np.ones((size, 1)))
        count, mean, scatter = graph.records(Cell), graph.block(np.zeros(size)), graph.block(np.zeros(self._layout))
        self.code = observe(x, count, mean, scatter, graph.block(np.zeros(size)))
        self._factor, self._count, self._scatter = graph.elements(self.factor), count[0], graph.elements(scatter)
        self._sums = np.concatenate([count, graph.elements(mean), self._scatter])
        self.state = np.concatenate([self._factor, self._sums])

    def matrix(self, values: Floats) -> Floats:
        factor = values[self._factor].reshape(self._layout)
        return factor if self._layout[1] > 1 else np.diag(factor[:, 0])

    def assume(self, values: Floats, sds: Floats) -> None:
        """Begin with independent variables that have these standard deviations."""
        values[self._factor] = (np.diag(sds) if self._layout[1] > 1 else sds).ravel()
        values[self._sums] = 0

    def refit(self, values: Floats, efficiency: float) -> bool:
        """Use the window that has just ended, if it says anything. `efficiency` is effective draws per iteration."""
        count, (size, columns) = values[self._count], self._layout
        scatter, factor = (values[slots].reshape(self._layout) for slots in (self._scatter, self._factor))
        values[self._sums] = 0
        effective = count * efficiency
        if effective < 3 or not np.isfinite(scatter).all():
            return False
        if columns == 1:
            ratios = scatter[:, 0] / factor[:, 0] ** 2
        else:  # in the old factor's coordinates, where the estimate is the identity if the factor was right
            rows = np.abs(factor).max(axis=1, keepdims=True)
            inverse = np.linalg.pinv(factor / rows) / rows.T
            whitened = inverse @ (scatter + np.tril(scatter, -1).T) @ inverse.T
            ratios, axes = np.linalg.eigh(whitened) if effective > 2 * size else (np.diag(whitened), np.eye(size))
            factor = factor @ axes
        if not ratios.max() > 0:
            return False
        noise = (size + 1 if columns > 1 and effective > 2 * size else 2) / effective
        sds = np.sqrt(_shrunk(np.maximum(ratios, 1e-6 * ratios.max()) / (count - 1), noise))
        values[self._factor] = (factor * (sds if columns > 1 else sds[:, None])).ravel()
        return True


def _shrunk(ratios: Floats, noise: float) -> Floats:
    """Pull the logarithms together by the share of their variance that sampling `noise` accounts for."""
    logs = np.log(ratios)
    kept = max(0.0, 1 - noise / max(logs.var(), 1e-300))
    return np.asarray(np.exp(logs.mean() + kept * (logs - logs.mean())))


def windows(first: int, last: int) -> list[int]:
    """The ends of windows that cover `first` to `last`, each longer than the one before."""
    ends = [last]
    while (span := ends[0] - first) > 2.5 * _SHORTEST_WINDOW:
        ends.insert(0, first + int(0.6 * span))
    return ends
