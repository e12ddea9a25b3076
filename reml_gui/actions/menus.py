"""The menus and their Qt actions, built from the declared commands."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from reml_gui.actions.command import Command
from reml_gui.actions.data_commands import DATA
from reml_gui.actions.edit_commands import EDIT
from reml_gui.actions.export_commands import EXPORT
from reml_gui.actions.file_commands import FILE
from reml_gui.actions.help_commands import HELP
from reml_gui.actions.history_commands import HISTORY
from reml_gui.actions.run_commands import RUN
from reml_gui.actions.view_commands import VIEW
from reml_gui.actions.window_interface import Window
from reml_gui.widgets.controls import tip

MENUS = {
    "&File": FILE,
    "&Edit": EDIT,
    "&Data": DATA,
    "&Run": RUN,
    "H&istory": HISTORY,
    "E&xport": EXPORT,
    "&View": VIEW,
    "&Help": HELP,
}
COMMANDS = {name: command for commands in MENUS.values() for name, command in commands.items()}


class Actions(dict[str, QAction]):
    """This maps each command's name to its Qt action. Making it fills the window's menu bar.

    Panels make their buttons from the same actions, so a button and its menu item always agree.
    """

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            menu = window.widget.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            self.menus[title] = menu
            for name, command in commands.items():
                self[name] = self._add_action(menu, command)

    def refresh(self) -> None:
        """Enable or disable each action. A disabled one gets the reason as its tooltip."""
        for name, command in COMMANDS.items():
            reason = command.why_disabled(self._window)
            text = reason if reason else f"{command.help} {self.keys_of(name)}"
            self[name].setEnabled(not reason)
            self[name].setToolTip(tip(text))

    def keys_of(self, name: str) -> str:
        """Return a command's shortcut as this platform writes it, or "" if it has none."""
        return self[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def _add_action(self, menu: QMenu, command: Command) -> QAction:
        """Add the command to the end of the menu, and return its action."""
        if command.starts_section:
            menu.addSeparator()
        action = menu.addAction(command.title)
        action.setCheckable(command.checkable)
        if isinstance(command.shortcut, str):
            action.setShortcuts([QKeySequence(command.shortcut)])
        else:  # A platform may have several shortcuts for one standard key.
            action.setShortcuts(QKeySequence.keyBindings(command.shortcut))
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, checked: bool = False) -> None:
        """Run a command. Qt may pass `checked`, which commands do not need."""
        command.run(self._window)
