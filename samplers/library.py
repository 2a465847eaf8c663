"""Sampling in one call, for scripts and notebooks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from samplers.draws import Draws
from samplers.errors import InputError
from samplers.overrides import override
from samplers.project import Project
from samplers.project import example as load_example
from samplers.running.run import Run
from samplers.targets.python import LogDensity, python_target
from samplers.targets.source import Source, Text
from samplers.targets.target import Start

Values = str | Mapping[str, ArrayLike]


class RunFailed(RuntimeError):
    """A chain stopped early. `draws` holds what all the chains did make."""

    def __init__(self, message: str, draws: Draws) -> None:
        super().__init__(message)
        self.draws = draws


def sample(
    density: str = "",
    *,
    log_density: str | LogDensity = "",
    conditionals: str = "",
    model: str = "",
    data: Values | None = None,
    inits: Sequence[Values] = (),
    example: str = "",
    sampler: str | None = None,
    chains: int | None = None,
    starts: Sequence[Start] = (),
    first_chain: int | None = None,
    burn_in: int | None = None,
    draws: int | None = None,
    thin: int | None = None,
    seed: int | None = None,
    monitor: Sequence[str] = (),
    scout: bool = False,
    **values: str | float,
) -> Draws:
    """Run chains to their end and return the kept draws: `result["x"]` is an array shaped (chains, draws).

    The arguments are those of `mcmc-workbench run`. Further keywords set sampler options and constants. `log_density`
    may be a function of one NumPy vector, whose variables the first start names, in order. `model` is BUGS text; its
    `data` and each chain's `inits` are text in any format that a file may have, or arrays by name, with NaN for NA.
    """
    source = Source(
        density,
        "" if callable(log_density) else log_density,
        conditionals,
        model=model,
        data=(_text("data", data),) if data else (),
        inits=tuple(_text("inits", each) for each in inits),
    )
    if (source != Source()) + callable(log_density) + bool(example) != 1:
        raise InputError("Give one target: typed text, a function or an example.")
    project = override(
        load_example(example) if example else Project(source),
        sampler=sampler,
        values=values,
        chains=chains,
        starts=starts,
        first_chain=first_chain,
        burn_in=burn_in,
        draws=draws,
        thin=thin,
        seed=seed,
        monitor=monitor,
    )
    variables = list(starts[0]) if starts else []
    target = python_target(log_density, variables) if callable(log_density) else project.source.target()
    with Run(target, project.settings) as run:
        run.resume()
        run.wait()
        if scout and not run.failures():
            run.scout()
    kept = run.kept()
    if failures := run.failures():
        raise RunFailed(failures[0], kept)
    return replace(kept, notes=(*kept.notes, f"Seed {project.settings.seed}."))


def _text(name: str, values: Values) -> Text:
    if isinstance(values, str):
        return Text(name, values)
    arrays = {key: np.asarray(value, float) for key, value in values.items()}
    return Text(name, json.dumps({key: np.where(np.isnan(x), np.array(None), x).tolist() for key, x in arrays.items()}))
