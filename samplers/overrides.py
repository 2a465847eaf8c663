"""Changing a project by name and value, as the command line and the library do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from samplers.errors import InputError, suggestion
from samplers.kernel import read_number
from samplers.methods import METHODS, option_names
from samplers.project import Project
from samplers.running.settings import MAX_CHAINS
from samplers.targets.target import Start


def override(
    project: Project,
    *,
    sampler: str | None = None,
    values: Mapping[str, str | float] = {},
    chains: int | None = None,
    starts: Sequence[Start] = (),
    first_chain: int | None = None,
    burn_in: int | None = None,
    draws: int | None = None,
    thin: int | None = None,
    seed: int | None = None,
    monitor: Sequence[str] = (),
) -> Project:
    """What is not given stays as the project has it. Another sampler drops the project's sampler options."""
    settings = project.settings
    if sampler not in (None, settings.sampler):
        settings = replace(settings, sampler=sampler, options={})
    settings = replace(
        settings,
        burn_in=settings.burn_in if burn_in is None else burn_in,
        draws=settings.draws if draws is None else draws,
        thin=settings.thin if thin is None else thin,
        seed=settings.seed if seed is None else seed,
        monitor=tuple(monitor) or settings.monitor,
    )
    project = _with_chains(replace(project, settings=settings), chains, starts, first_chain)
    for name, value in values.items():
        project = _with_value(project, name, value)
    return project


def _with_chains(project: Project, count: int | None, starts: Sequence[Start], first: int | None) -> Project:
    settings = project.settings
    if count is not None and not 1 <= count <= MAX_CHAINS:
        raise InputError(f"The number of chains must be from 1 to {MAX_CHAINS:,}, not {count}.")
    given = len(starts) or len(project.source.init_sets())
    if count is not None or first is not None or given > 1:
        count = count or (given if given > 1 else len(settings.chains))
        settings = replace(settings, chains=tuple(range(first or 1, (first or 1) + count)))
    if len(starts) > len(settings.chains) and first is None:
        raise InputError(f"There are {len(starts)} starts for {len(settings.chains)} chains.")
    if starts:  # more starts than chains describe the whole of a run of which this is a part
        numbers = range(1, len(starts) + 1) if len(starts) > len(settings.chains) else settings.chains
        settings = replace(settings, starts=dict(zip(numbers, starts, strict=False)))
    return replace(project, settings=settings)


def _with_value(project: Project, name: str, value: str | float) -> Project:
    source, settings = project.source, project.settings
    constants = source.constants()
    methods = [METHODS[settings.sampler]] if settings.sampler in METHODS else METHODS.values()
    options = {option for method in methods for option in option_names(method)}
    if any(constant.name == name for constant in constants):
        if name in options:
            raise InputError(f"{name} is both a constant of the target and a sampler option. Rename the constant.")
        return replace(project, source=source.with_constant(constants, name, read_number(value, name)))
    if not any(name in option_names(method) for method in METHODS.values()):
        known = sorted({constant.name for constant in constants} | options)
        advice = suggestion(name, known) or f" What can be set: {', '.join(known) or 'nothing'}."
        raise InputError(f"{name} is neither a constant of the target nor an option of the sampler.{advice}")
    return replace(project, settings=replace(settings, options={**settings.options, name: value}))
