"""How much sampling would be lost with some chains."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from samplers.chains.walker import Walker

PRECIOUS = 3.0  # CPU seconds


class Stakes:
    def __init__(self) -> None:
        self._settled = WeakKeyDictionary[Walker, float]()  # seconds that are in a file, or have been given up

    def seconds(self, walkers: Iterable[Walker]) -> float:
        return sum(_spent(walker) - self._settled.get(walker, 0) for walker in walkers)

    def high(self, walkers: Iterable[Walker]) -> bool:
        return self.seconds(walkers) > PRECIOUS

    def settling(self, walkers: Iterable[Walker]) -> Callable[[], None]:
        """The function to call once the draws, as they are now, need no more protection."""
        now = WeakKeyDictionary({walker: _spent(walker) for walker in walkers})
        return lambda: self._settled.update(now)


def _spent(walker: Walker) -> float:
    return sum(walker.seconds.values())
