"""Opening data, and changing how it is read, by mouse and keys."""

import os

import numpy as np
import psutil
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox
from scipy.io import savemat

from reml_gui.widgets.checklists import Checklist

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def drop(user, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), actions, files, LEFT, NONE)
        QApplication.sendEvent(user.window, event)
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction
    user.settle()


def click_cell(user, dialog, name, column):
    tree = dialog.tree
    cell = tree.visualRect(tree.indexFromItem(dialog.rows[name], column))
    user.click(tree.viewport(), QPoint(cell.left() + 10, cell.center().y()))


def checklist(user, button):
    user.click(button)
    return next(dialog for dialog in user.window.findChildren(Checklist) if dialog.isVisible())


def accept(user, dialog):
    user.click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    user.window.activateWindow()
    user.settle()


def test_a_messy_table(user, tmp_path):
    window, panel, data = user.window, user.window.load_data, user.controller.data
    colours, kinds = ("red", "blue"), ("cat", "dog", "fox")
    lines = [
        f"{n};{n // 3 * 7 % 40};{n % 3},5;{colours[n % 2]};{n % 4};{kinds[n % 3]}"
        for n in range(60)
    ]
    lines += ["60;1;;red;0;Cat"]
    (tmp_path / "a.csv").write_text("\n".join(["id;owner;weight;colour;floor;species", *lines]))
    drop(user, tmp_path / "a.csv")
    for notice in ("Left out 'id'", "Merged 'Cat'", "1 missing cell", "'colour' as categories"):
        assert notice in panel.notices.text()
    assert panel.fields["targets"].currentText() == "species  (categories)"
    assert window.samples.table.model().index(0, 3).data() in ("red", "blue")

    user.choose(panel.fields["letter_case"], "keep")
    user.settle()
    assert "Class 'Cat' has 1 sample" in panel.problem.text()
    dialog = checklist(user, panel.classes)
    click_cell(user, dialog, "Cat", 0)
    click_cell(user, dialog, "fox", 2)
    editor = dialog.tree.indexWidget(dialog.tree.indexFromItem(dialog.rows["fox"], 2))
    QTest.keyClicks(editor, "<b>")
    QTest.keyClick(editor, Qt.Key.Key_Tab)
    accept(user, dialog)
    assert data.loaded.class_counts == {"<b>": 20, "cat": 20, "dog": 20}

    dialog = checklist(user, panel.columns)
    click_cell(user, dialog, "colour", 0)
    click_cell(user, dialog, "floor", 2)
    accept(user, dialog)
    user.click(panel.options)
    user.choose(panel.fields["groups"], "owner")
    user.settle()
    assert data.dataset.columns == ("weight", "floor") and list(data.dataset.categories) == [1]
    result = user.train()
    assert result.accuracy == 1 and "by group" in result.split and "floor = 3" in result.columns

    scatter = window.samples.scatter
    user.click(window.samples.plot)
    user.until(lambda: len(scatter.plot.points))
    assert np.array_equal(scatter.plot.points, data.dataset.X[data.training.rows])
    user.choose(scatter.up, "Principal component 1")
    user.until(lambda: abs(np.corrcoef(scatter.plot.points.T)[0, 1]) > 0.999)

    # The recent list brings it back as it was read.
    drop(user, tmp_path / "a.csv", tmp_path / "b.csv")
    assert "Drop one file" in panel.problem.text()
    drop(user, tmp_path / "a.csv")
    user.choose(panel.fields["letter_case"], "merge")
    user.settle()
    digest, asked = data.source.digest, data.asked
    user.pick_menu(panel.examples.menu(), "Iris")
    user.pick_menu(window.recent, str(tmp_path / "a.csv"))
    assert (data.source.digest, data.asked) == (digest, asked)


def test_variables_second_files_and_image_options(user, tmp_path):
    panel, data = user.window.load_data, user.controller.data
    images = np.random.default_rng(0).integers(256, size=(20, 6, 4), dtype=np.uint8)
    savemat(tmp_path / "a.mat", {"stack": images.transpose(1, 2, 0)})
    savemat(tmp_path / "y.mat", {"u": np.arange(20) % 2, "v": np.arange(20) % 4})
    user.open(tmp_path / "a.mat")
    assert "no labels for it" in panel.problem.text() and panel.options.isChecked()
    assert panel.fields["inputs"].itemText(0) == "stack  (6×4×20 numbers)"
    user.through_dialog(panel.fields["labels_file"].file, tmp_path / "y.mat")
    user.settle()
    user.choose(panel.fields["targets"], "v")
    user.settle()
    assert panel.description.text() == "20 images of 6×4, 4 classes"
    user.click(panel.fields["transpose"])
    user.settle()
    assert np.array_equal(data.dataset.X.reshape(20, 4, 6), images.swapaxes(1, 2))

    for number in range(8):
        folder = tmp_path / ("old", "new")[number > 5] / "ab"[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (400, 300), (9 * number, 0, 0)).save(folder / f"{number}.jpg")
    user.open(tmp_path / "old")
    assert panel.description.text() == "6 images of 48×64×3, 2 classes"
    user.click(panel.options)  # They were opened for the other file, and closed with it.
    user.type(panel.fields["size"], "10x10")
    user.settle()
    user.through_dialog(panel.fields["test"].folder, tmp_path / "new")
    user.settle()
    assert panel.description.text() == "6 training and 2 test images of 10×10×3, 2 classes"
    assert panel.kind.currentText() == "Its own test set"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="It needs a file that never ends.")
def test_cancel_keeps_what_was_open(user, tmp_path):
    panel, controller = user.window.load_data, user.controller
    os.mkfifo(tmp_path / "slow.csv")
    reader = psutil.Process(controller.assistant.worker.process.pid)
    user.window.files.open(str(tmp_path / "slow.csv"))
    user.qtbot.wait(200)
    assert panel.bar.isVisible() and not user.window.training.start.isEnabled()
    user.click(panel.cancel)
    user.until(lambda: not reader.is_running())
    assert panel.bar.isHidden() and panel.problem.isHidden() and len(user.train().y_true) == 539


@pytest.mark.parametrize(
    ("title", "address"),
    [("ORL faces", "/orl/att_faces.zip"), ("Flowers", "/flowers/flower_photos.tgz")],
)
def test_a_download_starts_only_when_asked(mirror, user, title, address):
    assert not mirror.requests
    user.pick_menu(user.window.load_data.examples.menu(), title)
    assert mirror.requests[0] == address
    assert "Could not download" in user.window.load_data.problem.text()
