"""The sharp image of a sample at a given size, read from its original file in the background."""

import threading
from collections import OrderedDict
from math import ceil, log2
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from classifiers.data.display import ImageSet
from reml_gui.widgets.painting import from_pixels

CACHE_BYTES = 96 * 2**20  # It holds more than a screenful, or the view would never stop reading.
_MOST_CACHED_IMAGES = 8192
_MOST_THREADS = 2
_LONGEST_SIDE = 4096  # Pixels. No original is read larger.


class _Entry(NamedTuple):
    """An entry of the cache is one sample's image, at some multiple of its copy's size."""

    image: QImage
    factor: float
    problem: str = ""  # Why the original could not be read.


class SharpImages(QObject):
    """This gives a view its samples' images, each as sharp as the size that it is painted at.

    Call `show` with the images, and `paint` in the view's paint event. That never waits for a
    file: it paints the best that is at hand, and the view is repainted when an original arrives.

    Requests are not queued. One that finds all threads busy is made again by that repainting, if
    its image is still in sight. So what has been scrolled past is never read.
    """

    changed = Signal()  # An original has arrived, or has turned out to be unreadable.
    _arrived = Signal(object, int, object)  # The image set, a row of it, and that row's entry.

    def __init__(self, view: QWidget) -> None:
        """Serve a widget. For a scroll area, that is its viewport."""
        super().__init__(view)
        self._view = view
        self.images: ImageSet | None = None
        self.cached_bytes = 0
        self._cache: OrderedDict[int, _Entry] = OrderedDict()  # By row, the latest used last.
        self._threads: dict[int, threading.Thread] = {}  # By the row that each is reading.
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)

    @property
    def is_reading(self) -> bool:
        """Whether an original is on its way."""
        return bool(self._threads)

    def show(self, images: ImageSet | None) -> None:
        """Serve these images from now on. If they are others, all that was read is dropped."""
        if images is not self.images:
            self.images = images
            self._cache.clear()
            self.cached_bytes = 0
            self._view.update()

    def paint(self, painter: QPainter, frame: QRectF, row: int) -> None:
        """Paint a sample's image into `frame`, which has the proportions of its copy."""
        assert self.images
        side = max(frame.width(), frame.height()) * painter.device().devicePixelRatioF()
        image = self.image(row, side)
        is_shrunk = side < max(image.width(), image.height())
        # The enlarged pixels of a small image stay square, so that one sees what a region holds.
        is_smooth = is_shrunk or self.images.reduction(row) > 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, on=is_smooth)
        painter.drawImage(frame, image)

    def image(self, row: int, side: float) -> QImage:
        """Return the best image at hand for a longer side of so many device pixels.

        If the original is sharper, that is asked for. All have the proportions of the copy.
        """
        factor = self._factor(row, side)
        entry = self._cache.get(row)
        is_final = entry is not None and (entry.factor == factor or bool(entry.problem))
        if entry is None or (factor <= 1 and not is_final):
            entry = self._copy(row, min(factor, 1))
            self._store(row, entry)
        self._cache.move_to_end(row)
        if factor > 1 and not is_final:
            self._start_reading(row, int(factor))
        return entry.image

    def problem(self, row: int) -> str:
        """Return why a sample is shown by its reduced copy, or "" if nothing has gone wrong."""
        return self._cache[row].problem if row in self._cache else ""

    def describe(self, row: int) -> str:
        """Return the lines for a sample's tooltip: its file's name and its `problem`, if any."""
        assert self.images
        return "\n".join(filter(None, (self.images.file_name(row), self.problem(row))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Wait for the threads when the window closes, so that none outlives it."""
        if event.type() == QEvent.Type.Close:
            for thread in self._threads.values():
                thread.join()
        return False

    def _factor(self, row: int, side: float) -> float:
        """Return the multiple of the copy's size that suits `side`, as far as the file has it.

        Powers of two spare reading again at each small change of size. They also leave the
        painter no more than a halving, beyond which it would skip pixels.
        """
        assert self.images
        copy_side = max(self.images.shape)
        wanted = 2.0 ** ceil(log2(max(side, 1) / copy_side))
        return min(wanted, ceil(self.images.reduction(row)), max(1, _LONGEST_SIDE // copy_side))

    def _copy(self, row: int, factor: float) -> _Entry:
        """Return a sample's copy at its own size or, with a `factor` below 1, smaller."""
        assert self.images
        image = from_pixels(self.images.copy(row))
        if factor < 1:
            width = ceil(factor * image.width())
            height = ceil(factor * image.height())
            image = image.scaled(width, height, mode=Qt.TransformationMode.SmoothTransformation)
        return _Entry(image, factor)

    def _start_reading(self, row: int, factor: int) -> None:
        """Have a thread read an original, unless that one is being read or none is free."""
        if row in self._threads or len(self._threads) >= _MOST_THREADS:
            return
        self._view.window().installEventFilter(self)  # Qt keeps it only once.
        self._threads[row] = threading.Thread(target=self._read, args=(self.images, row, factor))
        self._threads[row].start()

    def _read(self, images: ImageSet, row: int, factor: int) -> None:
        """Read an original. This alone runs outside the window's thread."""
        from classifiers.io.images.enlarging import read_enlarged  # It brings Pillow.

        try:
            entry = _Entry(from_pixels(read_enlarged(images, row, factor)), factor)
        except Exception as error:  # Whatever is wrong with the file, the copy can be shown.
            entry = _Entry(from_pixels(images.copy(row)), 1, f"This is a reduced copy. {error}")
        self._arrived.emit(images, row, entry)

    def _take(self, images: ImageSet, row: int, entry: _Entry) -> None:
        """Keep what a thread has read, unless other images are shown by now."""
        self._threads.pop(row).join()
        if images is self.images:
            self._store(row, entry)
            self.changed.emit()
        self._view.update()

    def _store(self, row: int, entry: _Entry) -> None:
        """Put an entry in the cache, and drop those unused for longest if it is then too full."""
        if row in self._cache:
            self.cached_bytes -= self._cache.pop(row).image.sizeInBytes()
        self.cached_bytes += entry.image.sizeInBytes()
        while self._cache and (
            self.cached_bytes > CACHE_BYTES or len(self._cache) >= _MOST_CACHED_IMAGES
        ):
            _, oldest = self._cache.popitem(last=False)
            self.cached_bytes -= oldest.image.sizeInBytes()
        self._cache[row] = entry
