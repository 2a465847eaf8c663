import json
import math

import numpy as np
import pytest

from samplers.diagnostics import Statistics, as_json, as_text, cell, doubt, summarize
from tests.diagnostics.known_runs import draws_of


@pytest.mark.parametrize(
    ("mean", "mcse", "text"),
    [
        (1.23456, 0.02, "1.23"),
        (-0.0001, 0.02, "0.00"),
        (1234.5678, 30, "1235"),
        (1e9 + 0.126, 0.05, "1000000000.13"),
        (1.23456e-18, 2e-20, "1.23e-18"),
    ],
)
def test_digits_suit_the_error(mean, mcse, text):
    assert cell(Statistics(mean=mean, sd=100 * mcse, mcse_mean=mcse), "mean") == text


def test_an_estimate_beyond_its_own_error_has_two_digits():
    row = Statistics(17.2, 63.1, 0.314, 9.12, 48.3, ess_bulk=900, mcse_mean=2.1, q2_5=0.2, q97_5=90)
    assert [cell(row, key) for key in ("mean", "sd", "q5", "q50", "q95")] == ["17", "63", "0.31", "9.1", "48"]
    row = Statistics(0.004, 1, -1.6, 0.004, 1.6, ess_bulk=900, mcse_mean=0.03, q2_5=-2, q97_5=2)
    assert cell(row, "mean") == cell(row, "q50") == "0.00"


def test_doubtful_values():
    row = Statistics(mean=0, sd=1, rhat=1.02, ess_bulk=900, ess_tail=300, mcse_mean=0.03)
    assert [key for key in ("mean", "rhat", "ess_bulk", "ess_tail", "mcse_mean") if doubt(row, key)] == [
        "rhat",
        "ess_tail",
    ]


def test_json_is_strict():
    summary = summarize(draws_of([[1.0, 2.0, -math.inf]]))
    row = json.loads(json.dumps(as_json(summary), allow_nan=False))["variables"]["x"]
    assert (row["mean"], row["sd"], row["q50"]) == ("-inf", None, 1.0)


def test_names_cannot_command_the_terminal():
    text = as_text(summarize(draws_of(np.full((2, 60), np.nan), names=("\x1b[2J{x}\nθ",))))
    assert text.count("\\x1b[2J{x}\\nθ") == 2  # in the table and in the finding
    assert "\x1b" not in text
