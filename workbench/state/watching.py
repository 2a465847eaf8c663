"""Keeping up with chain files while another program writes them."""

import math
import threading
import time

from samplers.cancelling import Cancelled
from samplers.draws import Draws
from samplers.formats import Follower, Imported

_PERIOD = 0.2  # seconds between looks at the files
_QUIET = 10.0  # seconds without news after which the sampler is taken to have stopped, unless it is a slow one

Watched = tuple[Follower, Imported]


class Watching:
    """A feed. `first` is what `follower` has already answered. It must be closed."""

    planned = None

    def __init__(self, follower: Follower, first: Imported) -> None:
        self.imported = first
        self._follower = follower
        self._grew, self._gap = -math.inf, 0.0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="watching", daemon=True)
        self._thread.start()

    @property
    def finished(self) -> bool:
        """A guess, since few formats say so. The files are watched all the same."""
        return time.monotonic() > self._grew + max(_QUIET, 3 * self._gap)

    def snapshot(self) -> Draws:
        return self.imported.draws

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self._closed.wait(_PERIOD):
            try:
                news = self._follower.poll(self._go_on)
            except Cancelled:
                return
            if news and _rows(news) != _rows(self.imported):
                now = time.monotonic()
                self._grew, self._gap = now, min(now - self._grew, 200) if self._grew > -math.inf else 0
            self.imported = news or self.imported

    def _go_on(self, done: float) -> None:
        if self._closed.is_set():
            raise Cancelled


def _rows(imported: Imported) -> int:
    return sum(map(len, imported.draws.chains))
