"""GeoBUGS's conditional autoregressions (Besag 1974), on a map that is given as lists of neighbours.

`num` counts each area's neighbours, `adj` lists them area by area, and `weights` or `C` goes with `adj`.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from samplers.distributions.family import NOT_NEGATIVE, POSITIVE, REAL, Family, Spelling
from samplers.draws import Floats
from samplers.errors import InputError
from samplers.tape.algebra import logarithm, multiply
from samplers.tape.arithmetic import absolute, log1p, scaled_square
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes

MAX_AREAS = 5000  # of a proper CAR, whose eigenvalues take seconds at this size and cannot be cancelled


def normal_log_density(graph: Graph, x: Nodes, adj: Nodes, weights: Nodes, num: Nodes, precision: Nodes) -> Nodes:
    links = _links(*_data(graph, adj, weights, num))
    pairs = sparse.triu(links, k=1).tocoo()
    squares = graph.apply(scaled_square, x[:, pairs.row], x[:, pairs.col], precision[:, None])
    return graph.add([graph.total(squares, pairs.data), logarithm(graph, precision)], [-0.5, _rank(links) / 2])


def l1_log_density(graph: Graph, x: Nodes, adj: Nodes, weights: Nodes, num: Nodes, rate: Nodes) -> Nodes:
    links = _links(*_data(graph, adj, weights, num))
    pairs = sparse.triu(links, k=1).tocoo()
    gaps = graph.apply(absolute, graph.add([x[:, pairs.row], x[:, pairs.col]], [1, -1]))
    terms = multiply(graph, rate[:, None], gaps)  # one for each pair, so that an area's update sums only its own
    return graph.add([graph.total(terms, pairs.data), logarithm(graph, rate)], [-1, _rank(links)])


def proper_log_density(
    graph: Graph, x: Nodes, mean: Nodes, c: Nodes, adj: Nodes, num: Nodes, m: Nodes, precision: Nodes, gamma: Nodes
) -> Nodes:
    """The precision matrix is `precision * (diag(1 / M) - gamma * W)`, with W = C / M.

    Its quadratic form is written as squares of residuals and of their differences, which block updates recognise.
    """
    links, variances = _proper_links(graph, c, adj, num, m)
    if x.shape[1] != len(variances):
        raise InputError(f"The mean has {x.shape[1]} elements, but num has {len(variances)}.")
    pairs, size, residuals = sparse.triu(links, k=1).tocoo(), len(variances), graph.add([x, mean], [1, -1])
    coupling = multiply(graph, precision, gamma)[:, None]
    differences = graph.apply(scaled_square, residuals[:, pairs.row], residuals[:, pairs.col], coupling)
    log_factors = graph.apply(log1p, graph.total(gamma[:, None, None], -_eigenvalues(links, variances)[:, None]))
    terms = [
        graph.total(graph.apply(scaled_square, x, mean, precision[:, None]), -1 / variances),
        graph.total(graph.apply(scaled_square, x, mean, coupling), links.sum(axis=1)),
        graph.total(differences, -pairs.data),
        graph.total(log_factors),
        graph.add([logarithm(graph, precision)], size),
        graph.constants([-np.log(2 * np.pi * variances).sum()]),
    ]
    return graph.add(terms, 0.5)


def gamma_bounds(graph: Graph, c: Nodes, adj: Nodes, num: Nodes, m: Nodes) -> Nodes:
    """The least and the greatest `gamma` for which a proper CAR has a distribution."""
    eigenvalues = _eigenvalues(*_proper_links(graph, c, adj, num, m))
    if not eigenvalues[0] < 0 < eigenvalues[-1]:
        raise InputError("gamma has no bounds, because no two areas are neighbours.")
    return graph.constants(1 / eigenvalues[[0, -1]])


def _data(graph: Graph, *arrays: Nodes) -> list[Floats]:
    if any(len(each) > 1 or each.ndim > 2 or not graph.is_constant(each).all() for each in arrays):
        raise InputError("The vectors that describe a CAR's map must be data, and the same for every use.")
    return [graph.values[each.ravel()] for each in arrays]


def _links(adj: Floats, weights: Floats, num: Floats, variances: Floats | float = 1.0) -> sparse.csr_array:
    """The symmetric matrix of the weights, with each row divided by its area's variance."""
    if num.sum() != len(adj) or len(weights) != len(adj) or (num % 1).any() or (num < 0).any():
        raise InputError(f"num adds up to {num.sum():g}, but adj has {len(adj)} elements and weights {len(weights)}.")
    if not np.isin(adj, np.arange(1, len(num) + 1)).all():
        raise InputError(f"Each element of adj must be the number of an area, from 1 to {len(num)}.")
    rows = np.repeat(np.arange(len(num)), num.astype(int))
    weights = weights / np.broadcast_to(variances, len(num))[rows]
    links = sparse.csr_array((weights, (rows, adj.astype(int) - 1)), (len(num),) * 2)
    for i, j in zip(*(abs(links - links.T) > 1e-3 * abs(links + links.T)).nonzero(), strict=True):  # typed data round
        weight = "C / M" if np.ndim(variances) else "weight"
        raise InputError(f"Areas {i + 1} and {j + 1} must list each other as neighbours, with the same {weight}.")
    return (links + links.T) / 2


def _proper_links(graph: Graph, c: Nodes, adj: Nodes, num: Nodes, m: Nodes) -> tuple[sparse.csr_array, Floats]:
    """C / M, and M."""
    neighbours, weights, counts, variances = _data(graph, adj, c, num, m)
    if not 0 < len(counts) <= MAX_AREAS:
        raise InputError(f"A proper CAR may have from 1 to {MAX_AREAS:,} areas, not {len(counts):,}.")
    if len(variances) != len(counts) or not np.all((variances > 0) & (variances < np.inf)):
        raise InputError(f"M must hold a positive number for each of the {len(counts)} areas.")
    if not np.isfinite(weights).all():
        raise InputError("Each element of C must be a finite number.")
    return _links(neighbours, weights, counts, variances), variances


def _eigenvalues(links: sparse.csr_array, variances: Floats) -> Floats:
    """Those of C, in ascending order."""
    with threadpool_limits(1):  # more threads would change the rounding, and so the draws
        return np.linalg.eigvalsh(links.toarray() * np.sqrt(np.outer(variances, variances)))


def _rank(links: sparse.csr_array) -> int:
    """How many directions an intrinsic CAR holds. Each separate piece of the map has a free level."""
    if (links.data < 0).any():  # as in a second-order walk, which leaves a slope free too
        return int(np.linalg.matrix_rank(np.diag(links.sum(axis=1)) - links.toarray()))
    return int(links.shape[0] - sparse.csgraph.connected_components(links)[0])


_MAP = {"adj": POSITIVE.array(), "weights": REAL.array(), "num": NOT_NEGATIVE.array()}

# The elements of an intrinsic CAR sum to zero, and an area with no neighbour is 0.
NORMAL = Family(
    (Spelling(("car.normal",), _MAP | {"precision": POSITIVE}),),
    normal_log_density,
    shaped_like="num",
    constraint="sum",
    fixed_sum=0,
    pinned="num == 0",
    equal_sizes=False,
)
L1 = replace(
    NORMAL,
    spellings=(Spelling(("car.l1",), _MAP | {"weights": NOT_NEGATIVE.array(), "rate": POSITIVE}),),
    log_density=l1_log_density,
)

_PROPER = {"mean": REAL.array(), "C": REAL.array(), "adj": _MAP["adj"], "num": _MAP["num"], "M": POSITIVE.array()}
PROPER = Family(
    (Spelling(("car.proper",), _PROPER | {"precision": POSITIVE, "gamma": REAL}),),
    proper_log_density,
    shaped_like="mean",
    equal_sizes=False,
)
