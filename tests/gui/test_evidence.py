"""The tabs Explain and Reconstruction, for a run on pretrained features."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from classifiers import DataSource
from classifiers.reporting.figures.colours import COLOURS
from tests.gui.test_sharp_images import pixels_of
from tests.inspection.marked_photographs import write_marked_photographs


def test_evidence_the_scatter_and_the_offer_of_pixels(new_user, real_weights, tmp_path):
    (folder := tmp_path / "photographs").mkdir()
    write_marked_photographs(folder)
    user = new_user()
    results = user.window.results
    user.controller.open(DataSource(str(folder)))
    user.settle()
    user.pick_model("ml-elm")
    result = user.train()
    assert results.predict_page.pad.isHidden()

    # The heat map comes unasked, and is of the test set whichever scores are shown.
    page = results.pages["Explain"]
    view, controls = page.view, page.controls["evidence"]
    user.open_tab("Explain")
    user.until(lambda: not view.image.isNull())
    assert view.subject.files[0].startswith("disc/")
    scored_set = results.score_controls.scored_set
    user.choose(scored_set, scored_set.itemText(1))
    user.click(controls.next)
    user.until(lambda: not view.image.isNull())
    assert view.subject.files[0].startswith("triangle/")
    assert controls.counter.text() == f"2 of {len(result.y_true)}"
    user.choose(controls.selection, "Class disc")
    user.click(controls.previous)
    user.until(lambda: not view.image.isNull())
    assert view.subject.files == (result.scores.origins[result.y_true == 0][-1],)
    user.export("export", tmp_path / "evidence.png")

    # The points are found by their colour on the screen.
    user.figure("feature-scatter")
    plot = view.plot.toRect().adjusted(3, 3, -3, -3)
    screen = pixels_of(view.grab(plot).toImage()).astype(int)
    for name, colour in zip(result.classes, COLOURS, strict=False):
        on_white = 0.7 * np.array(QColor(colour).getRgb()[:3]) + 0.3 * 255
        y, x = np.argwhere(np.abs(screen - on_white).max(axis=2) < 8)[0].tolist()
        QTest.mouseMove(view, plot.topLeft() + QPoint(x, y))
        file = page.card.file_name.text().replace("\N{ZERO WIDTH SPACE}", "")
        assert page.card.isVisible() and view.rect().contains(page.card.geometry())
        assert file.startswith(f"{name}/")
        shown = pixels_of(page.card.preview.grab().toImage()).astype(int)
        has_red_mark = (shown[..., 0] - shown[..., 2]).max() > 200
        assert has_red_mark == (name == "disc")
    QTest.mouseMove(view, QPoint(view.width() - 2, view.height() - 2))
    assert not page.card.isVisible()

    page = results.pages["Reconstruction"]
    settings = user.study.state().settings
    user.open_tab("Reconstruction")
    user.click(page.train)
    user.finish()
    user.until(lambda: not page.view.image.isNull())
    assert results.result.features == "pixels" and not page.train.isVisible()
    assert user.study.state().settings == settings and user.study.job().features == "auto"
