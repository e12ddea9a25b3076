"""A figure, drawn by a worker at the size and in the colours that it is shown in."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from reml_gui.state.problems import error_text
from reml_gui.workers import report_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.tasks import Task

SMALLEST_WIDTH = 360
SMALLEST_HEIGHT = 170
_REDRAW_AFTER = (
    QEvent.Type.Resize,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
)


class FigureView(QWidget):
    clicked = Signal(float, float)  # Inside the first plot, as shares of its width and height.

    def __init__(self, client: Client, name: str) -> None:
        super().__init__()
        self.name, self.image, self.message = name, QImage(), ""
        self._client, self._key = client, f"figure {id(self)}"
        self.subject: Any = None  # A result, a report or an analysis.
        self.plot = QRectF()
        self._asked: tuple[object, ...] = ()
        self._timer = QTimer(self, singleShot=True, interval=60)  # Sits out a resize.
        self._timer.timeout.connect(self._draw)
        self.setAccessibleName(f"Figure: {name}")
        self.setMinimumSize(SMALLEST_WIDTH, SMALLEST_HEIGHT)

    def show_figure(self, subject: Any, name: str) -> None:
        if subject is not self.subject or name != self.name:
            self._client.drop(self._key)
            # A newer state of the same thing keeps its image meanwhile, and so does not flicker.
            if name != self.name or _kin(subject) != _kin(self.subject) or self.image.isNull():
                self._say("Drawing…")
            self.subject, self.name, self._asked = subject, name, ()
            self._draw()

    def show_message(self, message: str) -> None:
        self.show_figure(None, self.name)
        self._say(message)

    def make_clickable(self, hint: str) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(hint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.image.isNull() and self.plot.contains(event.position()):
            place = event.position() - self.plot.topLeft()
            self.clicked.emit(
                min(place.x() / self.plot.width(), 0.9999),
                min(place.y() / self.plot.height(), 0.9999),
            )

    def event(self, event: QEvent) -> bool:
        if event.type() in _REDRAW_AFTER:
            self._timer.start()
        elif event.type() == QEvent.Type.Show:
            QTimer.singleShot(0, self, self._draw)  # After the layout has given it its size.
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self.image.isNull():
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.message)
            else:
                size = (QSizeF(self.image.size()) / self._ratio).boundedTo(QSizeF(self.size()))
                painter.drawImage(QRectF(0, 0, size.width(), size.height()), self.image)

    def _draw(self) -> None:
        """Only the figure in sight is drawn."""
        paper = self.palette().base().color().name()
        ink = self.palette().text().color().name()
        size = (self.width(), self.height())
        ratio = self.devicePixelRatioF()
        wanted = (self.name, size, ratio, paper, ink)
        if self.subject is not None and self.isVisible() and wanted != self._asked:
            self._asked = wanted
            self._client.submit(
                self._key,
                Task(report_tasks.render, self.subject, self.name, size, ratio, paper, ink),
                done=lambda answer: self._take(answer[0], answer[1], ratio),
                failed=lambda error: self._say(error_text(error)),
            )

    def _take(self, pixels: np.ndarray, plot: tuple[float, ...], ratio: float) -> None:
        height, width = pixels.shape[:2]
        self._pixels = pixels  # The image borrows them: a copy of a large one would be a stall.
        self.image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
        self._ratio = ratio
        self.plot = QRectF(*np.multiply(plot, [width / ratio, height / ratio] * 2).tolist())
        self.update()

    def _say(self, message: str) -> None:
        self.image, self.message = QImage(), message
        self.update()


def _kin(subject: Any) -> tuple[object, ...]:
    return type(subject), getattr(subject, "identity", None)
