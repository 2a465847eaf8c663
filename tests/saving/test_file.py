import errno
import io
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.errors import InputError
from samplers.formats import read_chains
from samplers.formats.projects import is_project
from samplers.project import Project, example, examples
from samplers.running.settings import Settings
from samplers.saving import CannotContinue, Slicing, Work, imported_work, load, resumed, save
from samplers.targets.source import Source, Text

STORED = Path(__file__).with_name("format-1.mcmcw")  # never make it again: it stands for what users have kept


def rezipped(tmp_path, changes, compression=zipfile.ZIP_DEFLATED):
    """The stored project, with each named member passed through a function. None removes it."""
    with zipfile.ZipFile(STORED) as old, zipfile.ZipFile(tmp_path / "p.mcmcw", "w", compression) as new:
        for name in old.namelist():
            if (content := changes.get(name, bytes)(old.read(name))) is not None:
                new.writestr(name, content)
    return tmp_path / "p.mcmcw"


def npy(array):
    np.save(file := io.BytesIO(), array)
    return lambda _: file.getvalue()


def test_format_1_still_opens():
    work = load(STORED)
    assert (work.project.settings.sampler, work.project.settings.seed) == ("metropolis", 11)
    assert work.project.source.log_density == "-(x^2 + y^2) / 2"
    assert work.view == Slicing(25, 2, ("y", "x"), (2,), True)
    assert [(chain.number, len(chain), chain.warmup) for chain in work.draws.chains] == [(1, 30, 20), (2, 30, 20)]
    assert work.draws.chains[0].sampling.start == {"x": 3, "y": -1}
    assert work.draws["x"][0, -1] == work.checkpoints[1].unknowns["x"]
    assert work.kept()["x"].shape == (1, 3)
    with zipfile.ZipFile(STORED) as file:
        assert np.array_equal(np.load(file.open("chains/2/draws.npy")), work.draws.chains[1].values)


@pytest.mark.parametrize("name", ["p.mcmcw", "p.toml"])
def test_every_example_survives_saving(name, tmp_path):
    for project in examples().values():
        save(Work(project), tmp_path / name)
        assert load(tmp_path / name).project == project


words = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r"), max_size=30)
starts = st.dictionaries(st.integers(1, 9), st.dictionaries(words, st.floats(-1e308, 1e308), max_size=3), max_size=3)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(words, st.lists(st.builds(Text, words, words), max_size=2), starts, st.sets(st.integers(1, 9)), st.integers(0))
def test_any_text_survives_saving(tmp_path_factory, model, data, starts, chains, seed):
    path = tmp_path_factory.getbasetemp() / "any.mcmcw"
    project = Project(Source(model=model, data=tuple(data)), Settings(chains=tuple(chains), starts=starts, seed=seed))
    save(Work(project, view=Slicing(0, selected=(model,))), path)
    assert (load(path).project, load(path).view) == (project, Slicing(0, selected=(model,)))


def test_imported_chains_and_python_files_move_with_their_project(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "a.csv").write_text("iteration,=1+1,b\n0,0.1,NaN\n10,-Inf,7\n")
    imported = read_chains(old / "a.csv")
    save(imported_work(imported), old / "chains.mcmcw")
    save(Work(Project(Source(python=f"{old / 'm.py'}:f", variables=("x",)))), old / "code.mcmcw")
    new = old.rename(tmp_path / "nouveau é").resolve()
    work = load(new / "chains.mcmcw")
    assert (work.project, work.files.paths, work.draws.names) == (None, (new / "a.csv",), ("=1+1", "b"))
    assert (work.draws.chains[0].first, work.draws.chains[0].step) == (0, 10)
    assert work.draws.chains[0].values.tobytes() == imported.draws.chains[0].values.tobytes()
    assert load(new / "code.mcmcw").project.source.python == f"{new / 'm.py'}:f"


def test_a_renamed_project_is_known_by_its_content(tmp_path):
    assert is_project(Path(shutil.copy(STORED, tmp_path / "download.zip")))
    assert load(tmp_path / "download.zip").draws
    assert not is_project(Path(__file__))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[target]\ndensity = 'x'", "begins with the line: format = 1"),
        ("format = 2\n[anything]", "newer MCMC Workbench"),
        ("format = 1\n[target]\ndensity = exp(x)", "line 3"),
        ("format = 1\n[target]\ndensty = 'x'", r"no key called densty in \[target\]. Did you mean density"),
        ("format = 1\n[targets]", "targets at the top. Did you mean target"),
        ("format = 1", "needs either a"),
        ("format = 1\n[target]\n[run]\ndraws = '9'", "run.draws should be a whole number, not text in quotes"),
        ("format = 1\n[target]\n[run]\nthin = 0", "thin must be from 1"),
        ("format = 1\n[target]\n[run]\nchains = 1_000_000_000", "run.chains should be a whole number <= 1000"),
        ("format = 1\n[target]\n[run]\nstarts = [{x = 1}, {x = nan}]", r"run.starts\[2\].* should be a finite number"),
        ("format = 1\n[target]\n[run]\nchains = 1\nstarts = [{x = 1}, {x = 2}]", "2 starts for 1 chains"),
        ("format = 1\n[target]\n[sampler]\nname = 'gibs'", "Did you mean gibbs"),
        ("format = 1\n[target]\n[sampler]\nwidth = true", "should be .*a number.*, not true or false"),
        ("format = 1\n[target]\n[sampler]\nwidth = 'wide'", "sampler.width must be a number"),
        ("format = 1\n[target]\n[lesson]\nsliders.a = [1, 1]", "low end first"),
        ("format = 1\nx = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_in_a_typed_project_is_named(text, cause, tmp_path):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(InputError, match=rf"Cannot open .*p\.toml.*{cause}"):
        load(tmp_path / "p.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_project_typed_on_windows_opens(encoding, tmp_path):
    (tmp_path / "p.toml").write_bytes('format = 1\r\n[target]\r\ndensity = "exp(-θ^2)"\r\n'.encode(encoding))
    assert load(tmp_path / "p.toml").project.source.density == "exp(-θ^2)"


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("project.toml", lambda text: text.replace(b"format = 1", b"format = 9"), "newer"),
        ("project.toml", lambda text: text + b" " * 2**25, "would unpack to 32 MB"),
        ("project.toml", lambda _: None, "no project.toml"),
        ("draws.json", lambda text: text[:99], "damaged"),
        ("draws.json", lambda text: text.replace(b'"step": 1', b'"step": 0'), "damaged"),
        ("draws.json", lambda text: text.replace(b'"number": 2', b'"number": 1'), "twice"),
        ("chains/1/draws.npy", lambda _: None, "damaged"),
        ("chains/1/draws.npy", lambda data: data.replace(b"(2, 30), }       ", b"(2, 300000000), }"), "damaged"),
        ("chains/1/draws.npy", npy(np.zeros((1, 30))), "do not match"),
        ("chains/1/draws.npy", npy(np.zeros((2, 30), object)), "not a whole array of float64"),
    ],
)
def test_a_spoilt_archive_is_refused(member, change, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load(rezipped(tmp_path, {member: change}))


def test_no_cut_or_flipped_byte_gives_a_false_value_or_a_traceback(tmp_path):
    sound, expected, path = STORED.read_bytes(), load(STORED), tmp_path / "p.mcmcw"
    for at in range(0, len(sound), 13):
        for content in sound[:at], sound[:at] + bytes([sound[at] ^ 0x55]) + sound[at + 1 :]:
            path.write_bytes(content)
            try:
                work = load(path)
            except InputError:
                continue
            assert work.project == expected.project
            assert np.array_equal(work.draws["y"], expected.draws["y"])


@pytest.mark.parametrize(
    "changes",
    [
        {"project.toml": lambda text: text.replace(b"/ 2", b"/ 8")},
        {"chains/1/state/widths.npy": npy(np.ones(77))},
        {"chains/1/draws.npy": npy(np.zeros((2, 29)))},
        {"draws.json": lambda text: json.dumps(json.loads(text) | {"names": ["y", "x"]}).encode()},
    ],
)
def test_draws_open_whole_even_if_they_cannot_be_continued(changes, tmp_path):
    work = load(rezipped(tmp_path, changes))
    assert np.array_equal(work.draws.chains[1].values, load(STORED).draws.chains[1].values)
    with pytest.raises(CannotContinue):
        resumed(work, work.project.source.target())


def test_a_full_disk_or_a_cancel_leaves_the_old_file_whole(made, tmp_path, monkeypatch):
    project = example("normal-2d")
    work, path = made(replace(project, settings=replace(project.settings, draws=9))), tmp_path / "p.mcmcw"
    shutil.copy(STORED, path)

    def fail(error):
        raise error

    with pytest.raises(KeyboardInterrupt):
        save(work, path, lambda done: done > 0.5 and fail(KeyboardInterrupt()))
    monkeypatch.setattr(os, "fsync", lambda _: fail(OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(InputError, match="No space left"):
        save(work, path)
    assert ([*tmp_path.iterdir()], path.read_bytes()) == ([path], STORED.read_bytes())
