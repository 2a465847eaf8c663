"""From nodes of a graph to the words of a tape."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from samplers.tape.machine import Code, Reference, Words, address_words
from samplers.tape.nodes import LINEAR, Mask, Nodes, runs

if TYPE_CHECKING:
    from samplers.tape.graph import Graph


def encode(graph: "Graph", nodes: Nodes) -> Code:
    """Instructions that work these nodes out in the given order."""
    nodes = nodes[graph.kind[nodes] >= LINEAR]
    return Code(_words(graph, nodes, np.zeros(len(nodes), bool))[0], work=int(work_of(graph, nodes).sum()))


def encode_tapes(graph: "Graph", nodes: Nodes, owners: NDArray[Any]) -> Reference:
    """A tape for each run of equal `owners`, as one operand with many rows. Each gives its last node."""
    active = graph.kind[nodes] >= LINEAR
    nodes, firsts = nodes[active], np.diff(owners[active], prepend=-1) != 0
    words, rows = _words(graph, nodes, firsts)
    words, starts = np.append(words, np.zeros(2, np.int32)), rows[firsts] - 5
    words[starts] = nodes[np.roll(firsts, -1)]
    words[starts + 1] = np.add.reduceat(work_of(graph, nodes) + 1, np.flatnonzero(firsts)) + 10
    return Reference(address_words(words.ctypes.data + 4 * starts), words)


def _words(graph: "Graph", nodes: Nodes, firsts: Mask) -> tuple[Words, NDArray[np.int64]]:
    """The words, and where each node's row is. Neighbours of one kind share an instruction.

    Each of the `firsts` has four blank words before it, to end one tape and begin the next.
    """
    kinds, counts = graph.kind[nodes], graph.count[nodes]
    sums, opens = kinds == LINEAR, firsts | (np.diff(kinds, prepend=-1) != 0)
    widths = np.where(sums, 2 + 3 * counts, 1 + counts)
    rows = np.cumsum(widths + 3 * opens + 4 * firsts) - widths
    words = np.zeros(rows[-1] + widths[-1] if len(nodes) else 0, np.int32)

    used, which = np.unique(kinds[opens], return_inverse=True)
    addresses = address_words([graph.operations[kind - LINEAR].address for kind in used])[which]
    words[rows[opens] - 3], words[rows[opens] - 2] = addresses.T
    words[rows[opens] - 1] = np.diff(np.flatnonzero(opens), append=len(nodes))
    words[rows] = nodes
    words[runs(rows[~sums] + 1, counts[~sums])] = graph.inputs_of(nodes[~sums])

    edges = graph.edges(nodes[sums])
    terms = np.column_stack([graph.inputs[edges], graph.weights[edges].view(np.int32).reshape(-1, 2)])
    words[rows[sums] + 1] = counts[sums]
    words[runs(rows[sums] + 2, 3 * counts[sums])] = terms.ravel()
    return words, rows


def work_of(graph: "Graph", nodes: Nodes) -> NDArray[np.int64]:
    costs = np.array([0] * LINEAR + [operation.cost + 2 for operation in graph.operations])
    return np.asarray(costs[graph.kind[nodes]] + graph.count[nodes] * (graph.kind[nodes] >= LINEAR))
