import multiprocessing
import threading

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListView, QMessageBox

from classifiers import DataSource
from reml_gui.app import theme
from reml_gui.app.window import MainWindow
from reml_gui.state.controller import StudyController

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def drag(editor, start, end, modifier=NONE):
    """Between two points of the image, in its own pixels."""
    first, last = (editor.to_screen(*point).toPoint() for point in (start, end))
    QTest.mousePress(editor, LEFT, modifier, first)
    QTest.mouseMove(editor, (first + last) / 2)
    QTest.mouseMove(editor, last)
    QTest.mouseRelease(editor, LEFT, modifier, last)


class User:
    """Works the window by mouse and keyboard alone."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.controller = window.controller
        self.study = window.controller.study

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def click(self, widget, position=None):
        self.qtbot.waitUntil(widget.isVisible)
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT, NONE, position or widget.rect().center())

    def type(self, field, text):
        self.click(field)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, combo, text):
        self.click(combo)
        view = combo.view()
        self.until(view.isVisible)
        place = combo.findData(text) if combo.findText(text) < 0 else combo.findText(text)
        view.setCurrentIndex(view.model().index(place, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        assert text in (combo.currentText(), combo.currentData())

    def pick_menu(self, menu, start):
        menu.popup(self.window.pos())
        action = next(
            action
            for action in menu.actions()
            if action.text().replace("&", "").startswith(start.replace("&", ""))
        )
        self.click(menu, menu.actionGeometry(action).center())
        self.settle()

    def pick_model(self, name):
        models = self.window.models
        models.scrollToItem(models.entries[name])
        self.click(models.viewport(), models.visualItemRect(models.entries[name]).center())

    def open_tab(self, title):
        results = self.window.results
        bar = results.tabs.tabBar()
        self.click(bar, bar.tabRect(results.tab_number(title)).center())

    def figure(self, name):
        """Bring it into sight, and wait until it is drawn."""
        results = self.window.results
        pages = results.pages | results.reports
        title, page = next((title, page) for title, page in pages.items() if name in page.buttons)
        self.open_tab(title)
        if len(page.buttons) > 1:
            self.click(page.buttons[name], QPoint(8, page.buttons[name].height() // 2))
        self.until(lambda: not page.view.image.isNull() or page.view.message[-1] != "…")
        assert not page.view.image.isNull(), page.view.message
        return page.view

    def through_dialog(self, button, path):
        self.click(button)
        self.answer_dialog(path)

    def answer_dialog(self, path, replacing=False):
        (dialog,) = (d for d in self.window.findChildren(QFileDialog) if d.isVisible())
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        dialog.findChild(QListView, "listView").clearSelection()  # As typing would.
        field.setText(str(path))
        if replacing:  # Qt asks first, in a loop of its own.
            QTimer.singleShot(0, lambda: self.answer("&Yes"))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.until(lambda: dialog not in self.window.findChildren(QFileDialog))
        self.window.activateWindow()

    def open(self, path):
        panel = self.window.load_data
        self.through_dialog(panel.open_folder if path.is_dir() else panel.open_file, path)
        self.settle()

    def example(self, name):
        self.controller.open(DataSource(f"example:{name}"))
        self.settle()

    def settle(self):
        controller = self.controller
        self.until(
            lambda: (
                controller.study.settings.forms.classifiers
                and not any(map(controller.assistant.waiting_for, ("load", "split")))
                and not controller.trainer.waiting_for("plan")
            )
        )

    def train(self):
        """The result, if there is one."""
        history, count = self.study.history, len(self.study.history.runs)
        self.click(self.window.training.start)
        self.finish()
        return history.result(history.runs[-1]) if len(history.runs) > count else None

    def finish(self):
        self.until(lambda: not self.controller.work.busy)

    def results(self):
        return list(map(self.study.history.result, self.study.history.runs))

    def command(self, name):
        """Through its menu."""
        action = self.window.commands[name]
        assert action.isEnabled(), action.toolTip()
        menu = next(
            menu for menu in self.window.commands.menus.values() if action in menu.actions()
        )
        menu.popup(self.window.pos())
        self.click(menu, menu.actionGeometry(action).center())

    def question(self):
        return next((b for b in self.window.findChildren(QMessageBox) if b.isVisible()), None)

    def answer(self, text):
        self.until(self.question)
        self.click(next(button for button in self.question().buttons() if button.text() == text))

    def export(self, name, path):
        self.command(name)
        self.answer_dialog(path)
        self.until(lambda: path.exists() or self.window.results.problem.isVisible())
        self.finish()
        assert path.exists(), self.window.results.problem.text()
        return path


@pytest.fixture
def mouse_drag():
    return drag


@pytest.fixture
def new_user(qtbot, qapp, tmp_path_factory, monkeypatch):
    """Opens a window, with no data. When all are closed, nothing of them may be left."""
    monkeypatch.setenv("REML_STATE", str(tmp_path_factory.mktemp("state")))
    folder = str(tmp_path_factory.mktemp("settings"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    threads = threading.active_count()
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    theme.apply("light")
    users = []

    def make():
        window = MainWindow(StudyController())
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        users.append(User(qtbot, window))
        return users[-1]

    yield make
    for user in users:
        user.window.leave()
        user.window.deleteLater()
        assert not user.controller._scratch.exists()
    assert not multiprocessing.active_children() and threading.active_count() == threads


@pytest.fixture
def user(new_user):
    user = new_user()
    user.example("digits-in-clutter")
    return user
