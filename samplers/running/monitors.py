"""Which quantities a run records."""

import re
from collections.abc import Iterable

from samplers.errors import InputError, suggestion
from samplers.targets.target import Target


def split_monitors(text: str) -> tuple[str, ...]:
    """From `a, Y[26,2:5]`. Commas inside brackets don't separate."""
    return tuple(filter(None, re.split(r",(?![^\[]*\])", "".join(text.split()))))


def monitored(requests: Iterable[str], target: Target) -> dict[str, int]:
    """The nodes of the elements that the requests name: whole arrays, elements, or ranges such as `Y[26,2:5]`."""
    chosen: dict[str, int] = {}
    for request in requests:
        stem = request.partition("[")[0]
        if stem not in target.quantities:
            raise InputError(f"There is no variable called {stem} to monitor.{suggestion(stem, target.quantities)}")
        elements = target.elements(stem)
        matching = {name: node for name, node in elements.items() if request == stem or _covers(request, name)}
        if not matching:
            names = list(elements) or ["nothing"]
            raise InputError(f"There is no {request} to monitor: {stem} runs from {names[0]} to {names[-1]}.")
        chosen |= matching
    return chosen


def _covers(request: str, name: str) -> bool:
    wanted, indices = (text.partition("[")[2].removesuffix("]").split(",") for text in (request, name))
    if wanted == [""]:
        return True
    ranges = [re.fullmatch(r"(?:([0-9]{1,9})(?::([0-9]{1,9}))?)?", text) for text in wanted]
    return len(wanted) == len(indices) and all(
        span and index and (not span[1] or int(span[1]) <= int(index) <= int(span[2] or span[1]))
        for span, index in zip(ranges, indices, strict=True)
    )
