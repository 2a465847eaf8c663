"""Discrete unknowns that share no term, such as a mixture's labels or the sites of an occupancy model.

Their terms are spelt out for each value. That draws them all in one pass, and lets block updates sum them out, which
ends the slow shuffle between the labels and the parameters that they hold in place.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from samplers.distributions.categorical import draw_index
from samplers.markov.updates.update import Joint, Update
from samplers.tape.calling import helper
from samplers.tape.graph import LINEAR, VARIABLE, ZERO, Nodes
from samplers.tape.machine import Cell, Vector, costing
from samplers.tape.substituting import substituted
from samplers.targets.bugs.roles import joined
from samplers.targets.expressions import expand_arrays

_FEWEST = 4  # with fewer, tapes of their own do as well
_MOST_NODES = 3_000_000  # in all the copies of a group


@helper
def draw_from_logs(generator: Generator, logs: Vector, weights: Vector, count: int) -> int:
    """A position among the first `count`, or -1 if none is possible. `weights` is worked in, and may be `logs`."""
    top = -math.inf
    for k in range(count):
        top = logs[k] if top < logs[k] < math.inf else top
    for k in range(count):
        weights[k] = 1.0 if logs[k] == top else math.exp(logs[k] - top) if logs[k] < top else 0.0
    return draw_index(generator, weights, count) if top > -math.inf else -1


@costing(50)
def draw_label(x: Cell, low: int, logs: Vector, weights: Vector, generator: Generator) -> None:
    k = draw_from_logs(generator, logs, weights, len(logs))
    if k >= 0:
        x.value = low + k


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelUpdate(Update):
    covers: Nodes  # the nodes that depend on the labels
    logs: Nodes  # the log weight of each value, shaped (labels, values)


def label_updates(joint: Joint, x: Nodes, low: np.ndarray, sizes: np.ndarray) -> Iterator[LabelUpdate]:
    """For those of x, which take `sizes` values from `low`, that stand apart."""
    graph, (owners, nodes) = joint.graph, joint.blankets.members(x)
    in_block = (graph.kind[nodes] != VARIABLE) & (graph.kind[nodes] < LINEAR)
    apart = np.bincount(owners, in_block | (np.bincount(nodes)[nodes] > 1), len(x)) == 0
    for first, size in np.unique(np.column_stack([low, sizes])[apart], axis=0):
        chosen = apart & (low == first) & (sizes == size)
        mine = chosen[owners]
        if chosen.sum() >= _FEWEST and size > 1 and size * mine.sum() <= _MOST_NODES:
            rows = (np.cumsum(chosen) - 1)[owners[mine]]
            logs = [_log_weights(joint, x[chosen], value, rows, nodes[mine]) for value in range(first, first + size)]
            yield _update(joint, x[chosen], first, nodes[mine], np.column_stack(logs))


def _log_weights(joint: Joint, x: Nodes, value: int, owners: Nodes, nodes: Nodes) -> Nodes:
    graph, weights = joint.graph, joint.blankets.weights
    twin = substituted(joint.flow, nodes, x, graph.constants(value))
    owners, terms = owners[weights[nodes] != 0], nodes[weights[nodes] != 0]
    counts, logs = np.bincount(owners, minlength=len(x)), np.full(len(x), ZERO, np.int32)
    for count in np.unique(counts[counts > 0]):  # as tables, so that members with the same data share their nodes
        table = terms[counts[owners] == count].reshape(-1, count)
        logs[counts == count] = graph.total(twin[table], weights[table])
    impossible = graph.is_constant(twin[terms]) & ~(weights[terms] * graph.values[twin[terms]] > -np.inf)
    return np.where(np.bincount(owners, impossible, len(x)) > 0, graph.constants(-np.inf), logs)


def _update(joint: Joint, x: Nodes, first: int, covers: Nodes, logs: Nodes) -> LabelUpdate:
    graph = joint.graph
    possible = ~(graph.is_constant(logs) & (graph.values[logs] == -np.inf))
    open_ = possible.sum(axis=1) > 1  # the data fix the others, and a valid start has them right
    tables = graph.pack(logs[open_]) if open_.any() else logs[:0, 0]
    code = draw_label(x[open_], first, tables, graph.block(np.zeros(logs.shape[1])))
    why = "it takes only a few values, so each is weighed"
    return LabelUpdate("enumeration", why, x, [code], tables, sums=logs.ravel(), covers=covers, logs=logs)


def summed_out(joint: Joint, updates: Sequence[LabelUpdate]) -> int:
    """The log density of the other unknowns."""
    graph, kept = joint.graph, ~np.isin(joint.terms, joined(update.covers for update in updates))
    sums = joined(expand_arrays(graph, "log_sum_exp(logs)", {"logs": update.logs}) for update in updates)
    terms = joined([joint.terms[kept], sums])
    return int(graph.totals([len(terms)], terms, np.append(joint.weights[kept], np.ones(len(sums))))[0])
