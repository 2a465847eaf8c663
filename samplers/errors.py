"""The one exception that means "the input is wrong", as opposed to "the program is wrong"."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Place:
    """A stretch of typed text. `source` names the text: "density", "conditionals", "proposal", "model", a file."""

    source: str
    line: int
    column: int
    length: int = 1

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}, column {self.column}"


class InputError(ValueError):
    """Bad input. `str()` is the whole message for the user; `cause` leaves out the place, for marking in an editor."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.place = place


def nearest(word: str, known: Iterable[str]) -> str | None:
    spellings = {name.lower(): name for name in known}
    return next((spellings[name] for name in get_close_matches(word.lower(), spellings, n=1)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    return f" Did you mean {name}?" if (name := nearest(word, known)) else ""
