import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted(path for package in ("samplers", "workbench") for path in (ROOT / package).rglob("*.py"))

# Each part of `samplers` may import only those before it in its line, and the base.
BASE = ["errors", "cancelling", "resources", "draws", "compiling", "store"]
ENGINE = [
    "language",
    "tape",
    "distributions",
    "targets",
    "steps",
    "kernel",
    "drawing",
    "markov",
    "chains",
    "independent",
    "methods",
    "running",
]
TOP = ["project", "lessons", "overrides", "saving", "library", "__init__"]
LINES = [
    [*BASE, "diagnostics"],
    [*BASE, "formats"],
    [*BASE, "formats", *ENGINE],
    [*BASE, "diagnostics", "formats", *ENGINE, *TOP],
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if path.is_relative_to(ROOT / "samplers")], ids=lambda path: path.stem
)
def test_imports_point_one_way(path):
    part = path.relative_to(ROOT).parts[1].removesuffix(".py")
    line = next(line for line in LINES if part in line)
    for package, inner, *_ in (f"{name}.".split(".") for name in imported(path)):
        assert package not in ("workbench", "PySide6", "pyqtgraph")
        assert package != "samplers" or inner in line[: line.index(part) + 1]


# The same for `workbench`.
WINDOW = ["__version__", "__init__", "wording", "display", "collector", "background", "theme", "icons", "pictures"]
WINDOW += ["scene", "editors", "plots", "panels", "first_launch", "state", "docks"]
WINDOW += ["report", "files", "window", "app", "cli"]


def test_imports_point_one_way_in_the_window():
    for path in (path for path in SOURCES if path.is_relative_to(ROOT / "workbench")):
        place = WINDOW.index(path.relative_to(ROOT).parts[1].removesuffix(".py"))
        inner = {name.split(".")[1] for name in imported(path) if name.startswith("workbench.")}
        assert inner <= {*WINDOW[: place + 1]}, path


def test_the_product_never_says_converged():
    texts = [*SOURCES, *(ROOT / "resources").rglob("*.toml")]
    assert [path.name for path in texts if re.search(r"\bconverged\b", path.read_text(encoding="utf-8"), re.I)] == []
