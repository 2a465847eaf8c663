"""The least, greatest and mean of any stretch of a growing series, without reading the stretch again."""

import numpy as np

from samplers.draws import Floats
from samplers.store import Store

LOW, HIGH, SUM, COUNT = range(4)  # the rows of a summary; only finite values enter it
_BLOCK = 256
_CHUNK = _BLOCK * 256  # stays in the processor's cache for all three passes


class Blocks:
    """Summaries of whole blocks of one series. They take a sixty-fourth of its memory."""

    def __init__(self) -> None:
        self._values: Floats = np.empty(0)
        self._store = Store(4)

    def extend(self, values: Floats) -> None:
        """`values` and those given before are beginnings of the same series."""
        self._values = values
        end = len(values) - len(values) % _BLOCK
        for start in range(self._store.rows * _BLOCK, end, _CHUNK):
            self._store.append(_summarise(values[start : min(start + _CHUNK, end)], _BLOCK))

    def total(self, start: int, stop: int) -> Floats:
        """One summary, shaped (4, 1), of a stretch that is not empty."""
        first, last = -(-start // _BLOCK), stop // _BLOCK
        if first >= last:
            return _summarise(self._values[start:stop], stop - start)
        ends = self._values[start : first * _BLOCK], self._values[last * _BLOCK : stop]
        parts = [_summarise(end, _BLOCK) for end in ends if len(end)]
        return _merge(np.hstack([_merge(self._store.filled[:, first:last], last - first), *parts]), 3)

    def buckets(self, start: int, stop: int, size: int) -> tuple[Floats, Floats]:
        """Middle rows and summaries of a stretch, cut at the multiples of `size`, which is a power of two.

        Since the cuts don't depend on the stretch, a picture made from them stays still as the series grows.
        """
        first, last = -(-start // size) * size, stop // size * size
        if first > last:
            return np.array([(start + stop - 1) / 2]), self.total(start, stop)
        if size < _BLOCK:
            body = _summarise(self._values[first:last], size)
        else:
            body = _merge(self._store.filled[:, first // _BLOCK : last // _BLOCK], size // _BLOCK)
        head = [self.total(start, first)] if start < first else []
        tail = [self.total(last, stop)] if last < stop else []
        cuts = np.unique(np.hstack([start, np.arange(first, last + 1, size), stop]))
        return (cuts[:-1] + cuts[1:] - 1) / 2, np.hstack([*head, body, *tail])


def _summarise(values: Floats, size: int) -> Floats:
    values = np.ascontiguousarray(values)
    starts = np.arange(0, len(values), size)
    sums, counts = np.add.reduceat(values, starts), np.minimum(size, len(values) - starts)
    if np.isfinite(sums).all():
        return np.stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts), sums, counts])
    finite = np.isfinite(values)
    return _merge(np.stack([*(np.where(finite, values, neutral) for neutral in (np.inf, -np.inf, 0)), finite]), size)


def _merge(summaries: Floats, size: int) -> Floats:
    starts = np.arange(0, summaries.shape[1], size)
    operations = np.minimum, np.maximum, np.add, np.add
    return np.stack([operation.reduceat(row, starts) for operation, row in zip(operations, summaries, strict=True)])
