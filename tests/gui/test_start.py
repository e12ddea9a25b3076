"""What the user sees instead of Qt's abort."""

import os
import subprocess
import sys

import pytest

import start
from reml_gui.app import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lacks libraries.")
LINE = "sudo apt-get update && sudo apt-get install -y libxcb-cursor0"


@pytest.fixture
def lacking(monkeypatch):
    """A Debian system with a screen, without one library and without sudo."""
    absent = {"libxcb-cursor.so.0"}
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system_libraries, "_can_load", lambda name: name not in absent)
    monkeypatch.setattr("shutil.which", lambda name: name == "apt-get")
    return absent


def test_a_user_gets_the_exact_line(lacking, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert LINE in system_libraries.obstacle()
    with pytest.raises(SystemExit, match=LINE):
        start.install_system_libraries(testing=False)


def test_root_gets_them_installed(lacking, monkeypatch):
    commands = []
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(subprocess, "call", lambda c: (commands.append(c), lacking.clear()))
    start.install_system_libraries(testing=False)
    assert commands[-1] == ["apt-get", "install", "-y", "libxcb-cursor0"]


@pytest.mark.parametrize("platform", ["xcb", "no-such-platform"])
def test_no_screen_is_a_message(platform):
    env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    done = subprocess.run(
        [sys.executable, "-m", "reml_gui"],
        env=env | {"QT_QPA_PLATFORM": platform},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1 and "plugin" not in done.stderr
    assert "screen" in done.stderr or "system libraries" in done.stderr
