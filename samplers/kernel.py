"""What a sampling method declares, and what it builds."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.errors import InputError, suggestion
from samplers.steps import Step
from samplers.tape.graph import Graph
from samplers.tape.machine import Tally, Tape
from samplers.tape.nodes import Nodes
from samplers.targets.target import Target

Options = Mapping[str, Any]
Explain = Callable[[Floats, Sequence[str]], Step]  # from a chain's values, and the names of the variables on show


@dataclass(frozen=True)
class Option:
    """The one declaration from which forms and `--set` are both built."""

    name: str
    label: str
    help: str
    default: str | float | None = None
    unset: str = ""  # what it means to give no value, if there is no default
    choices: tuple[str, ...] = ()
    statements: str = ""  # an example, if `~` statements may be typed; their errors' `Place.source` is `name`
    least: float | None = None  # it is a number, above this
    whole: bool = False
    applies: Callable[[Target, Options], bool] = lambda target, options: True  # if not, a form leaves it out

    def read(self, value: str | float) -> str | float:
        if self.least is not None:
            return self._number(value, self.least)
        text = str(value)
        if text.strip().lower() in self.choices:
            return text.strip().lower()
        if self.statements and ("~" in text or not self.choices):
            return text
        allowed = [*self.choices, *[f"a statement such as {self.statements}"] * bool(self.statements)]
        raise InputError(f"{self.name} must be {' or '.join(allowed)}, not '{text}'.{suggestion(text, self.choices)}")

    def _number(self, value: str | float, least: float) -> float:
        number = read_number(value, self.name)
        if number <= least or (self.whole and not number.is_integer()):
            kind = "whole number" if self.whole else "number"
            wanted = f"a {kind} above {least:g}" if least >= 0 else "0 or more"
            raise InputError(f"{self.name} must be {wanted}, not {value}.")
        return int(number) if self.whole else number


def read_number(value: str | float, name: str) -> float:
    try:
        number = float(str(value).replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        advice = " Write decimals with a point." if "," in str(value) else ""
        raise InputError(f"{name} must be a number, not '{value}'.{advice}")
    return number


@dataclass(frozen=True)
class Phase:
    """A stretch of tuning: `sweep` runs up to iteration `until`, and `then` may change the chain's values."""

    until: int
    sweep: Tape
    then: Callable[[Floats], None] | None = None


@dataclass(frozen=True, eq=False)
class Kernel:
    """A method, built for one target. All chains share it; each has its own copy of the graph's values."""

    graph: Graph
    sweep: Tape  # one iteration
    begin: Tape = field(default_factory=lambda: Tape([]))  # run once the unknowns have been set
    tuning: tuple[Phase, ...] = ()
    state: Mapping[str, Nodes] = field(default_factory=dict)  # what a chain knows beyond its unknowns and its tally
    band: tuple[float, float] | None = None  # the acceptance rates that suit it
    witness: int | None = None  # the block that holds the first point with a non-finite density
    failure: Callable[[Floats], str | None] = lambda values: None  # why a chain has halted
    remarks: Callable[[Floats], dict[str, Any]] = lambda values: {}  # further fields of a chain's `Sampling`
    explain: Explain | None = None  # the last sweep, from the record that it left
    fresh: Nodes = field(default_factory=lambda: np.zeros(0, np.int32))  # nodes that recording must not draw again
    columns: Mapping[str, int] = field(default_factory=dict)  # the method's own, such as the log weight
    updates: Callable[[Floats], Sequence[tuple[str, str, str]]] = lambda values: ()  # a model's: nodes, update, why
    chosen: Mapping[str, str] = field(default_factory=dict)  # options that were not given, and were worked out

    def explain_until(self, iteration: int, later: Explain) -> Explain:
        """For a kernel that takes over from this one during burn-in."""

        def explain(values: Floats, shown: Sequence[str]) -> Step:
            early = self.explain if Tally.at(values).iteration <= iteration else None
            return (early or later)(values, shown)

        return explain


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    objection: Callable[[Target], str | None]  # why it does not apply, or None if it does
    build: Callable[[Target, Options, int], Kernel]  # (target, a value for every option, burn-in)
    options: tuple[Option, ...] = ()
    independent: bool = False  # its draws need no start and no burn-in
    ignores_data: bool = False  # it draws from a model's prior, so the posterior's known answers are not its own
    matches_data: bool = False  # it simulates a model's data, and keeps the draws that come close to them
    node_by_node: bool = False  # it gives each node of a model an update of its own, so no whole sweep is rejected

    @property
    def simulates(self) -> bool:
        """Whether it runs on `Target.simulation()`, in which the observed nodes are drawn too."""
        return self.ignores_data or self.matches_data


def needs_density(target: Target) -> str | None:
    """The objection of every method that treats the unknowns as one free vector."""
    if target.log_density is None:
        return "It needs the joint density, and this target has only conditionals."
    if not target.names:
        return "No data depend on this model's unknowns, so they can simply be drawn forwards."
    for site in target.model.constrained if target.model else ():
        return f"The elements of {site.name(0)} are tied together, which only Gibbs can respect."
    return None


def needs_model(target: Target) -> str | None:
    """The objection of the methods that draw a model's statements forwards."""
    if target.model is None:
        return "It needs a model of ~ statements to draw forwards."
    for site in (*target.model.observed, *target.model.sampled):
        if site.law.family.draw is None:
            return f"{site.name(0)} is given {site.law.name}, which cannot be drawn from."
    return None
