"""What Qt needs of a Linux system, checked before Qt can abort for the lack of it.

Standard library only: `start.py` uses it before anything is installed.
"""

import ctypes
import os
import shlex
import shutil
import sys

# Library, and the Debian or Ubuntu package that has it.
_ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def missing(x11: bool = True) -> list[str]:
    if sys.platform != "linux":
        return []
    return [name for name in _ALWAYS | (_FOR_X11 if x11 else {}) if not _loads(name)]


def install_commands(libraries: list[str]) -> list[list[str]]:
    """What root would run to install them. Empty if the package manager is unknown."""
    if shutil.which("apt-get"):
        packages = [(_ALWAYS | _FOR_X11)[name] for name in libraries]
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    for manager in filter(shutil.which, ("dnf", "zypper")):
        return [[manager, "install", "-y", *(f"{name}()(64bit)" for name in libraries)]]
    return []


def advice(libraries: list[str]) -> str:
    cause = f"The window needs system libraries that are missing: {', '.join(libraries)}."
    line = " && ".join(shlex.join(["sudo", *command]) for command in install_commands(libraries))
    if not line:
        return f"{cause}\nInstall them with your system's package manager, and start again."
    return f"{cause}\nRun this line, and start again:\n\n    {line}\n"


def needs_x11() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM")
    return platform.startswith("xcb") if platform else not os.environ.get("WAYLAND_DISPLAY")


def obstacle() -> str | None:
    """Why the window cannot open here, and what to do; None if nothing stands in its way."""
    if libraries := missing(needs_x11()):
        return advice(libraries)
    if sys.platform == "linux" and needs_x11() and not os.environ.get("DISPLAY"):
        return (
            "There is no screen to open the window on (DISPLAY is not set). Start from a desktop, "
            "connect with 'ssh -X', or use the 'reml' command, which needs none."
        )
    return None


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
