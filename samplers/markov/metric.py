"""The shape of a target, from draws together with their gradients, by minimising the Fisher divergence.

For a normal target the gradients' covariance is the inverse of the draws', so the two together give the shape exactly
from as few draws as there are dimensions. The estimate is a diagonal, and a few axes along which that is far off.
"""

import numpy as np

from samplers.draws import Floats


def fit_metric(
    draws: Floats, gradients: Floats, most_axes: int, least_ratio: float = 1.6
) -> tuple[Floats, Floats, Floats]:
    """(scales, axes, stretches), as `no_u_turn` takes them. A scale is NaN where the window says nothing.

    An axis is worth having if its variance is off by more than `least_ratio`.
    """
    count, size = draws.shape
    draws, gradients = draws - draws.mean(axis=0), gradients - gradients.mean(axis=0)
    with np.errstate(all="ignore"):
        scales = np.sqrt(draws.std(axis=0) / gradients.std(axis=0))
        scales = np.where(np.isinf(scales), draws.std(axis=0), scales)  # a flat direction
        scales = np.where((scales > 0) & np.isfinite(scales), scales, np.nan)
    if not most_axes or count < max(15, size / 8) or np.isnan(scales).any():
        return scales, np.zeros((0, size)), np.zeros(0)
    draws, gradients = draws / scales, gradients * scales
    basis = np.linalg.qr(np.vstack([draws, gradients]).T)[0] if size > 2 * count else np.eye(size)
    ridge = np.eye(basis.shape[1]) * (1e-6 if count > 1.5 * size else 0.1 * size / count)
    spread, pull = ((rows @ basis).T @ (rows @ basis) / count + ridge for rows in (draws, gradients))
    root, inverse_root = _roots(pull)
    variances, axes = np.linalg.eigh(inverse_root @ _roots(root @ spread @ root)[0] @ inverse_root)
    oddness = np.abs(np.log(np.maximum(variances, 1e-12)))
    chosen = np.argsort(-oddness)[: min(most_axes, np.count_nonzero(oddness > np.log(least_ratio)))]
    return scales, (basis @ axes[:, chosen]).T, np.sqrt(np.maximum(variances[chosen], 1e-12)) - 1


def _roots(matrix: Floats) -> tuple[Floats, Floats]:
    """The square root of a positive matrix, and its inverse."""
    values, vectors = np.linalg.eigh(matrix)
    roots = np.sqrt(np.maximum(values, 1e-30))
    return (vectors * roots) @ vectors.T, (vectors / roots) @ vectors.T
