"""A target as the user gave it."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

from samplers.errors import InputError
from samplers.language.parsing import parse_formula, parse_statements
from samplers.targets.python import load_function, python_target
from samplers.targets.target import Constant, Target
from samplers.targets.typed import constants_in, typed_target


@dataclass(frozen=True)
class Source:
    """Texts that are not used are empty. An error's `Place.source` is the name of one of these fields."""

    density: str = ""
    log_density: str = ""
    conditionals: str = ""
    python: str = ""  # FILE:FUNCTION; building the target runs the file
    variables: tuple[str, ...] = ()  # the order of the Python function's vector

    def target(self) -> Target:
        if not self.python:
            return typed_target(self.density, self.log_density, self.conditionals)
        if self.density or self.log_density or self.conditionals:
            raise InputError("A Python function is a whole target: give no formula or conditionals with it.")
        return python_target(load_function(self.python), self.variables)

    def constants(self) -> tuple[Constant, ...]:
        """Those that the target would have, found without building it."""
        formulas = {"density": self.density, "log_density": self.log_density}
        declared = [parse_formula(text, name).definitions for name, text in formulas.items() if text.strip()]
        return constants_in(chain(*declared, parse_statements(self.conditionals, "conditionals")))

    def with_constant(self, constants: tuple[Constant, ...], name: str, value: float) -> Self:
        """Retype a constant wherever it is declared. `constants` are those of this source's target."""
        source = self
        for place in (constant.place for constant in constants if constant.name == name):
            lines = getattr(source, place.source).split("\n")
            line, at = lines[place.line - 1], place.column - 1
            lines[place.line - 1] = line[:at] + repr(float(value)).removesuffix(".0") + line[at + place.length :]
            retyped: dict[str, Any] = {place.source: "\n".join(lines)}
            source = replace(source, **retyped)
        return source
