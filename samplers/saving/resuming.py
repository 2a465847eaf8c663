"""Taking the state of a run's chains, and giving it to a new run so that it goes on with the very same draws."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from samplers.chains.starts import starts_for
from samplers.chains.walker import Walker
from samplers.draws import Chain, Floats
from samplers.errors import InputError
from samplers.project import Project
from samplers.running.run import Run
from samplers.saving.work import Checkpoint, Slicing, Work
from samplers.tape.machine import Tally
from samplers.targets.density import log_density_of
from samplers.targets.target import Start, Target

_FLAGS = ("discarded", "halted")  # they describe one sweep, so the next does not need them
_COUNTS = tuple(name for name in Tally.fields.names or () if name not in _FLAGS)
_OTHER_STATE = "the sampler's saved state is not what this version of it needs"


class CannotContinue(InputError):
    """The stored draws are sound, but no run can take them up."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The saved draws cannot be continued, because {reason}. Running on starts afresh.")


def work_of(project: Project, run: Run, view: Slicing | None = None) -> Work:
    """`run`, which was made from `project`, as it stands. It may be running: this waits for one block of sweeps."""
    walkers = run.walkers
    with ExitStack() as held:
        for walker in walkers:
            held.enter_context(walker.still)
        draws = replace(run.snapshot(), chains=tuple(walker.chain for walker in walkers))
        checkpoints = {walker.number: _checkpoint(walker, run.method.name) for walker in walkers}
    starts = {walker.number: walker.start for walker in walkers if walker.start}
    settings = replace(run.settings, chains=tuple(checkpoints), starts=starts, burn_in=run.burn_in)
    return Work(replace(project, settings=settings), None, view or Slicing(), draws, checkpoints)


def _checkpoint(walker: Walker, sampler: str) -> Checkpoint:
    target, values, generator = walker.plan.target, walker.values, walker.generator.bit_generator.state
    return Checkpoint(
        target.named(values[target.unknowns]),
        {name: float(values[Tally.offset(name)]) for name in _COUNTS},
        {name: values[slots].ravel() for name, slots in walker.plan.kernel.state.items()},
        (*map(int, generator["state"]["state"]), generator["has_uint32"], generator["uinteger"]),
        sampler,
        float(log_density_of(target)(values[target.unknowns])) if target.python and not walker.error else None,
    )


def resumed(work: Work, target: Target) -> Run:
    """A paused run that holds the saved draws. `target` is that of the work's project."""
    assert work.project
    assert work.draws
    chains = {chain.number: chain for chain in work.draws.chains}
    if not chains.keys() == work.checkpoints.keys() == set(work.project.settings.chains):
        raise CannotContinue("the project was changed after they were made")
    run = Run(target, work.project.settings)
    try:
        if run.names != work.draws.names:
            raise CannotContinue("the run now records other variables")
        _require_valid(run, work.checkpoints)
        for walker in run.walkers:
            _restore_rows(walker, chains[walker.number], work.checkpoints[walker.number].tally, run.planned)
            _restore_state(walker, work.checkpoints[walker.number], chains[walker.number])
        run.missed = work.draws.missed
    except BaseException:
        run.close()
        raise
    return run


def _require_valid(run: Run, checkpoints: Mapping[int, Checkpoint]) -> None:
    """Kernels check no bounds, and a model's unknowns may be indices, so each point must pass as a start."""
    target = run.target
    starts = starts_for(target) if target.model and not run.method.independent else None
    for walker in run.walkers:
        saved = checkpoints[walker.number]
        if saved.sampler != run.method.name or saved.unknowns.keys() != set(target.names):
            raise CannotContinue(_OTHER_STATE)
        if run.method.independent:
            continue
        point = target.vector(saved.unknowns)
        try:
            valid = np.isfinite(point).all() and not (point[target.whole] % 1).any()
            valid = valid and (not starts or starts.complete(saved.unknowns, (), walker.generator) == saved.unknowns)
        except InputError:
            valid = False
        if not valid:
            raise CannotContinue(f"chain {walker.number} is at a point that the target does not allow")
        if saved.log_density is not None and not _same_density(target, point, saved.log_density):
            raise CannotContinue("the Python function no longer gives the same density")


def _same_density(target: Target, point: Floats, saved: float) -> bool:
    now = float(log_density_of(target)(point)) if target.python else math.nan
    return math.isclose(now, saved, rel_tol=1e-9, abs_tol=1e-9)


def _restore_rows(walker: Walker, chain: Chain, tally: Mapping[str, float], planned: int) -> None:
    plan, iteration = walker.plan, tally.get("iteration", -1.0)
    counted = all(0 <= count < math.inf for count in tally.values()) and iteration % 1 == 0 and iteration <= planned
    if (
        not counted
        or iteration < 0
        or (len(chain), chain.first, chain.step) != (plan.rows(int(iteration)), plan.first, plan.thin)
    ):
        raise CannotContinue(f"the counts of chain {walker.number} do not match its draws")
    walker.store.reserve(plan.rows(planned))
    walker.store.append(chain.values)
    if chain.sampling:
        walker.error = chain.sampling.error
        walker.seconds["sampling" if iteration > plan.burn_in else "burn_in"] = chain.sampling.seconds


def _restore_state(walker: Walker, saved: Checkpoint, chain: Chain) -> None:
    kernel, target, values = walker.plan.kernel, walker.plan.target, walker.values
    if {name: np.size(slots) for name, slots in kernel.state.items()} != {k: x.size for k, x in saved.state.items()}:
        raise CannotContinue(_OTHER_STATE)
    known = [(np.ravel(kernel.state[name]), stored) for name, stored in saved.state.items()]
    if not all((np.isfinite(stored) | (stored == values[slots])).all() for slots, stored in known):
        raise CannotContinue(f"the tuning of chain {walker.number} is not finite")
    known += [(target.unknowns, target.vector(saved.unknowns))] if walker.start else []
    for slots, stored in known:
        values[slots] = stored
    kernel.begin(values, walker.generator)  # it fills caches from the state, but may also overwrite some of that
    for slots, stored in known:
        values[slots] = stored
    for name in _COUNTS:
        values[Tally.offset(name)] = saved.tally.get(name, 0)
    _restore_witness(walker, chain.sampling.non_finite_at if chain.sampling else None)
    *words, has_uint32, uinteger = saved.generator
    try:
        state = {"state": {"state": np.array(words, np.uint64)}, "has_uint32": has_uint32, "uinteger": uinteger}
        walker.generator.bit_generator.state = {"bit_generator": "SFC64", **state}
        walker.publish()
    except (ArithmeticError, ValueError):
        raise CannotContinue(_OTHER_STATE) from None
    walker.latest = None  # the record of the last step is not saved


def _restore_witness(walker: Walker, point: Start | None) -> None:
    kernel, names = walker.plan.kernel, walker.plan.target.names
    if point and kernel.witness is not None:
        walker.values[kernel.graph.elements(kernel.witness)] = [point.get(name, math.nan) for name in names]
