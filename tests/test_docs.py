"""The manual's samples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from workbench.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines())
    return [
        shlex.split(line, comments=True)[1:] for line in lines if re.match("mcmc-workbench (run|diagnose|ex)", line)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_samples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), {"__name__": "sample"})


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands(page, tmp_path, monkeypatch):
    """A block that is introduced as `name.ending`: is a file for the commands to use."""
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(
        r"`([\w.-]+\.\w+)`:\n\n```\w*\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S
    ):
        Path(name).write_text(text, encoding="utf-8")
    for arguments in commands(page):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        assert stopped.value.code == 0, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
