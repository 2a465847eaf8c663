"""Keeping up with a text file by its new lines."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

from samplers.errors import InputError
from samplers.formats.combining import FileDraws
from samplers.formats.delimited.body import Body
from samplers.formats.delimited.cells import Rows
from samplers.formats.delimited.header import find_header, has_content
from samplers.formats.delimited.tail import Rewritten, Tail
from samplers.formats.layouts import layout_of
from samplers.formats.progress import Progress

_LONGEST_PREAMBLE = 2**27  # bytes
_ENOUGH_LINES = 6  # to find a header by


class NotReady(InputError):
    """The file has no header yet. If it is being followed, it may get one."""


class TextFile:
    """Each `read` takes only what is new."""

    def __init__(self, path: Path, following: bool) -> None:
        self._path, self._following = path, following
        self._forget()

    def _forget(self) -> None:
        self._tail = Tail(self._path)
        self._body: Body | None = None
        self._fault: InputError | None = None  # a bad line stays bad, however the file grows
        self._read_before = False  # to its end
        self._took_open_line = False  # the last, without its line end, so more bytes may change it

    def read(self, progress: Progress) -> FileDraws:
        for _ in range(3):
            if self._took_open_line or self._body is None or not self._body.rows:
                self._forget()
            try:
                return self._catch_up(progress)
            except Rewritten:
                self._forget()
        raise NotReady(f"{self._path} keeps being rewritten.")

    def _catch_up(self, progress: Progress) -> FileDraws:
        tail, blocks = self._tail, self._tail.blocks()
        body = self._body = self._body or self._begin(blocks)
        self._add_all(body, blocks, progress)
        if self._fault:
            raise self._fault
        first_time, self._read_before = not self._read_before, True
        open_line = first_time and has_content(tail.unfinished.decode())
        return body.snapshot(self._settle_open_line(body) if open_line else [])

    def _add_all(self, body: Body, blocks: Iterable[bytes], progress: Progress) -> None:
        """Each block is stored while the next is parsed, since the first use of fresh memory is slow."""
        with ThreadPoolExecutor(1) as storer:
            storing = storer.submit(lambda: None)
            for block in takewhile(lambda _: not self._fault, blocks):
                try:
                    rows = body.reader.read(block)
                except InputError as error:
                    storing.result()
                    self._fault = self._fault or error
                    return
                storing.result()
                storing = storer.submit(self._store, body, rows, len(block))
                progress(self._tail.offset / self._tail.size)
            storing.result()

    def _store(self, body: Body, rows: Rows, size: int) -> None:
        try:
            if not self._fault:
                body.add(rows, min(size / self._tail.size, 1))
        except InputError as error:
            self._fault = error

    def _begin(self, blocks: Iterator[bytes]) -> Body:
        """Read as far as it takes to find the header, and store the rows that came with it."""
        lines: list[str] = []
        for block in blocks:
            lines += block.decode().split("\n")[:-1]
            if sum(map(has_content, lines[-50:])) >= _ENOUGH_LINES or self._tail.offset > _LONGEST_PREAMBLE:
                break
        last = [self._tail.unfinished.decode()] if len(lines) < _ENOUGH_LINES and self._is_finished() else []
        header = find_header(self._path, lines + last)
        if header is None and sum(map(has_content, lines)) < 2:
            raise NotReady(f"{self._path} {'has no rows of numbers' if self._tail.size else 'is empty'}.")
        if header is None:
            raise InputError(f"{self._path} is not a chain file: there is no table of numbers near its top.")
        body = Body(header, layout_of(header))
        if header.lines > len(lines):
            self._tail.unfinished = b""
        self._add_all(body, ["\n".join([*lines[header.lines :], ""]).encode() or b"\n"], lambda _: None)
        return body

    def _is_finished(self) -> bool:
        return self._tail.offset == self._tail.size and (not self._following or self._tail.idle())

    def _settle_open_line(self, body: Body) -> list[str]:
        """Take or leave a last line that has no line end, and return any note."""
        line = self._tail.unfinished
        if not self._is_finished():
            return ["its last line has no line end, so it waits until it has one."]
        if body.layout.ends_every_line or not body.reader.is_complete(line):
            return [f"its last line, {body.reader.line}, is cut short, and is left out."]
        self._took_open_line = True
        body.add(body.reader.read(line + b"\n"), 1)
        return []
