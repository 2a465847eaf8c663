"""A cache that holds just what the last figure used."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Kept = TypeVar("Kept")


class FigureCache(Generic[Kept]):
    def __init__(self) -> None:
        self._old: dict[Hashable, Kept] = {}
        self._used: dict[Hashable, Kept] = {}

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._used:
            self._used[key] = self._old.pop(key) if key in self._old else make()
        return self._used[key]

    def sweep(self) -> None:
        """Forget what has not been asked for since the last sweep."""
        self._old, self._used = self._used, {}
