"""Copies of part of a graph in which some variables have fixed values."""

import numpy as np

from samplers.tape import algebra, arithmetic, arrays
from samplers.tape.flow import Flow
from samplers.tape.graph import Graph, linear
from samplers.tape.machine import Operation
from samplers.tape.nodes import LINEAR, Nodes


def substituted(flow: Flow, nodes: Nodes, variables: Nodes, values: Nodes) -> Nodes:
    """For every node of the flow, the one that it becomes. `nodes` are those that change, and none is in a block."""
    graph = flow.graph
    twin = np.arange(len(flow.live), dtype=np.int32)
    twin[variables] = values
    nodes = nodes[graph.kind[nodes] >= LINEAR]
    keys = np.array([graph.count[nodes], graph.kind[nodes], flow.levels[nodes]])
    order = np.lexsort(keys)
    for group in np.split(nodes[order], np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1) if len(nodes) else ():
        edges = graph.edges(group).reshape(len(group), -1)
        operation = graph.operations[graph.kind[group[0]] - LINEAR]
        twin[group] = _remade(graph, operation, twin[graph.inputs[edges]], graph.weights[edges])
    return twin


def _remade(graph: Graph, operation: Operation, inputs: Nodes, weights: np.ndarray) -> Nodes:
    """With the shortcuts that the new constants allow."""
    if operation is linear:
        return graph.total(inputs, weights)
    if operation is arithmetic.log1p:
        x = inputs[:, 0]
        negated = (graph.kind[x] == LINEAR) & (graph.count[x] == 1) & (graph.weights[graph.start[x]] == -1)
        complement = (negated, lambda x: algebra.log_complement(graph, graph.input(x)))
        return algebra.by_case([x], complement, (True, lambda x: graph.apply(operation, x)))
    if operation is arrays.pick:
        tables, at = inputs[:, 0], graph.values[inputs[:, 1]]
        known = graph.is_constant(inputs[:, 1]) & (at >= 1) & (at <= graph.values[tables]) & (at == np.floor(at))
        element = (known, lambda table, index: _original(graph, table + 1 + graph.values[index].astype(np.int32)))
        return algebra.by_case(list(inputs.T), element, (True, lambda *each: graph.apply(operation, *each)))
    if operation is arithmetic.times:
        return algebra.multiply(graph, *inputs.T)
    if operation is arithmetic.log:
        return algebra.logarithm(graph, inputs[:, 0])
    return graph.apply(operation, *inputs.T)


def _original(graph: Graph, nodes: Nodes) -> Nodes:
    copies = (graph.kind[nodes] == LINEAR) & (graph.count[nodes] == 1) & (graph.weights[graph.start[nodes]] == 1)
    return np.where(copies, graph.input(nodes), nodes)
