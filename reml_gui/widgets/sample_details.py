"""The picked sample: its image, as sharp as its file allows, above its class probabilities."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from classifiers.data.display import ImageSet
from classifiers.utils.formatting import percent
from reml_gui.widgets.controls import tip
from reml_gui.widgets.painting import fitted_frame
from reml_gui.widgets.probabilities import Probabilities
from reml_gui.widgets.sharp_images import SharpImages

# In screen pixels.
_MIN_WIDTH = 190
_SMALL_IMAGE_HEIGHT = 84
# Shares of the column's height, for large images.
_WIDTH_PER_HEIGHT = 0.6
_MOST_IMAGE_HEIGHT = 0.55
_PREVIEW_STRETCH = 100  # So that it takes all the height that it may, and the bars the rest.


class Preview(QWidget):
    """A preview is one sample's image. Its tooltip names the file."""

    def __init__(self) -> None:
        super().__init__()
        self.sharp = SharpImages(self)
        self._row = 0
        self.setAccessibleName("Image of the sample")
        self.sharp.changed.connect(self._update_tooltip)

    def show_sample(self, images: ImageSet | None, row: int) -> None:
        """Show a row of the images, or hide the preview if there are none."""
        self.sharp.show(images)
        self._row = row
        self.setVisible(images is not None)
        self._update_tooltip()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sharp.images:
            frame = fitted_frame(self.sharp.images.shape, QRectF(self.rect()))
            with QPainter(self) as painter:
                self.sharp.paint(painter, frame, self._row)

    def _update_tooltip(self) -> None:
        self.setToolTip(tip(self.sharp.describe(self._row)) if self.sharp.images else "")


class SampleDetails(QWidget):
    """This column has a `preview` and `probabilities`. With photographs, a tall one is wider."""

    def __init__(self) -> None:
        super().__init__()
        self.preview = Preview()
        self.preview.hide()
        self.probabilities = Probabilities()
        self.probabilities.setMaximumWidth(self.maximumWidth())
        self.column = QVBoxLayout(self)  # A page may add controls at its foot.
        self.column.setContentsMargins(0, 4, 0, 0)
        self.column.setSpacing(0)
        # With no least height of its own, a large preview never keeps the column from shrinking.
        self.column.addWidget(self.preview, stretch=_PREVIEW_STRETCH)
        self.column.addWidget(self.probabilities, stretch=1)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Expanding)

    def show_sample(
        self,
        classes: Sequence[str],
        probabilities: np.ndarray,
        images: ImageSet | None,
        row: int,
        true_class: str | None = None,
    ) -> None:
        """Show a sample's probabilities, one for each of `classes`, and its row of any `images`."""
        self.preview.show_sample(images, row)
        self.probabilities.show_sample(classes, probabilities, true_class)
        # The bars may have to shorten the classes' names.
        lines = [] if true_class is None else [f"True class: {true_class}"]
        lines += [f"{name}: {percent(share)}" for name, share in self.probabilities.likeliest]
        self.probabilities.setToolTip(tip("\n".join(lines)))
        self._fit_preview()

    def clear(self) -> None:
        """Show nothing."""
        self.show_sample((), np.zeros(0), None, 0)

    def sizeHint(self) -> QSize:
        images = self.preview.sharp.images
        wanted = round(_WIDTH_PER_HEIGHT * self.height()) if images and images.are_large else 0
        return QSize(max(wanted, _MIN_WIDTH), 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_preview()

    def _fit_preview(self) -> None:
        """Give a large image the column's width, but leave room under it for the bars."""
        images = self.preview.sharp.images
        height = _SMALL_IMAGE_HEIGHT
        if images and images.are_large:
            at_full_width = self.width() * images.shape[0] / images.shape[1]
            height = round(min(at_full_width, _MOST_IMAGE_HEIGHT * self.height()))
        self.preview.setMaximumHeight(height)
        self.updateGeometry()
