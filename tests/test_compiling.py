import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import samplers


@pytest.fixture
def project(tmp_path):
    """A package with our cache, whose compiled function calls one in another file."""
    package = tmp_path / "samplers"
    package.mkdir()
    shutil.copy(Path(samplers.__file__).with_name("compiling.py"), package)
    header = "from samplers.compiling import compiled\n"
    (package / "__init__.py").touch()
    (package / "inner.py").write_text(header + "@compiled\ndef inner():\n    return 1\n")
    (package / "outer.py").write_text(
        header + "from samplers.inner import inner\n@compiled\ndef f():\n    return inner()\n"
    )
    return tmp_path


def answer_and_hits(project):
    code = "from samplers.outer import f; print(f(), len(f.stats.cache_hits))"
    environment = os.environ | {"MCMC_WORKBENCH_CACHE": str(project / "cache")}
    return subprocess.check_output([sys.executable, "-Bc", code], cwd=project, env=environment, text=True).split()


def test_the_cache_is_used_but_never_stale_or_fatal(project):
    assert [answer_and_hits(project) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    inner = project / "samplers/inner.py"
    inner.write_text(inner.read_text().replace("return 1", "return 2"))
    assert answer_and_hits(project) == ["2", "0"]
    for file in (project / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert [answer_and_hits(project) for _ in range(2)] == [["2", "0"], ["2", "1"]]


def test_a_cache_that_cannot_be_written_is_no_obstacle(project):
    (project / "cache").write_text("a file, where the folder should be")
    assert answer_and_hits(project) == ["1", "0"]
