"""Which quantities a run records."""

import re
from collections.abc import Iterable, Mapping

from samplers.errors import InputError, suggestion


def split_monitors(text: str) -> tuple[str, ...]:
    """From `a, Y[26,2:5]`. Commas inside brackets don't separate."""
    return tuple(filter(None, re.split(r",(?![^\[]*\])", "".join(text.split()))))


def monitored(requests: Iterable[str], available: Mapping[str, int]) -> dict[str, int]:
    """The available elements that the requests name: whole arrays, elements, or ranges such as `Y[26,2:5]`."""
    chosen: dict[str, int] = {}
    for request in requests:
        stem = request.partition("[")[0]
        members = [name for name in available if name.partition("[")[0] == stem]
        if not members:
            stems = {name.partition("[")[0] for name in available}
            raise InputError(f"There is no variable called {stem} to monitor.{suggestion(stem, stems)}")
        matching = [name for name in members if _covers(request, name)]
        if not matching:
            raise InputError(f"There is no {request} to monitor: {stem} runs from {members[0]} to {members[-1]}.")
        chosen |= {name: available[name] for name in matching}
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
