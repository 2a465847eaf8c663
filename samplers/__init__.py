"""Sampling, diagnostics and chain files, without Qt. See docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samplers.diagnostics import summarize
    from samplers.draws import Draws
    from samplers.errors import InputError
    from samplers.formats import read_chains, write_csv
    from samplers.library import RunFailed, sample

__all__ = ["Draws", "InputError", "RunFailed", "read_chains", "sample", "summarize", "write_csv"]

_HOMES = {
    "Draws": "draws",
    "InputError": "errors",
    "RunFailed": "library",
    "read_chains": "formats",
    "sample": "library",
    "summarize": "diagnostics",
    "write_csv": "formats",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that reading a file does not load the engine."""
    if name not in _HOMES:
        raise AttributeError(f"module 'samplers' has no attribute {name!r}")
    return getattr(import_module(f"samplers.{_HOMES[name]}"), name)
