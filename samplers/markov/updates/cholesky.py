"""Draws from a normal distribution with a sparse precision matrix whose pattern is fixed (Rue 2001)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import sparse

from samplers.compiling import compiled
from samplers.tape.graph import ZERO, Graph
from samplers.tape.machine import Code, Ints, Operation, Table, Values, Vector
from samplers.tape.nodes import Nodes


@compiled
def _fill_in(start: Nodes, columns: Nodes, parent: Nodes, seen: Nodes, found_rows: Nodes, found_columns: Nodes) -> int:
    """The pattern of the factor, row by row, by climbing the elimination tree. -1 if it does not fit."""
    count = 0
    for row in range(len(parent)):
        seen[row] = row
        for at in range(start[row], start[row + 1]):
            column = columns[at]
            while seen[column] != row:
                if count == len(found_rows):
                    return -1
                seen[column], found_rows[count], found_columns[count] = row, row, column
                count += 1
                if parent[column] < 0:
                    parent[column] = row
                column = parent[column]
    return count


@Operation
def factorise(
    entries: Ints,
    slopes: Ints,
    start: Ints,
    rows: Ints,
    earlier: Ints,
    factor: Vector,
    y: Vector,
    work: Vector,
    values: Values,
) -> float:
    """Find L, with LL' the precision, and y, with Ly the gradient. Returns the log of the conditional's integral,
    relative to its value at the current point.

    Column j of L is `factor[start[j]:start[j + 1]]`, with the reciprocal of its diagonal first. `earlier` lists, for
    each column in turn, how many columns it draws on, and where each of those begins to matter and where it ends.
    A pivot that rounding has wiped out is taken as infinite, which leaves that one unknown where it is.
    """
    at, total, product = 0, 0.0, 1.0
    for j in range(len(y)):
        y[j] = values[slopes[j]]
    for j in range(len(y)):
        for k in range(start[j], start[j + 1]):
            work[rows[k]] = values[entries[k]]
        least = 1e-14 * work[j]
        for link in range(at + 1, at + 1 + 2 * earlier[at], 2):
            for k in range(earlier[link], earlier[link + 1]):
                work[rows[k]] -= factor[k] * factor[earlier[link]]
        at += 1 + 2 * earlier[at]
        scale = factor[start[j]] = 1 / math.sqrt(work[j]) if work[j] > least else 0.0
        y[j] *= scale
        for k in range(start[j] + 1, start[j + 1]):
            factor[k] = work[rows[k]] * scale
            y[rows[k]] -= factor[k] * y[j]
        total, product = total + y[j] * y[j] / 2, product * (scale or 1.0)
        if not 1e-100 < product < 1e100:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@Operation
def draw(x: Ints, start: Ints, rows: Ints, factor: Vector, y: Vector, values: Values, generator: Generator) -> None:
    """Move by the solution of L'd = y + noise."""
    for j in range(len(y) - 1, -1, -1):
        step = y[j] + generator.standard_normal()
        for k in range(start[j] + 1, start[j + 1]):
            step -= factor[k] * y[rows[k]]
        y[j] = step * factor[start[j]]
        values[x[j]] += y[j] if math.isfinite(y[j]) else 0.0


@dataclass(frozen=True)
class Factorisation:
    factorise: Code
    log_integral: int
    draw: Code


def factorisation(
    graph: Graph, x: Nodes, slopes: Nodes, i: Nodes, j: Nodes, entries: Nodes, budget: int
) -> Factorisation | None:
    """For the precision with these entries at (i, j) in one triangle. None if it would take more work than `budget`."""
    size, neighbours = len(x), np.bincount(np.append(i, j), minlength=len(x))
    order = np.argsort(neighbours, kind="stable")  # hubs last, so that little fills in
    j, i = np.sort(np.argsort(order)[[i, j]], axis=0)
    if (pattern := _pattern(i, j, size, budget)) is None:
        return None

    # The factor is stored column by column. An entry's key says where it comes.
    rows, columns = pattern
    below = columns.astype(np.int64) * size + rows
    keys = np.sort(np.append(below, np.arange(size) * (size + 1)))
    start = np.searchsorted(keys, np.arange(size + 1) * size)
    if (flops := int((np.diff(start) ** 2).sum() // 2)) > budget:
        return None
    slots = np.full(len(keys), ZERO, np.int32)
    slots[np.searchsorted(keys, j * size + i)] = entries
    spans, counts = (
        np.column_stack([np.searchsorted(keys, below), start[columns + 1]]),
        np.bincount(rows, minlength=size),
    )
    earlier = np.insert(spans.ravel(), 2 * (np.cumsum(counts) - counts), counts)

    layout, (result,) = (Table(start), Table(keys % size)), graph.variables(1)
    factor, y, work = (graph.block(np.zeros(length)) for length in (len(keys), size, size))
    factorising = factorise(result, Table(slots), Table(slopes[order]), *layout, Table(earlier), factor, y, work)
    drawing = replace(draw(Table(x[order]), *layout, factor, y), work=25 * size + 3 * len(rows))
    return Factorisation(replace(factorising, work=3 * flops + 30 * size), int(result), drawing)


def _pattern(i: Nodes, j: Nodes, size: int, most: int) -> tuple[Nodes, Nodes] | None:
    """The rows and columns of the factor's entries below its diagonal, or None if there are more than `most`."""
    lower = sparse.csr_array((np.ones(len(i)), (i, j)), (size, size))
    rows, columns = np.empty((2, min(most, size * size // 2 + 1)), np.int32)
    parent, seen = np.full((2, size), -1, np.int32)
    count = _fill_in(lower.indptr.astype(np.int32), lower.indices.astype(np.int32), parent, seen, rows, columns)
    return None if count < 0 else (rows[:count], columns[:count])
