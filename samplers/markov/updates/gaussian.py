"""Joint draws of all the unknowns in which the log density is quadratic: coefficients, effects and their means."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from samplers.markov.updates import cholesky
from samplers.markov.updates.update import Joint, Update
from samplers.tape import arithmetic, arrays
from samplers.tape.backwards import Edges, edges, join
from samplers.tape.graph import LINEAR, ONE, PASSIVE, VARIABLE, ZERO, Graph, Mask, Nodes, runs
from samplers.targets.bugs.roles import free, joined
from samplers.targets.gradients import picked_edges

_MOST_PAIRS = 30_000_000
_DEEPEST = 50


@dataclass(frozen=True, eq=False)
class GaussianUpdate(Update):
    factorisation: cholesky.Factorisation | None = None


def gaussian_updates(joint: Joint) -> Iterator[GaussianUpdate]:
    """Arrays join a block in turn, as long as the density stays quadratic in all of it."""
    arrays: dict[str, list[Nodes]] = defaultdict(list)
    for site in joint.model.sampled:
        unbounded = site.law.family.support == ("-huge", "huge") and not site.law.limits
        if unbounded and not site.law.family.constraint and not site.law.family.whole:
            arrays[site.array.name].append(site.rows[free(site)])
    blocks: list[list[Nodes]] = []
    for unknowns in map(joined, arrays.values()):
        if len(unknowns := unknowns[_quadratic(joint, unknowns)]):
            fitting = (block for block in blocks if _quadratic(joint, joined([*block, unknowns])).all())
            if (block := next(fitting, None)) is None:
                blocks.append(block := [])
            block.append(unknowns)
    for block in blocks:
        whole = _update(joint, joined(block))
        yield from filter(None, [whole] if whole or len(block) == 1 else [_update(joint, part) for part in block])


def _classify(joint: Joint, active: Mask) -> tuple[Nodes, Nodes, Nodes]:
    """The active nodes that are linear in their active inputs, those that are quadratic, and the rest."""
    graph, nodes = joint.graph, np.flatnonzero(active).astype(np.int32)
    first, second, third = (active[_input_or_zero(graph, nodes, k)] for k in range(3))
    product, kinds = graph.made_by(nodes, arithmetic.times), graph.kind[nodes]
    linear = np.isin(kinds, (VARIABLE, PASSIVE, LINEAR)) | (product & (first != second))
    linear |= (graph.made_by(nodes, arithmetic.over) | graph.made_by(nodes, arrays.pick)) & ~second
    square = (product & first & second) | (graph.made_by(nodes, arithmetic.scaled_square) & ~third)
    square &= (joint.flow.users[1][nodes] == 1) & (joint.blankets.weights[nodes] != 0)  # only the density uses it
    return nodes[linear], nodes[square], nodes[~linear & ~square]


def _input_or_zero(graph: Graph, nodes: Nodes, position: int) -> Nodes:
    return np.where(graph.count[nodes] > position, graph.inputs.take(graph.start[nodes] + position, mode="clip"), ZERO)


def _quadratic(joint: Joint, unknowns: Nodes) -> Mask:
    active = joint.depending_on(unknowns)
    return np.asarray(~joint.sources(_classify(joint, active)[2], active)[unknowns])


def _slopes(graph: Graph, nodes: Nodes, active: Mask, unknowns: Nodes) -> Edges:
    """The slope of each of these linear nodes in each unknown, sorted by node: `source` is the node, `target` the
    unknown's position, and the slope is the sum of `weight * factor` over their edges."""
    sums = nodes[graph.kind[nodes] == LINEAR]
    at = graph.edges(sums)
    parts = [edges(np.repeat(sums, graph.count[sums]), graph.inputs[at], graph.weights[at])]
    products, ratios, picks = (
        nodes[graph.made_by(nodes, each)] for each in (arithmetic.times, arithmetic.over, arrays.pick)
    )
    if graph.count[graph.input(picks)].sum() > _MOST_PAIRS / 10:
        raise _TooDense
    parts += [edges(products, graph.input(products, k), 1.0, graph.input(products, 1 - k)) for k in (0, 1)]
    parts += [edges(ratios, graph.input(ratios), 1.0, graph.apply(arithmetic.over, ONE, graph.input(ratios, 1)))]
    links = join(parts + picked_edges(graph, picks, active))
    links = links.take(np.argsort(links.target, kind="stable"))
    found = [edges(unknowns, np.arange(len(unknowns)))]
    while len(found[-1].source):
        mine, theirs = _matches(found[-1].source, links.target)
        if len(found) > _DEEPEST or len(mine) + sum(len(each.source) for each in found) > _MOST_PAIRS:
            raise _TooDense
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
        raise _TooDense
    return np.repeat(np.arange(len(keys)), counts), runs(first, counts)


class _TooDense(Exception):
    pass


def _product(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    product = np.where(a == ONE, b, a)
    if (both := (a != ONE) & (b != ONE)).any():
        product[both] = graph.apply(arithmetic.times, np.minimum(a, b)[both], np.maximum(a, b)[both])
    return product


def _gathered(graph: Graph, groups: np.ndarray, count: int, terms: np.ndarray, weights: np.ndarray) -> Nodes:
    """The weighted sum of the terms in each group."""
    matrix = sparse.csr_array((weights, (groups, terms)), (count, graph.size))
    return graph.totals(np.diff(matrix.indptr), matrix.indices.astype(np.int32), matrix.data)


def _update(joint: Joint, unknowns: Nodes) -> GaussianUpdate | None:
    try:
        return _draw(joint, unknowns)
    except _TooDense:
        return None


def _draw(joint: Joint, unknowns: Nodes) -> GaussianUpdate:
    """The quadratic terms are `weight * scale * a * b`, with a and b linear."""
    graph, active, size = joint.graph, joint.depending_on(unknowns), len(unknowns)
    linear, squares, _ = _classify(joint, active)
    scaled = graph.made_by(squares, arithmetic.scaled_square)
    a, b, scale = (_input_or_zero(graph, squares, k).astype(np.int32) for k in range(3))
    a[scaled] = b[scaled] = residuals = graph.add([a[scaled], b[scaled]], [1, -1])
    weights = joint.blankets.weights[squares] * np.where(scaled, 2, 1)
    a, b = np.append(a, b[~scaled]), np.append(b, a[~scaled])  # a product counts once each way round
    scale, weights = (
        np.append(np.where(scaled, scale, ONE), [ONE] * (~scaled).sum()).astype(np.int32),
        np.append(weights, weights[~scaled]),
    )
    slopes = _slopes(graph, np.union1d(linear, residuals), active, unknowns)

    term, at = _matches(a, slopes.source)
    by_a = edges(
        b[term], slopes.target[at], weights[term] * slopes.weight[at], _product(graph, scale[term], slopes.factor[at])
    )
    plain = slopes.take(np.isin(slopes.source, joint.terms))
    gradient, inner = _gradient(
        graph, by_a, edges(ONE, plain.target, plain.weight * joint.blankets.weights[plain.source], plain.factor), size
    )

    row, at = _matches(by_a.source, slopes.source)
    lower = by_a.target[row] >= slopes.target[at]
    left, right = by_a.take(row[lower]), slopes.take(at[lower])
    keys, entry = np.unique(left.target * size + right.target, return_inverse=True)
    entries = _gathered(
        graph, entry, len(keys), _product(graph, left.factor, right.factor), -left.weight * right.weight
    )
    planned = cholesky.plan(graph, unknowns, gradient, keys // size, keys % size, entries, 20 * len(entry) + 1_000_000)
    if planned is None:
        raise _TooDense
    name, why = "conjugate normal", "its conditional is normal"
    if size > 1:
        name, why = (
            "conjugate normal block",
            f"its conditional is normal, jointly for the {size:,} unknowns of the block",
        )
    code = [planned.factorise, planned.draw]
    return GaussianUpdate(name, why, unknowns, code, joined([gradient, entries]), sums=inner, factorisation=planned)


def _gradient(graph: Graph, quadratic: Edges, plain: Edges, size: int) -> tuple[Nodes, Nodes]:
    """Sums of `weight * factor * source`. A factor that many terms share, such as a precision, is taken outside."""
    factor, width = quadratic.factor.astype(np.int64), np.int64(graph.size)
    by_unknown, by_source = (
        np.unique(factor * width + other) // width for other in (quadratic.target, quadratic.source)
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
