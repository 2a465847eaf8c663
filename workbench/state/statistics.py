"""Keeping a summary up to date, off the GUI thread, while the draws grow."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from samplers.diagnostics import Statistics, Steadier, Summarizer, Summary, Verdict
from samplers.draws import Draws
from workbench.background import Background

_SLICE = 0.15  # seconds of work after which the variables done so far are shown
_PERIOD = 0.4  # the fewest seconds from one summary of growing chains to the next ...
_REST = 2.0  # ... and the pause after each, as a multiple of the time that it took
_GRACE = 0.4  # seconds for which figures stay after they have ceased to apply, so that a drag doesn't flicker


def _work(summarizer: Summarizer, first: Sequence[str]) -> Summary:
    names: Iterator[str] = summarizer.work(first)
    until = time.monotonic() + _SLICE
    while next(names, None) is not None and time.monotonic() < until:
        pass
    return summarizer.summary()


class LiveSummary:
    def __init__(self) -> None:
        self.summary: Summary | None = None  # the latest, perhaps of only some variables
        self.rows: Mapping[str, Statistics] = {}  # the latest of each variable
        self.verdict: Verdict | None = None
        self._worker: Background[Summary] = Background("statistics", 10)
        self._summarizer: Summarizer | None = None
        self._steadier = Steadier()
        self._subject: object = None  # which chains, and how they are sliced
        self._extent: object = None  # how long they were, and whether more was to come
        self._began = self._due = 0.0
        self._expires = math.inf

    @property
    def busy(self) -> bool:
        return self._summarizer is not None

    def covers(self, kept: Draws, running: bool) -> bool:
        """Whether the figures are final for these draws."""
        if not kept.chains:
            return self.summary is None
        return not self.busy and (self._subject, self._extent) == _state(kept, running)

    def poll(self, kept: Draws, running: bool, first: Sequence[str]) -> bool:
        """Take what is ready and ask for what is due. True if there is something new to show."""
        now, (subject, extent) = time.monotonic(), _state(kept, running)
        news = self._take(now)
        if subject != self._subject:
            self._worker.cancel()
            self._steadier = Steadier()
            self._subject, self._extent, self._summarizer, self._due = subject, None, None, now
            self._expires = min(self._expires, now + _GRACE)
        if now > self._expires and self.summary:
            self.summary, self.rows, self.verdict, news = None, {}, None, True
        if kept.chains and not self._summarizer and extent != self._extent and (now >= self._due or not running):
            self._summarizer, self._extent, self._began = Summarizer(kept, running=running), extent, now
        if self._summarizer and not self._worker.busy:
            self._worker.submit(partial(_work, self._summarizer, first))
        return news

    def close(self) -> None:
        self._worker.close()

    def _take(self, now: float) -> bool:
        summarizer, self._summarizer = self._summarizer, None  # a job that raises is not asked for again
        summary = self._worker.take()
        if summary is None or not summary.complete:
            self._summarizer = summarizer
        if summary is None:
            return False
        if self._expires < math.inf:
            self.rows, self.verdict, self._expires = {}, None, math.inf
        self.summary = summary
        self.rows = summary.variables if summary.complete else {**self.rows, **summary.variables}
        if summary.complete:
            self.verdict = self._steadier.update(summary, now)
            self._due = now + max(_PERIOD, _REST * (now - self._began))
        return True


def _state(kept: Draws, running: bool) -> tuple[object, object]:
    """What the scouts found changes the verdict too."""
    extent = [*map(len, kept.chains)], running, kept.missed
    return [(chain.number, chain.lineage) for chain in kept.chains], extent
