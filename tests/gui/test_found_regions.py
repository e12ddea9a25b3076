"""Regions that the program places, and the questions about them, by mouse and keys."""

import numpy as np
from PySide6.QtWidgets import QFileDialog

from classifiers import load
from classifiers.regions.spec import Box


def find(user, title):
    user.pick_menu(user.window.samples.controls.finder.menu(), title)
    user.until(lambda: user.controller.regions.crops and not user.controller.finding.stage)


def test_proposed_rectangles_are_refitted_until_they_are_edited(user, mouse_drag):
    window, regions, panel = user.window, user.controller.regions, user.window.load_data
    user.pick_model("elm")
    user.choose(window.parameters.preset, "fast")
    find(user, "Find Where")
    (box,) = regions.boxes
    assert 8 <= box.x < box.x + box.width <= 17 and regions.specs == ("auto",)
    heat = window.samples.editor.grab().toImage()
    user.click(window.samples.heat)
    assert window.samples.editor.grab().toImage() != heat

    user.click(window.training.help)
    user.until(lambda: user.study.history.reports)
    page = window.results.reports["Did it help?"]
    assert page.isVisible() and page.headline.text().startswith("The region helps")
    user.figure("region-test")

    user.click(window.parameters.use_regions)
    assert user.train().boxes == (box,)
    user.figure("heat")
    assert len(user.figure("occlusion").subject.maps) == 10
    user.choose(window.results.pages["Explain"].controls["occlusion"].subject, "One test sample")
    assert user.figure("occlusion").subject.sample == 0

    middle = (box.x + box.width / 2, box.y + box.height / 2)
    mouse_drag(window.samples.editor, middle, (middle[0] + 2, middle[1]))
    assert regions.specs == (box.moved(2, 0, (24, 24)).spec,) and not user.train().warnings
    user.type(panel.seed, "1")
    user.settle()
    assert "flatters" in user.train().warnings[0]


def test_each_image_has_its_own_box_which_can_be_corrected(user, mouse_drag, tmp_path):
    samples, regions, digits = user.window.samples, user.controller.regions, load("example:digits")
    corners, images = np.random.default_rng(0).integers(2, 14, (60, 2)), np.zeros((60, 24, 24))
    for image, digit, (x, y) in zip(images, digits.X, corners, strict=False):
        image[y : y + 8, x : x + 8] = digit.reshape(8, 8)
    np.savez(tmp_path / "a.npz", X=images, y=digits.y[:60])
    user.open(tmp_path / "a.npz")
    find(user, "Find the")
    for row in user.controller.data.training.rows:
        (box,) = regions.boxes_of(row)
        assert (
            np.abs([box.x + box.width / 2, box.y + box.height / 2] - corners[row] - 4).max() <= 1.5
        )

    user.click(samples.gallery.viewport(), samples.gallery.cell(2).center().toPoint())
    row, before = regions.sample, regions.current
    start = (before.x + before.width / 2, before.y + before.height / 2)
    mouse_drag(samples.editor, start, (start[0] + 1, start[1] + 1))
    assert regions.boxes_of(row) == (before.moved(1, 1, (24, 24)),)
    assert "supplied for 1 of 42 training images" in samples.notes.text()
    user.type(samples.controls.fields["weight"], "1")
    result = user.train()
    assert result.regions[0].endswith("@1") and list(result.job.boxes["saliency"]) == [str(row + 1)]

    user.click(samples.controls.buttons["delete"])
    lines = (f"{n + 1},{x},{y},8,8" for n, (x, y) in enumerate(corners) if n != row)
    (tmp_path / "boxes.csv").write_text("\n".join(["sample,x,y,w,h", *lines]))
    user.pick_menu(samples.controls.finder.menu(), "&Import")
    user.answer_dialog(tmp_path / "boxes.csv")
    user.until(lambda: regions.crops and regions.crops[0].kind == "boxes")
    assert (
        regions.estimated_indices(row) == {0}
        and "1 of 42 training images had no box" in samples.notes.text()
    )
    user.click(samples.missed)
    assert samples.gallery.count == 1 and regions.sample == row
    other = user.controller.data.training.rows[-1]
    assert regions.boxes_of(other) == (Box(*corners[other], 8, 8),)
    user.train()
    assert "supplied for 18 of 18 test images" in user.window.results.summary.warnings.text()


def test_the_paper_from_the_menu(user, tiny_orl, tmp_path):
    user.pick_menu(user.window.commands.menus["&Run"], "Reproduce")
    user.answer_dialog(tiny_orl)
    assert any(dialog.isVisible() for dialog in user.window.findChildren(QFileDialog))
    user.answer_dialog(tmp_path)
    user.until(lambda: user.study.history.reports)
    assert user.window.results.reports["Paper"].table.model().rowCount() == 3
    assert (tmp_path / "table.md").exists()
    user.figure("reproduction")
