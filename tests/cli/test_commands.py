import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from samplers.project import examples

MAIN = Path(__file__).parents[2] / "main.py"


def test_a_run_and_its_csv_give_the_same_summary(cli, tmp_path):
    out = tmp_path / "draws.csv"
    status, text, _ = cli("run", "--log-density", "-x^2/2", "--draws", "2,000", "--seed", 3, "--out", out, "--json")
    ran, read = json.loads(text), json.loads(cli("diagnose", out, "--json")[1])
    assert (status, ran["seed"], ran["draws"], ran["acceptance"]) == (0, 3, [2000] * 4, [1] * 4)
    assert ran["variables"] == read["variables"]
    assert ran["timing"].keys() == {"setup_cpu_s", "burn_in_cpu_s", "sampling_cpu_s"}


def test_examples_are_listed_and_can_be_overridden(cli):
    assert all(name in cli("examples")[1] for name in examples())
    result = json.loads(cli("run", "--example", "normal-mh", "--sampler", "Slice", "--chains", 2, "--json")[1])
    assert result["acceptance"] == [1, 1]


def test_strict_exits_3_on_a_finding(cli):
    assert [cli("run", "--example", name, "--strict", "--seed", 1)[0] for name in ("normal-mh", "islands")] == [0, 3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "Give one target"),
        (["run", "--example", "triangel"], "Did you mean triangle"),
        (["run", "--density", "exp(-x^2"], "density, line 1, column 4"),
        (["run", "--example", "triangle", "--start", "x=0.9,y=0.9"], "density is zero"),
        (["run", "--example", "normal-2d", "--set", "roh=1"], "Did you mean rho"),
        (["run", "--density", "width <- 1; exp(-x^2)", "--set", "width=2"], "both a constant"),
        (["run", "--example", "incompatible", "--sampler", "slice"], "joint density"),
        (["run", "--example", "triangle", "--draws", "1e14"], "thinning of"),
        (["run", "--example", "triangle", "--draws", "many"], "not a whole number"),
        (["run", "--example", "triangle", "--out", "no/such/folder.csv"], "does not exist"),
        (["run", "--python", "missing.py:f", "--start", "x=0"], "no file called missing.py"),
        (["diagnose", "missing.csv"], "missing.csv"),
        (["diagnose", "missing.csv", "--thin", "0"], "not in the range"),
        (["run", "--example", "triangle", "--draws", "1,5"], "not a whole number"),
        (["diagnos", "draws.csv"], "Did you mean diagnose?"),
        (["help"], "Did you mean --help?"),
        (["missing.csv"], "no file called missing.csv"),
        (["--example", "banana"], "mcmc-workbench run --example"),
        (["run", "banana"], "Put --example in front"),
        (["run", "--model", "model.txt", "--inits", "1.txt", "2.txt"], "'2.txt' would be a second"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, cause):
    status, text, errors = cli(*arguments)
    assert (status, text, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_failed_run_still_writes_its_draws(cli, tmp_path):
    script, out = tmp_path / "model.py", tmp_path / "draws.csv"
    script.write_text("def f(v):\n    print('noise')\n    assert v[0] < 3\n    return -v[0] ** 2 / 2\n")
    options = [
        "--start",
        "x=0",
        "--start",
        "x=1",
        "--set",
        "width=1",
        "--burn-in",
        "0",
        "--draws",
        "50000",
        "--seed",
        "1",
        "--json",
    ]
    status, text, errors = cli("run", "--python", f"{script}:f", "--out", out, *options)
    assert status == 1
    assert "model.py, line 3" in errors
    assert len(out.read_text().splitlines()) == 1 + sum(json.loads(text)["draws"]) > 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_cleanly_and_qt_is_never_imported(tmp_path):
    script = tmp_path / "model.py"
    script.write_text(
        "import sys, threading\n"
        "def f(v):\n"
        "    if threading.current_thread().name == 'sampler' and not hasattr(f, 'said'):\n"
        "        f.said = print('PySide6' in sys.modules, flush=True)\n"
        "    return -v[0] ** 2\n"
    )
    command = [
        sys.executable,
        MAIN,
        "run",
        "--python",
        f"{script}:f",
        "--start",
        "x=0",
        "--draws",
        "1e9",
        "--thin",
        "1e4",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "False\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == "Stopped early. The results cover the draws so far.\n"
    assert process.returncode == 1
