"""Which reader each file needs, and when it must be read again."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from samplers.errors import InputError
from samplers.formats import coda, netcdf
from samplers.formats.lines import TextFile
from samplers.formats.part import Part
from samplers.formats.progress import Progress
from samplers.formats.text import reading, refusals_worded

BINARY = {netcdf.SIGNATURE: netcdf.read}
_REFUSED = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive. Save the sheet as CSV, or unpack the archive",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "is compressed, or is R data. Unpack it, or write it from R with write.csv",
    (b"CDF\x01", b"CDF\x02"): "is netCDF 3. Save it with ArviZ's to_netcdf, which writes netCDF 4",
    (b"#NEXUS", b"#nexus"): "holds trees or sequences. Open the run's .log or .p files",
}


class Source:
    """One file, read by `reader` whenever it or its index changes, or by its content if there is no reader."""

    def __init__(self, path: Path, following: bool, reader: Callable[[Progress], Part] | None, index: Path) -> None:
        self.path = path
        self.part: Part | None = None  # the last that could be read
        self.problem: InputError | None = None
        self._reader = reader
        self._text = TextFile(path, following)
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
        return BINARY[start](self.path, progress) if start in BINARY else self._text.read(progress)


def sources_of(paths: list[Path], following: bool) -> list[Source]:
    for path in paths:
        with refusals_worded(path):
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
