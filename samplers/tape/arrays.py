"""The operations on blocks. Everything else about arrays is spelt out in single numbers."""

import math

import numpy as np

from samplers.tape.calling import helper, wide_helper
from samplers.tape.machine import Matrix, Operation, Vector, costing


@Operation
def pick(table: Vector, index: float) -> float:
    """Counting from 1. An index that is out of range gives NaN, which no sampler accepts."""
    return table[int(index) - 1] if 1 <= index <= len(table) and index == int(index) else math.nan


@Operation
def offset(before: float, index: float, size: float) -> float:
    """Two indices as one."""
    return (
        (before - 1) * size + index
        if 1 <= index <= size and index == int(index) and before == np.floor(before)
        else math.nan
    )


@wide_helper
def dot(a: Vector, b: Vector) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@wide_helper
def add(to: Vector, factor: float, a: Vector) -> None:
    for k in range(len(to)):
        to[k] += factor * a[k]


@wide_helper
def copy(to: Vector, a: Vector) -> None:
    for k in range(len(to)):
        to[k] = a[k]


@wide_helper
def cholesky(a: Matrix) -> Matrix:
    """The lower factor of a symmetric matrix. It holds NaN unless the matrix is positive definite."""
    factor = np.zeros(a.shape)
    for i in range(len(a)):
        for j in range(i + 1):
            rest = a[i, j] if abs(a[i, j] - a[j, i]) <= 1e-7 * math.sqrt(a[i, i] * a[j, j]) else math.nan
            rest -= dot(factor[i, :j], factor[j, :j])
            factor[i, j] = rest / factor[j, j] if j < i else math.sqrt(rest) if rest > 0 else math.nan
    return factor


@helper
def solve_transposed(factor: Matrix, x: Vector) -> None:
    """Replace x by the solution y of L'y = x."""
    for i in range(len(x) - 1, -1, -1):
        for k in range(i + 1, len(x)):
            x[i] -= factor[k, i] * x[k]
        x[i] /= factor[i, i]


@costing(100, wide=True)
def logdet(a: Matrix) -> float:
    factor, total = cholesky(a), 0.0
    for i in range(len(a)):
        total += 2 * math.log(factor[i, i])
    return total


@costing(200, wide=True)
def inverse(out: Matrix, a: Matrix) -> None:
    """Gauss-Jordan elimination with partial pivoting."""
    size = len(a)
    both = np.zeros((size, 2 * size))
    for i in range(size):
        both[i, size + i] = 1
        for j in range(size):
            both[i, j] = a[i, j]
    for column in range(size):
        pivot = column
        for i in range(column + 1, size):
            pivot = i if abs(both[i, column]) > abs(both[pivot, column]) else pivot
        scale = both[pivot, column]
        for j in range(2 * size):
            both[pivot, j], both[column, j] = both[column, j], both[pivot, j] / scale
        for i in range(size):
            if i != column:
                add(both[i, column:], -both[i, column], both[column, column:])
    for i in range(size):
        for j in range(size):
            out[i, j] = both[i, size + j]


@Operation
def order(out: Vector, x: Vector) -> None:
    """Shell sort of the positions, counting from 1. Ties stay in order."""
    for i in range(len(x)):
        out[i] = i + 1
    gap = len(x)
    while gap > 1:
        gap = (gap + 1) // 3 or 1
        for i in range(gap, len(x)):
            moving, j = out[i], i
            while j >= gap and (x[int(out[j - gap]) - 1], out[j - gap]) > (x[int(moving) - 1], moving):
                out[j] = out[j - gap]
                j -= gap
            out[j] = moving


@Operation
def interpolate(at: float, xs: Vector, ys: Vector) -> float:
    """Level beyond the ends."""
    if at <= xs[0]:
        return ys[0]
    for k in range(1, len(xs)):
        if at < xs[k]:
            return ys[k - 1] + (ys[k] - ys[k - 1]) * (at - xs[k - 1]) / (xs[k] - xs[k - 1])
    return ys[len(xs) - 1] if at == at else math.nan
