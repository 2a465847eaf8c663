"""Merge chains of sums and constant factors into single sums, so that a linear predictor is one row of a tape."""

from typing import Any

import numpy as np
from scipy import sparse

from samplers.tape import arithmetic, arrays
from samplers.tape.flow import Links, ancestors, reach
from samplers.tape.graph import ONE, Graph, linear
from samplers.tape.nodes import LINEAR, Mask, Nodes, distinct, joined, mask_of

_SHORT = 3  # a sum of this many terms is cheaper to repeat in each of its users than to work out apart
_MOST_TERMS = 30_000_000
_ROUNDS = 6  # each doubles the length of chain that is merged

# Merging changes the rounding. That must not tip a comparison or an index, as in floor((k - 1) / 3).
_STEPS = (
    *(arithmetic.less, arithmetic.at_most, arithmetic.equals, arithmetic.within),
    *(arithmetic.floor, arithmetic.trunc, arithmetic.log_choose, arrays.pick, arrays.offset),
)
_EXACT = (
    *(linear, arithmetic.times, arithmetic.over, arithmetic.power, arithmetic.sqrt),
    *(arithmetic.absolute, arithmetic.smaller, arithmetic.larger, arithmetic.ifelse),
)


def fuse(graph: Graph, roots: Any, whole: Any = None) -> None:
    """Change how `roots` are worked out. Every node keeps its meaning.

    The sums in `whole`, or else the roots, are multiplied out completely.
    Over a plate, that leaves the sufficient statistics.
    """
    live = ancestors(graph, roots)
    free = live[~_feeds_a_step(graph, live)[live]]
    _factors_to_sums(graph, free)
    sums = np.sort(free[graph.kind[free] == LINEAR])
    others = live[~mask_of(sums, graph.size)[live]]
    wanted = np.zeros(graph.size, bool)
    wanted[graph.inputs[graph.edges(others)]] = wanted[np.ravel(roots)] = True

    terms = _as_matrix(graph, sums)
    is_sum = mask_of(sums, graph.size)
    terms = _multiplied_out(terms, distinct(joined([roots if whole is None else whole])), is_sum)
    is_sum = mask_of(reach(np.flatnonzero(wanted), _links(terms), is_sum), graph.size)
    terms = _diagonal(is_sum) @ terms
    for _ in range(_ROUNDS):
        uses = np.bincount(terms.indices, minlength=graph.size)
        merged = is_sum & (uses > 0) & ((uses + wanted == 1) | (np.diff(terms.indptr) <= _SHORT))
        if not merged.any():
            break
        expansion = _diagonal(~merged) + _diagonal(merged) @ terms
        is_sum &= wanted | (uses > 0) & ~merged | (np.bincount(terms[merged].indices, minlength=graph.size) > 0)
        terms = _diagonal(is_sum) @ terms @ expansion
    kept = np.flatnonzero(is_sum).astype(np.int32)
    rows = terms[kept].sorted_indices()
    graph.define(kept, LINEAR, np.diff(rows.indptr), rows.indices, rows.data)


def _multiplied_out(terms: Any, roots: Nodes, is_sum: Mask) -> Any:
    roots = roots[is_sum[roots]]
    rows, expansion = terms[roots], _diagonal(~is_sum) + terms
    for _ in range(2 * _ROUNDS):
        if not is_sum[rows.indices].any() or np.diff(expansion.indptr)[rows.indices].sum() > _MOST_TERMS:
            break
        rows = rows @ expansion
    place = sparse.csr_array((np.ones(len(roots)), (roots, np.arange(len(roots)))), (len(is_sum), len(roots)))
    return _diagonal(~mask_of(roots, len(is_sum))) @ terms + place @ rows


def _links(terms: Any) -> Links:
    return terms.indptr.astype(np.int32), np.diff(terms.indptr).astype(np.int32), terms.indices.astype(np.int32)


def _diagonal(mask: Mask) -> Any:
    return sparse.csr_array(
        (np.ones(mask.sum()), np.flatnonzero(mask), np.append(0, np.cumsum(mask))), (len(mask),) * 2
    )


def _feeds_a_step(graph: Graph, live: Nodes) -> Mask:
    kinds = graph.kind[: graph.size]
    steps = live[np.isin(kinds[live], [graph.kind_of(operation) for operation in _STEPS])]
    exact = np.isin(kinds, [graph.kind_of(operation) for operation in _EXACT])
    return mask_of(ancestors(graph, graph.inputs[graph.edges(steps)], within=exact), graph.size)


def _factors_to_sums(graph: Graph, nodes: Nodes) -> None:
    for position in (0, 1):
        products = nodes[graph.made_by(nodes, arithmetic.times)]
        factors = graph.input(products, position)
        fixed = graph.is_constant(factors) & np.isfinite(graph.values[factors])
        graph.define(
            products[fixed], LINEAR, 1, graph.input(products[fixed], 1 - position), graph.values[factors[fixed]]
        )
    divisions = nodes[graph.made_by(nodes, arithmetic.over)]
    divisors = graph.input(divisions, 1)
    size = np.abs(graph.values[divisors])
    by_constant = graph.is_constant(divisors) & (size > 1e-100) & (size < 1e100)
    divisions, divisors = divisions[by_constant], divisors[by_constant]
    graph.define(divisions, LINEAR, 1, graph.input(divisions), 1 / graph.values[divisors])


def _as_matrix(graph: Graph, sums: Nodes) -> Any:
    """Row n holds the weights of sum n. Its finite constants are gathered as a multiple of ONE."""
    edges = graph.edges(sums)
    inputs, weights = graph.inputs[edges], graph.weights[edges]
    constant = graph.is_constant(inputs) & np.isfinite(graph.values[inputs])
    weights[constant] *= graph.values[inputs[constant]]
    inputs[constant] = ONE
    matrix = sparse.csr_array((weights, (np.repeat(sums, graph.count[sums]), inputs)), (graph.size,) * 2)
    matrix.eliminate_zeros()
    return matrix
