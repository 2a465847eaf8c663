"""Statistics of draws, and a verdict on them in plain words. See docs/diagnostics.md."""

from samplers.diagnostics.columns import COLUMNS, Column, cell, doubt, is_sampler_column
from samplers.diagnostics.findings import ENOUGH_ESS, HIGHEST_RHAT, Finding, Fix, Verdict
from samplers.diagnostics.mixing import autocorrelation
from samplers.diagnostics.output import as_json, as_text
from samplers.diagnostics.statistics import Statistics
from samplers.diagnostics.summary import Summarizer, Summary, summarize, warm_up
from samplers.diagnostics.weights import Weights

__all__ = [
    "COLUMNS",
    "ENOUGH_ESS",
    "HIGHEST_RHAT",
    "Column",
    "Finding",
    "Fix",
    "Statistics",
    "Summarizer",
    "Summary",
    "Verdict",
    "Weights",
    "as_json",
    "as_text",
    "autocorrelation",
    "cell",
    "doubt",
    "is_sampler_column",
    "summarize",
    "warm_up",
]
