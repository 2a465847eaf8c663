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


def test_the_cache_is_used_but_never_stale(project):
    assert [answer_and_hits(project) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    inner = project / "samplers/inner.py"
    inner.write_text(inner.read_text().replace("return 1", "return 2"))
    assert answer_and_hits(project) == ["2", "0"]


def flipped(content):
    """In the machine code, which unpickles as well as ever."""
    place = content.index(b"ELF" if b"ELF" in content else b"text") + 70
    return content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]


def test_a_damaged_cache_is_filled_again(project):
    answer_and_hits(project)
    for damage in (flipped, lambda content: content[:40], lambda content: bytes(len(content))):
        for file in (project / "cache").rglob("*.nbc"):
            file.write_bytes(damage(file.read_bytes()))
        assert answer_and_hits(project) == ["1", "0"]
    assert answer_and_hits(project) == ["1", "1"]


def test_a_cache_that_cannot_be_written_is_no_obstacle(project):
    (project / "cache").write_text("a file, where the folder should be")
    assert answer_and_hits(project) == ["1", "0"]
