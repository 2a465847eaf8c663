"""Turning users' files into text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from samplers.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

TEXT_LIMIT = 64 * 2**20
_CODECS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: str | Path, limit: int = TEXT_LIMIT) -> str:
    """The whole of a text file of at most `limit` bytes, with "\\n" for every kind of line end."""
    with reading(path) as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path} is larger than {limit / 2**20:g} MB, the limit for this kind of file.")
    return str(_decoded(content, path)).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def reading(path: str | Path) -> Iterator[BinaryIO]:
    """The file, open for reading bytes."""
    with read_errors_explained(path), Path(path).open("rb") as file:
        yield file


@contextmanager
def read_errors_explained(path: str | Path) -> Iterator[None]:
    """What the system refuses becomes a message. Even `Path.exists` fails in a folder that may not be entered."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def codec_of(start: bytes, path: str | Path) -> str:
    """The codec of a file that begins so. The sample ends at a separator, so that no character is cut in two."""
    sample = start[: 2**16]
    end = max(map(sample.rfind, b"\n\r,;\t"))
    return _decoded(sample[: end + end % 2] if end > 0 else sample, path).encoding


def _decoded(content: bytes, path: str | Path) -> "CharsetMatch":
    """`str()` of the result is the text, and `.encoding` names its codec."""
    from charset_normalizer import from_bytes

    # With no chunks to score as prose, which formulas and tables are not, the first codec that fits is taken.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=_CODECS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as plain UTF-8 text.")
    return match
