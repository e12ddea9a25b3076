"""A grid of images with the regions on each. Only those in sight are ever read or painted."""

from math import ceil
from posixpath import basename

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontInfo, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from classifiers.data.display import ImageSet
from reml_gui.pages.samples.captions import longest, most_lines, wrapped
from reml_gui.pages.samples.gallery_model import CaptionAt, GalleryModel, Index
from reml_gui.state.regions import Regions
from reml_gui.widgets.controls import Slider, label, row, tip
from reml_gui.widgets.painting import fitted_frame, paint_boxes, region_pen
from reml_gui.widgets.sharp_images import SharpImages

# In screen pixels. A thumbnail's side is its longer one.
_SMALLEST_SIDE = 32
_SMALL_IMAGE_SIDE = 48
_PHOTOGRAPH_SIDE = 88
_LARGEST_SIDE = 256
_SIDE_STEP = 8
_MIN_SIDE_FOR_FILE_NAME = 64
_GAP = 6
_WIDEST_CAPTION = 136  # Cells widen up to this for long captions, which then wrap.
_OUTLINE_WIDTH = 2
_SCROLL_BAR_WIDTH = 20
_SCROLL_STEP = 24

_SELECTION_OPACITY = 0.25
_FILE_NAME_SCALE = 0.85  # Of the caption's font size.


class Gallery(QListView):
    """The gallery shows images in rows that wrap, each above its caption and its file's name.

    The page places `size_control`, in which `size_slider` sets the size of the thumbnails.

    `picked` gives the position of the image that the user clicked or moved to. For a page that
    selects several images, call `setSelectionMode`, and read the `selectionModel`.
    """

    picked = Signal(int)

    def __init__(self, regions: Regions | None) -> None:
        """Make an empty gallery, which paints `regions` on each image unless they are None."""
        super().__init__()
        self.sharp = SharpImages(self.viewport())
        self.size_slider = _size_slider()
        self.size_control = _with_title("Size", self.size_slider)
        self._shows_large_images = False
        self._longest_captions: list[list[str]] = []  # For each line of a caption.
        self._model = GalleryModel(self.sharp)
        self.setModel(self._model)
        self.setItemDelegate(_ThumbnailDelegate(self, regions))
        self.setAccessibleName("Training samples")
        self.setFrameShape(self.Shape.NoFrame)
        self._lay_out_as_grid()
        self.selectionModel().currentChanged.connect(self._announce_pick)
        self.size_slider.valueChanged.connect(self._resize_thumbnails)
        if regions:
            regions.changed.connect(self.viewport().update)

    @property
    def count(self) -> int:
        """Return the number of images."""
        return self._model.rowCount()

    @property
    def current(self) -> int:
        """Return the position of the outlined image, or −1 if the gallery is empty."""
        return self.currentIndex().row()

    def show_samples(
        self,
        images: ImageSet,
        data_rows: np.ndarray,
        caption_at: CaptionAt,
        caption_choices: list[list[str]],
    ) -> None:
        """Show these rows of the images, starting at the first.

        `caption_choices` has, for each line of a caption, all that it may say. The cells are made
        large enough for any of that.
        """
        self.sharp.show(images)
        self._longest_captions = [longest(choices, self.font()) for choices in caption_choices]
        if images.are_large != self._shows_large_images:  # Otherwise the user's size stays.
            self._shows_large_images = images.are_large
            with QSignalBlocker(self.size_slider):
                side = _PHOTOGRAPH_SIDE if images.are_large else _SMALL_IMAGE_SIDE
                self.size_slider.setValue(side)
        self._model.set_samples(data_rows, caption_at)
        with QSignalBlocker(self):  # The user has picked nothing.
            self.setCurrentIndex(self._model.index(0))
        self.scrollToTop()

    def clear(self) -> None:
        """Show no samples, and let go of their images."""
        self._model.set_samples(np.arange(0), str)
        self.sharp.show(None)

    def data_row(self, position: int) -> int:
        """Return the row in the data of the sample at a position."""
        return int(self._model.data_rows[position])

    def cell_size(self) -> QSize:
        """Return the size of a cell that holds a thumbnail, any caption, and a file's name."""
        metrics = self.fontMetrics()
        widest = max(metrics.horizontalAdvance(texts[0]) for texts in self._longest_captions)
        least_width = max(self.size_slider.value(), min(widest + 1, _WIDEST_CAPTION)) + _GAP
        # The cells of a row share what is left of it. Qt wraps before one that touches the edge.
        room = self.viewport().width() - 1
        width = room // max(1, room // least_width)
        n_lines = sum(
            most_lines(texts, self.font(), width - _GAP) for texts in self._longest_captions
        )
        if self.shows_file_names():
            n_lines += 1
        return QSize(width, self.thumbnail_size().height() + _GAP + n_lines * metrics.height())

    def thumbnail_size(self) -> QSize:
        """Return the size of a thumbnail, whose longer side the slider sets."""
        assert self.sharp.images
        height, width = self.sharp.images.shape
        scale = self.size_slider.value() / max(height, width)
        return QSize(ceil(scale * width), ceil(scale * height))

    def shows_file_names(self) -> bool:
        """Return whether the images have file names, and are large enough to bear them."""
        has_names = self.sharp.images is not None and self.sharp.images.file_names is not None
        return has_names and self.size_slider.value() >= _MIN_SIDE_FOR_FILE_NAME

    def cell(self, position: int) -> QRectF:
        """Return where an image and its caption lie in the viewport."""
        return QRectF(self.visualRect(self._model.index(position)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Count a click on the current image as a pick too, although nothing changes here."""
        clicked = self.indexAt(event.position().toPoint())
        was_current = clicked == self.currentIndex()
        super().mousePressEvent(event)
        if was_current:
            self._announce_pick(clicked)

    def moveCursor(
        self, action: QListView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Return the image that a key leads to. Left and Right go on past the end of a row."""
        if action == self.CursorAction.MoveLeft:
            return self._model.index(max(self.current - 1, 0))
        if action == self.CursorAction.MoveRight:
            return self._model.index(min(self.current + 1, self.count - 1))
        return super().moveCursor(action, modifiers)

    def keyboardSearch(self, search: str) -> None:
        """Ignore typed letters. To search the captions, Qt would read every image."""

    def _resize_thumbnails(self) -> None:
        """Follow the slider, and keep the first image in sight at the top."""
        if self.count == 0:
            return
        first_in_sight = self.indexAt(QPoint(0, 0))
        self.doItemsLayout()
        self.scrollTo(first_in_sight, self.ScrollHint.PositionAtTop)

    def _lay_out_as_grid(self) -> None:
        """Arrange equal cells in rows that wrap at the right edge, and scroll only vertically."""
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setUniformItemSizes(True)  # Qt then measures one cell, not all.
        self.setMinimumWidth(_WIDEST_CAPTION + _GAP + _SCROLL_BAR_WIDTH)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)

    def _announce_pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(index.row())


class _ThumbnailDelegate(QStyledItemDelegate):
    """This paints one cell. A selected cell is tinted, and the current image is outlined."""

    def __init__(self, gallery: Gallery, regions: Regions | None) -> None:
        super().__init__(gallery)
        self._gallery = gallery
        self._regions = regions

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.cell_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        gallery = self._gallery
        images = gallery.sharp.images
        assert images
        data_row = gallery.data_row(index.row())
        inside = QRectF(option.rect).adjusted(_GAP / 2, _GAP / 2, -_GAP / 2, 0)
        image_room = QRectF(inside)
        image_room.setHeight(gallery.thumbnail_size().height())
        text_room = inside.adjusted(0, image_room.height() + _GAP / 2, 0, 0)
        frame = QRectF(fitted_frame(images.shape, image_room).toRect())

        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            tint = option.palette.highlight().color()
            tint.setAlphaF(_SELECTION_OPACITY)
            painter.fillRect(option.rect, tint)
        gallery.sharp.paint(painter, frame, data_row)
        if regions := self._regions:
            boxes = regions.boxes_of(data_row)
            estimated = regions.estimated_indices(data_row)
            paint_boxes(
                painter,
                frame,
                images.shape[1],
                boxes,
                region_pen(1),
                estimated,
                in_colour=images.in_colour,
            )
        if index.row() == gallery.current:
            _paint_outline(painter, option, frame)
        file_name = basename(images.file_name(data_row)) if gallery.shows_file_names() else ""
        _paint_text(painter, option, text_room, index.data(), file_name)
        painter.restore()


def _size_slider() -> Slider:
    slider = Slider(Qt.Orientation.Horizontal)
    slider.setRange(_SMALLEST_SIDE, _LARGEST_SIDE)
    slider.setValue(_SMALL_IMAGE_SIDE)
    slider.setSingleStep(_SIDE_STEP)
    slider.setPageStep(4 * _SIDE_STEP)
    slider.setAccessibleName("Thumbnail size")
    slider.setToolTip(tip("Make the thumbnails smaller or larger."))
    return slider


def _with_title(title: str, control: QWidget) -> QWidget:
    layout = row(label(title, "muted"), control)
    layout.setContentsMargins(0, 0, 0, 0)
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _paint_outline(painter: QPainter, option: QStyleOptionViewItem, frame: QRectF) -> None:
    margin = _OUTLINE_WIDTH
    painter.setPen(QPen(option.palette.highlight(), _OUTLINE_WIDTH))
    painter.drawRect(frame.adjusted(-margin, -margin, margin, margin))


def _paint_text(
    painter: QPainter, option: QStyleOptionViewItem, room: QRectF, caption: str, file_name: str
) -> None:
    """Paint a caption in full, and under it a file's name, shortened to one line."""
    width = int(room.width())
    lines = wrapped(caption, option.font, width)
    muted = option.palette.placeholderText().color()
    painter.setPen(option.palette.text().color() if file_name else muted)
    lines.draw(painter, room.topLeft())

    under_caption = room.translated(0, lines.lineCount() * option.fontMetrics.height())
    small_font = QFont(option.font)
    small_font.setPointSizeF(_FILE_NAME_SCALE * QFontInfo(option.font).pointSizeF())
    painter.setFont(small_font)
    shortened = painter.fontMetrics().elidedText(file_name, Qt.TextElideMode.ElideMiddle, width)
    painter.setPen(muted)
    painter.drawText(under_caption, Qt.AlignmentFlag.AlignHCenter, shortened)
