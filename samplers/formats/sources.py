"""The table of formats, and the two ways to keep up with a file: by its new lines, or by reading it again."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from samplers.errors import InputError
from samplers.formats import beast, coda, mrbayes, netcdf, revbayes, stan, table
from samplers.formats.body import Body
from samplers.formats.header import find_header, has_content
from samplers.formats.part import Part
from samplers.formats.progress import Progress
from samplers.formats.tail import Rewritten, Tail
from samplers.formats.text import reading

LAYOUTS = (stan.layout, mrbayes.layout, beast.layout, revbayes.layout)  # a file that none claims is a plain table
BINARY = {netcdf.SIGNATURE: netcdf.read}
_REFUSED = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive. Save the sheet as CSV, or unpack the archive",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "is compressed, or is R data. Unpack it, or write it from R with write.csv",
    (b"CDF\x01", b"CDF\x02"): "is netCDF 3. Save it with ArviZ's to_netcdf, which writes netCDF 4",
    (b"#NEXUS", b"#nexus"): "holds trees or sequences. Open the run's .log or .p files",
}
_LONGEST_PREAMBLE = 2**27


class Unready(InputError):
    """The file has no header yet. If it is being followed, it may get one."""


class Source:
    """One file, read by `reader` whenever it or its index changes, or by its content if there is no reader."""

    def __init__(self, path: Path, following: bool, reader: Callable[[Progress], Part] | None, index: Path) -> None:
        self.path = path
        self.part: Part | None = None  # the last that could be read
        self.problem: InputError | None = None
        self._reader = reader
        self._lines = _Lines(path, following)
        self._watched = (path, index)
        self._seen: object = None

    def refresh(self, progress: Progress) -> bool:
        """Catch up with the file, and tell whether it had changed."""
        stamps = [_stamp(path) for path in self._watched]
        if stamps == self._seen:
            return False
        try:
            self.part, self.problem = self._read(progress), None
        except InputError as error:
            self.problem = error
        progress(1)
        self._seen = stamps
        return True

    def _read(self, progress: Progress) -> Part:
        if self._reader:
            return self._reader(progress)
        with reading(self.path) as file:
            start = file.read(8)
        for signatures, cause in _REFUSED.items():
            if start.startswith(signatures):
                raise InputError(f"{self.path} {cause}.")
        return BINARY[start](self.path, progress) if start in BINARY else self._lines.read(progress)


def sources_of(paths: list[Path], following: bool) -> list[Source]:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Open the chain files in it.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a pipe or a device. Save the draws in a file, and open that.")
    return [
        Source(path, following, partial(coda.read, path, index, following) if index else None, index or path)
        for path, index in coda.with_indexes(paths)
    ]


def _stamp(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


class _Lines:
    """A text file, of which each `read` takes only what is new."""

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
        for block in blocks:
            if self._fault:
                break
            self._add(body, block)
            progress(tail.offset / tail.size)
        if self._fault:
            raise self._fault
        growing, self._growing = self._growing, True
        return body.part(self._finish(body) if not growing and has_content(tail.unfinished.decode()) else [])

    def _add(self, body: Body, block: bytes) -> None:
        try:
            body.add(block, min(len(block) / self._tail.size, 1))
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
        self._add(body, "\n".join([*lines[header.lines :], ""]).encode() or b"\n")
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
        body.add(line + b"\n", 1)
        return []
