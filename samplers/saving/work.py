"""Everything that a project file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from samplers.draws import Draws, Floats
from samplers.formats import Imported
from samplers.formats.checking import Table
from samplers.project import Project
from samplers.running.settings import MAX_ITERATIONS


class Slicing(Table):
    """How the draws are looked at: the table `[view]`."""

    burn_in: Annotated[int, Meta(ge=0, le=2**62)] | None = None  # an iteration; None for the run's or the format's own
    thin: Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)] = 1
    selected: tuple[str, ...] = ()
    hidden: tuple[int, ...] = ()
    fit_burn_in: bool = False

    def shown(self, draws: Draws) -> Draws:
        """Without the hidden chains."""
        hidden = [str(chain.number) for chain in draws.chains if chain.number in self.hidden]
        chains = tuple(chain for chain in draws.chains if chain.number not in self.hidden)
        notes = (f"Hidden chains, which are left out: {', '.join(hidden)}.",) * bool(hidden)
        return replace(draws, chains=chains, notes=draws.notes + notes)


@dataclass(frozen=True)
class Files:
    """Another sampler's chain files."""

    paths: tuple[Path, ...]
    format: str = ""
    burn_in_percent: int = 0


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """What a chain needs, beyond its rows, to go on. It is all by name, because slots differ between releases."""

    unknowns: Mapping[str, float]
    tally: Mapping[str, float]
    state: Mapping[str, Floats]  # the entries of `Kernel.state`
    generator: tuple[int, ...]  # SFC64's four words, `has_uint32` and `uinteger`
    sampler: str
    log_density: float | None = None  # at the unknowns, if it comes from Python code, which may have been edited since


@dataclass(frozen=True, eq=False)
class Work:
    """Of `project` and `files`, there is exactly one."""

    project: Project | None = None
    files: Files | None = None
    view: Slicing = field(default_factory=Slicing)
    draws: Draws | None = None  # every row, burn-in too
    checkpoints: Mapping[int, Checkpoint] = field(default_factory=dict)  # by chain, if the project made the draws

    @property
    def burn_in(self) -> int:
        """The last iteration that is left out."""
        if self.view.burn_in is not None:
            return self.view.burn_in
        if self.project:
            return self.project.settings.burn_in or 0
        return Imported(self.draws, "", self.files.burn_in_percent, ()).burn_in if self.files and self.draws else 0

    def kept(self) -> Draws:
        """The draws as the view slices them."""
        assert self.draws
        return self.view.shown(self.draws).kept(self.burn_in, self.view.thin)


def imported_work(imported: Imported, view: Slicing | None = None) -> Work:
    files = Files(tuple(dict.fromkeys(imported.sources)), imported.format, imported.burn_in_percent)
    return Work(files=files, view=view or Slicing(), draws=imported.draws)
