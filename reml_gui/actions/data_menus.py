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
    menu, section = QMenu("E&xamples", parent), False
    menu.setToolTipsVisible(True)
    for name, example in EXAMPLES.items():
        title = example.title
        if isinstance(example.origin, Download):
            title += f" (downloads about {example.origin.megabytes} MB, once)"
            section = section or bool(menu.addSeparator())
        action = menu.addAction(title, partial(controller.open, DataSource(EXAMPLE_PREFIX + name)))
        action.setToolTip(example.about)
    return menu


def recent_menu(parent: QWidget, controller: StudyController) -> QMenu:
    menu = QMenu("Open &Recent", parent)

    def fill() -> None:
        menu.clear()
        for source in (sources := recent_sources()):
            menu.addAction(source.path.replace("&", "&&"), partial(controller.open, source))
        menu.addSeparator()
        menu.addAction("Clear the List", forget_all).setEnabled(bool(sources))

    menu.aboutToShow.connect(fill)
    return menu
