"""The manual's samples run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order, in one empty folder. A block introduced as "`name.ending`:" is a file
in that folder.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:`([\w.-]+\.\w+)`:\n\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NOT_RUN = re.compile(r"start\.py|git clone|\b(pipx?|uv tool) install|tests/benchmarks|\.ci/run")
# The real command, except that a window closes as soon as it is asked for.
PROGRAM = """
import sys, types
sys.modules["workbench.app"] = types.SimpleNamespace(launch=lambda *project, **files: 0)
from workbench.cli import main
main()
"""
READERS_OWN_FILES = {
    "rats.bug": "model { for (i in 1:3) { y[i] ~ dnorm(alpha, 1 / sigma^2) }\nalpha ~ dflat()\nsigma ~ dunif(0, 9) }",
    "rats.txt": "list(y = c(1, 2, 4))",
    "one.txt": "list(alpha = 0)",
    "two.txt": "list(alpha = 5)",
}


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(name, kind, text) for name, kind, text in found if name or kind in ("sh", "python")]


def run_in_shell(text):
    command = f'exec {shlex.quote(sys.executable)} -c {shlex.quote(PROGRAM)} "$@"'
    program = Path("bin/mcmc-workbench")
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{command}\n")
    program.chmod(0o755)
    path = os.pathsep.join([str(program.parent.absolute()), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "SLURM_ARRAY_TASK_ID": "2"}
    done = subprocess.run(["sh", "-ec", text], env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, text + done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_samples(page, tmp_path, monkeypatch):
    if os.name == "nt" and any(kind == "sh" for _, kind, _ in blocks(page)):
        pytest.skip("it needs a POSIX shell")
    monkeypatch.chdir(tmp_path)
    for name, text in READERS_OWN_FILES.items():
        Path(name).write_text(text)
    for name, kind, text in blocks(page):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, page.name, "exec"), {"__name__": "sample"})
        elif not NOT_RUN.search(text):
            run_in_shell(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
