"""Project files: saving work, opening it, and going on with its run. See docs/projects.md."""

from samplers.saving.file import load, save
from samplers.saving.resuming import CannotContinue, resumed, work_of
from samplers.saving.work import Files, Slicing, Work, imported_work

__all__ = [
    "CannotContinue",
    "Files",
    "Slicing",
    "Work",
    "imported_work",
    "load",
    "resumed",
    "save",
    "work_of",
]
