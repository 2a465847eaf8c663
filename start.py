#!/usr/bin/env python3
"""Set MCMC Workbench up in .venv, where that is not yet done, and start it.

python3 start.py [ARGUMENTS]         the program, with the arguments of `mcmc-workbench`
python3 start.py test [ARGUMENTS]    the tests, with the arguments of `pytest`
"""

import hashlib
import os
import runpy
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"MCMC Workbench needs Python 3.11 or newer, and this is {VERSION}.")
    arguments = sys.argv[1:]
    testing = arguments[:1] == ["test"]
    if not PYTHON.exists():
        create_environment()
    if Path(sys.prefix).resolve() != VENV.resolve() or install_python_packages(testing):
        become(str(PYTHON), str(ROOT / "start.py"), *arguments)
    if testing:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        install_what_qt_lacks(window=False)
        os.chdir(ROOT)
        become(str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:])
    options = {argument.split("=")[0] for argument in arguments}
    window = "--gui" in options or not options & {"run", "diagnose", "examples", "-h", "--help", "--version"}
    if window or "--report" in options:
        install_what_qt_lacks(window)
    runpy.run_path(str(ROOT / "main.py"), run_name="__main__")


def create_environment() -> None:
    if not succeeds(sys.executable, "-m", "venv", "--clear", "--without-pip", str(VENV)):
        sys.exit(f"Python could not create {VENV}; its reason is above. Mend that, and run this again.")


def install_python_packages(testing: bool) -> bool:
    """Fill .venv from within, and tell whether that was needed.

    A stamp records what for. It names the Python too, since an upgrade of the system replaces that under .venv.
    """
    wanted = hashlib.sha256(os.fsencode(f"{VERSION} {ROOT}") + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / ("installed-for-tests" if testing else "installed")
    if stamp.is_file() and stamp.read_text() == wanted:
        return False
    say(f"Installing the Python packages in {VENV}. This takes a minute or two, once.")
    if not find_spec("pip"):
        if not find_spec("ensurepip"):
            install_system_packages([f"python{VERSION}-venv"], "Python needs its venv module")
        succeeds(str(PYTHON), "-m", "ensurepip", "--default-pip")
    # Without a wheel, pip would try to build LLVM or HDF5, and bury the cause under a compiler's output.
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    if not succeeds(*install, "--editable", ".[dev]" if testing else "."):
        sys.exit(
            "pip could not install the packages; its reason is above. Mend that, and run this again.\n"
            f"If a package has no release for Python {VERSION} yet, delete {VENV} and use an earlier Python."
        )
    for done in {stamp, VENV / "installed"}:
        done.write_text(wanted)
    return True


def install_what_qt_lacks(window: bool) -> None:
    if sys.platform != "linux":
        return
    from workbench.display import missing_libraries, qt_platform

    packages = list(missing_libraries(qt_platform() if window else "offscreen").values())
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        packages.append("fonts-dejavu-core")
    if packages:
        install_system_packages(packages, "Qt needs system packages that are not installed")


def install_system_packages(packages: list, reason: str) -> None:
    """On Debian and Ubuntu. Elsewhere, or if this fails, the step that needs them says what is missing."""
    if not shutil.which("apt-get"):
        return
    install = ["apt-get", "install", "--yes", "-qq", "--no-install-recommends", *packages]
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    say(f"{reason}. Running: {' '.join(sudo + install)}")
    succeeds(*sudo, "apt-get", "update", "-qq")  # one unreachable source fails this, yet the rest may do
    if not succeeds(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install):
        say(f"That failed. Ask an administrator to run: apt-get install {' '.join(packages)}")


def succeeds(*command: str) -> bool:
    """Run a step. Its output goes to standard error, because standard output may be meant for --json."""
    try:
        return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0
    except OSError as error:
        say(f"{command[0]}: {error.strerror}")
        return False


def become(*command: str) -> None:
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec, and sends Ctrl-C to the child too
    sys.exit(subprocess.call(command))


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
