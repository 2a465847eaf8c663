"""A project: a target, the settings of its run, and perhaps a lesson. Examples are projects, in TOML files."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from samplers.errors import InputError, suggestion
from samplers.resources import RESOURCES
from samplers.running.settings import Settings
from samplers.targets.source import Source, Text

FORMAT = 1


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    group: str = ""
    watch: str = ""
    things_to_try: tuple[str, ...] = ()
    sliders: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # ranges, for constants and options
    exact: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # variable -> statistic -> formula


@dataclass(frozen=True)
class Project:
    source: Source = field(default_factory=Source)
    settings: Settings = field(default_factory=Settings)
    lesson: Lesson = field(default_factory=Lesson)


def from_table(table: Mapping[str, Any]) -> Project:
    run, sampler, lesson = dict(table.get("run", {})), dict(table.get("sampler", {})), table.get("lesson", {})
    starts = dict(enumerate(run.pop("starts", ()), 1))
    chains = tuple(range(1, run.pop("chains", 4) + 1))
    settings = Settings(sampler.pop("name", "auto"), sampler, chains, starts, **run)
    target = dict(table.get("target", {}))
    target |= {key: (Text(key, target[key]),) for key in ("data", "inits") if key in target}
    return Project(Source(**target), settings, Lesson(**lesson))


def examples() -> dict[str, Project]:
    """By name, in the order of the course."""
    files = sorted((RESOURCES / "examples").glob("*.toml"))
    return {file.stem.partition("-")[2]: from_table(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files}


def example(name: str) -> Project:
    known = examples()
    if name not in known:
        advice = suggestion(name, known) or " `mcmc-workbench examples` lists them."
        raise InputError(f"There is no example called {name}.{advice}")
    return known[name]
