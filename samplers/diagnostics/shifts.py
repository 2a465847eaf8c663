"""Scans of block means, shaped (chains, blocks), for changes of level. They run on every variable, so are compiled."""

import numpy as np

from samplers.compiling import compiled
from samplers.draws import Floats


def shifts(blocks: Floats, least: float, head: int, tail: int) -> tuple[Floats, Floats, float]:
    """For each chain, and last for their average, the best-attested shift of at least `least` that lasts to the end.

    Gives its score (the squared difference between the means before and after, per unit of variance), the block where
    it falls, at least `head` and `tail` blocks from the ends, and the chains' `noise.roughness`.
    """
    chains, count = blocks.shape
    sums = np.zeros((chains + 1, count + 1))
    np.cumsum(blocks, axis=1, out=sums[:-1, 1:])
    out = np.zeros((3, chains + 1))
    return out[0], out[1], _scan(sums, least, head, tail, out[0], out[1], out[2])


@compiled
def _scan(sums: Floats, least: float, head: int, tail: int, scores: Floats, places: Floats, rough: Floats) -> float:
    chains, count = sums.shape[0] - 1, sums.shape[1] - 1
    floor = 0.0
    for row in range(chains):
        for block in range(1, count + 1):
            sums[chains, block] += sums[row, block] / chains
        for block in range(1, count):
            rough[row] += (sums[row, block + 1] - 2 * sums[row, block] + sums[row, block - 1]) ** 2 / (2 * count - 2)
        floor += rough[row] / chains
    for row in range(chains + 1):
        total = sums[row, count]
        unit = max(rough[row] / floor, 1.0) if row < chains else 1 / chains  # a noisier chain must show more
        for before in range(head, count - tail):
            shift = sums[row, before] / before - (total - sums[row, before]) / (count - before)
            end = min(before, count - before, count // 8)
            lasting = (sums[row, end] - total + sums[row, count - end]) / end  # a detour leaves the two ends alike
            score = shift * shift * before * (count - before) / count / unit
            if score > scores[row] and abs(shift) > least and lasting * shift > shift * shift / 2:
                scores[row], places[row] = score, before
    return floor


def one_way(blocks: Floats) -> tuple[int, ...]:
    """The chains that only ever rise, or only fall. So smooth a drift leaves no noise to test it against."""
    return tuple(chain for chain, row in enumerate(blocks) if abs(_net_rises(row)) >= 30)


@compiled
def _net_rises(row: Floats) -> int:
    """Rises less falls, over 32 even steps."""
    net = 0
    for step in range(32):
        change = row[(step + 1) * (len(row) - 1) // 32] - row[step * (len(row) - 1) // 32]
        net += (change > 0) - (change < 0)
    return net
