"""Rejection sampling (von Neumann 1951): propose from g, and keep a proposal with probability π / (M g)."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from samplers.chains.walker import stream
from samplers.draws import Envelope, Floats
from samplers.errors import InputError
from samplers.independent import instrumental
from samplers.independent.accepting import NOTHING_ACCEPTED, keeping
from samplers.independent.instrumental import Instrumental
from samplers.kernel import Kernel, Method, Option, Options
from samplers.steps import Step, exponential, mark, point_text
from samplers.tape.flow import Flow
from samplers.tape.history import History
from samplers.tape.machine import Operation, Record, Tally, Tape
from samplers.targets.target import Target


class Trial(Record):
    u: float
    kept: float
    above: float  # how many proposals have had π above M g
    worst: float  # the largest π / (M g) so far


@Operation
def decide(log_ratio: float, log_m: float, trial: Trial, generator: Generator) -> None:
    chance = math.exp(log_ratio - log_m)
    trial.u = generator.random()
    trial.kept = trial.u < chance
    if chance > 1 + 1e-9:
        trial.above += 1
        trial.worst = max(trial.worst, chance)


def log_bound(g: Instrumental) -> float:
    """log of the largest π / g, by climbing from the best of many probes. Infinite if it rises without end."""

    def ratios(points: Floats) -> Floats:
        log_g = g.log_density(points)
        with np.errstate(invalid="ignore"):
            logs = g.canvas.log_density(points) - log_g
        return np.where(np.isfinite(logs) & (log_g > -1e9), logs, -np.inf)

    near, far = g.probes
    points, generator, whole = np.vstack([near, far]), stream(0, 1), g.canvas.target.whole
    best = points[np.argsort(ratios(points))[-6:]]
    spread = np.ptp(np.quantile(near, [0.25, 0.75], axis=0), axis=0) + whole
    tops = []
    for size in np.geomspace(1, 1e-7, 50):
        tried = best + size * spread * generator.standard_normal((12 * len(whole), *best.shape))
        tried = np.concatenate([best[None], np.where(whole, np.rint(tried), tried)])
        best = tried[ratios(tried).argmax(axis=0), np.arange(len(best))]
        tops.append(ratios(best).max())
    in_the_tails, at_a_pole = tops[-1] > ratios(near).max() + 12, tops[-1] > tops[-15] + 0.2
    return math.inf if in_the_tails or at_a_pole else float(tops[-1]) + 1e-4


def _rounded_up(logarithm: float) -> float:
    """To four digits, where the number can be written at all."""
    if abs(logarithm) > 700:
        return math.inf
    unit = 10.0 ** (math.floor(logarithm / math.log(10)) - 3)
    return float(f"{math.ceil(math.exp(logarithm) / unit) * unit:.4g}")


def _log_m(bound: float) -> float:
    """For an M that was not given."""
    if not math.isfinite(bound):
        why = "g proposes nothing where the target has mass" if bound < 0 else "π / g grows without limit"
        raise InputError(f"No M can make M g cover the target: {why}. Choose a wider g, with heavier tails.")
    return math.log(_rounded_up(bound)) if abs(bound) <= 700 else bound


def build(target: Target, options: Options, burn_in: int) -> Kernel:
    graph = target.graph.copy()
    g = Instrumental(graph, target, options["instrumental"])
    bound = log_bound(g)
    log_m = math.log(options["M"]) if options["M"] else _log_m(bound)
    (trial,), flow = graph.records(Trial), Flow(graph, [g.log_ratio])
    history = History(graph, [*target.unknowns, g.watcher.node, g.log_g, trial, trial + Trial.offset("kept")])
    kept = keeping(graph, trial + Trial.offset("kept"), len(flow.nodes) * (100 if target.python else 1))
    sweep = Tape([*g.drawing.code, flow.code(), decide(g.log_ratio, graph.constants(log_m), trial), kept, history.code])
    uncovered = g.uncovered

    def remarks(values: Floats) -> dict[str, Any]:
        seen = Trial.at(values, trial)
        enough = _rounded_up(max(bound, log_m + math.log(seen.worst or 1)))
        return {
            "uncovered": uncovered,
            "envelope": Envelope(int(seen.above), float(seen.worst), enough) if seen.above else None,
        }

    def failure(values: Floats) -> str | None:
        if Tally.at(values).halted != NOTHING_ACCEPTED:
            return g.drawing.failure(values)
        return f"None of {Tally.at(values).proposed:,.0f} proposals was accepted. Move g onto the target, or lower M."

    return Kernel(
        graph,
        sweep,
        state={"trial": Trial.slots(trial)},
        witness=g.watcher.witness,
        failure=failure,
        remarks=remarks,
        explain=partial(_explain, g, log_m, history),
        chosen=g.chosen if options["M"] else g.chosen | {"M": exponential(log_m)},
    )


def _explain(g: Instrumental, log_m: float, history: History, values: Floats, shown: Sequence[str]) -> Step:
    rows = history.rows(values)
    canvas, points, (log_pi, log_g, u, kept) = g.canvas, rows[:, :-4], rows[:, -4:].T
    ratio = f"{exponential(log_pi[-1])} / ({exponential(log_m)} × {exponential(log_g[-1])})"
    lines = [
        f"Proposed from g: {point_text(points[-1])}",
        f"π / (M g) = {ratio} = {exponential(log_pi[-1] - log_m - log_g[-1])}",
        f"u = {u[-1]:.3f} is {'below that, so it is kept' if kept[-1] else 'above that, so it is thrown away'}",
    ]
    groups: tuple[Any, ...] = (("rejected", kept == 0), ("kept", kept == 1))
    if not canvas.plane:
        return canvas.step(
            lines, [each for role, at in groups for each in canvas.project(shown, "points", role, points[at])]
        )
    x, roof = points[:, 0], canvas.height(log_m + log_g)
    marks = [mark("points", role, x[at], (u * roof)[at]) for role, at in groups]
    marks += [mark("line", "guide", x[-1], [0, roof[-1]])]
    marks += [mark("arrow", "kept" if kept[-1] else "rejected", x[-1], [0, u[-1] * roof[-1]], label="u M g")]
    return Step(tuple(lines), tuple(marks), g.plane("M g", log_m))


METHOD = Method(
    "rejection",
    "Rejection",
    "Throws points under the curve M g, and keeps those that also fall under the density.",
    instrumental.objection,
    build,
    (
        instrumental.OPTION,
        Option("M", "Bound M", "M g must lie above the density as it is typed.", unset="found numerically", least=0),
    ),
    independent=True,
)
