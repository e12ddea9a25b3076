"""What makes the window easy to use: help, the keyboard, names, and keeping its looks."""

from itertools import groupby

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QSlider,
    QSplitter,
    QWidget,
)

from classifiers.models.registry import MODELS
from reml_gui.app import theme
from reml_gui.widgets.controls import Card
from reml_gui.widgets.keys_dialog import KeysDialog


@pytest.fixture
def trained(new_user):
    user = new_user()
    user.example("breast-cancer")
    user.click(user.window.parameters.advanced)
    user.click(user.window.load_data.options)
    user.train()
    return user


def top_line(manual):
    return manual.browser.cursorForPosition(QPoint(30, 6)).block().text()


def test_help_opens_at_the_current_panel(user):
    window = user.window
    user.click(window.parameters.forms[0].fields["hidden"])
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_F1)
    manual = window.manual
    assert manual.isVisible() and manual.page == "window.md"
    manual.resize(900, 300)
    for card, page in ((window.load_data, "data.md"), (window.samples, "regions.md")):
        user.click(card.manual)
        assert manual.page == page and manual.browser.verticalScrollBar().value() == 0
    user.click(window.training.manual)
    assert top_line(manual) == "Train"
    manual.browser.anchorClicked.emit(QUrl("results.md#tune"))
    assert (manual.page, top_line(manual)) == ("results.md", "Tune")
    manual.close()
    user.command("about")
    user.answer("Credits")
    assert "Zalando" in manual.browser.toPlainText()


@pytest.mark.slow
def test_tab_goes_through_the_panels_in_order(trained):
    window = trained.window
    window.models.setFocus()
    visited = []
    for _ in range(200):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        if window.focusWidget() is window.models:
            break
        visited.append(window.focusWidget())
    cards = window.findChildren(Card)
    owners = (next((c.accessibleName() for c in cards if c.isAncestorOf(w)), w) for w in visited)
    assert [owner for owner, _ in groupby(owners)] == [
        window.compare,
        *("Load Data", "Network Parameters", "Train", "Samples and region", "Results"),
    ]
    for card in (window.load_data, window.parameters, window.training):
        downs = [w.mapTo(card, w.rect().center()).y() for w in visited if card.isAncestorOf(w)]
        assert downs == pytest.approx(sorted(downs), abs=6), card.accessibleName()


@pytest.mark.slow
def test_every_control_has_a_name(trained):
    unnamed = [
        widget
        for widget in trained.window.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and widget.window() is trained.window
        and not widget.focusProxy()
        and not isinstance(widget.parent(), QAbstractSpinBox)
        and not widget.accessibleName()
        and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    ]
    assert not [(type(w).__name__, type(w.parent()).__name__) for w in unnamed]


@pytest.mark.slow
def test_the_wheel_changes_no_field(trained):
    kinds = QAbstractSpinBox, QComboBox, QSlider
    fields = [w for kind in kinds for w in trained.window.findChildren(kind) if w.isVisible()]

    def values():
        return [w.currentIndex() if isinstance(w, QComboBox) else w.value() for w in fields]

    before, point = values(), QPointF(5, 5)
    for turn in (-120, 120):
        for field in fields:
            idle = (
                Qt.MouseButton.NoButton,
                Qt.KeyboardModifier.NoModifier,
                Qt.ScrollPhase.NoScrollPhase,
            )
            QApplication.sendEvent(
                field, QWheelEvent(point, point, QPoint(), QPoint(0, turn), *idle, False)
            )
        assert values() == before
    assert len(fields) > 10


def is_dark():
    return QApplication.palette().window().color().lightness() < 100


def test_the_layout_and_theme_come_back(new_user):
    first = new_user()
    splitter = first.window.findChild(QSplitter)
    handle, sizes = splitter.handle(1), splitter.sizes()
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(50, 3))
    QTest.mouseMove(handle, QPoint(50, 93))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=QPoint(50, 3))
    moved = splitter.sizes()
    assert moved[0] > sizes[0] + 50
    first.pick_menu(first.window.appearance.menu, "Dark")
    first.window.resize(1280, 720)
    first.window.close()
    second = new_user()
    theme.apply("light")
    second.window.appearance.show()
    again = second.window.findChild(QSplitter).sizes()
    assert is_dark() and again[0] / sum(again) == pytest.approx(moved[0] / sum(moved), abs=0.02)


def test_the_theme_follows_the_system_while_running(new_user, monkeypatch):
    user, hints = new_user(), QApplication.styleHints()
    for scheme in (Qt.ColorScheme.Dark, Qt.ColorScheme.Light):
        monkeypatch.setattr(hints, "colorScheme", lambda scheme=scheme: scheme, raising=False)
        hints.colorSchemeChanged.emit(scheme)
        assert is_dark() == (scheme == Qt.ColorScheme.Dark)
    user.pick_menu(user.window.appearance.menu, "Dark")
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Light)
    assert is_dark()


def test_a_remedy_names_the_window_not_the_command(new_user, tmp_path):
    user = new_user()
    lines = [f"{n % 7}.5,{'x' if n == 4 else n * n % 31 / 3},{'pq'[n % 2]}" for n in range(30)]
    panel = user.window.load_data
    (tmp_path / "bad.csv").write_text("\n".join(["a,b,label", *lines]))
    user.open(tmp_path / "bad.csv")
    assert "say so (under Columns…)" in panel.problem.text() and panel.options.isChecked()
    assert user.window.results.empty.text() == "Open data, then press Train."
    user.example("iris")
    assert not panel.options.isChecked()


@pytest.mark.slow
def test_no_form_is_wider_than_its_column(trained):
    for name in MODELS:
        trained.pick_model(name)
        trained.qtbot.wait(20)
        area = trained.window._settings_area
        assert area.verticalScrollBar().isVisible()
        assert area.widget().width() <= area.viewport().width(), name


def test_a_disabled_command_gives_the_first_thing_to_do(new_user):
    user = new_user()
    commands = user.window.commands
    user.example("iris")
    assert "only on images" in commands["undo"].toolTip()
    assert "Train a classifier" in commands["unseal"].toolTip()
    user.train()
    assert "Seal a final test set" in commands["unseal"].toolTip()
    assert commands["save_model"].isEnabled()
    user.command("drop")
    user.answer("Drop")
    assert not commands["save_model"].isEnabled()
    assert "model was dropped" in commands["save_model"].toolTip()
    assert user.window.size_label.text().endswith("(no models kept)")


def test_the_list_of_keys(user):
    user.command("keys")
    model = user.window.findChild(KeysDialog).table.model()
    keys = {model.index(n, 0).data(): model.index(n, 1).data() for n in range(model.rowCount())}
    assert keys["Train"] == user.window.commands.keys_of("train") != ""
