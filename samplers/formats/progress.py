"""How long jobs on files report, and are cancelled."""

from collections.abc import Callable

Progress = Callable[[float], object]  # given the fraction done; whatever it raises cancels the job and is passed on


def stretch(progress: Progress | None, start: float, end: float) -> Progress:
    """The progress function of a step that runs from `start` to `end` of the whole job."""
    return lambda fraction: progress and progress(start + fraction * (end - start))
