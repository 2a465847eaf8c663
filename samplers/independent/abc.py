"""Approximate Bayesian computation: simulate the data, and keep what produced a close enough match."""

import math
from collections.abc import Sequence

import numpy as np

from samplers.draws import Floats
from samplers.independent.accepting import keeping
from samplers.independent.composition import can_explain, drawn_lines
from samplers.kernel import Kernel, Method, Option, Options, needs_model
from samplers.steps import Plane, Step, mark
from samplers.tape.flow import Flow
from samplers.tape.history import History
from samplers.tape.machine import Ints, Operation, Record, Table, Tally, Tape, Values, Vector
from samplers.targets.target import Target


class Match(Record):
    distance: float
    kept: float
    closest: float


@Operation
def compare(simulated: Ints, observed: Vector, epsilon: float, match: Match, values: Values) -> None:
    """The distance is the largest difference, so every datum must be within epsilon."""
    match.distance = 0
    for k in range(len(observed)):
        difference = abs(values[simulated[k]] - observed[k])
        match.distance = max(match.distance, math.inf if math.isnan(difference) else difference)
    match.kept = match.distance <= epsilon
    match.closest = min(match.closest, match.distance)


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.model
    graph, observations, epsilon = target.graph.copy(), target.model.observations, options["epsilon"]
    stems = {name.partition("[")[0] for name in observations}
    nodes = {name: node for stem in (*stems, *target.monitors) for name, node in target.elements(stem).items()}
    simulated, observed = [nodes[name] for name in observations], np.array([*observations.values()])
    flow, (match,) = Flow(graph, simulated), graph.records(Match, closest=math.inf)
    parameters = [name for name, node in nodes.items() if flow.live[node] and name not in observations][:8]
    single, kept = len(simulated) == 1, match + Match.offset("kept")
    history = History(graph, [*(nodes[name] for name in parameters), simulated[0] if single else match, kept])
    judge = compare(Table(simulated), graph.block(observed), graph.constants(epsilon), match)
    sweep = Tape([flow.code(), judge, keeping(graph, kept, 3 * len(flow.nodes)), history.code])

    def failure(values: Floats) -> str:
        count, closest = Tally.at(values).proposed, Match.at(values, match).closest
        missed = f"None of {count:,.0f} simulations came within epsilon = {epsilon:g} of the data"
        return f"{missed}; the closest was {closest:.3g} away. Raise epsilon, or check the data against the model."

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        rows, last = history.rows(values), Match.at(values, match)
        sign, fate = ("≤", "kept") if last.kept else (">", "thrown away")
        outcome = f"{sign} epsilon = {epsilon:g}, so it is {fate}"
        lines = (*drawn_lines(target, flow, values)[:6], f"The distance from the data is {last.distance:.4g} {outcome}")
        if not parameters:
            return Step(lines)
        across = next((name for name in shown if name in parameters), parameters[0])
        x, y, keep = rows[:, parameters.index(across)], rows[:, -2], rows[:, -1] == 1
        low, high = (observed[0] - epsilon, observed[0] + epsilon) if single else (0, epsilon)
        marks = (
            mark("region", "guide", np.repeat([x.min(), x.max()], 2), [low, high, high, low], label="kept"),
            mark("points", "rejected", x[~keep], y[~keep]),
            mark("points", "kept", x[keep], y[keep]),
            mark("points", "kept" if last.kept else "rejected", x[-1], y[-1], sizes=np.ones(1)),
        )
        y_label = f"simulated {next(iter(observations))}" if single else "distance from the data"
        return Step(lines, marks, Plane(across, y_label))

    return Kernel(graph, sweep, failure=failure, fresh=flow.nodes, explain=explain if can_explain(target) else None)


def objection(target: Target) -> str | None:
    no_data = "It needs observed data to match. Give data for a node on the left of a ~."
    return needs_model(target) or (None if target.model and target.model.observed else no_data)


EPSILON = Option(
    "epsilon",
    "Epsilon",
    "How far each simulated datum may be from the observed one.",
    default=0,
    least=-1e-300,  # so that 0 is allowed
)

METHOD = Method(
    "abc",
    "ABC",
    "Simulates from the model, and keeps the draws whose simulated data match the observed. It needs no likelihood.",
    objection,
    build,
    (EPSILON,),
    independent=True,
    matches_data=True,
)
