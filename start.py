"""Install the REML Toolbox into `.venv` beside this file, then open it or test it.

python3 start.py [PATH]       open the window
python3 start.py test [...]   run the tests; further words go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).resolve().parent
VENV = HOME / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SIDE_BY_SIDE = ("--numprocesses=logical", "--maxprocesses=4")


def install_packages(extras: str) -> None:
    """Does nothing if these extras are installed and the requirements have not changed since."""
    wanted = b"".join((HOME / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed{extras}-{hashlib.sha256(wanted + bytes(HOME)).hexdigest()[:16]}"
    if stamp.exists():
        return
    if not (VENV / "pyvenv.cfg").exists() and subprocess.call([sys.executable, "-m", "venv", VENV]):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit(
            f"Could not make a Python environment in {VENV}. On Debian or Ubuntu, run "
            "'sudo apt-get install python3-venv' and start again."
        )
    print("Installing the toolbox. The first time takes a few minutes.", flush=True)
    command = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.call(command, cwd=HOME):
        sys.exit("The installation failed; pip's reason is above. Mend that and start again.")
    for old in VENV.glob(f"installed{extras}-*"):
        old.unlink()
    stamp.touch()


def install_system_libraries(testing: bool) -> None:
    """As root, or where sudo needs no password. Otherwise stop with the line to run."""
    from reml_gui.app import system_libraries

    if sys.platform != "linux":
        return
    x11 = not testing and system_libraries.needs_x11()
    if not (missing := system_libraries.missing(x11)):
        return
    prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not prefix or (shutil.which("sudo") and _succeeds([*prefix, "true"])):
        print("Installing system libraries that the window needs.", flush=True)
        for command in system_libraries.install_commands(missing):
            subprocess.call([*prefix, *command])
    if missing := system_libraries.missing(x11):
        sys.exit(system_libraries.advice(missing))


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks it)
        sys.exit(f"The toolbox needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    testing = words[:1] == ["test"]
    install_system_libraries(testing)
    install_packages("[test]" if testing else "[onnx]")
    if testing:
        return subprocess.call([str(PYTHON), "-m", "pytest", *SIDE_BY_SIDE, *words[1:]], cwd=HOME)
    return subprocess.call([str(PYTHON), "-m", "reml_gui", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
