"""What a command is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow

Keys = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    title: str
    help: str
    run: Callable[["MainWindow"], object]
    shortcut: Keys | str = ""
    obstacle: Callable[["MainWindow"], str] = lambda window: ""  # Why it is disabled, if it is.
    checkable: bool = False
    divided: bool = False  # Whether a line stands above it.
