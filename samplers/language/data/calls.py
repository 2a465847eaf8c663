"""One call in R's notation, such as `matrix(1:6, nrow = 2)`, with its arguments already read."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from samplers.errors import InputError, suggestion
from samplers.language.data.limits import MOST_VALUES, require_dimensions, too_many_values
from samplers.language.data.scanner import Scanner

# An array of floats, an array of objects (text), a list, or NULL.
Value: TypeAlias = "np.ndarray | list[Argument] | None"


class Argument(NamedTuple):
    name: str  # or ""
    value: Value
    start: int
    end: int


@dataclass(frozen=True)
class Call:
    scanner: Scanner
    function: str
    at: int
    arguments: list[Argument]
    subject: str  # the variable that is being read
    in_list: bool
    in_r: bool  # in a statement that WinBUGS could not read, as it does not begin with `list(`

    def error(self, cause: str) -> InputError:
        return self.scanner.error(f"{self.subject}: {cause}" if self.subject else cause, self.at, len(self.function))

    def bound(self, *parameters: str) -> dict[str, Value]:
        """The arguments, matched as R does: by name or its beginning, then by position."""
        values: dict[str, Value] = {}
        for name, value, _, _ in sorted(self.arguments, key=lambda argument: not argument.name):
            free = [parameter for parameter in parameters if parameter.startswith(name) and parameter not in values]
            if not free:
                what = f"this '{name}'.{suggestion(name, set(parameters) - {name})}" if name else "so many arguments."
                raise self.error(f"{self.function}() does not take {what}")
            values[free[0]] = value
        return values

    def array(self, value: Value) -> np.ndarray:
        if not isinstance(value, np.ndarray):
            raise self.error(f"{self.function}() needs values here, such as c(1, 2, 3).")
        return value

    def flat(self, value: Value) -> np.ndarray:
        return self.array(value).ravel(order="F")

    def numbers(self, value: Value) -> np.ndarray:
        if self.array(value).dtype == object:
            raise self.error(f"{self.function}() needs numbers here, not text.")
        return self.array(value)

    def number(self, value: Value, name: str) -> float:
        if self.numbers(value).size != 1 or not np.isfinite(self.array(value)).all():
            raise self.error(f"'{name}' must be one number.")
        return float(self.array(value).item())

    def counts(self, value: Value, name: str) -> np.ndarray:
        counts = self.numbers(value).ravel(order="F")
        if not counts.size or not np.all((counts >= 0) & (counts == np.floor(counts))):
            raise self.error(f"'{name}' must hold whole numbers, none of them negative.")
        if counts.max() > MOST_VALUES:
            raise too_many_values(self.scanner.place(self.at))
        return counts.astype(np.int64)

    def count(self, value: Value, name: str) -> int:
        self.number(value, name)
        return int(self.counts(value, name)[0])

    def shape(self, value: Value, name: str) -> tuple[int, ...]:
        counts = self.counts(value, name)
        require_dimensions(len(counts), self.scanner.place(self.at, len(self.function)))
        if np.prod(np.maximum(counts, 1), dtype=float) > MOST_VALUES:
            raise too_many_values(self.scanner.place(self.at))
        return tuple(counts.tolist())

    def reserve(self, values: float) -> None:
        self.scanner.reserve(values, self.at)
