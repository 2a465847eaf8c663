"""Composition: draw each `~` statement given those before it. Data on the left of a `~` are set aside."""

from collections.abc import Sequence

import numpy as np

from samplers.draws import Floats
from samplers.kernel import Kernel, Method, Options, needs_model
from samplers.steps import MOST_LINES, Step, mark, point_text
from samplers.tape.flow import Flow
from samplers.tape.machine import Tape
from samplers.tape.nodes import joined
from samplers.targets.target import Target

_MOST_EXPLAINED = 20_000  # nodes; keeping a copy of a larger graph after every block would slow the run


def drawn_lines(target: Target, flow: Flow, values: Floats) -> list[str]:
    """The first statements that the flow draws, each with its arguments and its draw."""
    assert target.model
    members = [
        (flow.levels[node], site, member)
        for site in target.model.forward
        for member, node in enumerate(site.rows[:MOST_LINES].max(axis=1))
        if flow.live[node]
    ]
    lines = []
    for _, site, member in sorted(members, key=lambda each: each[0])[:MOST_LINES]:
        law, draw = site.law.frozen_at(values, member), point_text(values[site.x[member]])
        lines.append(f"{site.name(member)} ~ {law.describe()}  gave  {draw}")
    return lines


def can_explain(target: Target) -> bool:
    return target.graph.size < _MOST_EXPLAINED


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    assert target.model
    flow = Flow(target.graph, joined(site.x for site in target.model.forward))

    def explain(values: Floats, shown: Sequence[str]) -> Step:
        nodes = [target.elements(name.partition("[")[0])[name] for name in shown[:2]]
        marks = []
        if len(nodes) == 2:
            marks = [mark("points", "kept", *values[nodes], sizes=np.ones(1))]
        return Step(tuple(drawn_lines(target, flow, values)), tuple(marks))

    return Kernel(target.graph, Tape([flow.code()]), fresh=flow.nodes, explain=explain if can_explain(target) else None)


METHOD = Method(
    "composition",
    "Composition",
    "Draws a model's ~ statements forwards, which gives the prior and the prior predictive distributions.",
    needs_model,
    build,
    independent=True,
    ignores_data=True,
)
