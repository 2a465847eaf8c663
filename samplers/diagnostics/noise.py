"""The Monte Carlo noise of block means, shaped (chains, blocks), against which drifts and splits are tested."""

import math
from typing import NamedTuple

import numpy as np

from samplers.diagnostics.mixing import Centred
from samplers.draws import Floats


class Noise(NamedTuple):
    variance: float  # of a mean of k blocks, times k
    freedom: float  # the degrees of freedom of that estimate

    def limit(self, strictness: float) -> float:
        """The squared difference, per unit of 1/k, that is as rare as a squared normal deviate of `strictness`."""
        return self.variance * self.freedom * math.expm1(min(strictness / max(self.freedom - 1, 0.1), 50))


def noise_of(residuals: Floats, floor: float) -> Noise:
    """Allows for autocorrelation, and is at least `floor`. `residuals` are overwritten."""
    centred = Centred(residuals)
    time = max(residuals.size / centred.ess(), 1.0) if centred.within > 0 else 1.0
    shrinkage = max(1 - 4 * time / residuals.shape[1], 0.1)  # what fitting each chain's own level took out
    return Noise(max(centred.within * time / shrinkage, floor), residuals.size * shrinkage**2 / (3 * time - 1))


def roughness(blocks: Floats) -> float:
    """The variance from block to block: a floor for the noise, which no drift or offset inflates."""
    return float(np.square(blocks[:, 1:] - blocks[:, :-1]).mean()) / 2
