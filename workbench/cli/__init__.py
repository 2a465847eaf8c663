"""The command line. Each command imports what it needs when it runs, and only the window imports Qt.

This file imports next to nothing, so that Ctrl-C is in hand from the start.
"""

import atexit
import io
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no θ
    try:
        with _interruptible():
            from workbench.cli.commands import execute

            status = execute(arguments)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        status = 1
    atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)  # it runs first: no traceback from the other handlers
    sys.exit(status)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Whatever fails after Ctrl-C counts as Ctrl-C.

    An extension module that is loading turns it into another error. In a callback from LLVM it is lost, and the
    compiler then fails for no clear reason.
    """
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    handler, hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if handler is signal.default_int_handler:  # a job in the background ignores it
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = lambda event: None if pressed else hook(event)
    try:
        yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        if signal.getsignal(signal.SIGINT) is interrupt:  # the window sets its own
            signal.signal(signal.SIGINT, handler)
        sys.unraisablehook = hook
