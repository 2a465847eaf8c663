"""Discrete unknowns in small, separate groups: a mixture's labels, or the hidden states of each animal or site.

A group's terms are spelt out for each of its joint states. That draws all the groups in one pass, and lets block
updates sum them out, which ends the slow shuffle between the states and the parameters that they hold in place.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.random import Generator
from scipy import sparse

from samplers.distributions.categorical import draw_index
from samplers.markov.updates.update import Joint, Update
from samplers.tape.calling import helper
from samplers.tape.graph import ZERO
from samplers.tape.machine import Ints, Operation, Table, Values, Vector
from samplers.tape.nodes import LINEAR, VARIABLE, Nodes, distinct, distinct_rows, joined
from samplers.tape.substituting import substituted
from samplers.targets.expressions import expand_arrays

FEW_VALUES = "it takes only a few values, so each is weighed"
_FEWEST = 4  # unknowns; with fewer, tapes of their own do as well
_MOST_STATES = 128  # of one group
_MOST_COPIES = 300  # over all kinds of group; each takes a few milliseconds to make
_MOST_NODES = 3_000_000  # in all the copies of one kind of group


@helper
def draw_from_logs(generator: Generator, logs: Vector, weights: Vector, count: int) -> int:
    """A position among the first `count`, or -1 if none is possible. `weights` is worked in, and may be `logs`."""
    top = -math.inf
    for k in range(count):
        top = logs[k] if top < logs[k] < math.inf else top
    for k in range(count):
        weights[k] = 1.0 if logs[k] == top else math.exp(logs[k] - top) if logs[k] < top else 0.0
    return draw_index(generator, weights, count) if top > -math.inf else -1


@Operation
def draw_state(x: Ints, states: Ints, tables: Ints, logs: Vector, values: Values, generator: Generator) -> None:
    """`x` has a row for each group and `states` one for each state. `tables` are the groups' blocks of log weights."""
    width = len(states) // len(logs)
    for group in range(len(tables)):
        for k in range(len(logs)):
            logs[k] = values[tables[group] + 2 + k]
        state = draw_from_logs(generator, logs, logs, len(logs))
        for k in range(width if state >= 0 else 0):
            values[x[group * width + k]] = states[state * width + k]


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelUpdate(Update):
    covers: Nodes  # the nodes that depend on the labels
    logs: Nodes  # the log weight of each state, shaped (groups, states)


def label_updates(joint: Joint, x: Nodes, low: np.ndarray, sizes: np.ndarray) -> Iterator[LabelUpdate]:
    """For those of x, which take `sizes` values from `low`, whose groups are small enough."""
    x_group, nodes, node_group = _groups(joint, x)
    order, copies = np.argsort(x_group, kind="stable"), 0
    widths, log_states = (np.bincount(x_group, each)[x_group[order]] for each in (None, np.log(sizes)))
    in_block = (joint.graph.kind[nodes] != VARIABLE) & (joint.graph.kind[nodes] < LINEAR)  # those cannot be copied
    usable = (log_states < math.log(_MOST_STATES + 0.5)) & ~np.isin(x_group[order], node_group[in_block])

    # Groups of one kind have equally many members, with the same ranges, and share an update.
    for width in np.unique(widths[usable]):
        members = order[usable & (widths == width)].reshape(-1, width)
        first, kind_of = distinct_rows(np.hstack([low[members], sizes[members]]))
        for kind, example in enumerate(members[first]):
            rows, ranges = members[kind_of == kind], map(range, low[example], low[example] + sizes[example])
            states, groups = np.array([*product(*ranges)]), x_group[rows[:, 0]]
            covered = np.isin(node_group, groups)
            affordable = len(states) * covered.sum() <= _MOST_NODES and copies + len(states) <= _MOST_COPIES
            if rows.size >= _FEWEST and len(states) > 1 and affordable:
                copies += len(states)
                yield _update(joint, x[rows], states, np.searchsorted(groups, node_group[covered]), nodes[covered])


def _groups(joint: Joint, x: Nodes) -> tuple[np.ndarray, Nodes, np.ndarray]:
    """The group of each of x, the nodes that depend on them, and the group of each of those. No node is in two."""
    owners, nodes = joint.blankets.members(x)
    links = sparse.csr_array((np.ones(len(nodes)), (owners, len(x) + nodes)), (len(x) + len(joint.flow.live),) * 2)
    groups, nodes = sparse.csgraph.connected_components(links, directed=False)[1], distinct(nodes)
    return groups[: len(x)], nodes, groups[len(x) + nodes]


def _update(joint: Joint, x: Nodes, states: np.ndarray, owners: np.ndarray, nodes: Nodes) -> LabelUpdate:
    graph, order = joint.graph, np.argsort(owners, kind="stable")
    logs = np.column_stack([_log_weights(joint, x, state, owners[order], nodes[order]) for state in states])
    possible = ~(graph.is_fixed_at(logs, -np.inf))
    undecided, used = possible.sum(axis=1) > 1, possible.any(axis=0)  # a valid start has the others right
    tables, code = np.zeros(0, np.int32), []
    if undecided.any():
        tables, work = graph.pack(logs[undecided][:, used]), graph.block(np.zeros(used.sum()))
        draw = draw_state(Table(x[undecided]), Table(states[used]), Table(tables), work)
        code = [replace(draw, work=int(len(tables) * (30 + 4 * used.sum()) + 10 * possible[undecided].sum()))]
    why = FEW_VALUES + (f", for {x.shape[1]} linked unknowns at once" if x.shape[1] > 1 else "")
    return LabelUpdate("enumeration", why, x.ravel(), code, tables, sums=logs.ravel(), covers=nodes, logs=logs)


def _log_weights(joint: Joint, x: Nodes, state: np.ndarray, owners: np.ndarray, nodes: Nodes) -> Nodes:
    """For each group, the sum of its terms when it is in this state. `owners` gives the group of each node."""
    graph, weights = joint.graph, joint.blankets.weights
    twin = substituted(joint.flow, nodes, x, graph.constants(state))
    owners, terms = owners[weights[nodes] != 0], nodes[weights[nodes] != 0]
    impossible = graph.is_constant(twin[terms]) & ~(weights[terms] * graph.values[twin[terms]] > -np.inf)
    counts = np.where(np.bincount(owners, impossible, len(x)) > 0, -1, np.bincount(owners, minlength=len(x)))
    logs = np.where(counts < 0, graph.constants(-np.inf), ZERO).astype(np.int32)
    for count in np.unique(counts[counts > 0]):  # as tables, so that groups with the same data share their nodes
        table = terms[counts[owners] == count].reshape(-1, count)
        logs[counts == count] = graph.total(twin[table], weights[table])
    return logs


def summed_out(joint: Joint, updates: Sequence[LabelUpdate]) -> int:
    """The log density of the other unknowns."""
    graph, kept = joint.graph, ~np.isin(joint.terms, joined(update.covers for update in updates))
    sums = joined(expand_arrays(graph, "log_sum_exp(logs)", {"logs": update.logs}) for update in updates)
    terms = joined([joint.terms[kept], sums])
    return graph.grand_total(terms, np.append(joint.weights[kept], np.ones(len(sums))))
