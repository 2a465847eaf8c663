"""The columns of the summary table: what each means, how its values are written, and which to doubt."""

import math
from typing import NamedTuple

from samplers.diagnostics.findings import ENOUGH_ESS, HIGHEST_RHAT
from samplers.diagnostics.statistics import QUANTILES, Statistics


class Column(NamedTuple):
    key: str  # the field of `Statistics`
    heading: str
    explanation: str


COLUMNS = (
    Column("mean", "mean", "The average of the kept draws, shown to the digits that its Monte Carlo error supports."),
    Column("sd", "sd", "The standard deviation of the draws: the target's own spread, which more draws don't shrink."),
    Column("q5", "5%", "One draw in twenty lies below this value. With the 95% point it makes a 90% interval."),
    Column("q50", "50%", "The median: half of the draws lie below it."),
    Column("q95", "95%", "One draw in twenty lies above this value. With the 5% point it makes a 90% interval."),
    Column(
        "mcse_mean",
        "MCSE",
        "Monte Carlo standard error: about how far the mean would move in another run. Four times the draws halve it.",
    ),
    Column(
        "ess_bulk",
        "bulk ESS",
        "Effective sample size: how many independent draws would locate the centre as well as these do. "
        f"Aim for {ENOUGH_ESS} or more.",
    ),
    Column(
        "ess_tail",
        "tail ESS",
        f"The effective sample size for the 5% and 95% points, whichever is lower. Aim for {ENOUGH_ESS} or more.",
    ),
    Column(
        "rhat",
        "R-hat",
        "Compares the halves of all the chains, in location and in spread. It is near 1 when they look alike; "
        f"over {HIGHEST_RHAT}, they may not have mixed. A low value does not prove that they have.",
    ),
)
ALL_COLUMNS = (  # for programs, and for tables that have room
    *COLUMNS,
    Column("q2_5", "2.5%", "One draw in forty lies below this value. With the 97.5% point it makes a 95% interval."),
    Column("q97_5", "97.5%", "One draw in forty lies above this value. With the 2.5% point it makes a 95% interval."),
)


def is_sampler_column(name: str) -> bool:
    return name.endswith("__")


def is_judged(name: str) -> bool:
    """Whether a table lists the column, and the verdict weighs its mixing."""
    return name == "lp__" or not is_sampler_column(name)


def doubt(statistics: Statistics, key: str) -> str | None:
    """Why a value should be marked as doubtful, if it should."""
    value = getattr(statistics, key)
    if statistics.nans or (statistics.infinities and not math.isfinite(value)):
        return f"Of the kept draws, {statistics.nans:,} are NaN and {statistics.infinities:,} infinite."
    if key == "rhat" and value > HIGHEST_RHAT:
        return f"Over {HIGHEST_RHAT}: the chains, or their halves, differ."
    if key in ("ess_bulk", "ess_tail") and value < ENOUGH_ESS:
        return f"Under {ENOUGH_ESS}: too few effective draws to rely on the estimates or on R-hat."
    if key in ("sd", "mcse_mean") and statistics.heavy_tailed:
        return "A few extreme draws make most of the sd. The true mean and sd may be far off, or not exist."
    if key == "mcse_mean" and value > statistics.sd / math.sqrt(ENOUGH_ESS):
        return "Over a twentieth of the sd: the mean is only roughly known."
    return None


def cell(statistics: Statistics, key: str) -> str:
    """A value as a table shows it. Estimates stop at the first digit that the Monte Carlo error leaves in doubt.

    One that is larger than its own error has at least two significant digits.
    """
    value = getattr(statistics, key)
    if math.isnan(value):
        return "constant" if statistics.constant and key == "rhat" else "n/a"
    if math.isinf(value):
        return str(value)
    if key == "rhat":
        return f"{value:.3f}" if value < 100 else f"{value:.3g}"
    if key in ("ess_bulk", "ess_tail"):
        return f"{value:,.0f}"
    if statistics.constant or (statistics.whole and key.startswith("q") and value % 1 == 0 and abs(value) < 1e12):
        return f"{value:.15g}"
    if key == "mcse_mean":
        return _rounded(value, value / 10)
    # Heavy tails inflate the MCSE of the mean, but leave the quantiles sharp.
    width = (statistics.q95 - statistics.q5) / 30 if key.startswith("q") else math.nan
    second_digit = math.nan if abs(value) <= _own_error(statistics, key) else abs(value) / 10
    errors = (statistics.mcse_mean, statistics.sd / 10, width)
    error = min((error for error in errors if 0 < error < math.inf), default=abs(value) / 1000)
    return _rounded(value, second_digit if 0 < second_digit < error else error)


def _own_error(statistics: Statistics, key: str) -> float:
    """Roughly. That of a quantile goes by how closely the others lie to it. NaN if there is no telling."""
    if key not in QUANTILES:
        return statistics.mcse_mean if key == "mean" else 0.0
    value, p = getattr(statistics, key), QUANTILES[key]
    slope = min(abs((getattr(statistics, other) - value) / (q - p)) for other, q in QUANTILES.items() if q != p)
    return float(slope * math.sqrt(p * (1 - p) / statistics.ess))


def _rounded(value: float, error: float) -> str:
    if error == 0:
        return f"{value:g}"
    last = math.floor(math.log10(error))
    first = math.floor(math.log10(max(abs(value), error)))
    if first >= 12 or last >= 5 or (first < -4 and last < -6):
        return f"{value:z.{min(max(first - last, 1), 16)}e}"
    return f"{value:z.{min(max(-last, 0), 16 - first)}f}"
