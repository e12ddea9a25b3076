"""A grid of images with the regions on each. Only those in sight are ever read or painted."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QPoint, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from reml_gui.pages.samples.region_editor import ARROWS
from reml_gui.state.regions import Regions
from reml_gui.widgets.painting import paint_image, region_pen

_SIDE, _GAP = 48, 6
Sample = Callable[[int], tuple[QImage, str, int]]  # At a place: image, caption, and row.


class Gallery(QAbstractScrollArea):
    picked = Signal(int)

    def __init__(self, regions: Regions | None) -> None:
        super().__init__()
        self._regions = regions
        self.count = self.current = 0
        self._sample: Sample = lambda number: (QImage(), "", 0)
        self.setAccessibleName("Training samples")
        self.setFrameShape(self.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumWidth(2 * (_SIDE + _GAP) + 20)
        if regions:
            regions.changed.connect(self.viewport().update)

    def show_samples(self, count: int, sample: Sample) -> None:
        self.count, self.current, self._sample = count, 0, lru_cache(512)(sample)
        self.verticalScrollBar().setValue(0)
        self._fit_scroll_bar()

    def cell(self, number: int) -> QRectF:
        row, column = divmod(number, self._columns)
        pitch, top = self._pitch, -self.verticalScrollBar().value()
        return QRectF(QPoint(column * pitch.width(), top + row * pitch.height()), pitch)

    def paintEvent(self, event: QPaintEvent) -> None:
        height, top = self._pitch.height(), self.verticalScrollBar().value()
        first, last = top // height, (top + self.viewport().height()) // height + 1
        regions, pen = self._regions, region_pen(1, False)
        with QPainter(self.viewport()) as painter:
            for number in range(first * self._columns, min(last * self._columns, self.count)):
                image, name, row = self._sample(number)
                cell = self.cell(number)
                room = QRectF(cell.x() + _GAP / 2, cell.y() + _GAP / 2, _SIDE, _SIDE)
                size = QSizeF(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
                frame = QRectF(room.topLeft(), size)
                frame.moveCenter(room.center())
                boxes, guessed = (
                    (regions.boxes_of(row), regions.guessed(row)) if regions else ((), set())
                )
                paint_image(painter, frame, image, boxes, pen, guessed)
                if number == self.current:
                    painter.setPen(QPen(self.palette().highlight(), 2))
                    painter.drawRect(frame.adjusted(-2, -2, 2, 2))
                painter.setPen(self.palette().placeholderText().color())
                text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _SIDE)
                below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                painter.drawText(cell, below | Qt.TextFlag.TextSingleLine, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        column = place.x() // self._pitch.width()
        row = (place.y() + self.verticalScrollBar().value()) // self._pitch.height()
        if column < self._columns:
            self._pick(row * self._columns + column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            across, down = ARROWS[event.key()]
            self._pick(self.current + across + down * self._columns)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    @property
    def _pitch(self) -> QSize:
        return QSize(_SIDE + _GAP, _SIDE + _GAP + self.fontMetrics().height())

    @property
    def _columns(self) -> int:
        return max(1, self.viewport().width() // self._pitch.width())

    def _pick(self, number: int) -> None:
        if not 0 <= number < self.count:
            return
        self.current = number
        cell, bar = self.cell(number), self.verticalScrollBar()
        beyond = max(cell.bottom() - self.viewport().height(), 0)
        bar.setValue(bar.value() + int(min(cell.top(), beyond)))
        self.viewport().update()
        self.picked.emit(number)

    def _fit_scroll_bar(self) -> None:
        rows, bar = -(-self.count // self._columns), self.verticalScrollBar()
        bar.setRange(0, max(0, rows * self._pitch.height() - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self._pitch.height() // 3)
        self.viewport().update()
