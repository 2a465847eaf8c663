"""The table of text formats, and keeping up with a text file by its new lines."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

from samplers.errors import InputError
from samplers.formats import beast, mrbayes, revbayes, stan, table
from samplers.formats.body import Body
from samplers.formats.cells import Rows
from samplers.formats.header import find_header, has_content
from samplers.formats.part import Part
from samplers.formats.progress import Progress
from samplers.formats.tail import Rewritten, Tail

LAYOUTS = (stan.layout, mrbayes.layout, beast.layout, revbayes.layout)  # a file that none claims is a plain table
_LONGEST_PREAMBLE = 2**27


class Unready(InputError):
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
        self._growing = False  # it has been read to its end before
        self._final = False  # a last line was taken without its line end

    def read(self, progress: Progress) -> Part:
        for _ in range(3):
            if self._final or self._body is None or not self._body.rows:
                self._forget()
            try:
                return self._catch_up(progress)
            except Rewritten:
                self._forget()
        raise Unready(f"{self._path} keeps being rewritten.")

    def _catch_up(self, progress: Progress) -> Part:
        tail, blocks = self._tail, self._tail.blocks()
        body = self._body = self._body or self._begin(blocks)
        self._add_all(body, blocks, progress)
        if self._fault:
            raise self._fault
        growing, self._growing = self._growing, True
        return body.part(self._finish(body) if not growing and has_content(tail.unfinished.decode()) else [])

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
        lines: list[str] = []
        for block in blocks:
            lines += block.decode().split("\n")[:-1]
            if sum(map(has_content, lines[-50:])) >= 6 or self._tail.offset > _LONGEST_PREAMBLE:
                break
        last = [self._tail.unfinished.decode()] if len(lines) < 6 and self._is_finished() else []
        header = find_header(self._path, lines + last)
        if header is None and sum(map(has_content, lines)) < 2:
            raise Unready(f"{self._path} {'has no rows of numbers' if self._tail.size else 'is empty'}.")
        if header is None:
            raise InputError(f"{self._path} is not a chain file: there is no table of numbers near its top.")
        body = Body(header, next(filter(None, (layout(header) for layout in LAYOUTS)), None) or table.layout(header))
        if header.lines > len(lines):
            self._tail.unfinished = b""
        self._add_all(body, ["\n".join([*lines[header.lines :], ""]).encode() or b"\n"], lambda _: None)
        return body

    def _is_finished(self) -> bool:
        return self._tail.offset == self._tail.size and (not self._following or self._tail.idle())

    def _finish(self, body: Body) -> list[str]:
        """Deal with a last line that has no line end, and return any note."""
        line = self._tail.unfinished
        if not self._is_finished():
            return ["its last line has no line end, so it waits until it has one."]
        if body.layout.ends_every_line or not body.reader.is_complete(line):
            return [f"its last line, {body.reader.line}, is cut short, and is left out."]
        self._final = True
        body.add(body.reader.read(line + b"\n"), 1)
        return []
