"""The lines that a text file has gained since it was last read."""

import codecs
import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

from samplers.errors import InputError
from samplers.formats.text import reading, recognise

BLOCK_BYTES = 2**22  # small enough that no step on a block holds the GIL for more than a few milliseconds
LONGEST_LINE = 2**25
FINISHED_AFTER_SECONDS = 600
_ANCHOR_BYTES = 4096


class Rewritten(Exception):
    """What was read of the file is no longer what it holds."""


class Tail:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.size = 0
        self.unfinished = ""  # what follows the last line end
        self._status: os.stat_result | None = None
        self._first = self._last = b""  # the two ends of what has been read
        self._decoder: io.IncrementalNewlineDecoder | None = None

    def blocks(self) -> Iterator[str]:
        """Whole new lines, a block at a time, each ending in "\\n". May raise `Rewritten`."""
        with reading(self.path) as file:
            self._check(os.fstat(file.fileno()), file.read(len(self._first)))
            if self.size - self.offset > BLOCK_BYTES:
                bytes(31 * 2**20)  # having freed this, glibc reuses the blocks' memory, which saves a third of the time
            while self.offset < self.size:
                file.seek(self.offset - len(self._last))  # the overlap shows a rewrite, even one made just now
                content = file.read(len(self._last) + min(BLOCK_BYTES, self.size - self.offset))
                if len(content) <= len(self._last) or not content.startswith(self._last):
                    raise Rewritten
                lines = self._decode(content[len(self._last) :])
                self._first, self._last = self._first or content[:_ANCHOR_BYTES], content[-_ANCHOR_BYTES:]
                if lines:
                    yield lines

    def idle(self) -> bool:
        """Whether the file has been left alone for so long that its writer must have finished."""
        return self._status is not None and time.time() - self._status.st_mtime > FINISHED_AFTER_SECONDS

    def _check(self, status: os.stat_result, first: bytes) -> None:
        before, self._status, self.size = self._status, status, status.st_size
        if before is None:
            return
        edited = status.st_size == before.st_size and status.st_mtime_ns != before.st_mtime_ns
        if edited or status.st_size < before.st_size or status.st_ino != before.st_ino or first != self._first:
            raise Rewritten

    def _decode(self, content: bytes) -> str:
        if self._decoder is None:
            decoder = codecs.getincrementaldecoder(encoding_of(content, self.path))(errors="replace")
            self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
            text = self._decoder.decode(content).removeprefix("\ufeff")
        else:
            text = self.unfinished + self._decoder.decode(content)
        self.offset += len(content)
        end = text.rfind("\n") + 1
        self.unfinished = text[end:]
        if len(self.unfinished) > LONGEST_LINE:
            raise InputError(f"{self.path} has a line of more than {LONGEST_LINE // 2**20} MB, which is the limit.")
        return text[:end]


def encoding_of(start: bytes, path: Path) -> str:
    """The codec of a file that begins so. The sample ends at a separator, so that no character is cut in two."""
    sample = start[: 2**16]
    end = max(map(sample.rfind, b"\n\r,;\t"))
    return recognise(sample[: end + end % 2] if end > 0 else sample, path).encoding
