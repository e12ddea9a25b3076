"""One sample's image, and a bar for each of its likeliest classes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from classifiers.data.display import value_range
from reml_gui.widgets.painting import as_image, paint_image, region_pen

_SIDE = 84
_Align = Qt.AlignmentFlag


class Probabilities(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[str, float]] = []
        self._image = QImage()
        self.setFixedWidth(190)

    def show_sample(
        self, classes: Sequence[str], values: np.ndarray, image: np.ndarray | None
    ) -> None:
        self.shares = [
            (classes[c], float(values[c])) for c in (-values).argsort(kind="stable")[:10]
        ]
        self._image = QImage() if image is None else as_image(image, value_range(image))
        self.setAccessibleName("; ".join(f"{name} {100 * p:.0f} %" for name, p in self.shares[:3]))
        self.update()

    def clear(self) -> None:
        self.show_sample((), np.zeros(0), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        line, top = self.fontMetrics().height() + 4, 4.0
        with QPainter(self) as painter:
            if not self._image.isNull():
                size = QSizeF(self._image.size()).scaled(
                    self.width(), _SIDE, Qt.AspectRatioMode.KeepAspectRatio
                )
                frame = QRectF((self.width() - size.width()) / 2, top, size.width(), size.height())
                paint_image(painter, frame, self._image, (), region_pen(1, False))
                top = frame.bottom() + 4
            fill = self.palette().highlight().color()
            fill.setAlpha(90)
            for name, share in self.shares[: int((self.height() - top) // line)]:
                place = QRectF(2, top, self.width() - 4, line - 2)
                painter.fillRect(QRectF(2, top, place.width() * share, line - 2), fill)
                painter.setPen(self.palette().text().color())
                text = self.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideMiddle, self.width() - 66
                )
                painter.drawText(
                    place.adjusted(3, 0, 0, 0), _Align.AlignLeft | _Align.AlignVCenter, text
                )
                painter.drawText(
                    place, _Align.AlignRight | _Align.AlignVCenter, f"{100 * share:.1f} %"
                )
                top += line
