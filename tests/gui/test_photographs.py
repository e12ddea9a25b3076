"""The window shows photographs as their files have them, in every place that shows a sample."""

import html
from itertools import product

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from classifiers import DataSource, Job, refit
from classifiers.core import model
from classifiers.regions.spec import Box
from reml_gui.widgets.painting import paint_image, region_pen
from reml_gui.widgets.sample_details import Preview
from tests.gui.test_sharp_images import pixels_of

N_STRIPES = 32  # Reduced to 32 pixels, they are gone.


def striped(seed):
    """Return a photograph with green stripes, whose red tells it from the others."""
    pixels = np.zeros((480, 640, 3), np.uint8)
    pixels[..., 0] = (
        np.random.default_rng(seed).integers(0, 256, (6, 8)).repeat(80, 0).repeat(80, 1)
    )
    pixels[:, np.arange(640) // 10 % 2 == 1, 1] = 255
    return Image.fromarray(pixels)


@pytest.fixture
def folder(tmp_path):
    for seed, (name, number) in enumerate(product(("Ankle boot", "Sandal"), range(8))):
        (tmp_path / name).mkdir(exist_ok=True)
        striped(seed).save(tmp_path / name / f"R&D {number}.bmp")
    return tmp_path


def stripes_in(widget, frame):
    """Count the green stripes along a line near the top of the frame, clear of any region."""
    frame = frame.toRect()
    green = pixels_of(widget.grab(frame).toImage())[frame.height() // 8, :, 1]
    clear = green[np.abs(green - 127) > 30] > 127
    return int((~clear[:-1] & clear[1:]).sum())


def shows_stripes(user, widget, frame=None):
    user.qtbot.waitUntil(
        lambda: stripes_in(widget, frame or QRectF(widget.rect())) >= N_STRIPES - 1
    )
    return True


def test_the_editor_the_gallery_mistakes_and_predictions_show_originals(
    new_user, folder, mouse_drag
):
    user = new_user()
    samples, results = user.window.samples, user.window.results
    editor, gallery = samples.editor, samples.gallery
    user.controller.open(DataSource(str(folder), size="24x32"))
    user.settle()
    user.until(lambda: gallery.count)
    assert shows_stripes(user, editor, editor.frame())
    gallery.size_slider.setValue(128)
    user.until(lambda: gallery.cell(1).width() > 128)
    assert shows_stripes(user, gallery.viewport(), gallery.cell(1))
    name = user.controller.data.dataset.origins[gallery.data_row(0)]
    assert html.escape(name) in editor.toolTip()
    assert html.escape(name) in gallery.model().index(0).data(Qt.ItemDataRole.ToolTipRole)

    # Enlarge enlarges the image, and regions keep the copy's coordinates.
    width = editor.frame().width()
    user.command("enlarge_samples")
    user.until(lambda: editor.frame().width() > 2 * width)
    mouse_drag(editor, (8, 6), (20, 18))
    assert user.controller.regions.boxes == (Box(8, 6, 12, 12),)

    user.pick_model("fisher")
    user.study.settings.choose_features("pixels")
    user.settle()
    user.train()
    user.open_tab("Mistakes")
    user.choose(results.mistakes.selection, "All samples")
    preview = results.mistakes.details.preview
    assert shows_stripes(user, preview)
    width = preview.width()
    user.command("enlarge_results")
    user.until(lambda: preview.width() > 1.4 * width)

    user.open_tab("Predict")
    user.through_dialog(results.predict_page.folder, folder / "Sandal")
    user.until(lambda: results.predict_page.report)
    assert shows_stripes(user, results.predict_page.details.preview)

    user.command("enlarge_samples")
    user.until(lambda: not editor.sharp.is_reading)
    (folder / user.controller.data.dataset.origins[gallery.data_row(1)]).unlink()
    user.click(gallery.viewport(), gallery.cell(1).center().toPoint())
    user.until(lambda: "has changed or moved" in editor.toolTip())
    assert stripes_in(editor, editor.frame()) == 0


def test_a_prediction_whose_copy_was_not_kept_is_read_from_its_file(qtbot, folder, monkeypatch):
    monkeypatch.setattr(model, "_MOST_PIXELS_SHOWN", 1)
    trained = refit(Job(str(folder), "fisher", features="pixels"))
    predictions = trained.apply(trained.read(folder / "Sandal"))
    assert len(predictions.images) == 1 and predictions.image_set.has(7)
    preview = Preview()
    qtbot.addWidget(preview)
    preview.resize(640, 480)
    preview.show_sample(predictions.image_set, 7)
    expected = np.asarray(striped(seed=15))
    qtbot.waitUntil(lambda: np.array_equal(pixels_of(preview.grab().toImage()), expected))


def luminance(pixels):
    """Return the relative luminance of the Web Content Accessibility Guidelines."""
    shares = pixels / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("pen_width", [1, 2])
@pytest.mark.parametrize("estimated", [(), (0,)])
def test_each_side_of_a_box_shows_on_any_colour(qapp, pen_width, estimated):
    for colour in product(range(0, 256, 51), repeat=3):
        image = QImage(40, 40, QImage.Format.Format_RGB888)
        image.fill(QColor(*colour))
        screen = image.copy()
        with QPainter(screen) as painter:
            boxes = (Box(10, 10, 20, 20),)
            frame = QRectF(screen.rect())
            paint_image(painter, frame, image, boxes, region_pen(pen_width), estimated)
        ratio = (luminance(pixels_of(screen)) + 0.05) / (luminance(np.array(colour)) + 0.05)
        contrast = np.maximum(ratio, 1 / ratio)
        for across in (contrast[20, :20], contrast[20, 20:], contrast[:20, 20], contrast[20:, 20]):
            assert across.max() >= 4.5, colour
