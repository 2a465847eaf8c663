"""Keeping a copy of the typed text and the settings, to offer back after a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from samplers.errors import InputError
from samplers.formats.projects import SUFFIX
from samplers.formats.text import read_text
from samplers.saving import Work, save


class Copy:
    """Whoever holds its lock owns it. The lock of a program that has died counts for nothing."""

    def __init__(self, path: Path) -> None:
        self.path, self._label = path, path.with_suffix(".name")
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # age alone does not make it stale

    @classmethod
    def new(cls, folder: Path) -> "Copy":
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        copy = cls(folder / f"{secrets.token_hex(8)}{SUFFIX}")
        copy.claim()
        return copy

    @classmethod
    def orphan(cls, folder: Path) -> "Copy | None":
        """The latest that no open window owns or is offering, claimed."""
        with suppress(OSError):
            for lock in folder.glob("*.lock"):
                if not (empty := cls(lock.with_suffix(SUFFIX))).path.exists() and empty.claim():
                    empty.release()
            copies = map(cls, sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime))
            return next((copy for copy in copies if copy.claim()), None)
        return None

    @property
    def name(self) -> str:
        """Of the work, as the window's title had it."""
        with suppress(InputError):
            return read_text(self._label)
        return ""

    def keep(self, work: Work | None, name: str = "") -> None:
        """Write the copy, or remove it. A folder that can't be written is no reason to interrupt anyone."""
        with suppress(InputError, OSError):
            if work:
                save(work, self.path)
                self._label.write_text(name, encoding="utf-8", errors="replace")
            else:
                self.path.unlink(missing_ok=True)
                self._label.unlink(missing_ok=True)

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()
