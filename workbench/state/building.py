"""From a project to a run. This is done off the GUI thread."""

from dataclasses import dataclass

from samplers.errors import InputError
from samplers.running.run import Run
from samplers.running.settings import Settings
from samplers.targets.source import Source
from samplers.targets.target import Target
from samplers.targets.truth import Quadrature
from workbench.scene import Truth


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


def build(source: Source, settings: Settings, known: Understood | None, mend_starts: bool) -> Built:
    """`known` spares building the same target twice, which would run a Python file again."""
    understood = None
    try:
        understood = known if known and known.source == source else _understand(source)
        return Built(understood, Run(understood.target, settings, mend_starts))
    except InputError as error:
        return Built(understood, error=error.with_traceback(None))
    except Exception as error:
        return Built(understood, error=error)


def _understand(source: Source) -> Understood:
    target = source.target()
    if target.log_density is None:
        return Understood(source, target, None)
    quadrature = Quadrature(target)
    return Understood(source, target, Truth(quadrature.marginal, quadrature.joint))
