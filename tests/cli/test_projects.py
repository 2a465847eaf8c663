import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from samplers.saving import load

MAIN = Path(__file__).parents[2] / "main.py"
RUN = ("run", "--log-density", "-(x^2 + y^2) / 2", "--sampler", "metropolis", "--seed", 4, "--first-chain", 3)


def summary(cli, *arguments):
    status, text, errors = cli(*arguments, "--json")
    assert status == 0, errors
    return json.loads(text)["variables"]


def test_a_saved_run_is_diagnosed_and_extended_as_if_it_had_never_stopped(cli, tmp_path):
    saved = tmp_path / "p.mcmcw"
    short = summary(cli, *RUN, "--draws", 300, "--out", saved)
    assert summary(cli, "diagnose", saved) == summary(cli, "run", saved) == short
    assert cli("run", saved, "--draws", 700, "--out", saved)[::2] == (0, "")
    assert summary(cli, "diagnose", saved) == summary(cli, *RUN, "--draws", 700) != short


def test_other_settings_start_afresh_but_never_over_the_saved_draws(cli, tmp_path):
    cli(*RUN, "--draws", 300, "--out", saved := tmp_path / "p.mcmcw")
    before = saved.read_bytes()
    for option in ("--seed", 5), ("--draws", 100):
        assert "starts afresh" in cli("run", saved, *option)[2]
        status, _, errors = cli("run", saved, *option, "--out", saved)
        assert (status, "would replace" in errors, saved.read_bytes()) == (2, True, before)


def test_python_in_a_project_runs_only_with_consent(cli, tmp_path):
    witness, saved = tmp_path / "ran", tmp_path / "p.mcmcw"
    (tmp_path / "m.py").write_text(f"open({str(witness)!r}, 'w').close()\ndef f(v): return -v[0] ** 2")
    cli("run", "--python", f"{tmp_path / 'm.py'}:f", "--start", "x=0", "--burn-in", 9, "--draws", 20, "--out", saved)
    witness.unlink()
    for arguments in (), ("--seed", 1, "--gui"):
        status, _, errors = cli("run", saved, *arguments)
        assert (status, "--allow-python" in errors) == (2, True)
    assert (cli("diagnose", saved)[0], witness.exists()) == (0, False)
    assert (cli("run", saved, "--allow-python")[::2], witness.exists()) == ((0, ""), True)


def test_imported_chains_make_a_project(cli, tmp_path):
    np.savetxt(table := tmp_path / "a.txt", np.random.default_rng(0).normal(size=(200, 2)), header="a b", comments="")
    first = summary(cli, "diagnose", table, "--burn-in", "25%", "--thin", 2, "--out", saved := tmp_path / "p.mcmcw")
    table.unlink()
    assert summary(cli, "diagnose", saved) == first
    assert len(load(saved).draws.chains[0]) == 200
    assert "nothing to run" in cli("run", saved)[2]


def test_a_typed_project_can_be_run_but_has_nothing_to_diagnose(cli, tmp_path):
    (typed := tmp_path / "lesson.toml").write_text('format = 1\n[target]\ndensity = "m <- 3; exp(-(x - m)^2)"')
    assert summary(cli, "run", typed, "--set", "m=5", "--seed", 1)["x"]["mean"] == pytest.approx(5, abs=0.05)
    assert "holds no draws" in cli("diagnose", typed)[2]


def report(path, *arguments):
    """In a process of its own, which has no display."""
    done = subprocess.run(
        [sys.executable, MAIN, *map(str, arguments), "--report", path], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return path.read_bytes()


def test_a_report_has_the_target_seed_table_and_verdict(tmp_path):
    drawing = ElementTree.fromstring(report(tmp_path / "r.svg", "run", "--example", "islands", "--seed", 4321))
    lines = {text.strip() for text in drawing.itertext()}
    assert {"(0 < x < 1) * (0 < y < 1) +", "4321", "Gibbs", "Chains disagree", "R-hat", "Trace", "Density"} <= lines


def test_a_report_keeps_names_as_text_and_pages_many_variables(tmp_path):
    names = ["<b>x</b>", "=1+1", *(f"v{k}" for k in range(148))]
    values = np.random.default_rng(0).normal(size=(30, 150))
    np.savetxt(table := tmp_path / "a.csv", values, delimiter=",", header=",".join(names), comments="")
    lines = [text.strip() for text in ElementTree.fromstring(report(tmp_path / "r.svg", "diagnose", table)).itertext()]
    assert min(lines.count("<b>x</b>"), lines.count("=1+1")) >= 2  # in the table, and on an axis
    assert any("60 of the 150 variables" in line for line in lines)
    assert 7 <= len(re.findall(rb"/Type /Page\b", report(tmp_path / "r.pdf", "diagnose", table))) <= 9


def test_an_edited_example_keeps_only_the_exact_answers_that_hold(cli, tmp_path, monkeypatch):
    opened, saved = [], tmp_path / "p.mcmcw"
    monkeypatch.setattr("workbench.app.launch", lambda project, files: opened.append(project))
    for edit, kept in ((), {"mean", "sd", "autocorrelation"}), (("--sampler", "slice"), {"mean", "sd"}):
        cli("run", "--example", "normal-2d", *edit, "--draws", 50, "--out", saved)
        cli("run", "--example", "normal-2d", *edit, "--gui")
        assert load(saved).project.lesson.exact["x"].keys() == opened[-1].lesson.exact["x"].keys() == kept
