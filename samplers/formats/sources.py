"""Which reader each file needs, and when it must be read again."""

from contextlib import suppress
from pathlib import Path

from samplers.errors import InputError
from samplers.formats import coda, netcdf
from samplers.formats.coda_files import with_indexes
from samplers.formats.combining import FileDraws
from samplers.formats.delimited.file import TextFile
from samplers.formats.progress import Progress
from samplers.formats.text import read_errors_explained, reading

BINARY = {netcdf.SIGNATURE: netcdf.read}  # by the bytes that they begin with
_REFUSED = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive. Save the sheet as CSV, or unpack the archive",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "is compressed, or is R data. Unpack it, or write it from R with write.csv",
    (b"CDF\x01", b"CDF\x02"): "is netCDF 3. Save it with ArviZ's to_netcdf, which writes netCDF 4",
    (b"#NEXUS", b"#nexus"): "holds trees or sequences. Open the run's .log or .p files",
}


class Source:
    """One file, read again whenever it or its CODA `index` changes."""

    def __init__(self, path: Path, following: bool, index: Path | None) -> None:
        self.path, self._following, self._index = path, following, index
        self.part: FileDraws | None = None  # the last that could be read
        self.problem: InputError | None = None
        self._text = TextFile(path, following)
        self._seen: object = None

    def refresh(self, progress: Progress) -> bool:
        """Catch up with the file, and tell whether it had changed."""
        stamps = [_stamp(path) for path in (self.path, self._index) if path]
        if stamps == self._seen:
            return False
        try:
            self.part, self.problem = self._read(progress), None
        except InputError as error:
            self.problem = error
        progress(1)
        self._seen = stamps
        return True

    def _read(self, progress: Progress) -> FileDraws:
        if self._index:
            return coda.read(self.path, self._index, self._following, progress)
        with reading(self.path) as file:
            start = file.read(8)
        for signatures, cause in _REFUSED.items():
            if start.startswith(signatures):
                raise InputError(f"{self.path} {cause}.")
        for signature, read in BINARY.items():
            if start.startswith(signature):
                return read(self.path, progress)
        return self._text.read(progress)


def sources_of(paths: list[Path], following: bool) -> list[Source]:
    for path in paths:
        with read_errors_explained(path):
            if path.is_dir():
                raise InputError(f"{path} is a folder. Open the chain files in it.")
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is a pipe or a device. Save the draws in a file, and open that.")
    return [Source(path, following, index) for path, index in with_indexes(paths).items()]


def _stamp(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None
