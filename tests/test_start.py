import sys

import pytest

import start
from samplers.resources import RESOURCES
from workbench import display


@pytest.fixture
def steps(monkeypatch, tmp_path):
    """The commands that the script runs, recorded instead of run, for a project in a scratch folder."""
    commands = []
    (tmp_path / "pyproject.toml").write_text("one")
    for name, value in {"ROOT": tmp_path, "VENV": tmp_path, "PYTHON": tmp_path / "python"}.items():
        monkeypatch.setattr(start, name, value)
    monkeypatch.setattr(start, "succeeds", lambda *command: commands.append(command) or True)
    return commands


def test_packages_are_installed_once_for_each_pyproject_and_python(steps, tmp_path, monkeypatch):
    needed = [start.install_python_packages(testing) for testing in (False, False, True, False, True)]
    assert needed == [True, False, True, False, False]
    (tmp_path / "pyproject.toml").write_text("two")
    start.install_python_packages(False)
    monkeypatch.setattr(start, "VERSION", "3.99")
    start.install_python_packages(False)
    assert [command[-1] for command in steps if "install" in command] == [".", ".[dev]", ".", "."]


def test_an_environment_without_pip_gains_it_and_is_not_cleared(steps, monkeypatch):
    monkeypatch.setattr(start, "find_spec", lambda name: name != "pip")
    start.install_python_packages(False)
    assert [command[2] for command in steps] == ["ensurepip", "pip"]


def test_a_failed_installation_is_tried_again(steps, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(start, "succeeds", lambda *command: False)
        with pytest.raises(SystemExit, match="earlier Python"):
            start.install_python_packages(False)
    assert start.install_python_packages(False)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have what Qt needs")
def test_only_missing_system_packages_are_installed_and_they_are_named(steps, monkeypatch, capsys):
    monkeypatch.setattr(start.shutil, "which", lambda name: name)
    monkeypatch.setattr(display, "_loads", lambda library: library != "libEGL.so.1")
    start.install_what_qt_lacks(window=False)
    assert [word for word in steps[-1] if word.startswith("lib")] == ["libegl1"]
    assert "libegl1" in capsys.readouterr().err


def test_the_examples_are_found():
    assert any(RESOURCES.glob("examples/*.toml"))
