"""Another sampler's chain files, and keeping up with them while it writes them."""

import math
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from samplers.cancelling import Cancelled
from samplers.draws import Draws
from samplers.formats import Follower, Imported
from samplers.saving import Files

_PERIOD = 0.2  # seconds between looks at the files
_QUIET = 10.0  # seconds without news after which the sampler is taken to have stopped, unless it is a slow one
_LONGEST_GAP = 200.0  # seconds between rows that are put down to a slow sampler

Watched = tuple[Follower, Imported]


class Watcher:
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
                self._grew, self._gap = now, min(now - self._grew, _LONGEST_GAP) if self._grew > -math.inf else 0
            self.imported = news or self.imported

    def _go_on(self, done: float) -> None:
        if self._closed.is_set():
            raise Cancelled


def _rows(imported: Imported) -> int:
    return sum(map(len, imported.draws.chains))


@dataclass(eq=False)
class ChainFiles:
    named: Files
    watcher: Watcher | None  # None if the draws are those that were saved in a project
    usual_burn_in: bool  # whether the burn-in is the format's own, and keeps up with the files

    @property
    def paths(self) -> tuple[Path, ...]:
        """With any that were found beside those that were named."""
        found = (path.absolute() for path in self.watcher.imported.sources) if self.watcher else ()
        return tuple(dict.fromkeys((*self.named.paths, *found)))

    def source_of(self, number: int) -> Path | None:
        """The file of a chain, if it is being followed."""
        imported = self.watcher.imported if self.watcher else None
        pairs = zip(imported.draws.chains, imported.sources, strict=True) if imported else ()
        return next((path for chain, path in pairs if chain.number == number), None)

    def burn_in_after(self, burn_in: int) -> int:
        """While the files grow, the usual one moves in jumps, since each change starts the statistics again."""
        if not (self.watcher and self.usual_burn_in):
            return burn_in
        usual = self.watcher.imported.burn_in
        return usual if self.watcher.finished or abs(usual - burn_in) > usual / 3 else burn_in

    def close(self) -> None:
        if self.watcher:
            self.watcher.close()
