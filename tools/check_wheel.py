"""Build the sdist, a wheel from it, and run the main job from that: python -m tools.check_wheel

The wheel goes into a new environment outside the checkout, which borrows only the libraries of
this one.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent


def build_wheel(folder: Path) -> Path:
    """Build the sdist, and a wheel from it, into the folder. Return the wheel's path."""
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install_in_new_environment(wheel: Path, environment: Path) -> Path:
    """Create the environment, install only the wheel in it, and return its Python."""
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    python = Path(paths["scripts"]) / "python"
    pip_arguments = ["--python", python, "install", "--quiet", "--no-deps", wheel]
    subprocess.run([sys.executable, "-m", "pip", *pip_arguments], check=True)
    # A .pth file adds the folder that it names to the import path.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return python


def main(folder: Path) -> None:
    """Build, install and run the toolbox in an empty folder. Any failure raises an exception."""
    wheel = build_wheel(folder)
    python = install_in_new_environment(wheel, folder / "environment")
    variables = dict(os.environ)
    variables.pop("PYTHONPATH", None)  # It could lead imports back to the checkout.
    subprocess.run([python, ROOT / "tools/main_job.py"], cwd=folder, env=variables, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_folder:
        main(Path(temporary_folder))
