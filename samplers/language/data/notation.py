"""The notation that R dumps and WinBUGS lists share. It is read as a way of writing numbers, and never run."""

import math
import re

import numpy as np

from samplers.errors import InputError, suggestion
from samplers.language.data.calls import Argument, Call, Value
from samplers.language.data.constructors import ATTRIBUTES, CONSTRUCTORS, steps
from samplers.language.data.limits import MOST_NESTING
from samplers.language.data.scanner import CONSTANTS, DECIMAL, LABEL, NAME, STRING, Scanner, plain_numbers, unquoted
from samplers.language.data.variables import Data, Entry, collected

_ATOM = re.compile(
    r"(?P<hex>0[xX][0-9a-fA-F]{1,16}(?:\.[0-9a-fA-F]*)?(?:[pP][-+]?[0-9]{1,4})?)L?"
    rf"|(?P<decimal>{DECIMAL})L?|(?P<name>{NAME})(?P<call>\s*\()?|(?P<text>{STRING})"
)
_LABEL = re.compile(rf"({LABEL})\s*=(?!=)")
# Long vectors are read a few thousand values at a time, which is quick and lets other threads run.
_NUMBERS = re.compile(rf"(?:\s*(?:-?{DECIMAL}L?|NA_real_|NA|TRUE|FALSE|-?Inf|NaN|T|F)\s*,){{1,4000}}")
_TEXTS = re.compile(r'(?:\s*"[^"\\\n]*"\s*,){1,4000}')
_ANYTHING = re.compile(rf"""{STRING}|[^(),#"']+|.""")
_ARITHMETIC = re.compile(r"[ \t]*([-+*/^%\[$])")
_NO_CODE = "Data are read, never run: write the numbers themselves."


class Notation:
    """Reads one statement's value."""

    def __init__(self, scanner: Scanner, in_r: bool, subject: str = "") -> None:
        self._scanner, self._in_r, self._subject = scanner, in_r, subject
        self._open: list[str] = []  # the functions whose arguments are being read

    def value(self) -> Value:
        scanner = self._scanner
        value, end = self._signed(), scanner.at
        if scanner.accept(":"):
            ends = [value, self._signed()]
            bounds = [x.item() for x in ends if isinstance(x, np.ndarray) and x.size == 1 and x.dtype == float]
            if len(bounds) < 2 or not all(map(math.isfinite, bounds)):
                raise scanner.error("A range needs one number on each side of ':'.", end)
            value = steps(bounds[0], bounds[1], None, lambda count: scanner.reserve(count, end))
        else:
            scanner.at = end
        if sign := _ARITHMETIC.match(scanner.text, scanner.at):
            cause = f"'{sign[1]}' is out of place: either a comma is missing, or this is a calculation. {_NO_CODE}"
            raise scanner.error(cause, sign.start(1))
        return value

    def _signed(self) -> Value:
        scanner = self._scanner
        if not scanner.accept("-"):
            scanner.accept("+")
            return self._atom()
        at, value = scanner.at - 1, self._atom()
        if not isinstance(value, np.ndarray) or value.dtype == object:
            raise scanner.error("A number is needed after '-'.", at)
        return np.asarray(-value)

    def _atom(self) -> Value:
        scanner = self._scanner
        scanner.peek()
        if not (atom := scanner.take(_ATOM)):
            hint = " Write NA for a missing value." * (scanner.peek() in (",", ")", "."))
            raise scanner.error(f"A value is needed here, but {scanner.found()}.{hint}")
        if atom["decimal"]:
            return np.array(float(atom["decimal"]))
        if atom["hex"]:
            try:
                return np.array(float.fromhex(atom["hex"]))
            except OverflowError:
                return np.array(np.inf)
        if atom["text"]:
            return np.array(unquoted(atom["text"]), object)
        if atom["call"]:
            return self._call(atom["name"], atom.start())
        if atom["name"] in CONSTANTS:
            return np.array(CONSTANTS[atom["name"]])
        if atom["name"] == "NULL":
            return None
        raise scanner.error(f"{atom[0]} is not a number. {_NO_CODE} NA is a missing value.", atom.start(), len(atom[0]))

    def _call(self, name: str, at: int) -> Value:
        scanner, function = self._scanner, name.lower()
        if function not in CONSTRUCTORS:
            raise scanner.error(f"{name}() cannot be used. {_NO_CODE}{suggestion(name, CONSTRUCTORS)}", at, len(name))
        if len(self._open) >= MOST_NESTING:
            raise scanner.error(f"Brackets are nested more than {MOST_NESTING} deep, which is the limit.", at)
        self._open.append(function)
        arguments = self._arguments(name, at)
        self._open.pop()
        call = Call(scanner, name, at, arguments, self._subject, "list" in self._open, self._in_r)
        with np.errstate(all="ignore"):
            return CONSTRUCTORS[function](call)

    def _arguments(self, name: str, at: int) -> list[Argument]:
        scanner, function = self._scanner, self._open[-1]
        arguments: list[Argument] = []
        while not ((function != "c" or not arguments) and scanner.accept(")")):
            if not scanner.peek():
                raise self._unclosed(name, at)
            if function == "c" and (run := self._run()):
                arguments.append(run)
                continue
            arguments.append(self._argument(function))
            if scanner.accept(")"):
                break
            if not scanner.accept(","):
                if not scanner.peek():
                    raise self._unclosed(name, at)
                raise scanner.error(f"A comma or ')' is needed here, but {scanner.found()}.")
        return arguments

    def _unclosed(self, name: str, at: int) -> InputError:
        return self._scanner.error(f"This '{name}(' is not closed: ')' is needed, but the text ends.", at, len(name))

    def _run(self) -> Argument | None:
        if run := self._scanner.take(_NUMBERS):
            return Argument("", np.array(plain_numbers(run[0].replace(",", " ").split())), *run.span())
        if run := self._scanner.take(_TEXTS):
            return Argument("", np.array(run[0].split('"')[1::2], object), *run.span())
        return None

    def _argument(self, function: str) -> Argument:
        scanner, start, outer = self._scanner, self._scanner.at, self._subject
        name = unquoted(label[1]) if (label := scanner.take(_LABEL)) else ""
        if function == "structure" and name.lower().lstrip(".") not in ATTRIBUTES:
            self._skip_attribute()
            return Argument(name, None, start, scanner.at)
        if function in ("list", "data.frame"):
            scanner.count_variables(1, start)
            self._subject = name or outer
        value, self._subject = self.value(), outer
        return Argument(name, value, start, scanner.at)

    def _skip_attribute(self) -> None:
        """It may be anything, such as a formula."""
        depth = 0
        while (character := self._scanner.peek()) and (depth or character not in ",)"):
            depth += (character == "(") - (character == ")")
            self._scanner.take(_ANYTHING)


def sets_in(scanner: Scanner, items: list[Argument], format: str) -> list[Data]:
    """A list's variables. A list of lists, such as every chain's inits, gives one set for each."""
    inner = [item.value for item in items if isinstance(item.value, list) and has_names(item.value)]
    if items and len(inner) == len(items):
        return [data for each in inner for data in sets_in(scanner, each, format)]
    return [collected(entries(scanner, items), format)]


def entries(scanner: Scanner, items: list[Argument]) -> list[Entry]:
    found: list[Entry] = []
    for name, value, start, _ in items:
        place = scanner.place(start, len(name) or 1)
        if not name:
            raise InputError("This value has no name. Write it as name = value.", place)
        if isinstance(value, list) and not has_names(value):
            raise InputError(f"{name} is a list without names. Write a vector with c(), or a matrix.", place)
        if isinstance(value, list):
            found += entries(scanner, value)
        elif value is None or value.dtype == object:
            found.append((name, place, "nothing" if value is None else "text"))
        else:
            found.append((name, place, np.asarray(value, order="C")))
    return found


def has_names(items: list[Argument]) -> bool:
    return all(item.name or isinstance(item.value, list) for item in items)
