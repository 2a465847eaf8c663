"""Column names, on their way in and out."""

import re
from collections import Counter
from collections.abc import Sequence

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guarded(name: str) -> str:
    """The name, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unguarded(name: str) -> str:
    return name.removeprefix("'") if _FORMULA.match(name) else name


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """The names, with a repeated `a` as `a (2)`."""
    taken, counts, result = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return tuple(result)


def listed(names: Sequence[str], most: int = 4) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
