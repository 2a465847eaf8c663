"""JSON: an object of numbers and nested arrays, or an array of objects."""

import json
import re
from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, Place
from samplers.language.data.limits import MOST_NESTING, require_dimensions
from samplers.language.data.scanner import Scanner, plain_numbers
from samplers.language.data.variables import Data, Entry, collected, values_text

OPENING = re.compile(r"""(?:\[\s*)?\{\s*(?:["“'}]|\w+\s*:)|\[[\s\[]*-?[\d.]+\s*,""")
_FORMAT = "JSON"


def _number(digits: str) -> float:
    """Written in Python so that other threads get their turn while a long array is decoded."""
    return float(digits)


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_number, object_pairs_hook=tuple)


def read(scanner: Scanner) -> list[Data]:
    """An array of objects is a table's rows."""
    if scanner.peek() == "{":
        return [_object(scanner)]
    place, records = scanner.place(scanner.at), _decoded(scanner)
    if not all(isinstance(record, tuple) for record in records):
        raise InputError('These values have no name. Write them as {"y": [1, 2, 3]}.', place)
    columns: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        for name, value in record:
            if name not in columns:
                scanner.count_variables(1, scanner.at)
                scanner.reserve(len(records), scanner.at)
                columns[name] = [None] * len(records)
            columns[name][row] = value
    return [collected([(name, place, _array(name, place, values)) for name, values in columns.items()], _FORMAT)]


def read_sets(scanner: Scanner) -> list[Data]:
    """An array of objects is one set for each."""
    if not scanner.accept("["):
        return read(scanner)
    sets = [_object(scanner)]
    while _goes_on(scanner, "]"):
        sets.append(_object(scanner))
    return sets


def _object(scanner: Scanner) -> Data:
    entries: list[Entry] = []
    scanner.count_variables(1, scanner.at)
    _require(scanner, "{")
    more = not scanner.accept("}")
    while more:
        if scanner.peek() != '"':
            raise scanner.error(f"A name in straight double quotation marks is needed here, but {scanner.found()}.")
        start, name = scanner.at, _decoded(scanner)
        scanner.count_variables(1, start)
        place = scanner.place(start, scanner.at - start)
        _require(scanner, ":")
        entries.append((name, place, _array(name, place, _decoded(scanner))))
        more = _goes_on(scanner, "}")
    return collected(entries, _FORMAT)


def _require(scanner: Scanner, mark: str) -> None:
    if not scanner.accept(mark):
        raise scanner.error(f"'{mark}' is needed here, but {scanner.found()}.")


def _goes_on(scanner: Scanner, closer: str) -> bool:
    comma = scanner.accept(",")
    if scanner.accept(closer):
        return False
    if not comma:
        raise scanner.error(f"A comma or '{closer}' is needed here, but {scanner.found()}.")
    return True


def _decoded(scanner: Scanner) -> Any:
    scanner.peek()
    try:
        value, scanner.at = _DECODER.raw_decode(scanner.text, scanner.at)
    except json.JSONDecodeError as error:
        scanner.at = error.pos
        hint = " Write null for a missing value." * (error.msg == "Expecting value")
        raise scanner.error(f"This is not JSON: {error.msg.lower()}, but {scanner.found()}.{hint}") from None
    except RecursionError:
        raise scanner.error(f"Brackets are nested more than {MOST_NESTING} deep, which is the limit.") from None
    return value


def _number_or_text(text: str) -> float | str:
    """jsonlite and Stan write "NA" and "Inf", and some programs put every number in quotation marks."""
    if text in ("", "n/a", "N/A"):
        return np.nan
    try:
        return plain_numbers([text])[0] if text not in ("T", "F") and "_" not in text else text
    except ValueError:
        return text


def _flattened(name: str, place: Place, value: Any) -> tuple[list[Any], list[int]]:
    """The items of nested arrays, and their shape."""
    shape: list[int] = []
    items = [value]
    while items and isinstance(items[0], list):
        shape.append(len(items[0]))
        require_dimensions(len(shape), place)
        for row, item in enumerate(items):
            if not isinstance(item, list) or len(item) != shape[-1]:
                index = ",".join(str(n + 1) for n in np.unravel_index(row, shape[:-1]))
                has = f"has {values_text(len(item))}" if isinstance(item, list) else "is no array"
                raise InputError(f"{name}[{index},] {has}, but the first has {shape[-1]}. Pad it with null.", place)
        items = [inner for item in items for inner in item]
    return items, shape


def _array(name: str, place: Place, value: Any) -> Floats | str:
    items, shape = _flattened(name, place, value)
    items = [_number_or_text(item) if type(item) is str else item for item in items]
    kinds = {type(item) for item in items if item is not None and item == item}
    if kinds == {str}:
        return "text"
    if kinds - {float, bool}:
        odd = next(item for item in items if isinstance(item, str | list | tuple))
        what = {list: "an array", tuple: "an object"}.get(type(odd)) or f'the text "{odd[:30]}"'
        raise InputError(f"{name} has {what} where a number should be.", place)
    return np.array(items, float).reshape(shape)
