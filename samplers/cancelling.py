"""Giving up on a set-up that is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_abandoned: ContextVar[Callable[[], bool]] = ContextVar("abandoned", default=lambda: False)


class Cancelled(Exception):
    pass


@contextmanager
def cancelled_when(abandoned: Callable[[], bool]) -> Iterator[None]:
    """Meanwhile, building a target or a run on this thread raises `Cancelled` soon after `abandoned()` is true."""
    token = _abandoned.set(abandoned)
    try:
        yield
    finally:
        _abandoned.reset(token)


def checkpoint() -> None:
    if _abandoned.get()():
        raise Cancelled
