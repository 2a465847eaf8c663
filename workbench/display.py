"""Find out whether Qt can open a window, before Qt finds out by aborting."""

import ctypes
import os
import sys

from samplers.errors import InputError

# What PySide6's wheels expect of a Linux system, and the Debian or Ubuntu package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_WAYLAND = {"libwayland-client.so.0": "libwayland-client0", "libwayland-cursor.so.0": "libwayland-cursor0"}
_WITHOUT_A_WINDOW = "The commands `run` and `diagnose` work without a window."


def require_display() -> None:
    """Raise an InputError that says what to do, unless Qt will start. Call it before importing QtGui or QtWidgets."""
    if sys.platform != "linux":
        return
    platform = qt_platform()
    if missing := missing_libraries(platform):
        raise InputError(
            f"Qt needs system libraries that are not installed: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing.values())}\n"
            "Elsewhere, install the packages that provide those files."
        )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise InputError(
            "There is no display to open the window on. Start the program from a desktop, "
            f"or log in with `ssh -X`. {_WITHOUT_A_WINDOW}"
        )
    if platform == "xcb" and not _x_server_answers():
        raise InputError(
            f"The display {os.environ['DISPLAY']} does not answer, or refuses this user. Start the program from a "
            f"terminal on your desktop, or log in again with `ssh -X`. {_WITHOUT_A_WINDOW}"
        )


def qt_platform() -> str:
    """The platform plug-in that Qt will try first on Linux."""
    asked = os.environ.get("QT_QPA_PLATFORM", "").split(";")[0].split(":")[0]
    return asked or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")


def missing_libraries(platform: str) -> dict[str, str]:
    """The libraries that a Qt platform plug-in needs and this Linux system lacks, each with its Debian package."""
    needed = _ALWAYS | {"xcb": _X11, "wayland": _WAYLAND}.get(platform, {})
    return {library: package for library, package in needed.items() if not _loads(library)}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)  # left open: a server resets when its last client leaves
