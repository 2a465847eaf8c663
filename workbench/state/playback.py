"""Whether the chains move, and how fast. Neither changes the draws, and both carry over from one run to the next."""

import math
from collections.abc import Callable

from samplers.running.run import Run

PACES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 100_000, 1_000_000, None)  # None: full speed
SLOW_PACE = 5  # the fastest at which single steps can be followed
_LONGEST_TUNING = 5  # seconds


def _notch(pace: float) -> int | None:
    """The slowest pace that is at least as fast."""
    return next(each for each in PACES if each is None or each >= pace)


class Playback:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.playing = True
        self.pace: int | None = None
        self._stepped = False  # whether it was paused by a step
        self._run: Run | None = None
        self._changed = changed

    @property
    def slow(self) -> bool:
        """Whether the user is watching single steps."""
        unhurried = self.pace is not None and self.pace <= SLOW_PACE
        return self._run is not None and (self._stepped or (unhurried and not self._run.finished))

    def reset(self, pace: float) -> None:
        """For the next run, at about that pace. 0 is full speed."""
        self.playing, self._stepped, self.pace = True, False, _notch(pace or math.inf)

    def hurry(self, tuning: int) -> None:
        """Let the next run go fast enough that so many iterations of tuning are no long wait."""
        if self.pace and self.playing:
            self.pace = _notch(max(self.pace, tuning / _LONGEST_TUNING))

    def drive(self, run: Run | None) -> None:
        """Take over a run that has just been built, and so is paused."""
        self._run = run
        if run:
            run.set_pace(self.pace)
            if self.playing:
                run.resume()

    def play(self, playing: bool) -> None:
        self.playing, self._stepped = playing, self._stepped and not playing
        if self._run:
            self._run.resume() if playing else self._run.pause()
        self._changed()

    def step(self) -> None:
        self.playing, self._stepped = False, True
        if self._run:
            self._run.step()
        self._changed()

    def set_pace(self, pace: int | None) -> None:
        self.pace = pace
        if self._run:
            self._run.set_pace(pace)
        self._changed()
