"""A project: a target, the settings of its run, and perhaps a lesson; and the TOML tables that spell it.

Examples are projects. The tables are a stored format (docs/projects.md): add keys to them, but change none.
"""

# ruff: noqa: RUF012 (msgspec copies an empty default)

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, structs

from samplers.errors import InputError, suggestion
from samplers.formats.checking import Table, checked, parse_toml
from samplers.methods import AUTO
from samplers.resources import RESOURCES
from samplers.running.settings import MAX_CHAINS, Settings
from samplers.targets.source import Source, Text

FORMAT = 1

Number = Annotated[int, Meta(ge=1, le=2 * 10**9)]  # of a chain
_Finite = Annotated[float, Meta(ge=-1.7976931348623157e308, le=1.7976931348623157e308)]


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    group: str = ""
    watch: str = ""
    things_to_try: tuple[str, ...] = ()
    pace: int = 0  # iterations a second at which it opens; 0 for full speed
    sliders: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # ranges, for constants and options
    exact: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # variable -> statistic -> formula


@dataclass(frozen=True)
class Project:
    source: Source = field(default_factory=Source)
    settings: Settings = field(default_factory=Settings)
    lesson: Lesson = field(default_factory=Lesson)


class _Text(Table):
    name: str
    text: str


class _Target(Table):
    density: str = ""
    log_density: str = ""
    conditionals: str = ""
    python: str = ""
    variables: tuple[str, ...] = ()
    model: str = ""
    data: str | tuple[_Text, ...] = ()
    inits: str | tuple[_Text, ...] = ()

    def source(self) -> Source:
        if len(set(self.variables)) < len(self.variables):
            raise InputError("target.variables gives a name twice.")
        texts: dict[str, Any] = {
            key: (Text(key, given),) if isinstance(given, str) else tuple(Text(each.name, each.text) for each in given)
            for key, given in (("data", self.data), ("inits", self.inits))
        }
        return Source(**structs.asdict(self) | texts)


class _Run(Table):
    chains: Annotated[int, Meta(ge=0, le=MAX_CHAINS)] | tuple[Number, ...] | None = None
    starts: tuple[dict[str, _Finite], ...] | dict[Number, dict[str, _Finite]] = ()
    burn_in: int | None = None
    draws: int = 5000
    thin: int = 1
    seed: int | None = None
    monitor: tuple[str, ...] = ()

    def settings(self, sampler: str, options: Mapping[str, str | float]) -> Settings:
        chains = self.chains if self.chains is not None else len(self.starts) if len(self.starts) > 1 else 4
        chains = tuple(range(1, chains + 1)) if isinstance(chains, int) else chains
        if isinstance(self.starts, tuple) and len(self.starts) > len(chains):
            raise InputError(f"run.starts has {len(self.starts)} starts for {len(chains)} chains.")
        starts = self.starts if isinstance(self.starts, dict) else dict(zip(chains, self.starts, strict=False))
        seed: dict[str, Any] = {} if self.seed is None else {"seed": self.seed}
        return Settings(
            sampler, options, chains, starts, self.burn_in, self.draws, self.thin, monitor=self.monitor, **seed
        )


class _Lesson(Table):
    title: str = ""
    group: str = ""
    watch: str = ""
    things_to_try: tuple[str, ...] = ()
    pace: Annotated[int, Meta(ge=0)] = 0
    sliders: dict[str, tuple[_Finite, _Finite]] = {}
    exact: dict[str, dict[Literal["mean", "sd", "autocorrelation"], str]] = {}

    def lesson(self) -> Lesson:
        for name in (name for name, (low, high) in self.sliders.items() if low >= high):
            raise InputError(f"lesson.sliders.{name} should give the low end first, and then a higher one.")
        return Lesson(**structs.asdict(self))


class Tables(Table):
    format: int
    target: _Target = msgspec.field(default_factory=_Target)
    sampler: dict[str, str | int | _Finite] = {}
    run: _Run = msgspec.field(default_factory=_Run)
    lesson: _Lesson = msgspec.field(default_factory=_Lesson)

    def project(self) -> Project:
        options = {name: value for name, value in self.sampler.items() if name != "name"}
        settings = self.run.settings(str(self.sampler.get("name", AUTO)), options)
        return Project(self.target.source(), settings, self.lesson.lesson())


def as_tables(project: Project) -> dict[str, Any]:
    """What `Tables` reads. Whatever is empty is left out, unless that would mean something else."""
    settings = project.settings
    run = {key: getattr(settings, key) for key in ("chains", "burn_in", "draws", "thin", "seed", "monitor")}
    run["starts"] = {str(number): dict(start) for number, start in settings.starts.items()}
    return {
        "target": {key: value for key, value in asdict(project.source).items() if value},
        "sampler": {"name": settings.sampler, **settings.options},
        "run": {key: value for key, value in run.items() if value or value == 0 or key == "chains"},
        "lesson": {key: value for key, value in asdict(project.lesson).items() if value},
    }


def examples() -> dict[str, Project]:
    """By name, in the order of the course."""
    files = sorted((RESOURCES / "examples").glob("*.toml"))
    tables = {file.stem.partition("-")[2]: parse_toml(file.read_text(encoding="utf-8")) for file in files}
    return {name: checked(table, Tables).project() for name, table in tables.items()}


def example(name: str) -> Project:
    known = examples()
    if name not in known:
        advice = suggestion(name, known) or " `mcmc-workbench examples` lists them."
        raise InputError(f"There is no example called {name}.{advice}")
    return known[name]
