"""The gallery's list of samples, each of which is looked at only when it is asked for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt

from reml_gui.widgets.controls import tip
from reml_gui.widgets.sharp_images import SharpImages

Index = QModelIndex | QPersistentModelIndex
CaptionAt = Callable[[int], str]  # It takes a position in the gallery.

_Role = Qt.ItemDataRole


class GalleryModel(QStringListModel):
    """This list model has a row for each image, and gives its caption and its tooltip.

    A list view asks for the number of rows once for every row, whenever it is laid out. With
    60,000 images, a `rowCount` written in Python would make resizing stutter. So the base class
    is the QAbstractListModel that counts in C++, and its strings stay empty.
    """

    def __init__(self, sharp: SharpImages) -> None:
        super().__init__(sharp)
        self._sharp = sharp
        self.data_rows = np.arange(0)  # The row in the data of the sample at each position.
        self.caption_at: CaptionAt = str

    def set_samples(self, data_rows: np.ndarray, caption_at: CaptionAt) -> None:
        """Replace all rows, without looking at any sample."""
        self.data_rows = data_rows
        self.caption_at = caption_at
        self.setStringList([""] * len(data_rows))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        """Return an image's caption. Its tooltip and a screen reader tell of its file as well."""
        if not index.isValid():
            return None
        if role == _Role.DisplayRole:
            return self.caption_at(index.row())
        if role == _Role.AccessibleTextRole:
            return self._description(index.row())
        if role == _Role.ToolTipRole:
            return tip(self._description(index.row()))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        """Return that an image can be selected, but not edited or dragged."""
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def _description(self, position: int) -> str:
        about_file = self._sharp.describe(int(self.data_rows[position]))
        caption = self.caption_at(position)
        return f"{caption}\n{about_file}" if about_file else caption
