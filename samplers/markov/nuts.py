"""The no-U-turn sampler, as a method. On a model it is a block update within Gibbs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.coordinates import Coordinates, box_of
from samplers.markov.flights import DIVERGENT, Flights
from samplers.markov.hamiltonian import Flight
from samplers.markov.updates.plans import model_kernel
from samplers.markov.updates.sweeps import smooth_unknowns
from samplers.steps import Canvas, Step, mark, point_text
from samplers.tape.flow import Flow
from samplers.tape.machine import Operation, Tally, Tape
from samplers.targets.gradients import rough
from samplers.targets.target import Target


@Operation
def count_acceptance(flight: Flight, tally: Tally) -> None:
    tally.proposed += 1
    tally.accepted += flight.acceptance


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    aim = min(options["acceptance"], 0.999)
    if target.model:
        return model_kernel(target, burn_in, only_nuts=aim)
    graph, canvas = target.graph.copy(), Canvas(target)
    flights = Flights(graph, Coordinates(graph, target, target.unknowns), aim, traced=len(target.names) <= 20)
    sweep = [*flights.code, count_acceptance(flights.flight)]
    learning, last = Tape([*sweep, flights.steps.code(0.05), *flights.learn]), int(0.8 * burn_in)
    phases = [
        Phase(end, learning, partial(flights.refit, progress=end / max(last, 1))) for end in flights.windows(0, last)
    ]
    phases.append(Phase(burn_in, Tape([*sweep, flights.steps.code()])))

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        flight, end = Flight.at(values, flights.flight), values[target.unknowns]
        ending = "its energy ran away: a divergence" if flight.divergent else "it began to turn back"
        leaps = f"{flight.leaps:.0f} leap{'s' * int(flight.leaps != 1)}"
        lines = [
            f"Flung with a random momentum, for {leaps} of size {flight.step:.3g}, until {ending}",
            f"Drew {point_text(end)} from the path; the mean acceptance along it was {flight.acceptance:.2f}",
        ]
        if not flights.path:
            return canvas.step(lines, [])
        rows = flights.path.rows(values)[-int(flight.leaps) - 1 :]
        rows = rows[np.isfinite(rows).all(axis=1)]
        points, strides = rows[:, :-1], rows[:, -1]
        if canvas.flat:
            heights = canvas.height(canvas.log_density(np.vstack([points, end])))
            marks = [mark("points", "guide", points[:, 0], heights[:-1], label="path")]
            return canvas.step(lines, [*marks, mark("arrow", "kept", [points[0, 0], end[0]], heights[[0, -1]])])
        in_order = np.vstack([points[strides < 0][::-1], points[strides >= 0]])
        line = canvas.project(shown, "line", "rejected" if flight.divergent else "guide", in_order, label="path")
        dots, arrow = (
            canvas.project(shown, "points", "guide", points),
            canvas.project(shown, "arrow", "kept", [points[0], end]),
        )
        return canvas.step(lines, [*line, *dots, *arrow])

    columns = {DIVERGENT: flights.divergent}
    return Kernel(graph, Tape(sweep), tuning=tuple(phases), state=flights.state, explain=explain, columns=columns)


def objection(target: Target) -> str | None:
    if target.model and target.names:
        return None if len(smooth_unknowns(target)) else "It needs gradients, and no unknown of this model has one."
    if target.python:
        return "It needs gradients, which a Python function does not give."
    if target.whole.any():
        return f"It needs gradients, and {target.names[target.whole.argmax()]} takes only whole numbers."
    return needs_density(target)


def suits(target: Target) -> bool:
    """Whether a formula has no jumps or walls but the plain limits of its variables."""
    if objection(target):
        return False
    graph = target.graph.copy()
    flow = Flow(graph, [target.log_density])
    return not rough(flow, box_of(graph, target).walls)[target.unknowns].any()


METHOD = Method(
    "nuts",
    "NUTS",
    "Follows the gradient along a curved path, as a frictionless puck would, until the path turns back on itself.",
    objection,
    build,
    (Option("acceptance", "Acceptance", "The mean rate to tune for. Nearer 1 means smaller leaps.", 0.8, least=0),),
)
