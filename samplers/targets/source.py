"""A target as the user gave it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Any, Self

from samplers.errors import InputError
from samplers.language.data import Data, merge, read_data, read_sets
from samplers.language.parsing import parse_formula, parse_model, parse_statements
from samplers.targets.bugs.building import model_target
from samplers.targets.python import load_function, python_target
from samplers.targets.target import Constant, Target, constants_in
from samplers.targets.typed import typed_target


@dataclass(frozen=True)
class Text:
    """Data or inits, from a file or pasted in. Errors in it have `name` as their `Place.source`."""

    name: str
    text: str


@lru_cache(maxsize=8)
def read(text: Text) -> Data:
    """Remembered, so that editing a model does not read its data again."""
    return read_data(text.text, text.name)


@dataclass(frozen=True)
class Source:
    """Texts that are not used are empty. An error's `Place.source` is the name of one of these fields."""

    density: str = ""
    log_density: str = ""
    conditionals: str = ""
    python: str = ""  # FILE:FUNCTION; building the target runs the file
    variables: tuple[str, ...] = ()  # the order of the Python function's vector
    model: str = ""
    data: tuple[Text, ...] = ()
    inits: tuple[Text, ...] = ()  # each holds one list, or several

    def target(self) -> Target:
        typed = self.density or self.log_density or self.conditionals
        if sum(map(bool, (typed, self.python, self.model))) > 1:
            raise InputError("Give one target: a formula or conditionals, a model, or a Python function.")
        if self.model:
            return model_target(
                self.model, merge(read(each) for each in self.data if each.text.strip()), self.init_sets()
            )
        if self.data or self.inits:
            raise InputError("Data and inits belong to a model, and there is none.")
        if self.python:
            return python_target(load_function(self.python), self.variables)
        return typed_target(self.density, self.log_density, self.conditionals)

    def init_sets(self) -> list[Data]:
        return [found for each in self.inits if each.text.strip() for found in read_sets(each.text, each.name)]

    def constants(self) -> tuple[Constant, ...]:
        """Those that the target would have, found without building it."""
        formulas = {"density": self.density, "log_density": self.log_density}
        declared = [parse_formula(text, name).definitions for name, text in formulas.items() if text.strip()]
        statements = parse_statements(self.conditionals, "conditionals"), parse_model(self.model, "model").statements
        return constants_in(chain(*declared, *statements))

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
