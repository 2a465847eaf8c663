"""Where the log density is quadratic in some unknowns: its gradient and its precision matrix, as nodes.

A quadratic term is `weight * scale * a * b`, with a and b linear in the unknowns and the scale free of them.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from samplers.markov.updates.update import Joint
from samplers.tape import arithmetic, arrays
from samplers.tape.backwards import Edges, edges, join, pick_edges, sum_edges
from samplers.tape.graph import ONE, ZERO, Graph
from samplers.tape.nodes import LINEAR, PASSIVE, VARIABLE, Mask, Nodes, distinct, joined, runs

_MOST_PAIRS = 30_000_000
_DEEPEST = 50


class TooDense(Exception):
    """Spelling the matrix out would cost more than drawing the unknowns together could gain."""


class Quadratic(NamedTuple):
    gradient: Nodes
    sums: Nodes  # those within the gradient that shrink to sufficient statistics when they are multiplied out
    rows: np.ndarray
    columns: np.ndarray
    entries: Nodes  # of the lower triangle of the precision
    products: int  # how many went into the entries


def is_quadratic(joint: Joint, unknowns: Nodes) -> Mask:
    active = joint.depending_on(unknowns)
    return np.asarray(~joint.sources(_classify(joint, active)[2], active)[unknowns])


def quadratic_in(joint: Joint, unknowns: Nodes) -> Quadratic:
    graph, active, size = joint.graph, joint.depending_on(unknowns), len(unknowns)
    linear, squares, _ = _classify(joint, active)
    terms = _factors(joint, squares)
    slopes = _slopes(graph, distinct(joined([linear, terms.source])), active, unknowns)

    # Differentiate each term's first factor. What is left of it is `weight * factor * source`.
    term, at = _matches(terms.source, slopes.source)
    left, slope = terms.take(term), slopes.take(at)
    once = edges(left.target, slope.target, left.weight * slope.weight, _product(graph, left.factor, slope.factor))
    slope = slopes.take(np.isin(slopes.source, joint.terms))
    plain = edges(ONE, slope.target, slope.weight * joint.blankets.weights[slope.source], slope.factor)

    # Then the second, which leaves minus the precision.
    term, at = _matches(once.source, slopes.source)
    lower = once.target[term] >= slopes.target[at]
    left, slope = once.take(term[lower]), slopes.take(at[lower])
    keys, entry = np.unique(left.target * size + slope.target, return_inverse=True)
    factors = _product(graph, left.factor, slope.factor)
    entries = _gathered(graph, entry, len(keys), factors, -left.weight * slope.weight)
    return Quadratic(*_gradient(graph, once, plain, size), keys // size, keys % size, entries, len(entry))


def _factors(joint: Joint, squares: Nodes) -> Edges:
    """Each term as (a, b, weight, scale), once each way round."""
    graph, weights = joint.graph, joint.blankets.weights
    scaled = graph.made_by(squares, arithmetic.scaled_square)
    squares, products = squares[scaled], squares[~scaled]
    residuals = graph.add([graph.input(squares, 0), graph.input(squares, 1)], [1, -1])
    both_ways = (edges(graph.input(products, k), graph.input(products, 1 - k), weights[products]) for k in (0, 1))
    return join([edges(residuals, residuals, 2 * weights[squares], graph.input(squares, 2)), *both_ways])


def _classify(joint: Joint, active: Mask) -> tuple[Nodes, Nodes, Nodes]:
    """The active nodes that are linear in their active inputs, those that are quadratic, and the rest."""
    graph, nodes = joint.graph, np.flatnonzero(active).astype(np.int32)
    first, second, third = (active[_input_or_zero(graph, nodes, k)] for k in range(3))
    product, kinds = graph.made_by(nodes, arithmetic.times), graph.kind[nodes]
    linear = np.isin(kinds, (VARIABLE, PASSIVE, LINEAR)) | (product & (first != second))
    linear |= graph.made_by(nodes, arithmetic.over, arrays.pick) & ~second
    square = (product & first & second) | (graph.made_by(nodes, arithmetic.scaled_square) & ~third)
    square &= (joint.flow.users[1][nodes] == 1) & (joint.blankets.weights[nodes] != 0)  # only the density uses it
    return nodes[linear], nodes[square], nodes[~linear & ~square]


def _input_or_zero(graph: Graph, nodes: Nodes, position: int) -> Nodes:
    return np.where(graph.count[nodes] > position, graph.inputs.take(graph.start[nodes] + position, mode="clip"), ZERO)


def _slopes(graph: Graph, nodes: Nodes, active: Mask, unknowns: Nodes) -> Edges:
    """The slope of each of these linear nodes in each unknown, sorted by node.

    `source` is the node, `target` the unknown's position, and the slope the sum of `weight * factor` over their edges.
    """
    parts = [sum_edges(graph, nodes[graph.kind[nodes] == LINEAR])]
    products, ratios, picks = (
        nodes[graph.made_by(nodes, each)] for each in (arithmetic.times, arithmetic.over, arrays.pick)
    )
    if graph.count[graph.input(picks)].sum() > _MOST_PAIRS / 10:
        raise TooDense
    parts += [edges(products, graph.input(products, k), 1.0, graph.input(products, 1 - k)) for k in (0, 1)]
    parts += [edges(ratios, graph.input(ratios), 1.0, graph.apply(arithmetic.over, ONE, graph.input(ratios, 1)))]
    links = join([*parts, pick_edges(graph, picks, active)])
    links = links.take(np.argsort(links.target, kind="stable"))
    found = [edges(unknowns, np.arange(len(unknowns)))]
    while len(found[-1].source):
        mine, theirs = _matches(found[-1].source, links.target)
        if len(found) > _DEEPEST or len(mine) + sum(len(each.source) for each in found) > _MOST_PAIRS:
            raise TooDense
        inner, outer = found[-1].take(mine), links.take(theirs)
        found.append(
            edges(outer.source, inner.target, inner.weight * outer.weight, _product(graph, inner.factor, outer.factor))
        )
    slopes = join(found)
    return slopes.take(np.argsort(slopes.source, kind="stable"))


def _matches(keys: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of positions at which the two are equal."""
    first = np.searchsorted(ordered, keys)
    counts = np.searchsorted(ordered, keys, side="right") - first
    if counts.sum() > _MOST_PAIRS:
        raise TooDense
    return np.repeat(np.arange(len(keys)), counts), runs(first, counts)


def _product(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    product = np.where(a == ONE, b, a)
    if (both := (a != ONE) & (b != ONE)).any():
        product[both] = graph.apply(arithmetic.times, np.minimum(a, b)[both], np.maximum(a, b)[both])
    return product


def _gathered(graph: Graph, groups: np.ndarray, count: int, terms: np.ndarray, weights: np.ndarray) -> Nodes:
    """The weighted sum of the terms in each group."""
    matrix = sparse.csr_array((weights, (groups, terms)), (count, graph.size))
    return graph.totals(np.diff(matrix.indptr), matrix.indices.astype(np.int32), matrix.data)


def _gradient(graph: Graph, quadratic: Edges, plain: Edges, size: int) -> tuple[Nodes, Nodes]:
    """Sums of `weight * factor * source`. A factor that many terms share, such as a precision, is taken outside."""
    factor, width = quadratic.factor.astype(np.int64), np.int64(graph.size)
    by_unknown, by_source = (
        distinct(factor * width + other) // width for other in (quadratic.target, quadratic.source)
    )
    fewer = np.bincount(by_unknown, minlength=graph.size) <= 1.5 * np.bincount(by_source, minlength=graph.size)
    shared, apart = quadratic.take(fewer[factor]), join([quadratic.take(~fewer[factor]), plain])
    keys, group = np.unique(shared.factor * width + shared.target, return_inverse=True)
    inner = _gathered(graph, group, len(keys), shared.source, shared.weight)
    terms = [
        _product(graph, (keys // width).astype(np.int32), inner),
        _product(graph, apart.factor, apart.source.astype(np.int32)),
    ]
    weights = np.append(np.ones(len(keys)), apart.weight)
    return _gathered(graph, np.append(keys % width, apart.target), size, joined(terms), weights), inner
