"""What Qt needs of a Linux system, checked before Qt can abort for the lack of it.

Standard library only: `start.py` uses it before anything is installed.
"""

import ctypes
import os
import shlex
import shutil
import sys

# Each library, with the Debian or Ubuntu package that has it.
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


def missing(*, x11: bool) -> list[str]:
    """Return the libraries that cannot be loaded. With `x11`, check those for X11 too."""
    if sys.platform != "linux":
        return []
    needed = (_ALWAYS | _FOR_X11) if x11 else _ALWAYS
    return [library for library in needed if not _can_load(library)]


def install_commands(libraries: list[str]) -> list[list[str]]:
    """Return the commands by which root installs them, or none for an unknown package manager."""
    if shutil.which("apt-get"):
        package_of = _ALWAYS | _FOR_X11
        packages = [package_of[library] for library in libraries]
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            # These find a package by the library that it provides.
            provided = [f"{library}()(64bit)" for library in libraries]
            return [[manager, "install", "-y", *provided]]
    return []


def advice(libraries: list[str]) -> str:
    """Return a message that names the missing libraries, and says how to install them."""
    cause = f"The window needs system libraries that are missing: {', '.join(libraries)}."
    commands = install_commands(libraries)
    if not commands:
        return f"{cause}\nInstall them with your system's package manager, and start again."
    line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
    return f"{cause}\nRun this line, and start again:\n\n    {line}\n"


def needs_x11() -> bool:
    """Return whether Qt, on Linux, will draw through X11 rather than Wayland or off screen."""
    platform = os.environ.get("QT_QPA_PLATFORM")
    if platform:
        return platform.startswith("xcb")  # That is Qt's name for X11.
    return not os.environ.get("WAYLAND_DISPLAY")


def obstacle() -> str | None:
    """Return why the window cannot open here and what to do, or None if it can open."""
    if libraries := missing(x11=needs_x11()):
        return advice(libraries)
    if sys.platform == "linux" and needs_x11() and not os.environ.get("DISPLAY"):
        return (
            "There is no screen to open the window on (DISPLAY is not set). Start from a desktop, "
            "connect with 'ssh -X', or use the 'reml' command, which needs no screen."
        )
    return None


def _can_load(library: str) -> bool:
    """Return whether the system can find and load a shared library."""
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
