"""The menus that list data to open: the examples, and what was opened last."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from classifiers.io.downloads import Download
from classifiers.io.examples import EXAMPLES
from classifiers.io.source import DataSource
from classifiers.io.streams import EXAMPLE_PREFIX
from reml_gui.state.controller import StudyController
from reml_gui.state.recent import forget_all, recent_sources


def examples_menu(parent: QWidget, controller: StudyController) -> QMenu:
    """Return the menu of example data sets, with a line above those that must be downloaded."""
    menu = QMenu("E&xamples", parent)
    menu.setToolTipsVisible(True)
    has_separator = False
    for name, example in EXAMPLES.items():
        title = example.title
        if isinstance(example.origin, Download):
            title += f" (downloads about {example.origin.megabytes} MB, once)"
            if not has_separator:
                menu.addSeparator()
                has_separator = True
        source = DataSource(EXAMPLE_PREFIX + name)
        action = menu.addAction(title, partial(controller.open, source))
        action.setToolTip(example.about)
    return menu


def recent_menu(parent: QWidget, controller: StudyController) -> QMenu:
    """Return the menu of recently opened data, which is filled anew each time it opens."""
    menu = QMenu("Open &Recent", parent)

    def fill() -> None:
        menu.clear()
        sources = recent_sources()
        for source in sources:
            title = source.path.replace("&", "&&")  # A single "&" would underline a letter.
            menu.addAction(title, partial(controller.open, source))
        menu.addSeparator()
        clear_action = menu.addAction("Clear the List", forget_all)
        clear_action.setEnabled(bool(sources))

    menu.aboutToShow.connect(fill)
    return menu
