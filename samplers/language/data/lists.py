"""`list(N = 3, y = c(1, 2, 3))`, as WinBUGS reads it or as R's `dput` writes it."""

import re

from samplers.language.data.notation import Notation, sets_in
from samplers.language.data.scanner import Scanner
from samplers.language.data.variables import Data

OPENING = re.compile(r"(?:list|structure\s*\(\s*list|data\.frame)\s*\(", re.IGNORECASE)
_R_ONLY = re.compile(r"L[,)]|dim = |matrix\(|array\(")  # for the format's name alone: each array shows its own order
_GLANCE = 100_000


def read(scanner: Scanner) -> list[Data]:
    start = scanner.at
    in_r = scanner.text[start] not in "lL"
    items = Notation(scanner, in_r).value()
    if not isinstance(items, list):
        raise scanner.error("A list of named values is needed here.", start)
    ends = scanner.text[start : scanner.at][:_GLANCE] + scanner.text[max(start, scanner.at - _GLANCE) : scanner.at]
    return sets_in(scanner, items, "R list" if in_r or _R_ONLY.search(ends) else "WinBUGS list")
