"""A grid of images with the regions on each. Only those in sight are ever read or painted."""

from collections.abc import Iterable

from PySide6.QtCore import QModelIndex, QRectF, QSignalBlocker, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from reml_gui.pages.samples.gallery_model import GalleryModel, Index, ReadThumbnail, Thumbnail
from reml_gui.state.regions import Regions
from reml_gui.widgets.painting import paint_image, region_pen

# In screen pixels.
_IMAGE_SIDE = 48
_GAP = 6
_CELL_WIDTH = _IMAGE_SIDE + _GAP
_WIDEST_CELL = 96  # Cells widen up to this for long captions.
_OUTLINE_WIDTH = 2
_SCROLL_BAR_WIDTH = 20
_SCROLL_STEP = 24

_SELECTION_OPACITY = 0.25


class Gallery(QListView):
    """The gallery shows images in rows that wrap, each above its caption.

    `picked` gives the position of the image that the user clicked or moved to. For a page that
    selects several images, call `setSelectionMode`, and read the `selectionModel`.
    """

    picked = Signal(int)

    def __init__(self, regions: Regions | None) -> None:
        """Make an empty gallery, which paints `regions` on each image unless they are None."""
        super().__init__()
        self.cell_size = QSize()
        self.fit_captions([], n_lines=1)
        self._model = GalleryModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_ThumbnailDelegate(self, regions))
        self.setAccessibleName("Training samples")
        self.setFrameShape(self.Shape.NoFrame)
        self._lay_out_as_grid()
        self.selectionModel().currentChanged.connect(self._announce_pick)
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

    def fit_captions(self, lines: Iterable[str], n_lines: int) -> None:
        """Size the cells of the next samples for captions of so many lines, as wide as these."""
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, lines), default=0)
        width = min(max(widest + _GAP + 1, _CELL_WIDTH), _WIDEST_CELL)
        self.cell_size = QSize(width, _CELL_WIDTH + n_lines * metrics.height())

    def show_samples(self, n_samples: int, read: ReadThumbnail) -> None:
        """Show other samples, starting at the first. `read` is called as they come into sight."""
        self._model.set_samples(n_samples, read)
        with QSignalBlocker(self):  # The user has picked nothing.
            self.setCurrentIndex(self._model.index(0))
        self.scrollToTop()

    def thumbnail(self, position: int) -> Thumbnail:
        """Return the image, the caption and the row in the data of the sample at a position."""
        return self._model.thumbnail(position)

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

    def _lay_out_as_grid(self) -> None:
        """Arrange equal cells in rows that wrap at the right edge, and scroll only vertically."""
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setUniformItemSizes(True)  # Qt then measures one cell, not all.
        self.setMinimumWidth(2 * _CELL_WIDTH + _SCROLL_BAR_WIDTH)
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
        return self._gallery.cell_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        thumbnail = self._gallery.thumbnail(index.row())
        frame = _image_frame(QRectF(option.rect), thumbnail.image)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            tint = option.palette.highlight().color()
            tint.setAlphaF(_SELECTION_OPACITY)
            painter.fillRect(option.rect, tint)
        self._paint_image(painter, frame, thumbnail)
        if index.row() == self._gallery.current:
            _paint_outline(painter, option, frame)
        _paint_caption(painter, option, thumbnail.caption)
        painter.restore()

    def _paint_image(self, painter: QPainter, frame: QRectF, thumbnail: Thumbnail) -> None:
        """Paint the image, with the regions as they lie in that sample."""
        regions = self._regions
        boxes = regions.boxes_of(thumbnail.data_row) if regions else ()
        estimated = regions.estimated_indices(thumbnail.data_row) if regions else set()
        paint_image(painter, frame, thumbnail.image, boxes, region_pen(1), estimated)


def _image_frame(cell: QRectF, image: QImage) -> QRectF:
    """Return where an image lies in its cell: centred in the square above the caption."""
    square = QRectF(
        cell.center().x() - _IMAGE_SIDE / 2, cell.y() + _GAP / 2, _IMAGE_SIDE, _IMAGE_SIDE
    )
    size = QSizeF(image.size()).scaled(square.size(), Qt.AspectRatioMode.KeepAspectRatio)
    frame = QRectF(square.topLeft(), size)
    frame.moveCenter(square.center())
    return frame


def _paint_outline(painter: QPainter, option: QStyleOptionViewItem, frame: QRectF) -> None:
    margin = _OUTLINE_WIDTH
    painter.setPen(QPen(option.palette.highlight(), _OUTLINE_WIDTH))
    painter.drawRect(frame.adjusted(-margin, -margin, margin, margin))


def _paint_caption(painter: QPainter, option: QStyleOptionViewItem, caption: str) -> None:
    """Paint a caption's lines under the image, each shortened to the cell's width."""
    width = option.rect.width() - _GAP
    lines = [
        option.fontMetrics.elidedText(line, Qt.TextElideMode.ElideMiddle, width)
        for line in caption.split("\n")
    ]
    under_image = option.rect.adjusted(0, _CELL_WIDTH, 0, 0)
    painter.setPen(option.palette.placeholderText().color())
    painter.drawText(under_image, Qt.AlignmentFlag.AlignHCenter, "\n".join(lines))
