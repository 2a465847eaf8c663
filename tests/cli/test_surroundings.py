import ctypes
import io
import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from samplers import compiling
from samplers.errors import InputError
from samplers.formats import read_chains
from samplers.saving import load
from workbench.cli import main


def test_names_that_the_output_cannot_spell_are_escaped(tmp_path, monkeypatch):
    (table := tmp_path / "é θ.csv").write_text("é,θ\n1,2\n3,4\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["diagnose", str(table)])
    assert {b"\xe9", rb"\u03b8"} <= set(pipe.buffer.getvalue().split())


@pytest.mark.parametrize("read", [read_chains, load])
def test_a_path_that_cannot_even_be_looked_at_is_refused(read):
    with pytest.raises(InputError, match="Cannot read"):
        read("a" * 300)


def test_ctrl_c_inside_the_compiler_stops_cleanly(cli, monkeypatch, request):
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )

    def interrupt():
        signal.raise_signal(signal.SIGINT)

    def compiler():
        ctypes.CFUNCTYPE(None)(interrupt)()
        raise RuntimeError("no compiled object yet")

    monkeypatch.setattr("samplers.project.examples", compiler)
    assert cli("examples") == (1, "", "Stopped.\n")


def test_ctrl_c_while_the_commands_are_imported_stops_cleanly():
    code = (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(lambda event, what: event == 'import' and what[0] == 'click' and signal.raise_signal(2))\n"
        "from workbench.cli import main\n"
        "main(['examples'])\n"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert (done.returncode, done.stderr) == (1, "Stopped.\n")


def test_wildcards_and_the_home_folder_are_expanded_but_brackets_are_not(cli, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for value, name in enumerate(("run1.csv", "run[1].csv", "run[1]b.csv")):
        (tmp_path / name).write_text(f"x\n{value}\n")
    for given, mean in (("~/run[1].csv", 1), ("~/run[1]*.csv", 1.5), ("~/run?.csv", 0)):
        assert json.loads(cli("diagnose", given, "--json")[1])["variables"]["x"]["mean"] == mean


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_is_told_of_compiling_and_only_once(cli, capsys, monkeypatch, terminal):
    monkeypatch.setattr(compiling, "before_compiling", [])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    cli("diagnose", "missing.csv")
    for listener in compiling.before_compiling * 2:
        listener()
    assert capsys.readouterr().err.count("Compiling") == terminal
