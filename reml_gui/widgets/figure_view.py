"""A figure, drawn by a worker at the size and in the colours that it is shown in."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from reml_gui.state.problems import error_text
from reml_gui.workers import report_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.tasks import Task

SMALLEST_WIDTH = 360
SMALLEST_HEIGHT = 170
_REDRAW_DELAY = 60  # In milliseconds, so that a resize is drawn once and not at every step.
_BELOW_ONE = 0.9999  # So that a click on the far edge of a plot falls in its last cell.
_REDRAW_AFTER = (
    QEvent.Type.Resize,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
)


class FigureView(QWidget):
    """This shows one figure of a subject or, until it is drawn or if it cannot be, a message."""

    clicked = Signal(float, float)  # Inside the first plot, as shares of its width and height.
    pointed_at = Signal(QPointF)  # Where the pointer is, over a figure that has been drawn.
    left = Signal()  # The pointer has left.

    def __init__(self, client: Client, name: str) -> None:
        super().__init__()
        self.name = name
        self.subject: Any = None  # A result, a report or an analysis.
        self.image = QImage()
        self.message = ""
        self.plot = QRectF()  # Where the figure's first plot lies in the widget.
        self._client = client
        self._key = f"figure {id(self)}"
        self._request: tuple[object, ...] = ()  # What the worker was last asked to draw.
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_DELAY)
        self._timer.timeout.connect(self._draw)
        self.setAccessibleName(f"Figure: {name}")
        self.setMouseTracking(True)
        self.setMinimumSize(SMALLEST_WIDTH, SMALLEST_HEIGHT)

    def show_figure(self, subject: Any, name: str) -> None:
        """Have the subject's figure of this name drawn, unless it is the one shown."""
        if subject is self.subject and name == self.name:
            return
        self._client.drop(self._key)
        # A newer state of the same thing keeps its image meanwhile, and so does not flicker.
        is_update = name == self.name and _identity(subject) == _identity(self.subject)
        if not is_update or self.image.isNull():
            self._replace_image("Drawing…")
        self.subject = subject
        self.name = name
        self._request = ()
        self._draw()

    def show_message(self, message: str) -> None:
        """Show a text in place of any figure."""
        self.show_figure(None, self.name)
        self._replace_image(message)

    def make_clickable(self, hint: str) -> None:
        """Show by the pointer and a tooltip that the figure can be clicked."""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(hint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Emit `clicked` if the press is inside the first plot."""
        if not self.image.isNull() and self.plot.contains(event.position()):
            offset = event.position() - self.plot.topLeft()
            x_share = min(offset.x() / self.plot.width(), _BELOW_ONE)
            y_share = min(offset.y() / self.plot.height(), _BELOW_ONE)
            self.clicked.emit(x_share, y_share)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.image.isNull():
            self.pointed_at.emit(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def event(self, event: QEvent) -> bool:
        """Draw the figure again when the widget appears, or its size or colours change."""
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
        """Ask the worker for the figure, if it is in sight and not yet drawn as it is needed."""
        paper = self.palette().base().color().name()
        ink = self.palette().text().color().name()
        size = (self.width(), self.height())
        ratio = self.devicePixelRatioF()
        request = (self.name, size, ratio, paper, ink)
        if self.subject is None or not self.isVisible() or request == self._request:
            return
        self._request = request
        self._client.submit(
            self._key,
            Task(report_tasks.render, self.subject, self.name, size, ratio, paper, ink),
            done=partial(self._show_drawing, ratio),
            failed=lambda error: self._replace_image(error_text(error)),
        )

    def _show_drawing(self, ratio: float, drawing: tuple[np.ndarray, tuple[float, ...]]) -> None:
        """Show the worker's RGBA pixels, of which `ratio` make up one logical pixel's width.

        With them comes the first plot's left, top, width and height, as shares of the figure's.
        """
        pixels, (left, top, plot_width, plot_height) = drawing
        n_rows, n_columns = pixels.shape[:2]
        self._pixels = pixels  # The image borrows them: a copy of a large one would be a stall.
        self.image = QImage(pixels.data, n_columns, n_rows, QImage.Format.Format_RGBX8888)
        self._ratio = ratio
        width = n_columns / ratio
        height = n_rows / ratio
        self.plot = QRectF(left * width, top * height, plot_width * width, plot_height * height)
        self.update()

    def _replace_image(self, message: str) -> None:
        self.image = QImage()
        self.message = message
        self.update()


def _identity(subject: Any) -> tuple[object, ...]:
    """Return what two states of the same run or report have in common."""
    return type(subject), getattr(subject, "identity", None)
