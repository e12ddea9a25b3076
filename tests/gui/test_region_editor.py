import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtTest import QTest

from classifiers.regions.spec import Box
from reml_gui.pages.samples.region_editor import RegionEditor
from reml_gui.state.problems import Problems
from reml_gui.state.regions import Regions
from reml_gui.widgets.painting import as_image

Key, LEFT, SHIFT = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def regions():
    regions = Regions(Problems())
    regions.follow("data", (20, 30), ("centre",))
    return regions


@pytest.fixture
def editor(qtbot, regions):
    editor = RegionEditor(regions)
    qtbot.addWidget(editor)
    editor.resize(431, 317)
    image = np.zeros((20, 30))
    image[9:12, 13:18] = 1
    editor.show_image(as_image(image, (0, 1)))
    editor.show()
    return editor


@pytest.mark.parametrize("notches", [0, 1, 4])
def test_a_drag_around_what_is_painted_snaps_to_it(editor, regions, qapp, notches):
    place = QPointF(200, 150)
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QPoint(), QPoint(0, 120 * notches), *buttons, Qt.ScrollPhase.NoScrollPhase, False
    qapp.sendEvent(editor, QWheelEvent(place, place, *turn))
    assert (editor.frame().width() > editor.width()) == bool(notches)
    # Find the white patch on the screen itself, not by the editor's own arithmetic.
    image = editor.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    rows, columns = np.nonzero((pixels[..., :3] == 255).all(2))
    ratio = image.devicePixelRatio()
    assert ratio == float(os.environ.get("QT_SCALE_FACTOR", 1))
    start, end = (QPointF(f(columns) / ratio, f(rows) / ratio).toPoint() for f in (np.max, np.min))
    QTest.mousePress(editor, LEFT, pos=start + QPoint(2, -2))
    QTest.mouseMove(editor, end)
    QTest.mouseRelease(editor, LEFT, pos=end + QPoint(-2, 2))
    assert regions.boxes == (Box(13, 9, 5, 3),)


@pytest.mark.parametrize("scale", ["1.25", "2"])
def test_at_other_screen_scales(scale):
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not other_screen_scales"]
    done = subprocess.run(
        command, env=os.environ | {"QT_SCALE_FACTOR": scale}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("start", "end", "box"),
    [
        ((7, 7), (10, 8), Box(7, 5, 8, 6)),
        ((7, 7), (99, -99), Box(22, 0, 8, 6)),
        ((12, 10), (15, 12), Box(4, 4, 11, 8)),
        ((4, 4), (2, 5), Box(2, 5, 10, 5)),
        ((8, 4), (20, 1), Box(4, 1, 8, 9)),
        ((12, 7), (1, 7), Box(1, 4, 3, 6)),
        ((4, 10), (-9, 99), Box(0, 4, 12, 16)),
    ],
)
def test_moving_and_resizing_are_one_undo_step(editor, regions, mouse_drag, start, end, box):
    mouse_drag(editor, (4, 4), (12, 10))
    mouse_drag(editor, start, end)
    assert regions.boxes == (box,)
    regions.step(-1)
    assert regions.boxes == (Box(4, 4, 8, 6),)
    regions.step(1)
    assert regions.boxes == (box,)


def test_keys_and_several_regions(editor, regions, mouse_drag):
    mouse_drag(editor, (1, 1), (12, 10))
    mouse_drag(editor, (3, 3), (6, 7), SHIFT)
    for key in (Key.Key_Right, Key.Key_Up, Key.Key_Up, Key.Key_Up, Key.Key_Up):
        QTest.keyClick(editor, key)
    for key in (Key.Key_Down, *[Key.Key_Left] * 5):
        QTest.keyClick(editor, key, SHIFT)
    assert regions.boxes == (Box(1, 1, 11, 9), Box(4, 0, 1, 5))
    QTest.keyClick(editor, Key.Key_Space)
    QTest.keyClick(editor, Key.Key_Delete)
    assert regions.boxes == (Box(4, 0, 1, 5),)
    while regions.can_step(-1):
        regions.step(-1)
    assert regions.is_default


def test_a_click_draws_nothing_and_escape_abandons_a_drag(editor, regions):
    corner, middle = editor.to_screen(1, 1).toPoint(), editor.to_screen(15, 10).toPoint()
    QTest.mouseClick(editor, LEFT, pos=corner)
    QTest.mousePress(editor, LEFT, pos=corner)
    QTest.mouseMove(editor, middle)
    assert regions.boxes == (Box(1, 1, 14, 9),)
    QTest.keyClick(editor, Key.Key_Escape)
    QTest.mouseRelease(editor, LEFT, pos=middle)
    assert regions.is_default and not regions.can_step(-1)
    QTest.mouseClick(editor, LEFT, pos=middle)  # A click on the default takes it up.
    assert not regions.is_default and regions.boxes == (Box(7, 5, 15, 10),)


def test_an_abandoned_drag_leaves_what_can_be_redone(editor, regions, mouse_drag):
    mouse_drag(editor, (4, 4), (12, 10))
    regions.step(-1)
    QTest.mousePress(editor, LEFT, pos=editor.to_screen(1, 1).toPoint())
    QTest.mouseMove(editor, editor.to_screen(9, 9).toPoint())
    QTest.keyClick(editor, Key.Key_Escape)
    QTest.mouseRelease(editor, LEFT)
    regions.step(1)
    assert regions.boxes == (Box(4, 4, 8, 6),) and not regions.can_step(1)


def test_a_held_key_is_one_undo_step_and_each_press_another(editor, regions, mouse_drag, qapp):
    mouse_drag(editor, (4, 4), (12, 10))
    QTest.keyClick(editor, Key.Key_Right)
    QTest.keyPress(editor, Key.Key_Right)
    for _ in range(5):
        no_modifier = Qt.KeyboardModifier.NoModifier
        repeat = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Right, no_modifier, "", True)
        qapp.sendEvent(editor, repeat)
    QTest.keyRelease(editor, Key.Key_Right)
    for steps, x in ((-1, 5), (-1, 4), (1, 5), (1, 11)):
        regions.step(steps)
        assert regions.current.x == x


def test_resizing_keeps_the_weight(editor, regions, mouse_drag):
    regions.add(Box(4, 4, 8, 6, 3))
    mouse_drag(editor, (12, 10), (15, 12))
    assert regions.boxes == (Box(4, 4, 11, 8, 3),)


def test_each_data_set_has_its_history_and_the_study_gets_only_settled_edits():
    drawings = {}
    regions = Regions(Problems(), drawings)
    regions.follow("first", (20, 30), ("centre",))
    regions.add(Box(1, 1, 2, 2), settle=False)
    assert drawings == {}
    regions.settle()
    first = drawings["first"]
    assert first.boxes == (Box(1, 1, 2, 2),)

    regions.follow("second", (20, 30), ("centre",))
    assert regions.is_default and not regions.can_step(-1)
    regions.adopt("second", first)
    assert regions.boxes == first.boxes and regions.can_step(-1)

    regions.follow("first", (20, 30), ("centre",))
    regions.step(-1)
    assert drawings == {"first": None, "second": first}
