"""The no-U-turn sampler, as a method. On a model it is a block update within Gibbs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Option, Options, Phase, needs_density
from samplers.markov.bounds import bounds_of
from samplers.markov.coordinates import Coordinates
from samplers.markov.hamiltonian import Trajectory
from samplers.markov.nuts_block import DIVERGENT, NutsBlock
from samplers.markov.updates.model_kernel import model_kernel
from samplers.markov.updates.sweeps import smooth_unknowns
from samplers.steps import Canvas, Step, mark, point_text
from samplers.tape.flow import Flow
from samplers.tape.machine import Operation, Tally, Tape
from samplers.targets.gradients import rough
from samplers.targets.target import Target


@Operation
def count_acceptance(trajectory: Trajectory, tally: Tally) -> None:
    tally.proposed += 1
    tally.accepted += trajectory.acceptance


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    aim = min(options["acceptance"], 0.999)
    if target.model:
        return model_kernel(target, burn_in, nuts_aim=aim)
    graph = target.graph.copy()
    nuts = NutsBlock(graph, Coordinates(graph, target, target.unknowns), aim, traced=len(target.names) <= 20)
    sweep = [*nuts.code, count_acceptance(nuts.trajectory)]
    learning, last = Tape([*sweep, nuts.step_size.code(0.05), *nuts.learn]), int(0.8 * burn_in)
    phases = [Phase(end, learning, partial(nuts.refit, progress=end / max(last, 1))) for end in nuts.windows(0, last)]
    phases.append(Phase(burn_in, Tape([*sweep, nuts.step_size.code()])))

    explain, columns = partial(_explain, Canvas(target), nuts), {DIVERGENT: nuts.divergent}
    return Kernel(graph, Tape(sweep), tuning=tuple(phases), state=nuts.state, explain=explain, columns=columns)


def _explain(canvas: Canvas, nuts: NutsBlock, values: Floats, shown: Sequence[str]) -> Step:
    trajectory, end = Trajectory.at(values, nuts.trajectory), values[canvas.target.unknowns]
    ending = "its energy ran away: a divergence" if trajectory.divergent else "it began to turn back"
    leaps = f"{trajectory.leapfrogs:.0f} leap{'s' * int(trajectory.leapfrogs != 1)}"
    lines = [
        f"Flung with a random momentum, for {leaps} of size {trajectory.step:.3g}, until {ending}",
        f"Drew {point_text(end)} from the path; the mean acceptance along it was {trajectory.acceptance:.2f}",
    ]
    if not nuts.path:
        return canvas.step(lines, [])
    rows = nuts.path.rows(values)[-int(trajectory.leapfrogs) - 1 :]
    rows = rows[np.isfinite(rows).all(axis=1)]
    points, backwards = rows[:, :-1], rows[:, -1] < 0
    if canvas.flat:
        heights = canvas.height(canvas.log_density(np.vstack([points, end])))
        marks = [mark("points", "guide", points[:, 0], heights[:-1], label="path")]
        return canvas.step(lines, [*marks, mark("arrow", "kept", [points[0, 0], end[0]], heights[[0, -1]])])
    in_order = np.vstack([points[backwards][::-1], points[~backwards]])
    marks = canvas.project(shown, "line", "rejected" if trajectory.divergent else "guide", in_order, label="path")
    marks += canvas.project(shown, "points", "guide", points)
    return canvas.step(lines, marks + canvas.project(shown, "arrow", "kept", [points[0], end]))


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
    return not rough(flow, bounds_of(graph, target).guards)[target.unknowns].any()


METHOD = Method(
    "nuts",
    "NUTS",
    "Follows the gradient along a curved path, as a frictionless puck would, until the path turns back on itself.",
    objection,
    build,
    (Option("acceptance", "Acceptance", "The mean rate to tune for. Nearer 1 means smaller leaps.", 0.8, least=0),),
)
