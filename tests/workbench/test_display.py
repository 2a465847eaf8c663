import sys

import pytest

from samplers.errors import InputError
from workbench import display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have what Qt needs")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_missing_libraries_come_with_the_command_that_installs_them(monkeypatch):
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library and "icccm" not in library)
    with pytest.raises(InputError, match="apt-get install libxcb-cursor0 libxcb-icccm4\n"):
        display.require_display()
    assert display.missing_libraries("offscreen") == {}


def test_a_missing_display_and_a_silent_one_are_told_apart(monkeypatch):
    monkeypatch.setattr(display, "_loads", lambda _: True)
    monkeypatch.setattr(display, "_x_server_answers", lambda: False)
    with pytest.raises(InputError, match="no display"):
        display.require_display()
    monkeypatch.setenv("DISPLAY", ":7")
    with pytest.raises(InputError, match=":7 does not answer"):
        display.require_display()
