"""Install the REML Toolbox into `.venv` beside this file, then open it or test it.

python3 start.py [PATH]       open the window
python3 start.py test [...]   run the tests; further arguments go to pytest
"""

from __future__ import annotations  # So that an old Python gets as far as the check in `main`.

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PARALLEL_TEST_OPTIONS = ("--numprocesses=logical", "--maxprocesses=4")
INTERRUPTED_STATUS = 130  # As a shell reports Ctrl+C.


def install_packages(extras: str) -> None:
    """Install the toolbox with `extras`, such as "[test]", unless that is done and up to date."""
    stamp = VENV / f"installed{extras}-{_requirements_hash()}"
    if stamp.exists():
        return
    if not (VENV / "pyvenv.cfg").exists():
        _create_environment()
    print("Installing the toolbox. The first time takes a few minutes.", flush=True)
    command = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.call(command, cwd=ROOT) != 0:
        sys.exit("The installation failed; pip's reason is above. Fix that, and start again.")
    for old_stamp in VENV.glob(f"installed{extras}-*"):
        old_stamp.unlink()
    stamp.touch()


def _requirements_hash() -> str:
    """Return a hash that changes when the requirements change, or this folder is moved."""
    digest = hashlib.sha256()
    for name in ("pyproject.toml", "constraints.txt"):
        digest.update((ROOT / name).read_bytes())
    digest.update(bytes(ROOT))
    return digest.hexdigest()[:16]


def _create_environment() -> None:
    """Create `.venv`. If that fails, remove what there is of it, and exit with the remedy."""
    if subprocess.call([sys.executable, "-m", "venv", VENV]) != 0:
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit(
            f"Could not make a Python environment in {VENV}. On Debian or Ubuntu, run "
            "'sudo apt-get install python3-venv' and start again."
        )


def install_system_libraries(*, testing: bool) -> None:
    """Install the Linux libraries that Qt lacks, or else exit with the line that would.

    Installing works as root, or where sudo needs no password.
    """
    from reml_gui.app import system_libraries  # Only after `main` has checked Python's version.

    if sys.platform != "linux":
        return
    x11 = not testing and system_libraries.needs_x11()  # The tests draw off screen.
    missing = system_libraries.missing(x11=x11)
    if not missing:
        return
    is_root = os.geteuid() == 0
    if is_root or _can_sudo_without_password():
        print("Installing system libraries that the window needs.", flush=True)
        prefix = [] if is_root else ["sudo", "-n"]
        for command in system_libraries.install_commands(missing):
            subprocess.call([*prefix, *command])
    if still_missing := system_libraries.missing(x11=x11):
        sys.exit(system_libraries.advice(still_missing))


def _can_sudo_without_password() -> bool:
    if not shutil.which("sudo"):
        return False
    return subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0


def main(arguments: list[str]) -> int:
    """Install what is missing, then run the window or the tests. Return their exit status."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks it)
        sys.exit(f"The toolbox needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    testing = bool(arguments) and arguments[0] == "test"
    install_system_libraries(testing=testing)
    install_packages("[test]" if testing else "")
    if testing:
        command = [str(PYTHON), "-m", "pytest", *PARALLEL_TEST_OPTIONS, *arguments[1:]]
        return subprocess.call(command, cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "reml_gui", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)
