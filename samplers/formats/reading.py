"""Opening chain files, once or again and again as they grow."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from samplers.errors import InputError
from samplers.formats.combining import combine
from samplers.formats.delimited.file import NotReady
from samplers.formats.imported import Imported
from samplers.formats.progress import Progress, stretch
from samplers.formats.sources import Source, sources_of


def read_chains(paths: Iterable[str | Path] | str | Path, progress: Progress | None = None) -> Imported:
    """The chains in files of any known format. `progress` may raise, to cancel."""
    sources = sources_of(_distinct(paths), following=False)
    for source, report in zip(sources, _shares(sources, progress), strict=True):
        source.refresh(report)
        if source.problem:
            raise source.problem
    return combine([source.part for source in sources if source.part])


class Follower:
    """Keeps up with files that a sampler is still writing. Use it from one thread at a time; it holds no file open."""

    def __init__(self, paths: Iterable[str | Path] | str | Path) -> None:
        self._paths = _distinct(paths)
        self._sources: list[Source] = []
        self._last_good: Imported | None = None
        self._changed = False

    def poll(self, progress: Progress | None = None) -> Imported | None:
        """The chains as they now stand, or None if nothing has changed since the last answer.

        Until there has been an answer, bad files raise InputError. After that, a file that vanishes or turns bad keeps
        its last good rows, and a note says why. If `progress` raises, the next poll goes on from there.
        """
        self._sources = self._sources or sources_of(self._paths, following=True)
        for source, report in zip(self._sources, _shares(self._sources, progress), strict=True):
            self._changed |= source.refresh(report)
        if self._last_good and not self._changed:
            return None
        self._changed = False
        parts = [source.part for source in self._sources if source.part]
        problems = [source.problem for source in self._sources if source.problem]
        try:
            fatal = [problem for problem in problems if not (parts and isinstance(problem, NotReady))]
            if fatal and not self._last_good:
                raise fatal[0]
            self._last_good = combine(parts)
        except InputError as error:
            if not self._last_good:
                self._sources = []
                raise
            problems.append(error)
        notes = (*(f"Not up to date: {problem}" for problem in problems), *self._last_good.draws.notes)
        return replace(self._last_good, draws=replace(self._last_good.draws, notes=notes))


def _distinct(paths: Iterable[str | Path] | str | Path) -> list[Path]:
    given = [paths] if isinstance(paths, str | Path) else paths
    if not (found := {os.path.realpath(path): Path(path) for path in given}):
        raise InputError("No chain files were given.")
    return list(found.values())


def _shares(sources: list[Source], progress: Progress | None) -> list[Progress]:
    """A progress function for each source. Chains of one run are about the same size."""
    return [stretch(progress, place / len(sources), (place + 1) / len(sources)) for place in range(len(sources))]
