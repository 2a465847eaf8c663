"""Importance sampling: keep every proposal from g, with the weight π / g."""

from collections.abc import Sequence

import numpy as np

from samplers.draws import LOG_WEIGHT, Floats
from samplers.independent import instrumental
from samplers.independent.instrumental import Instrumental
from samplers.kernel import Kernel, Method, Options
from samplers.steps import Step, exponential, mark, point_text
from samplers.tape.flow import Flow
from samplers.tape.history import History
from samplers.tape.machine import Tape
from samplers.targets.target import Target


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    graph = target.graph.copy()
    g = Instrumental(graph, target, options["instrumental"])
    flow, history = Flow(graph, [g.log_ratio]), History(graph, [*target.unknowns, g.watcher.node, g.log_g])
    remarks, canvas = {"uncovered": g.uncovered}, g.canvas

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        rows = history.rows(values)[-150:]
        points, (log_pi, log_g) = rows[:, :-2], rows[:, -2:].T
        logs = log_pi - log_g
        sizes = np.exp(logs - max(logs.max(), -1e300))
        weight = f"weight = π / g = {exponential(log_pi[-1])} / {exponential(log_g[-1])} = {exponential(logs[-1])}"
        lines = (f"Drawn from g: {point_text(points[-1])}", weight)
        if not canvas.flat:
            return canvas.step(lines, canvas.project(shown, "points", "kept", points, sizes=sizes))
        x, heights = points[:, 0], canvas.height([log_g[-1], log_pi[-1]])
        spread = np.frexp(x)[0] * 1e6 % 1  # each draw keeps a height of its own under g, so that few are hidden
        marks = (
            mark("points", "kept", x, canvas.height(log_g) * spread, sizes=sizes),
            mark("arrow", "kept", x[-1], heights, label="π / g"),
        )
        return Step(lines, marks, g.plane("g"))

    return Kernel(
        graph,
        Tape([*g.drawing.code, flow.code(), history.code]),
        witness=g.watcher.witness,
        failure=g.drawing.failure,
        remarks=lambda values: remarks,
        explain=explain,
        fresh=flow.nodes,
        columns={LOG_WEIGHT: g.log_ratio},
        chosen=g.chosen,
    )


METHOD = Method(
    "importance",
    "Importance sampling",
    "Draws from g, and weights each draw by π / g.",
    instrumental.objection,
    build,
    (instrumental.OPTION,),
    independent=True,
)
