"""The declaration of a command, from which its menu item, shortcut and tooltip are made."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from PySide6.QtGui import QKeySequence

from classifiers.storage.study_state import Run
from reml_gui.actions.window_interface import Window

StandardKey = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    """A command is one thing that the user can ask for, by a menu, a button or a key.

    Attributes
    ----------
    title : str
        The text of the menu item. "&" marks the letter that chooses it.
    help : str
        The tooltip while the command is enabled.
    run : callable
        Takes the window, and does the work.
    shortcut : StandardKey or str
        The keys, such as "Ctrl+R".
    requires : tuple of callable
        The functions from `needs` that must all be satisfied for the command to be enabled.
    checkable : bool
        Whether the command is a switch, which stays on or off.
    starts_section : bool
        Whether the menu has a line above it.
    """

    title: str
    help: str
    run: Callable[[Window], object]
    _: KW_ONLY
    shortcut: StandardKey | str = ""
    requires: tuple[Callable[[Window], str], ...] = ()
    checkable: bool = False
    starts_section: bool = False

    def why_disabled(self, window: Window) -> str:
        """Return the reason of the first requirement that is not met, or "" if all are."""
        for requirement in self.requires:
            if reason := requirement(window):
                return reason
        return ""


def on_shown_run(act: Callable[[Window, Run], object]) -> Callable[[Window], None]:
    """Return a function of the window alone, which calls `act` with the run shown in Results."""

    def act_on_shown_run(window: Window) -> None:
        if window.results.run is not None:
            act(window, window.results.run)

    return act_on_shown_run
