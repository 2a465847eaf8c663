"""Telling a project from a chain file, without loading the engine that `samplers.saving` needs."""

import zipfile
from contextlib import suppress
from pathlib import Path

SUFFIX = ".mcmcw"
PLAIN_SUFFIX = ".toml"
MEMBER = "project.toml"


def is_project(path: Path) -> bool:
    """By its name or, if it has been renamed, by what it holds."""
    if path.suffix.lower() in (SUFFIX, PLAIN_SUFFIX):
        return True
    with suppress(OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        if path.is_file():
            with zipfile.ZipFile(path) as file:
                return MEMBER in file.namelist()
    return False
