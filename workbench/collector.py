"""Collecting garbage on the GUI thread alone. Python's own collector may destroy a Qt object on any, and crash."""

import gc
import time

import psutil

_PERIOD = 5  # seconds between full collections
_MOST_YOUNG = 20_000  # objects; so many at once are a library that was loaded
_SLOW = 0.008  # seconds
_LARGE = 600e6  # bytes; below this, what has been frozen is not worth a pause


class Collector:
    """Whatever would take frames to search is frozen. That can include a run, so a large one is thawed once it goes."""

    def __init__(self) -> None:
        gc.disable()
        gc.freeze()
        self._full_at = time.monotonic() + _PERIOD
        self._discarded = False

    def note_discard(self) -> None:
        """A run has been let go."""
        self._discarded = True

    def collect(self) -> None:
        """Call it a few times a second."""
        young, middle, _ = gc.get_count()
        if young > _MOST_YOUNG:
            gc.freeze()
        elif time.monotonic() > self._full_at:
            self._collect_fully()
        elif young > 700:  # Python's own thresholds
            gc.collect(1 if middle > 10 else 0)

    def _collect_fully(self) -> None:
        if self._discarded and psutil.Process().memory_info().rss > _LARGE:
            gc.unfreeze()
        began = time.thread_time()
        gc.collect()
        if time.thread_time() - began > _SLOW:
            gc.freeze()
        self._full_at, self._discarded = time.monotonic() + _PERIOD, False
