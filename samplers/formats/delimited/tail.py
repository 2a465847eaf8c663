"""The lines that a text file has gained since it was last read."""

import codecs
import os
import time
from collections.abc import Iterator
from pathlib import Path

from samplers.errors import InputError
from samplers.formats.text import codec_of, reading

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
        self.unfinished = b""  # what follows the last line end
        self._status: os.stat_result | None = None
        self._first = self._last = b""  # the two ends of what has been read
        self._codec = ""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._after_return = False

    def blocks(self) -> Iterator[bytes]:
        """Whole new lines in UTF-8, a block at a time, each ending in "\\n". May raise `Rewritten`."""
        with reading(self.path) as file:
            self._check(os.fstat(file.fileno()), file.read(len(self._first)))
            if self.size - self.offset > BLOCK_BYTES:
                bytes(31 * 2**20)  # having freed this, glibc reuses the blocks' memory instead of mapping more
            while self.offset < self.size:
                file.seek(self.offset)
                content = file.read(min(BLOCK_BYTES, self.size - self.offset))
                file.seek(self.offset - len(self._last))  # checked afterwards, to catch a rewrite made just now
                if not content or file.read(len(self._last)) != self._last:
                    raise Rewritten
                lines = self._whole_lines(self._in_utf8(content))
                self.offset += len(content)
                self._first = self._first or content[:_ANCHOR_BYTES]
                self._last = (self._last + content[-_ANCHOR_BYTES:])[-_ANCHOR_BYTES:]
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

    def _in_utf8(self, content: bytes) -> bytes:
        if self._decoder is None:
            self._codec = codec_of(content, self.path)
            self._decoder = codecs.getincrementaldecoder(self._codec)(errors="replace")
        if self._codec != "utf_16" and content.isascii():  # saves two copies
            return content
        return self._decoder.decode(content).encode().replace(codecs.BOM_UTF8, b"")  # joined files have several

    def _whole_lines(self, text: bytes) -> bytes:
        if text:  # a Windows line end may be split between two reads
            after_return, self._after_return = self._after_return, text.endswith(b"\r")
            text = text.removeprefix(b"\n") if after_return else text
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        end = text.rfind(b"\n") + 1
        lines = self.unfinished + memoryview(text)[:end] if end else b""
        self.unfinished = text[end:] if end else self.unfinished + text
        if len(self.unfinished) > LONGEST_LINE:
            raise InputError(f"{self.path} has a line of more than {LONGEST_LINE // 2**20} MB, which is the limit.")
        return lines
