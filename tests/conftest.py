"""No test needs a display, touches the user's settings, or leaves a thread behind."""

import gc
import os
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # without a display, Qt does not know where the fonts are
    os.environ["QT_QPA_FONTDIR"] = os.path.expandvars(r"%WINDIR%\Fonts")
pytest_plugins = ["tests.driver"]


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    for kind in "CONFIG", "STATE":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.getbasetemp() / kind.lower()))


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    # A dummy stands for a library's own thread that has called into Python.
    left = [thread for thread in set(threading.enumerate()) - before if not thread.name.startswith("Dummy")]
    for thread in left:
        thread.join(20)
    assert not [thread.name for thread in left if thread.is_alive()]


@pytest.fixture(autouse=True)
def collection_on_the_gui_thread_only(request):
    """As in the application: a collection on another thread could destroy a Qt object there."""
    if "qapp" not in request.fixturenames:
        yield
        return
    gc.disable()
    yield
    gc.collect(0)  # with the collector off, all that the test made is still young
    gc.enable()
