"""A zip of text and arrays of float64. Nothing that it says about its own sizes is trusted."""

import math
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from samplers.draws import Floats
from samplers.errors import InputError
from samplers.formats.progress import Progress

MOST_TEXT = 100 * 2**20  # bytes in one member

_BLOCK = 2**19  # values
_MOST_SWELLING = 100  # we compress nothing, but someone who edits a project by hand may


class Damaged(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"It is damaged: {cause.removesuffix('.')}.")


class Writer:
    def __init__(self, archive: zipfile.ZipFile, values: int, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._done, self._values = 0, values

    def text(self, name: str, content: bytes) -> None:
        if len(content) > MOST_TEXT:
            raise InputError(f"A project holds at most {MOST_TEXT // 2**20} MB of text and data. Nothing was saved.")
        self._archive.writestr(name, content)

    def array(self, name: str, array: Floats) -> None:
        """It may be a strided view, and is copied only a block at a time."""
        rows = np.atleast_2d(array)
        band = max(1, _BLOCK // max(rows.shape[1], 1))
        with self._archive.open(name, "w", force_zip64=True) as member:
            npy.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": array.shape})
            for top in range(0, len(rows), band):
                for left in range(0, rows.shape[1], _BLOCK):
                    block = np.ascontiguousarray(rows[top : top + band, left : left + _BLOCK], "<f8")
                    member.write(block.data.cast("B"))
                    self._done += block.size
                    self._progress(min(self._done / max(self._values, 1), 1))


class Reader:
    def __init__(self, archive: zipfile.ZipFile, size: int, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._done, self.size = 0, sum(member.file_size for member in archive.infolist())
        if self.size > _MOST_SWELLING * size + 2**24:
            raise InputError(f"It would unpack to {self.size / 2**20:,.0f} MB, over {_MOST_SWELLING} times its size.")
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.infolist()):
            raise InputError("It is compressed by a method other than zip's usual one, deflate.")

    def text(self, name: str) -> bytes:
        if (size := self._size_of(name)) > MOST_TEXT:
            raise InputError(f"Its {name} is larger than the limit of {MOST_TEXT // 2**20} MB.")
        with _damage(), self._archive.open(name) as member:
            return member.read(size + 1)

    def array(self, name: str, dimensions: int) -> Floats:
        size = self._size_of(name)
        with _damage(), self._archive.open(name) as member:
            npy.read_magic(member)
            shape, fortran, kind = npy.read_array_header_1_0(member)
            fits = len(shape) == dimensions and 8 * math.prod(shape) == size - member.tell()
            if fortran or kind != np.dtype("<f8") or not fits:
                raise ValueError(f"{name} is not a whole array of float64")
            array = np.empty(shape)
            for start in range(0, array.size, _BLOCK):
                block = array.reshape(-1)[start : start + _BLOCK]
                block[:] = np.frombuffer(member.read(block.nbytes), "<f8", block.size)
                self._done += block.nbytes
                self._progress(self._done / self.size)
        array.flags.writeable = False
        return array

    def _size_of(self, name: str) -> int:
        try:
            return self._archive.getinfo(name).file_size
        except KeyError:
            raise Damaged(f"it has no {name}") from None


@contextmanager
def writer(file: BinaryIO, values: int, progress: Progress) -> Iterator[Writer]:
    """`values` is about how many the arrays will hold."""
    with zipfile.ZipFile(file, "w") as archive:
        yield Writer(archive, values, progress)


def reader(file: BinaryIO, progress: Progress) -> Reader:
    with _damage():
        return Reader(zipfile.ZipFile(file), os.fstat(file.fileno()).st_size, progress)


@contextmanager
def _damage() -> Iterator[None]:
    """All the ways in which zipfile and NumPy refuse bad bytes."""
    try:
        yield
    except InputError:
        raise
    except zipfile.BadZipFile as error:
        raise Damaged("it is cut short, or is no project" if "not a zip" in str(error) else str(error)) from None
    except (ValueError, TypeError, OverflowError, EOFError, RuntimeError, SyntaxError, TokenError, zlib.error) as error:
        raise Damaged(str(error) or "it is cut short") from None
