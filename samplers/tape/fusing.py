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
    is_sum = mask_of(sums, graph.size)
    wanted = mask_of(joined([graph.inputs_of(live[~is_sum[live]]), roots]), graph.size)  # by anything but those sums

    terms = _multiplied_out(_as_matrix(graph, sums), distinct(joined([roots if whole is None else whole])), is_sum)
    kept, terms = _merged(terms, wanted, is_sum)
    rows = terms[kept].sorted_indices()
    graph.define(kept, LINEAR, np.diff(rows.indptr), rows.indices, rows.data)


def _merged(terms: Any, wanted: Mask, is_sum: Mask) -> tuple[Nodes, Any]:
    """Write each sum that is short, or used only once, into its users. Returns the sums still needed, and all terms."""
    size = len(is_sum)
    is_sum = mask_of(reach(np.flatnonzero(wanted), _links(terms), is_sum), size)
    terms = _diagonal(is_sum) @ terms
    for _ in range(_ROUNDS):
        uses = np.bincount(terms.indices, minlength=size)
        merged = is_sum & (uses > 0) & ((uses + wanted == 1) | (np.diff(terms.indptr) <= _SHORT))
        if not merged.any():
            break
        expansion = _diagonal(~merged) + _diagonal(merged) @ terms
        is_sum &= wanted | ((uses > 0) & ~merged) | mask_of(terms[merged].indices, size)
        terms = _diagonal(is_sum) @ terms @ expansion
    return np.flatnonzero(is_sum).astype(np.int32), terms


def _multiplied_out(terms: Any, roots: Nodes, is_sum: Mask) -> Any:
    """The terms, with the rows of `roots` written in nodes that are not sums."""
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
    steps, exact = live[graph.made_by(live, *_STEPS)], graph.made_by(slice(graph.size), *_EXACT)
    return mask_of(ancestors(graph, graph.inputs_of(steps), within=exact), graph.size)


def _factors_to_sums(graph: Graph, nodes: Nodes) -> None:
    """A product with a constant, or a quotient by one, becomes a sum of one weighted term."""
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
