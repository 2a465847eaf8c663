import errno
import os
import sys

import pytest

from samplers.errors import InputError
from samplers.formats.atomic import replacing


def write_then_fail(path, error):
    with replacing(path) as file:
        file.write(b"half")
        raise error


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), InputError)]
)
def test_a_failure_leaves_the_old_file_and_nothing_else(saved, error, seen):
    path = saved("old")
    with pytest.raises(seen):
        write_then_fail(path, error)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_folder_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="its folder does not exist"), replacing(tmp_path / "absent" / "a.csv"):
        pass


@pytest.mark.parametrize(("platform", "cause"), [("win32", "open in another program"), ("linux", "Permission denied")])
def test_a_refusal_on_windows_suggests_another_program(saved, monkeypatch, platform, cause):
    path = saved("old")
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(InputError, match=cause):
        write_then_fail(path, PermissionError(errno.EACCES, "Permission denied"))


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
def test_a_private_file_stays_private_and_a_link_stays_a_link(saved):
    path = saved("old")
    path.chmod(0o600)
    link = path.with_name("link.csv")
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_drafts_that_a_killed_process_left_long_ago_are_removed(tmp_path):
    old, recent, other = (tmp_path / name for name in (".a[1].0123abcd.part", ".a[1].4567abcd.part", ".a[1].mine.part"))
    for file in (old, recent, other):
        file.touch()
    for file in (old, other):
        os.utime(file, (0, 0))
    with replacing(tmp_path / "a[1]") as file:
        file.write(b"new")
    assert set(tmp_path.iterdir()) == {tmp_path / "a[1]", recent, other}
