"""Counts and paths, as people type them in any shell."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


class Count(click.ParamType):
    """A whole number, also as people write large ones: 1e6, 100_000 or 100,000."""

    name = "N"

    def __init__(self, bounds: tuple[int, int] | None = None) -> None:
        self._bounds = bounds

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> int:
        with suppress(ValueError):
            if (number := float(value.replace(",", "") if _GROUPED.fullmatch(value) else value)).is_integer():
                return click.IntRange(*self._bounds or ()).convert(int(number), parameter, context)
        raise click.BadParameter(f"'{value}' is not a whole number.", context, parameter)


class _File(click.Path):
    """Windows' shells leave a leading ~ as it is, and so do others after `--out=`."""

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), parameter, context)  # noqa: PTH111  (Path's may raise)


INPUT = _File(path_type=Path, readable=False)  # the readers say why one cannot be read
OUTPUT = _File(path_type=Path, readable=False, dir_okay=False)


def files_argument(required: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.argument(
        "files", nargs=-1, required=required, type=INPUT, callback=lambda _, __, paths: _expanded(paths)
    )


def _expanded(paths: Iterable[Path]) -> list[Path]:
    """Windows' shells leave * and ? to the program. Brackets are no pattern there, and are common in names."""
    found: list[Path] = []
    for path in paths:
        matches = [] if os.path.lexists(path) else glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found
