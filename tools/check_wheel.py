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


def main(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
    venv.create(home := folder / "environment")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, (wheel,) = Path(paths["scripts"]) / "python", folder.glob("*.whl")
    install = ["--python", python, "install", "--quiet", "--no-deps", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run([python, ROOT / "tools/main_job.py"], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
