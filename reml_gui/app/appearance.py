"""The window's theme, size and layout, which it keeps from one start to the next."""

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSplitter

from reml_gui.app import theme
from reml_gui.state.recent import settings

_TITLE_BAR_HEIGHT = 40  # In pixels. Qt does not count it in the window's height.
_FRACTION_OF_SMALL_SCREEN = 0.9  # The size that a maximised window goes back to.
_THEMES = ("System", "Light", "Dark")


class Appearance(QObject):
    """This adds the Theme menu, and saves and restores the theme, the size and the splitter."""

    def __init__(self, window: QMainWindow, splitter: QSplitter, view_menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        self._splitter = splitter
        self.menu = view_menu.addMenu("&Theme")
        self._theme_actions = QActionGroup(self)
        saved_theme = settings().value("theme")
        chosen_theme = saved_theme if saved_theme in _THEMES else "System"
        for name in _THEMES:
            action = self.menu.addAction(name)
            self._theme_actions.addAction(action)
            action.setCheckable(True)
            action.setChecked(name == chosen_theme)
        self._theme_actions.triggered.connect(self._apply_theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def show(self) -> None:
        """Show the window as it was last. The first time, maximise it if it would not fit."""
        window = self._window
        screen = window.screen().availableSize()
        self._apply_theme()
        self._splitter.restoreState(_saved_bytes("splitter"))
        full_height = window.height() + _TITLE_BAR_HEIGHT
        fits = window.width() < screen.width() and full_height < screen.height()
        was_restored = window.restoreGeometry(_saved_bytes("geometry"))
        if was_restored or fits:
            window.show()
        else:
            window.resize(screen * _FRACTION_OF_SMALL_SCREEN)
            window.showMaximized()

    def remember(self) -> None:
        """Save the theme, the window's size and place, and the splitter, for the next start."""
        saved = settings()
        saved.setValue("theme", self._theme_actions.checkedAction().text())
        saved.setValue("geometry", self._window.saveGeometry())
        saved.setValue("splitter", self._splitter.saveState())

    def _apply_theme(self) -> None:
        theme.apply(self._theme_actions.checkedAction().text().lower())


def _saved_bytes(name: str) -> QByteArray:
    """Return a saved setting, or no bytes if it is missing or of another type."""
    value = settings().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()
