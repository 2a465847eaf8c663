import threading

import pytest

from workbench.background import Background


def test_only_the_latest_request_is_answered():
    background, gate, ran = Background(), threading.Event(), []
    background.submit(gate.wait)
    background.submit(lambda: ran.append("overtaken"))
    background.submit(lambda: "latest")
    gate.set()
    assert background.take(wait=True) == "latest"
    assert (ran, background.busy, background.take()) == ([], False, None)
    background.close()


def test_an_error_reaches_the_caller():
    background = Background()
    background.submit(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        background.take(wait=True)
    background.close()


def test_closing_ends_the_thread_for_good():
    background = Background()
    background.submit(threading.current_thread)
    thread = background.take(wait=True)
    background.close()
    background.submit(threading.current_thread)
    assert not thread.is_alive()
    assert not background.busy
