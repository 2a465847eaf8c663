"""From a project to a run. This is done off the GUI thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from samplers.errors import InputError
from samplers.lessons import Exact, exact_answers
from samplers.methods import method_for
from samplers.project import Project
from samplers.running.run import DEFAULT_BURN_IN, Run
from samplers.saving import Work, resumed
from samplers.targets.source import Source
from samplers.targets.target import Target
from samplers.targets.truth import Quadrature
from workbench.scene import Truth

_MOST_INTEGRATED = 6  # unknowns of a model; with more, quadrature has no answer, and only costs time
_UNTRUSTED = "The Python file has not been run. If you trust it, press Run the file."


@dataclass(frozen=True, eq=False)
class ValidSource:
    """A source without errors, and what follows from it."""

    source: Source
    target: Target
    truth: Truth | None


@dataclass(frozen=True, eq=False)
class Order:
    """What to build, and which of its settings an edit may have outdated."""

    project: Project
    original: Project  # as it was loaded
    known: ValidSource | None  # spares building the same target twice, which would run a Python file again
    saved: Work | None  # draws for the run to take up
    trusted: bool  # whether Python code may run
    untuned: bool  # the burn-in was set for a sampler that doesn't tune
    edited: bool  # the starts and monitors are for an earlier text
    new_inits: bool  # if there are several, they are to have a chain each


@dataclass(frozen=True, eq=False)
class Built:
    """As far as building got. With an error and nothing `valid`, the fault is in the target."""

    project: Project = field(default_factory=Project)
    valid: ValidSource | None = None
    run: Run | None = None
    error: Exception | None = None
    exact: Mapping[str, Exact] = field(default_factory=dict)  # those of the lesson's answers that hold for the run

    @property
    def truth(self) -> Truth | None:
        """The truth is the posterior's, and so says nothing of draws from the prior."""
        return self.valid.truth if self.valid and self.run and not self.run.method.ignores_data else None


def build(order: Order) -> Built:
    project, valid = order.project, None
    try:
        valid = order.known if order.known and order.known.source == project.source else _validated(order)
        exact = exact_answers(order.original, project)
        run = resumed(order.saved, valid.target) if order.saved else _run(valid.target, order)
        return Built(project, valid, run, exact=exact)
    except InputError as error:
        return Built(project, valid, error=error.with_traceback(None))
    except Exception as error:
        return Built(project, valid, error=error)


def _validated(order: Order) -> ValidSource:
    source = order.project.source
    if source.python and not order.trusted:
        raise InputError(_UNTRUSTED)
    target = source.target()
    return ValidSource(source, target, truth_of(target))


def _run(target: Target, order: Order) -> Run:
    settings = order.project.settings
    method = method_for(target, settings.sampler, settings.options)
    if method.independent:
        settings = replace(settings, burn_in=None)
    if order.new_inits and len(target.inits) > 1:
        settings = replace(settings, chains=tuple(range(1, len(target.inits) + 1)))
    if order.edited and settings.monitor:
        known = (target.simulation() if method.simulates else target).quantities
        monitor = tuple(each for each in settings.monitor if each.partition("[")[0] in known)
        settings = replace(settings, monitor=monitor)
    mend_starts = order.edited and bool(settings.starts)  # inits are the user's own, and are never replaced
    run = Run(target, settings, mend_starts)
    if order.untuned and run.plan.kernel.tuning and run.burn_in < DEFAULT_BURN_IN:
        run.close()
        return Run(target, replace(settings, burn_in=DEFAULT_BURN_IN), mend_starts)
    return run


def truth_of(target: Target) -> Truth | None:
    if target.log_density is None or (target.model and len(target.names) > _MOST_INTEGRATED):
        return None
    quadrature = Quadrature(target)
    return Truth(quadrature.marginal, quadrature.joint)
