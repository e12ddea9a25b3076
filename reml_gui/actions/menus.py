"""Menus, buttons and shortcuts, all from the declared commands."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from reml_gui.actions import data_commands, result_commands, run_commands
from reml_gui.actions.command import Command
from reml_gui.widgets.controls import tip

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow

MENUS = {
    "&File": data_commands.FILE,
    "&Edit": data_commands.EDIT,
    "&Data": data_commands.DATA,
    "&Run": run_commands.RUN,
    "H&istory": result_commands.HISTORY,
    "E&xport": result_commands.EXPORT,
    "&View": run_commands.VIEW,
    "&Help": run_commands.HELP,
}
COMMANDS = {name: command for own in MENUS.values() for name, command in own.items()}


class Actions(dict[str, QAction]):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self.menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            self.menus[title] = menu = window.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            for name, command in commands.items():
                if command.divided:
                    menu.addSeparator()
                self[name] = action = menu.addAction(command.title)
                action.setCheckable(command.checkable)
                keys = command.shortcut  # A platform may have several for a standard one.
                action.setShortcuts(
                    [QKeySequence(keys)]
                    if isinstance(keys, str)
                    else QKeySequence.keyBindings(keys)
                )
                action.triggered.connect(partial(self._run, command))

    def refresh(self) -> None:
        for name, command in COMMANDS.items():
            obstacle = command.obstacle(self._window)
            self[name].setEnabled(not obstacle)
            self[name].setToolTip(tip(obstacle or f"{command.help} {self.keys_of(name)}"))

    def keys_of(self, name: str) -> str:
        return self[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def _run(self, command: Command, checked: bool = False) -> None:
        command.run(self._window)
