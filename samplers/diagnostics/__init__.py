"""Statistics of draws, and a verdict on them in plain words. See docs/diagnostics.md."""

from samplers.diagnostics.columns import ALL_COLUMNS, COLUMNS, Column, cell, doubt, is_judged, is_sampler_column
from samplers.diagnostics.curves import (
    Evolution,
    RankHistograms,
    RunningMean,
    evolution,
    rank_histograms,
    running_means,
)
from samplers.diagnostics.findings import ENOUGH_ESS, HIGHEST_RHAT, Finding, Fix, Verdict
from samplers.diagnostics.mixing import autocorrelation
from samplers.diagnostics.output import as_json, as_text
from samplers.diagnostics.statistics import Statistics
from samplers.diagnostics.steadier import Steadier
from samplers.diagnostics.summary import Summarizer, Summary, summarize, warm_up
from samplers.diagnostics.weights import Weights

__all__ = [
    "ALL_COLUMNS",
    "COLUMNS",
    "ENOUGH_ESS",
    "HIGHEST_RHAT",
    "Column",
    "Evolution",
    "Finding",
    "Fix",
    "RankHistograms",
    "RunningMean",
    "Statistics",
    "Steadier",
    "Summarizer",
    "Summary",
    "Verdict",
    "Weights",
    "as_json",
    "as_text",
    "autocorrelation",
    "cell",
    "doubt",
    "evolution",
    "is_judged",
    "is_sampler_column",
    "rank_histograms",
    "running_means",
    "summarize",
    "warm_up",
]
