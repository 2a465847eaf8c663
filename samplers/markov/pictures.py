"""The steps of the Markov samplers, drawn from what their kernels recorded."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samplers.draws import Floats
from samplers.steps import Canvas, Mark, Role, exponential, law_curve, mark, point_text
from samplers.targets.laws import Law


def move_lines(move: Any, old: Floats, new: Floats, names: Sequence[str], log_back: float | None) -> list[str]:
    """`log_back` is log Q(old | new), or None if the proposal is symmetric."""
    what = names[0] if len(names) == 1 else "the point"
    ratio, terms = "π(new) / π(old)", f"{exponential(move.log_new)} / {exponential(move.log_old)}"
    if log_back is not None:
        ratio += " × Q(old | new) / Q(new | old)"
        terms += f" × {exponential(log_back)} / {exponential(log_back - move.log_q)}"
    outcome = "< r, so the move is accepted" if move.accepted else "≥ r, so it is rejected and the old point repeats"
    return [
        f"Proposed: move {what} from {point_text(old)} to {point_text(new)}",
        f"r = {ratio} = {terms} = {exponential(move.log_new - move.log_old + move.log_q)}",
        f"u = {move.u:.3f} {outcome}",
    ]


def move_marks(canvas: Canvas, shown: Sequence[str], move: Any, old: Floats, new: Floats) -> list[Mark]:
    role: Role = "kept" if move.accepted else "rejected"
    if not canvas.flat:
        return canvas.project(shown, "arrow", role, [old, new])
    xs, heights = np.append(old, new), canvas.height([move.log_old, move.log_new])
    labels = zip(xs, heights, ("π(old)", "π(new)"), strict=True)
    return [
        *(mark("line", "guide", x, [0, top], label=text) for x, top, text in labels),
        mark("arrow", role, xs, heights),
    ]


def reach_marks(canvas: Canvas, shown: Sequence[str], centre: Floats, steps: Floats, normal: bool) -> list[Mark]:
    """Where `centre + steps @ noise` can fall: all of it for uniform noise, and 95% for normal."""
    if canvas.flat:
        xs = centre + steps[0] * (np.linspace(-3, 3, 61) if normal else np.array([-0.5, -0.5, 0.5, 0.5]))
        shape = np.exp(-(np.linspace(-3, 3, 61) ** 2) / 2) if normal else np.array([0, 1.0, 1, 0])
        return [mark("profile", "guide", xs, 0, sizes=shape, label="proposal")]
    if not (axes := canvas.axes(shown)):
        return []
    angles = np.linspace(0, 2 * np.pi, 90) + 1e-3
    outward = np.array([np.cos(angles), np.sin(angles)]).T @ steps[axes]
    noise = (
        2.448 * outward / (np.linalg.norm(outward, axis=1, keepdims=True) + 1e-300) if normal else np.sign(outward) / 2
    )
    return canvas.project(shown, "region", "guide", centre + noise @ steps.T, label="proposal")


def law_marks(canvas: Canvas, shown: Sequence[str], at: Floats, variable: int, law: Law, label: str) -> list[Mark]:
    """A frozen law's density, standing on the line through `at` along one variable."""
    xs, density = law_curve(law)
    points = np.where(np.arange(len(at)) == variable, xs[:, None], at)
    details = {"sizes": density / (density.max() or 1), "label": label}
    if canvas.flat:
        return [mark("profile", "guide", xs, 0, **details)]
    return canvas.project(shown, "profile", "guide", points, **details)


def slice_picture(
    canvas: Canvas, shown: Sequence[str], record: Any, old: Floats, direction: Floats, name: str
) -> tuple[list[str], list[Mark]]:
    """The slice that `record` records, on the line through `old` in this direction."""
    ends = old + np.subtract([record.left, record.right, record.end], record.origin)[:, None] * direction
    u = np.exp(record.level - record.height)
    lines = [
        f"{name}: level = π(old) × u = {exponential(record.height)} × {u:.3f} = {exponential(record.level)}",
        f"    stepped out to {point_text(ends[0])} and {point_text(ends[1])}, and drew {point_text(ends[2])}",
    ]
    if canvas.flat:
        level = canvas.height(record.level)
        return lines, [
            mark("line", "guide", old, [0, canvas.height(record.height)], label="π(old)"),
            mark("line", "guide", ends[:2, 0], level, label="interval"),
            mark("arrow", "kept", [old[0], ends[2, 0]], level),
        ]
    if not canvas.axes(shown) or not direction[canvas.axes(shown)].any():
        return lines, []
    line = np.linspace(ends[0], ends[1], 121)
    logs = np.nan_to_num(canvas.log_density(np.where(canvas.target.whole, np.floor(line), line)), nan=-np.inf)
    top = max(logs.max(), record.height)
    profile = canvas.project(
        shown, "profile", "guide", line, sizes=np.exp(logs - top), level=float(np.exp(record.level - top))
    )
    return lines, [*profile, *canvas.project(shown, "arrow", "kept", [old, ends[2]])]
