"""Originals are painted where their reduced copies lie, and are read in the background."""

import shutil
import threading

import numpy as np
import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from classifiers import load
from classifiers.data.display import ImageSet, value_range
from classifiers.io.images import enlarging
from reml_gui.widgets import sharp_images
from reml_gui.widgets.sharp_images import SharpImages

SIZES = [(480, 640), (640, 370), (210, 900), (333, 333)]  # Their padding is odd in some.


class View(QWidget):
    """It paints one sample over all of itself."""

    def __init__(self, images):
        super().__init__()
        self.row = 0
        self.sharp = SharpImages(self)
        self.sharp.show(images)

    def paintEvent(self, event):
        with QPainter(self) as painter:
            self.sharp.paint(painter, QRectF(self.rect()), self.row)


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return pixels[..., :3].astype(float)


def blotches(size, seed):
    """Return a colour image in which a shift of one reduced pixel shows."""
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 7, 3), np.uint8)
    return Image.fromarray(coarse).resize(size[::-1], Image.Resampling.BICUBIC)


def save(image, path, kind):
    if kind == "turned":
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        image.transpose(Image.Transpose.ROTATE_90).save(path.with_suffix(".jpg"), exif=exif)
        return
    if kind in ("grey", "16-bit"):
        image = image.convert("L")
    if kind == "16-bit":
        image = Image.fromarray(np.asarray(image).astype(np.uint16) * 200)
    image.save(path.with_suffix(".png"), compress_level=0)


def write_folder(folder, kinds=("colour",)):
    for index, size in enumerate(SIZES):
        (folder / "ab"[index // 2]).mkdir(parents=True, exist_ok=True)
        kind = kinds[index % len(kinds)]
        save(blotches(size, index), folder / "ab"[index // 2] / str(index), kind)
    return folder


def image_set(path, **options):
    data = load(path, size="48x64", **options)
    return ImageSet.of(data, value_range(data.X))


@pytest.fixture
def show(qtbot):
    def show(images, factor=4):
        view = View(images)
        qtbot.addWidget(view)
        view.resize(factor * images.shape[1], factor * images.shape[0])
        view.show()
        return view

    return show


@pytest.fixture
def settled(qtbot):
    def settled(view, row=0):
        """Return what is painted once nothing more is being read."""
        view.row = row
        qtbot.waitUntil(lambda: bool(view.grab()) and not view.sharp.is_reading)
        return pixels_of(view.grab().toImage())

    return settled


@pytest.fixture
def gate(monkeypatch):
    """Reading waits until this is set. Its `rows` are those that were asked for."""
    gate = threading.Event()
    gate.rows = []
    read = enlarging.read_enlarged

    def read_later(images, row, factor):
        gate.rows.append(row)
        assert gate.wait(10)
        return read(images, row, factor)

    monkeypatch.setattr(enlarging, "read_enlarged", read_later)
    return gate


@pytest.mark.parametrize(
    ("kinds", "options"),
    [
        (["colour"], {"fit": "pad"}),
        (["colour"], {"fit": "crop"}),
        (["colour"], {"fit": "stretch"}),
        (["colour"], {"grey": True}),
        (["turned"], {"fit": "pad"}),
        (["turned"], {"fit": "crop"}),
        (["16-bit"], {}),
        (["grey", "16-bit"], {}),
        (["colour", "grey", "16-bit"], {}),
    ],
    ids=str,
)
def test_the_original_lies_where_its_copy_does(tmp_path, show, settled, kinds, options):
    images = image_set(write_folder(tmp_path, kinds), **options)
    view = show(images)
    for row in range(len(SIZES)):
        painted = settled(view, row)
        assert view.sharp.image(row, 256).width() == 256
        reduced_again = painted.reshape(48, 4, 64, 4, 3).mean(axis=(1, 3))
        copy = np.atleast_3d(images.copy(row))
        # A shift of half a pixel of the copy would more than double this.
        assert np.abs(reduced_again - copy).mean() < 1.2


def test_detail_that_the_copy_lost_is_painted_from_a_zip(tmp_path, show, settled):
    noise = np.random.default_rng(0).integers(0, 256, (2, 192, 256, 3), np.uint8)
    for name, pixels in zip("ab", noise, strict=True):
        (tmp_path / "set" / name).mkdir(parents=True)
        Image.fromarray(pixels).save(tmp_path / "set" / name / "noise.png")
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    assert np.array_equal(settled(show(image_set(archive)), 1), noise[1])


def test_small_images_keep_their_square_pixels_and_start_no_thread(show, gate):
    copies = np.random.default_rng(0).integers(0, 256, (1, 8, 8), np.uint8)
    view = show(ImageSet(copies, (0, 255)), factor=20)
    painted = pixels_of(view.grab().toImage())[..., 0]
    assert np.array_equal(painted, copies[0].repeat(20, 0).repeat(20, 1))
    assert not view.sharp.is_reading


def test_a_large_array_is_shrunk_without_skipping_pixels(show):
    stripes = np.tile(np.array([255, 0, 0, 0, 0], np.uint8), (1, 640, 128))
    view = show(ImageSet(stripes, (0, 255)), factor=1)
    view.resize(32, 32)
    # Their mean is 51. Skipping pixels would leave black, or else 127 or more.
    assert np.abs(pixels_of(view.grab().toImage()) - 51).max() < 25


@pytest.mark.parametrize("change", ["removed", "replaced"])
def test_without_its_file_the_copy_is_shown_with_the_reason(tmp_path, show, settled, change):
    images = image_set(write_folder(tmp_path))
    (tmp_path / "a/0.png").unlink()
    if change == "replaced":
        shutil.copy(tmp_path / "a/1.png", tmp_path / "a/0.png")
    view = show(images)
    settled(view, 0)
    assert np.array_equal(pixels_of(view.sharp.image(0, 256)), images.copies[0])
    assert "'a/0.png' has changed or moved" in view.sharp.problem(0)
    settled(view, 1)
    assert view.sharp.problem(1) == ""


def test_the_copy_shows_meanwhile_and_what_was_passed_is_not_read(tmp_path, show, settled, gate):
    view = show(image_set(write_folder(tmp_path)))
    for view.row in range(4):
        view.grab()
        assert view.sharp.image(view.row, 256).width() == 64
    gate.set()
    settled(view, 3)
    assert sorted(gate.rows) == [0, 1, 3]  # Two threads were free at first.


def test_an_answer_for_earlier_images_is_dropped(tmp_path, show, settled, gate):
    view = show(image_set(write_folder(tmp_path)))
    view.grab()
    view.sharp.show(ImageSet(np.zeros((1, 48, 64), np.uint8), (0, 255)))
    gate.set()
    assert settled(view).max() == 0


def test_the_cache_is_bounded(tmp_path, show, settled, monkeypatch):
    image_bytes = 192 * 256 * 3
    monkeypatch.setattr(sharp_images, "CACHE_BYTES", 2.5 * image_bytes)
    view = show(image_set(write_folder(tmp_path)))
    for row in range(4):
        settled(view, row)
    assert view.sharp.cached_bytes == 2 * image_bytes


def test_no_thread_outlives_the_window(tmp_path, show, gate):
    images = image_set(write_folder(tmp_path))
    n_threads = threading.active_count()
    view = show(images)
    view.grab()
    assert threading.active_count() == n_threads + 1
    gate.set()
    view.close()
    assert threading.active_count() == n_threads
