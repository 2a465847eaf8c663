"""`y <- c(1, 2, 3)`, as R's `dump`, JAGS and Stan write it. Arrays fill their first index first."""

import re

from samplers.language.data.calls import Argument
from samplers.language.data.notation import Notation, entries, has_names, sets_in
from samplers.language.data.scanner import DECIMAL, LABEL, NAME, STRING, Scanner, unquoted
from samplers.language.data.variables import Data, collected

# With `=`, what follows must look like a value, so that a table's title, "n = 20 patients", is left alone.
_SINGLE = rf"(?:[-+]?{DECIMAL}L?|NA|TRUE|FALSE|-?Inf|{STRING})[ \t]*(?:[\n;#:]|\Z|,\s*{NAME}\s*=\s*c\()"
OPENING = re.compile(rf"{LABEL}[ \t]*(?:<-|=\s*(?:{NAME}\(|{_SINGLE}))")
_ASSIGNMENT = re.compile(rf"({LABEL})[ \t]*(?:<-|=)")
_END = re.compile(rf"[ \t]*(?:;|(?=[\n#])|\Z|,(?=\s*{_ASSIGNMENT.pattern}))")
_FORMAT = "R dump"


def read(scanner: Scanner) -> list[Data]:
    """A name that comes again begins a new set, as when several chains' inits are pasted together."""
    sets: list[Data] = []
    groups: list[dict[str, Argument]] = [{}]
    while scanner.peek() and (opening := scanner.take(_ASSIGNMENT)):
        name = unquoted(opening[1])
        scanner.count_variables(1, opening.start())
        value = Notation(scanner, in_r=True, subject=name).value()
        if not scanner.take(_END):
            scanner.peek()
            raise scanner.error(f"The value of {name} is complete, but {scanner.found()}. Put several values in c().")
        if isinstance(value, list) and has_names(value):
            sets += sets_in(scanner, value, _FORMAT)
            continue
        if name in groups[-1]:
            groups.append({})
        groups[-1][name] = Argument(name, value, opening.start(), scanner.at)
    return [collected(entries(scanner, list(group.values())), _FORMAT) for group in groups if group] + sets
