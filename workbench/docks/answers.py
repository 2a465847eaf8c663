"""The summary table's columns for a lesson's exact answers."""

import math

from samplers.diagnostics import Column, Statistics
from samplers.lessons import Exact

_TOO_FAR = 4.0  # MCSEs
_KNOWN = "known for this example. It plays no part in the sampling, and goes when you retype the target."

ANSWERS = (
    Column("mean", "exact", f"The exact mean, which is {_KNOWN}"),
    Column(
        "error",
        "error",
        "The estimated mean less the exact one, in Monte Carlo standard errors. "
        "For a sound run it lies between -2 and 2 about 19 times in 20.",
    ),
    Column("sd", "exact", f"The exact standard deviation, which is {_KNOWN}"),
)


def answer(exact: Exact | None, row: Statistics | None, key: str) -> float:
    """NaN if it is not known."""
    if key == "error":
        return (row.mean - answer(exact, row, "mean")) / row.mcse_mean if row and row.mcse_mean > 0 else math.nan
    value: float | None = getattr(exact, key, None)
    return math.nan if value is None else value


def answer_doubt(value: float, key: str) -> str | None:
    if key == "error" and abs(value) > _TOO_FAR:
        return "The estimate is much further from the exact mean than its own MCSE allows."
    return None


def answer_cell(value: float, key: str) -> str:
    if math.isnan(value):
        return ""
    return f"{value:+z,.{int(abs(value) < 9.95)}f} MCSE" if key == "error" else f"{value:z.4g}"
