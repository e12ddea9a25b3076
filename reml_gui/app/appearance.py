"""The window's theme, size and layout, which it keeps from one start to the next."""

from PySide6.QtCore import QByteArray, QObject
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSplitter

from reml_gui.app import theme
from reml_gui.state.recent import settings

_TITLE_BAR = 40


class Appearance(QObject):
    def __init__(self, window: QMainWindow, splitter: QSplitter, view: QMenu) -> None:
        super().__init__(window)
        self._window, self._splitter = window, splitter
        self.menu, self._themes = view.addMenu("&Theme"), QActionGroup(self)
        for choice in ("System", "Light", "Dark"):
            action = self._themes.addAction(self.menu.addAction(choice))
            action.setCheckable(True)
            action.setChecked(choice in ("System", settings().value("theme")))
        self._themes.triggered.connect(self._apply_theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def show(self) -> None:
        """As it was last or, the first time, as large as the screen allows."""
        window, room = self._window, self._window.screen().availableSize()
        self._apply_theme()
        self._splitter.restoreState(_kept("splitter"))
        fits = window.width() < room.width() and window.height() + _TITLE_BAR < room.height()
        if window.restoreGeometry(_kept("geometry")) or fits:
            window.show()
        else:
            window.resize(room * 0.9)
            window.showMaximized()

    def remember(self) -> None:
        kept = settings()
        kept.setValue("theme", self._themes.checkedAction().text())
        kept.setValue("geometry", self._window.saveGeometry())
        kept.setValue("splitter", self._splitter.saveState())

    def _apply_theme(self) -> None:
        theme.apply(self._themes.checkedAction().text().lower())


def _kept(name: str) -> QByteArray:
    value = settings().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()
