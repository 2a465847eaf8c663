"""From a project to a run. This is done off the GUI thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from samplers.errors import InputError
from samplers.lessons import Exact, exact_answers
from samplers.methods import method_for
from samplers.project import Project
from samplers.running.run import DEFAULT_BURN_IN, Run
from samplers.running.settings import Settings
from samplers.saving import Work, resumed
from samplers.targets.source import Source
from samplers.targets.target import Target
from samplers.targets.truth import Quadrature
from workbench.scene import Truth

_MOST_INTEGRATED = 6  # unknowns of a model; with more, quadrature has no answer, and only costs time


@dataclass(frozen=True, eq=False)
class Understood:
    """A source without errors, and what follows from it."""

    source: Source
    target: Target
    truth: Truth | None


@dataclass(frozen=True, eq=False)
class Built:
    """As far as building got. With an error and nothing `understood`, the fault is in the target."""

    understood: Understood | None = None
    run: Run | None = None
    error: Exception | None = None
    exact: Mapping[str, Exact] = field(default_factory=dict)


@dataclass(frozen=True)
class Mending:
    """Which of the settings an edit may have outdated."""

    burn_in: bool  # it was set for a sampler that doesn't tune
    names: bool  # starts and monitors are for an earlier text
    chains: bool  # several new inits are to have a chain each


def build(project: Project, original: Project, known: Understood | None, mending: Mending, saved: Work | None) -> Built:
    """`known` spares building the same target twice, which would run a Python file again.

    `original` is the project as it was loaded. The run takes up the draws of `saved`, if there are any.
    """
    understood, source = None, project.source
    try:
        understood = known if known and known.source == source else _understand(source)
        exact = exact_answers(original, project)
        target = understood.target
        run = resumed(saved, target) if saved else _run(target, project.settings, mending)
        return Built(understood, run, exact=exact)
    except InputError as error:
        return Built(understood, error=error.with_traceback(None))
    except Exception as error:
        return Built(understood, error=error)


def _run(target: Target, settings: Settings, mending: Mending) -> Run:
    method = method_for(target, settings.sampler, settings.options)
    if method.independent:
        settings = replace(settings, burn_in=None)
    if mending.chains and len(target.inits) > 1:
        settings = replace(settings, chains=tuple(range(1, len(target.inits) + 1)))
    if mending.names and settings.monitor:
        known = (target.simulation() if method.simulates else target).quantities
        settings = replace(
            settings, monitor=tuple(each for each in settings.monitor if each.partition("[")[0] in known)
        )
    mend_starts = mending.names and bool(settings.starts)  # inits are the user's own, and are never replaced
    run = Run(target, settings, mend_starts)
    if mending.burn_in and run.plan.kernel.tuning and run.burn_in < DEFAULT_BURN_IN:
        run.close()
        return Run(target, replace(settings, burn_in=DEFAULT_BURN_IN), mend_starts)
    return run


def _understand(source: Source) -> Understood:
    target = source.target()
    return Understood(source, target, truth_of(target))


def truth_of(target: Target) -> Truth | None:
    if target.log_density is None or (target.model and len(target.names) > _MOST_INTEGRATED):
        return None
    quadrature = Quadrature(target)
    return Truth(quadrature.marginal, quadrature.joint)
