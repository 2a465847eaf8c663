"""How much computing would be lost with a run's draws."""

from collections.abc import Callable, Container
from weakref import WeakKeyDictionary

from samplers.chains.walker import Walker

COSTLY = 3.0  # CPU seconds


class UnsavedDraws:
    """`chains` are given by number. None is all of them."""

    def __init__(self, walkers: Callable[[], list[Walker]]) -> None:
        self._walkers = walkers
        self._settled = WeakKeyDictionary[Walker, float]()  # seconds that are in a file, or have been given up

    def seconds(self, chains: Container[int | None] | None = None) -> float:
        walkers = (walker for walker in self._walkers() if chains is None or walker.number in chains)
        return sum(_spent(walker) - self._settled.get(walker, 0) for walker in walkers)

    def costly(self, chains: Container[int | None] | None = None) -> bool:
        return self.seconds(chains) > COSTLY

    def settle(self) -> None:
        """The draws so far need no more protection."""
        self.settle_later()()

    def settle_later(self) -> Callable[[], None]:
        """The function to call once the draws, as they are now, have been saved."""
        now = WeakKeyDictionary({walker: _spent(walker) for walker in self._walkers()})
        return lambda: self._settled.update(now)


def _spent(walker: Walker) -> float:
    return sum(walker.seconds.values())
