"""Column names, on their way in and out."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guarded(name: str) -> str:
    """The name, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unguarded(name: str) -> str:
    return name.removeprefix("'") if _FORMULA.match(name) else name
