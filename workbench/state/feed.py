"""Where the window's draws come from."""

from dataclasses import dataclass
from typing import Protocol

from samplers.draws import Draws


class Feed(Protocol):
    """All that the plots, the table, the verdict and the export need. A `Run` is one."""

    @property
    def finished(self) -> bool:
        """Whether no more draws are to come."""

    @property
    def planned(self) -> int | None:
        """The iteration at which the chains will stop, if known."""

    def snapshot(self) -> Draws:
        """Every row so far. It is called in each frame, so it must copy nothing."""


@dataclass(frozen=True, eq=False)
class Stored:
    """A project's draws, while no run has taken them up."""

    draws: Draws
    finished = True
    planned = None

    def snapshot(self) -> Draws:
        return self.draws
