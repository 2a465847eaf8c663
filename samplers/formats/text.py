"""Turning users' files into text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from samplers.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

TEXT_LIMIT = 64 * 2**20


def read_text(path: str | Path, limit: int = TEXT_LIMIT) -> str:
    """The whole of a text file of at most `limit` bytes, with "\\n" for every kind of line end."""
    with reading(path) as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path} is larger than {limit / 2**20:g} MB, the limit for this kind of file.")
    return str(recognise(content, path)).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def reading(path: str | Path) -> Iterator[BinaryIO]:
    """The open file."""
    with refusals_worded(path), Path(path).open("rb") as file:
        yield file


@contextmanager
def refusals_worded(path: str | Path) -> Iterator[None]:
    """What the system refuses becomes a message. Even `Path.exists` fails in a folder that may not be entered."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def recognise(content: bytes, path: str | Path) -> "CharsetMatch":
    """`str()` of the result is the text, and `.encoding` names its codec."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=0.5)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)  # it is never UTF-8 by chance
    if match is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as plain UTF-8 text.")
    return match
