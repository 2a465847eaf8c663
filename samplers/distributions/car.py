"""GeoBUGS's intrinsic conditional autoregression. Its elements sum to zero, and an area with no neighbour is 0."""

import numpy as np
from scipy import sparse

from samplers.distributions.family import NOT_NEGATIVE, POSITIVE, REAL, Family, Spelling
from samplers.errors import InputError
from samplers.tape.arithmetic import logarithm, scaled_square
from samplers.tape.graph import Graph
from samplers.tape.nodes import Nodes


def log_density(graph: Graph, x: Nodes, adj: Nodes, weights: Nodes, num: Nodes, precision: Nodes) -> Nodes:
    if max(map(len, (adj, weights, num))) > 1 or not graph.is_constant(np.hstack([adj, weights, num])).all():
        raise InputError("The adj, weights and num of car.normal must be data, and the same for every use.")
    links = _links(*(graph.values[each[0]] for each in (adj, weights, num)))
    pairs = sparse.triu(links, k=1).tocoo()
    squares = graph.apply(scaled_square, x[:, pairs.row], x[:, pairs.col], precision[:, None])
    rank = x.shape[1] - _pieces(links)
    if (pairs.data < 0).any():  # as in a second-order walk, which leaves a slope free too
        rank = np.linalg.matrix_rank(np.diag(links.sum(axis=1)) - links.toarray())
    return graph.add([graph.total(squares, pairs.data), logarithm(graph, precision)], [-0.5, rank / 2])


def _links(adj: np.ndarray, weights: np.ndarray, num: np.ndarray) -> sparse.csr_array:
    if num.sum() != len(adj) or len(weights) != len(adj) or (num % 1).any() or (num < 0).any():
        raise InputError(f"num adds up to {num.sum():g}, but adj has {len(adj)} elements and weights {len(weights)}.")
    if not np.isin(adj, np.arange(1, len(num) + 1)).all():
        raise InputError(f"Each element of adj must be the number of an area, from 1 to {len(num)}.")
    rows = np.repeat(np.arange(len(num)), num.astype(int))
    links = sparse.csr_array((weights, (rows, adj.astype(int) - 1)), (len(num),) * 2)
    for i, j in zip(*(abs(links - links.T) > 1e-9).nonzero(), strict=True):
        raise InputError(f"Areas {i + 1} and {j + 1} must list each other as neighbours, with the same weight.")
    return links


def _pieces(links: sparse.csr_array) -> int:
    from scipy.sparse.csgraph import connected_components

    return int(connected_components(links)[0])


FAMILY = Family(
    (
        Spelling(
            ("car.normal",),
            {"adj": POSITIVE.array(), "weights": REAL.array(), "num": NOT_NEGATIVE.array(), "precision": POSITIVE},
        ),
    ),
    log_density,
    shaped_like="num",
    constraint="sum",
    fixed_sum=0,
    pinned="num == 0",
    equal_sizes=False,
)
