"""The gallery's list of images, each of which is read only when it is asked for."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QStringListModel, Qt
from PySide6.QtGui import QImage

from reml_gui.widgets.controls import tip

Index = QModelIndex | QPersistentModelIndex
# It takes a position in the gallery, and returns the fields of a `Thumbnail`.
ReadThumbnail = Callable[[int], tuple[QImage, str, int]]

_N_CACHED_IMAGES = 512
_Role = Qt.ItemDataRole


class Thumbnail(NamedTuple):
    """A thumbnail is what the gallery shows of one sample."""

    image: QImage
    caption: str
    data_row: int  # The sample's row in the data, by which its regions are looked up.


class GalleryModel(QStringListModel):
    """This list model has a row for each image, and keeps only those that were read last.

    A list view asks for the number of rows once for every row, whenever it is laid out. With
    60,000 images, a `rowCount` written in Python would make resizing stutter. So the base class
    is the QAbstractListModel that counts in C++, and its strings stay empty.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._read: ReadThumbnail | None = None

    def set_samples(self, n_samples: int, read: ReadThumbnail) -> None:
        """Replace all rows, without reading any image."""
        self._read = lru_cache(_N_CACHED_IMAGES)(read)
        self.setStringList([""] * n_samples)

    def thumbnail(self, position: int) -> Thumbnail:
        """Return the thumbnail at a position, which is read unless it was read lately."""
        assert self._read
        return Thumbnail(*self._read(position))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        """Return an image's caption as its text, as its tooltip, or for a screen reader."""
        if not index.isValid():
            return None
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.thumbnail(index.row()).caption
        if role == _Role.ToolTipRole:
            return tip(self.thumbnail(index.row()).caption)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        """Return that an image can be selected, but not edited or dragged."""
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
