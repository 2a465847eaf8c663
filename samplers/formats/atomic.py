"""Replace a file in one step, so that a failure, a cancel or a crash leaves the old one whole."""

import glob
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from samplers.errors import InputError

_ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` if the block ends without an exception."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device can only be written to
            with Path(path).open("wb") as file:
                yield file
        else:
            with _draft_of(Path(os.path.realpath(path))) as file:  # a link keeps pointing at its file
                yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {_cause(error)}.") from error


def _cause(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "its folder does not exist"
    if isinstance(error, PermissionError) and sys.platform == "win32":
        return "it is open in another program, or it or its folder is write-protected"
    return error.strerror or str(error)


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    stem = f".{target.name[:40]}"
    draft = target.with_name(f"{stem}.{secrets.token_hex(4)}.part")
    _remove_abandoned(target.parent, stem)
    if target.exists():
        target.open("ab").close()  # a rename alone would replace a write-protected file
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no old file, or no modes on this disk
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, stem: str) -> None:
    """A process that was killed leaves its draft, which is hidden and may be large."""
    with suppress(OSError):
        for draft in folder.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * 8}.part"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()
