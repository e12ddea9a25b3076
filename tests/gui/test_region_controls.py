"""The selected region's number fields, by mouse and keys."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from classifiers.regions.spec import Box


def press(field, *keys):
    for key in keys:
        QTest.keyClick(field, key)


def test_one_visit_to_a_field_is_one_undo_step(user):
    controls, regions = user.window.samples.controls, user.controller.regions
    up, down, enter = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return
    user.type(controls.fields["x"], "10")
    user.click(controls.fields["y"])
    press(controls.fields["y"], up, up, up)
    user.click(controls.fields["width"])
    press(controls.fields["width"], down, down, enter)
    press(controls.fields["width"], down, up, enter)  # It ends where it began, so it is no step.
    assert regions.boxes == (Box(10, 9, 10, 12),)
    for box in (Box(10, 9, 12, 12), Box(10, 6, 12, 12), Box(6, 6, 12, 12)):
        user.click(controls.buttons["undo"])
        assert regions.boxes == (box,)
    assert regions.is_default and not controls.buttons["undo"].isEnabled()

    user.click(controls.buttons["delete"])
    assert not controls.fields["x"].isEnabled() and "no region" in controls.fields["x"].toolTip()
