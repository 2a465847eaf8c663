"""Checking TOML and JSON against the types that they should have, with messages for whoever typed them."""

import re
import tomllib
from typing import Any, TypeVar

import msgspec

from samplers.errors import InputError, suggestion

Checked = TypeVar("Checked")

_WORDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


class Table(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A table in which a misspelt key is an error."""


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("Its lists are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"It is not valid TOML: {error}.") from None


def checked(value: object, kind: type[Checked]) -> Checked:
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at ")
        path = path.rpartition("$")[2].strip(".`")
        path = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", path.replace("[...]", ".*"))
        raise InputError(_worded(cause, path, kind)) from None


def _worded(cause: str, path: str, kind: type) -> str:
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.S):
        known = _keys(msgspec.inspect.type_info(kind), path)
        advice = suggestion(unknown[1], known) or (f" The keys are {', '.join(known)}." if known else "")
        return f"There is no key called {unknown[1]} {f'in [{path}]' if path else 'at the top'}.{advice}"
    cause = re.sub(r"`float` [<>]= -?1\.79.*", "a finite number", cause)
    cause = re.sub(r"`([a-z |]+)`", _in_words, cause).replace(", got", ", not")
    cause = cause.replace("Expected", "should be").replace("Object missing required field", "lacks")
    return f"{path or 'It'} {cause[0].lower()}{cause[1:]}."


def _in_words(kinds: re.Match[str]) -> str:
    return " or ".join(_WORDS.get(kind, kind) for kind in kinds[1].split(" | ") if kind != "null") or "nothing"


def _keys(info: object, path: str) -> list[str]:
    fields = {field.name: field.type for field in getattr(info, "fields", ())}
    first, _, rest = path.partition(".")
    return _keys(fields.get(first), rest) if path else [*fields]
