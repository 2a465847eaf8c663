"""The functions of whole arrays, which models and the multivariate distributions use."""

from collections.abc import Callable

import numpy as np

from samplers.distributions.car import gamma_bounds
from samplers.errors import InputError
from samplers.tape import algebra, arithmetic, arrays
from samplers.tape.graph import MAX_NODES, ONE, Graph
from samplers.tape.nodes import Nodes, distinct_rows
from samplers.targets.functions import Function

MAX_MATRIX = 1500  # rows; one inversion takes seconds, and cannot be cancelled


class Uneven(Exception):
    """The turns of a loop need arrays of different shapes. Turns with equal `labels` can be translated together."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels = labels


def require_even(labels: np.ndarray) -> None:
    if (labels != labels[0]).any():
        raise Uneven(labels)


def require_room(*sizes: float) -> None:
    if np.prod(sizes, dtype=float) > MAX_NODES:
        raise InputError(f"This needs more than the limit of {MAX_NODES:,} values.")


def fixed_whole(graph: Graph, nodes: Nodes, what: str) -> np.ndarray:
    if not graph.is_constant(nodes).all():
        advice = "Run over the whole range, and switch terms off with step()."
        raise InputError(f"{what} must be fixed by the data, and here depends on something that is sampled. {advice}")
    values = graph.values[nodes]
    with np.errstate(invalid="ignore"):
        wrong = ~(np.abs(values - np.rint(values)) < 1e-9) | (np.abs(values) > 1e15)
    if wrong.any():
        raise InputError(f"{what} must be a whole number, but is {values[wrong][0]:g}.")
    return np.asarray(np.rint(values), np.int64)


def span(graph: Graph, low: Nodes, high: Nodes) -> tuple[np.ndarray, np.ndarray]:
    """The first number and the length of `low:high` on each turn. `2:1` is empty."""
    if low.ndim > 1 or high.ndim > 1:
        raise InputError("Each end of a range must be one number, not an array.")
    first, last = np.broadcast_arrays(*(fixed_whole(graph, end, "The end of a range") for end in (low, high)))
    return first, np.maximum(last - first + 1, 0)


def _range(graph: Graph, low: Nodes, high: Nodes) -> Nodes:
    first, lengths = span(graph, low, high)
    require_room(lengths.sum(dtype=float) if np.ptp(lengths) else 0)  # before the turns are taken one length at a time
    require_even(lengths)
    first = first[:1] if (first == first[0]).all() else first
    require_room(len(first), lengths[0])
    return graph.constants(first[:, None] + np.arange(lengths[0]))


def _flat(nodes: Nodes) -> Nodes:
    """First index fastest, as in JAGS."""
    return nodes.transpose(0, *range(nodes.ndim - 1, 0, -1)).reshape(len(nodes), nodes[0].size)


def _combine(graph: Graph, *parts: Nodes) -> Nodes:
    turns = max(map(len, parts))
    require_room(turns, sum(part[0].size for part in parts))
    return np.hstack([np.broadcast_to(_flat(part), (turns, part[0].size)) for part in parts])


def _reducer(pair: Callable[[Graph, Nodes, Nodes], Nodes], empty: float) -> Callable[..., Nodes]:
    """Pair by pair, so that the result is only a few levels above its elements."""

    def reduce(graph: Graph, *parts: Nodes) -> Nodes:
        nodes = _combine(graph, *parts)
        while (half := nodes.shape[1] // 2) > 0:
            nodes = np.hstack([pair(graph, nodes[:, :half], nodes[:, half : 2 * half]), nodes[:, 2 * half :]])
        return nodes[:, 0] if nodes.shape[1] else graph.constants([empty])

    return reduce


def _sum(graph: Graph, *parts: Nodes) -> Nodes:
    return graph.total(_combine(graph, *parts))


def _require_same_size(a: Nodes, b: Nodes) -> None:
    if a[0].size != b[0].size:
        raise InputError(f"These arrays must be of one size, but have {a[0].size} and {b[0].size} elements.")


def _inner_product(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    _require_same_size(a, b)
    return _sum_of_products(graph, _flat(a), _flat(b))


def _sum_of_products(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    require_room(*np.broadcast_shapes(a.shape, b.shape))
    for fixed, other in ((a, b), (b, a)):
        if graph.is_constant(fixed).all() and np.isfinite(graph.values[fixed]).all():
            return graph.total(other, graph.values[fixed])
    return graph.total(algebra.multiply(graph, a, b))


def _matrix_product(graph: Graph, a: Nodes, b: Nodes) -> Nodes:
    if a.ndim == 1 or b.ndim == 1 or max(a.ndim, b.ndim) > 3:
        if max(a.ndim, b.ndim) > 3:
            raise InputError("%*% takes vectors and matrices.")
        return algebra.multiply(graph, *(x.reshape(x.shape + (1,) * (max(a.ndim, b.ndim) - x.ndim)) for x in (a, b)))
    left, right = a if a.ndim == 3 else a[:, None, :], b if b.ndim == 3 else b[:, :, None]
    if left.shape[2] != right.shape[1]:
        raise InputError(f"%*% cannot join {left.shape[2]} columns on the left to {right.shape[1]} rows on the right.")
    return _sum_of_products(graph, left[:, :, None, :], right.transpose(0, 2, 1)[:, None])


def _square(graph: Graph, a: Nodes) -> Nodes:
    matrix = a.reshape(-1, 1, 1) if a.ndim == 1 else a
    if matrix.ndim != 3 or matrix.shape[1] != matrix.shape[2] or not matrix.size:
        raise InputError(f"A square matrix is needed here, not an array of size {' x '.join(map(str, a.shape[1:]))}.")
    if matrix.shape[1] > MAX_MATRIX:
        raise InputError(f"This matrix has more than the limit of {MAX_MATRIX:,} rows for an inverse or a determinant.")
    return graph.pack(matrix)


def _inverse(graph: Graph, a: Nodes) -> Nodes:
    return graph.apply_block(arrays.inverse, a.shape[1:] or (1, 1), _square(graph, a))


def _vector(graph: Graph, a: Nodes) -> Nodes:
    if not a.size:
        raise InputError("This array is empty.")
    return graph.pack(_flat(a))


def element(graph: Graph, table: Nodes, index: Nodes) -> Nodes:
    """`table[index]` on each turn. The index may be an array, and may be sampled."""
    table = _flat(table)
    turns = np.arange(len(table)).reshape(-1, *(1,) * (index.ndim - 1))
    turns, index = np.broadcast_arrays(turns, index)
    at = graph.values[index]
    known = graph.is_constant(index) & (at >= 1) & (at <= table.shape[1]) & (at == np.floor(at))
    return algebra.by_case(
        [turns, index],
        (known, lambda turns, index: table[turns, graph.values[index].astype(int) - 1]),
        (True, lambda turns, index: graph.apply(arrays.pick, _vector(graph, table)[turns], index)),
    )


def _order(graph: Graph, x: Nodes) -> Nodes:
    return graph.apply_block(arrays.order, (x[0].size,), _vector(graph, x))


def _sort(graph: Graph, x: Nodes) -> Nodes:
    return element(graph, x, _order(graph, x))


def _rank(graph: Graph, x: Nodes, *which: Nodes) -> Nodes:
    """JAGS's `rank(v)` ranks every element. BUGS's `rank(v, s)` counts those that are at most `v[s]`."""
    if not which:
        return _order(graph, _order(graph, x))
    if len(which) > 1 or which[0].ndim > 1:
        raise InputError("Write rank(v[]) for all the ranks, or rank(v[], s) for that of element s.")
    require_room(len(which[0]), x[0].size)
    return graph.total(graph.apply(arithmetic.at_most, _flat(x), element(graph, x, which[0])[:, None]))


def _interpolate(graph: Graph, at: Nodes, xs: Nodes, ys: Nodes) -> Nodes:
    _require_same_size(xs, ys)
    heads = (_vector(graph, each).reshape(-1, *(1,) * (at.ndim - 1)) for each in (xs, ys))
    return graph.apply(arrays.interpolate, at, *heads)


def _repeat(graph: Graph, x: Nodes, times: Nodes) -> Nodes:
    counts = _flat(fixed_whole(graph, times, "The number of repeats"))
    require_even(distinct_rows(counts)[1])
    if counts.shape[1] not in (1, x[0].size) or (counts < 0).any():
        raise InputError("rep(x, times) needs one count, or one for each element, and none may be negative.")
    require_room(x.size, counts.max(initial=0))
    return np.tile(_flat(x), counts[0, 0]) if counts.shape[1] == 1 else np.repeat(_flat(x), counts[0], axis=1)


def _weight_total(graph: Graph, p: Nodes) -> Nodes:
    """The sum of some weights. If they are a Dirichlet's elements it is 1, and that keeps their prior conjugate."""
    p = _flat(p)
    return algebra.by_case(
        [np.arange(len(p))], (_sum_to_one(graph, p), lambda _: ONE), (True, lambda at: graph.total(p[at]))
    )


def _sum_to_one(graph: Graph, rows: Nodes) -> np.ndarray:
    first, which = distinct_rows(rows)
    rows = rows[first]
    fixed = graph.is_constant(rows).all(axis=1)
    sure = fixed & (np.abs(graph.values[rows].sum(axis=1) - 1) < 1e-12)
    if graph.simplexes:
        zero = graph.is_fixed_at(rows, 0)
        sure |= [tuple(row[~blank].tolist()) in graph.simplexes for row, blank in zip(rows, zero, strict=True)]
    picked = graph.made_by(rows, arrays.pick).all(axis=1)
    if picked.any():  # with one index for all, from tables whose rows each sum to one
        indices, tables = graph.input(rows[picked], 1), graph.input(rows[picked])
        distinct, table_of = distinct_rows(tables)
        whole_rows = np.array([_tables_sum_to_one(graph, heads) for heads in tables[distinct]])
        sure[picked] = whole_rows[table_of] & (indices == indices[:, :1]).all(axis=1)
    return np.asarray(sure[which])


def _tables_sum_to_one(graph: Graph, heads: Nodes) -> bool:
    if (graph.values[heads] != graph.values[heads[0]]).any():
        return False
    return bool(_sum_to_one(graph, graph.packed(heads).T).all())


def _whole(parameters: str, meaning: Callable[..., Nodes] | str, repeats: bool = False) -> Function:
    return Function(parameters, meaning, repeats, on_arrays=True)


ARRAY_FUNCTIONS: dict[str, Function] = {
    ":": _whole("low, high", _range),
    "%*%": _whole("a, b", _matrix_product),
    "c": _whole("a, b", _combine, repeats=True),
    "dim": _whole("x", lambda graph, x: graph.constants([x.shape[1:] or (1,)])),
    "element": _whole("v, index", element),
    "inprod": _whole("a, b", _inner_product),
    "inprod2": _whole("a, b", _inner_product),
    "interp.lin": _whole("x, xs, ys", _interpolate),
    "inverse": _whole("matrix", _inverse),
    "length": _whole("x", lambda graph, x: graph.constants([x[0].size])),
    "logdet": _whole("matrix", lambda graph, a: graph.apply(arrays.logdet, _square(graph, a))),
    "log_sum_exp": _whole("x", _reducer(algebra.add_logs, -np.inf)),
    "max": _whole("a, b", _reducer(lambda graph, a, b: graph.apply(arithmetic.larger, a, b), -np.inf), repeats=True),
    "max.bound": _whole("C, adj, num, M", lambda graph, *arrays: gamma_bounds(graph, *arrays)[1:]),
    "mean": _whole("x", "sum(x) / length(x)"),
    "min": _whole("a, b", _reducer(lambda graph, a, b: graph.apply(arithmetic.smaller, a, b), np.inf), repeats=True),
    "min.bound": _whole("C, adj, num, M", lambda graph, *arrays: gamma_bounds(graph, *arrays)[:1]),
    "order": _whole("v", _order),
    "prod": _whole("a, b", _reducer(algebra.multiply, 1), repeats=True),
    "rank": _whole("v, s", _rank, repeats=True),
    "ranked": _whole("v, s", "element(sort(v), s)"),
    "rep": _whole("x, times", _repeat),
    "sd": _whole("x", "sqrt(sum((x - mean(x))^2) / (length(x) - 1))"),
    "sort": _whole("v", _sort),
    "sum": _whole("a, b", _sum, repeats=True),
    "t": _whole("matrix", lambda graph, a: a.transpose(0, *range(a.ndim - 1, 0, -1))),
    "weight_total": _whole("p", _weight_total),
}
