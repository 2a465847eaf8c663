import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from samplers.project import example
from tests.driver import CONTROL
from workbench import first_launch
from workbench.window.commands import COMMANDS
from workbench.window.faults import FaultBar


def test_no_two_commands_share_a_shortcut():
    shortcuts = [command.shortcut for command in COMMANDS.values() if command.shortcut]
    assert len(set(shortcuts)) == len(shortcuts)


def test_everything_fits_a_projector(app):
    window = app.open("normal-2d", size=(1024, 740))
    app.settle()
    assert (window.width(), window.height()) == (1024, 740)
    assert window.toolbar.button(window.commands["export"]).isVisible()
    assert window.summary.table.horizontalScrollBar().maximum() == 0
    assert window.setup.widget().width() <= window.setup.viewport().width()
    for dock in window.docks.values():
        assert not dock.in_sight or window.rect().contains(dock.geometry())


def test_the_layout_and_theme_are_remembered(app):
    window = app.open("normal-2d", size=(1024, 740))  # it reopens narrow on any screen
    window.commands["dark"].trigger()
    window.docks["Verdict"].toggleViewAction().trigger()
    window = app.open("normal-2d", size=None)
    assert window.trace.theme.name == "dark"
    assert window.docks["Verdict"].isHidden()
    window.commands["reset-layout"].trigger()
    assert window.docks["Verdict"].in_sight


def test_the_tab_key_reaches_every_control_in_order(app):
    window = app.open("normal-mh")
    app.settle()
    app.key(Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    reached = []
    for _ in range(60):
        reached.append(QApplication.focusWidget())
        app.key(Qt.Key.Key_Tab)
    setup, width = window.setup, window.setup.sampler.fields["width"]
    wanted = [setup.lesson.choice, setup.target.formula.box, setup.sampler.choice, width.unset, width.number.slider]
    wanted += [setup.extent.draws, window.chains.table, window.chains.entry, window.summary.table]
    positions = [reached.index(widget) for widget in wanted]
    assert positions == sorted(positions)
    assert window.toolbar.thin in reached


def test_a_fault_is_shown_once(app, capsys):
    bar = FaultBar(app.open("normal-2d"))
    for _ in range(2):
        bar.report(KeyError, KeyError("oops"), None)
    assert bar.isVisible()
    assert "KeyError: 'oops'" in bar.message.text()
    assert capsys.readouterr().err.count("oops") == 1


def test_the_compiler_is_started_only_until_it_has_finished_and_dies_with_the_window(tmp_path, monkeypatch):
    monkeypatch.setenv("MCMC_WORKBENCH_CACHE", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", ""]) as window, monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: window.pid)
        compiler = first_launch.Compiler()
    assert not compiler.ready
    compiler._process.wait(120)
    assert compiler._stage() != "everything"
    compiler._receipt.parent.mkdir(exist_ok=True)
    compiler._receipt.write_text("everything")
    assert first_launch.Compiler()._process is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_the_program_cleanly():
    script = (
        "from workbench import app\n"
        "show = app.Window.show\n"
        "app.Window.show = lambda window: (show(window), print('shown', flush=True))\n"
        "raise SystemExit(app.launch())"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[3], **pipes) as program:
        assert program.stdout.readline() == "shown\n"
        os.kill(program.pid, signal.SIGINT)
        errors = program.communicate(timeout=120)[1]
    assert program.returncode == 0
    assert "Traceback" not in errors


def test_a_text_field_leaves_the_window_its_shortcuts(app, monkeypatch):
    """Which keys a field claims depends on the desktop. It claims Ctrl+A on all."""
    monkeypatch.setitem(COMMANDS, "pin", replace(COMMANDS["pin"], shortcut="Ctrl+A"))
    box = app.open("normal-2d", draws=100).setup.target.formula.box
    app.settle()
    box.setFocus()
    app.key(Qt.Key.Key_A, CONTROL)
    assert app.bench.comparison.pinned
    assert not box.textCursor().hasSelection()


@pytest.mark.parametrize("size", [(1024, 740), (1680, 1000)])
def test_a_lesson_is_in_sight_with_its_model_and_the_plot_that_it_is_about(app, size):
    docks = app.open("abc-binomial", size).docks
    app.until(lambda: all(docks[title].in_sight for title in ("Set-up", "Model", "Scatter", "Trace", "Density")))
    app.runner.load(example("normal-2d"))
    app.until(lambda: docks["Autocorrelation"].in_sight and not docks["Model"].in_sight)
