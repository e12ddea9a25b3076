"""The gallery, by mouse and keys, with as many images as MNIST has."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QColor, QImage, QPainter, QPalette
from PySide6.QtTest import QTest

from classifiers.data.display import ImageSet
from reml_gui.pages.samples.gallery import Gallery

Key, Modifier = Qt.Key, Qt.KeyboardModifier
N_IMAGES = 60_000
N_COLUMNS = 5


@pytest.fixture
def reads():
    return []


@pytest.fixture
def picks():
    return []


@pytest.fixture
def gallery(qtbot, reads, picks):
    class WatchedImages(ImageSet):
        def copy(self, row):
            reads.append(row)
            return super().copy(row)

    rows = np.arange(N_IMAGES)
    copies = np.broadcast_to(rows.astype(np.uint8)[:, None, None], (N_IMAGES, 8, 8))
    gallery = Gallery(None)
    qtbot.addWidget(gallery)
    gallery.picked.connect(picks.append)
    gallery.resize(310, 200)
    gallery.show_samples(WatchedImages(copies, (0, 255)), rows, "<b>{}".format, [["<b>0"]])
    gallery.show()
    qtbot.waitExposed(gallery)
    return gallery


def click(gallery, position, modifier=Modifier.NoModifier):
    point = gallery.cell(position).center().toPoint()
    QTest.mouseClick(gallery.viewport(), Qt.MouseButton.LeftButton, modifier, point)


def painted_grey(gallery, position):
    point = gallery.cell(position).center().toPoint()
    return gallery.viewport().grab().toImage().pixelColor(point).red()


def test_only_the_images_in_sight_are_read_and_each_once(gallery, reads):
    assert painted_grey(gallery, 7) == 7
    QTest.keyClicks(gallery, "z")  # In a plain list view, this searches all captions.
    QTest.keyClick(gallery, Key.Key_End)
    assert painted_grey(gallery, N_IMAGES - 1) == (N_IMAGES - 1) % 256
    assert len(reads) == len(set(reads)) <= 2 * 4 * N_COLUMNS


def test_laying_out_runs_no_python_for_each_image(gallery):
    calls = []
    sys.setprofile(lambda frame, event, argument: calls.append(event))
    try:
        gallery.resize(420, 200)
        gallery.doItemsLayout()
    finally:
        sys.setprofile(None)
    assert gallery.cell(N_COLUMNS).top() == 0
    assert len(calls) < 1000


def test_a_click_picks_once_even_on_the_current_image(gallery, picks):
    assert gallery.current == 0 and picks == []
    for position in (0, 7, 7):
        click(gallery, position)
    beside_the_cells = QPoint(gallery.viewport().width() - 1, 20)
    QTest.mouseClick(gallery.viewport(), Qt.MouseButton.LeftButton, pos=beside_the_cells)
    assert picks == [0, 7, 7] and gallery.current == 7


def test_keys_move_through_the_grid_and_keep_the_image_in_sight(gallery, picks):
    last = N_IMAGES - 1
    for key, position in (
        (Key.Key_Left, 0),
        (Key.Key_Down, N_COLUMNS),
        (Key.Key_Left, N_COLUMNS - 1),
        (Key.Key_Right, N_COLUMNS),
        (Key.Key_End, last),
        (Key.Key_Right, last),
        (Key.Key_Up, last - N_COLUMNS),
        (Key.Key_Home, 0),
    ):
        QTest.keyClick(gallery, key)
        assert gallery.current == position
        assert gallery.viewport().rect().contains(gallery.cell(position).toRect())
    assert picks == [N_COLUMNS, N_COLUMNS - 1, N_COLUMNS, last, last - N_COLUMNS, 0]
    QTest.keyClick(gallery, Key.Key_PageDown)
    assert gallery.current >= N_COLUMNS


def test_other_samples_start_at_the_top_and_may_be_none(gallery, picks):
    QTest.keyClick(gallery, Key.Key_End)
    gallery.show_samples(ImageSet(np.ones((100, 4, 4)), (0, 1)), np.arange(100), str, [["99"]])
    assert (gallery.count, gallery.current, gallery.cell(0).top()) == (100, 0, 0)
    assert painted_grey(gallery, 0) == 255
    gallery.clear()
    for key in (Key.Key_Left, Key.Key_Right, Key.Key_Down):
        QTest.keyClick(gallery, key)
    QTest.mouseClick(gallery.viewport(), Qt.MouseButton.LeftButton)
    assert picks == [N_IMAGES - 1]


def test_several_images_can_be_selected_and_are_tinted(gallery):
    gallery.setSelectionMode(gallery.SelectionMode.ExtendedSelection)
    click(gallery, 1)
    click(gallery, 3, Modifier.ShiftModifier)
    click(gallery, 8, Modifier.ControlModifier)
    assert sorted(index.row() for index in gallery.selectedIndexes()) == [1, 2, 3, 8]
    screen = gallery.viewport().grab().toImage()
    selected, other = (gallery.cell(n).toRect().bottomLeft() for n in (2, 4))
    assert screen.pixelColor(selected) != screen.pixelColor(other)


def test_captions_reach_screen_readers_and_tooltips_as_text(gallery):
    interface = QAccessible.queryAccessibleInterface(gallery)
    assert interface.role() == QAccessible.Role.List
    assert interface.child(3).text(QAccessible.Text.Name) == "<b>3"
    assert "&lt;b&gt;3" in gallery.model().index(3).data(Qt.ItemDataRole.ToolTipRole)


def test_the_slider_sizes_the_thumbnails_and_keeps_the_place(gallery):
    def painted_width(position):
        cell = gallery.cell(position).toRect()
        screen = gallery.viewport().grab().toImage()
        colours = (screen.pixelColor(x, cell.top() + 12) for x in range(cell.left(), cell.right()))
        return sum(colour.getRgb()[:3] == (position % 256,) * 3 for colour in colours)

    gallery.scrollTo(gallery.model().index(1030), gallery.ScrollHint.PositionAtTop)
    assert painted_width(1030) == 48
    QTest.keyClick(gallery.size_slider, Key.Key_End)
    assert gallery.cell(1030).top() == 0
    assert painted_width(1030) == 256


@pytest.mark.parametrize("width", [160, 310, 500])
@pytest.mark.parametrize(
    "name", ["Ankle boot", "Staffordshire_bull_terrier_puppy", "Pneumonoultramicroscopicsilicosis"]
)
def test_a_caption_has_every_letter_inside_its_cell(gallery, name, width):
    def ink(image):
        grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
        pixels = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), -1)
        return (255 - pixels[:, : grey.width()].astype(int)).sum()

    palette = QPalette(QColor("white"), QColor("white"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("black"))
    gallery.setPalette(palette)
    gallery.resize(width, 400)
    white = ImageSet(np.ones((2, 8, 8)), (0, 1))
    captions = ["", f"{name}\n{name}"]
    gallery.show_samples(white, np.arange(2), captions.__getitem__, [[name], [name]])
    on_one_line = QImage(600, 40, QImage.Format.Format_RGB32)
    on_one_line.fill(QColor("white"))
    with QPainter(on_one_line) as painter:
        painter.setFont(gallery.font())
        painter.drawText(5, 25, name)
    cell = gallery.viewport().grab(gallery.cell(1).toRect()).toImage()
    assert ink(cell) == pytest.approx(2 * ink(on_one_line), rel=0.02)
