"""What is plotted until the user chooses."""

from itertools import islice

from samplers.diagnostics import is_sampler_column
from samplers.draws import Draws
from samplers.running.run import Run

_SHORT = 10  # elements, as in a vector of coefficients
_MOST_CONSIDERED = 10_000


def first_plotted(draws: Draws, run: Run | None) -> tuple[str, ...]:
    model = run.target.model if run else None
    matched = model.observations if run and model and run.method.matches_data else ()
    usual = (name for name in draws.variables if not (is_sampler_column(name) or name in matched))
    if not (run and model) or run.method.independent:
        return tuple(islice(usual, 2))
    arrays: dict[str, list[str]] = {}
    for name, node in islice(zip(run.names, run.plan.columns, strict=True), _MOST_CONSIDERED):
        if not (is_sampler_column(name) or run.plan.kernel.graph.is_constant(node)):
            arrays.setdefault(name.partition("[")[0], []).append(name)
    # Parameters come before what is computed from them, and short arrays before long ones.
    ranked = sorted(arrays.values(), key=lambda names: (len(names) > _SHORT, names[0] not in run.target.places))
    return tuple(name for names in ranked for name in names[:2])[:3] or tuple(islice(usual, 2))
