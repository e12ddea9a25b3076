"""The study's regions, with selection and undo."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from classifiers.errors import InputError
from classifiers.regions.spec import Box, resolve
from reml_gui.state.problems import Problems


@dataclass(frozen=True)
class _Drawing:
    """Boxes with the picture size they were drawn on, so that another size does not move them."""

    boxes: tuple[Box, ...]
    shape: tuple[int, ...]


class Regions(QObject):
    """Until the user edits them, the regions are the classifier's default ones."""

    changed = Signal()

    def __init__(self, problems: Problems) -> None:
        super().__init__()
        self._problems = problems
        self.shape: tuple[int, ...] | None = None
        self.selected: int | None = None
        self._default: tuple[str, ...] = ()
        self._drawing: _Drawing | None = None
        self._history: list[_Drawing | None] = [None]
        self._place = 0

    @property
    def is_default(self) -> bool:
        return self._drawing is None

    @property
    def boxes(self) -> tuple[Box, ...]:
        if self.shape is None:
            return ()
        if self._drawing is None:
            return resolve(self._default, self.shape)
        return tuple(box.rescaled(self._drawing.shape, self.shape) for box in self._drawing.boxes)

    @property
    def current(self) -> Box | None:
        return None if self.selected is None else self.boxes[self.selected]

    def follow(self, shape: tuple[int, ...] | None, default: tuple[str, ...]) -> None:
        """Take up the data's picture size and the classifier's default regions."""
        if (shape, default) != (self.shape, self._default):
            self.shape, self._default = shape, default
            self._announce(self.selected)

    def select(self, number: int | None) -> None:
        self._announce(number)

    def add(self, box: Box, settle: bool = True) -> None:
        """The first region that the user adds replaces the default."""
        kept = () if self.is_default else self.boxes
        self._set((*kept, box), len(kept), settle)

    def add_centre(self) -> None:
        assert self.shape
        (centre,) = resolve("centre", self.shape)
        if not self.is_default and centre in self.boxes:
            self.select(self.boxes.index(centre))
        else:
            self.add(centre)

    def add_next(self) -> None:
        """A further region, for those who do not drag: each a little beside the last."""
        assert self.shape
        (box,) = resolve("centre:25%x25%", self.shape)
        count = len(self.boxes)
        box = replace(box, x=0, y=0).moved(count - 1, count - 1, self.shape)
        self._set((*self.boxes, box), count, True)

    def change(self, box: Box, settle: bool = True) -> None:
        """Replace the selected region. A drag passes `settle` False, and settles at its end."""
        assert self.shape and self.selected is not None
        try:
            resolve(box.spec, self.shape)
        except InputError as error:
            self.changed.emit()  # Puts the typed numbers back.
            self._problems.report("region", error)
            return
        boxes = list(self.boxes)
        boxes[self.selected] = box
        self._set(tuple(boxes), self.selected, settle)

    def delete(self) -> None:
        if self.selected is not None:
            boxes = self.boxes
            self._set(boxes[: self.selected] + boxes[self.selected + 1 :], self.selected, True)

    def settle(self) -> None:
        """Make what has changed one step of the undo history."""
        if self._drawing != self._history[self._place]:
            self._place += 1
            self._history[self._place :] = [self._drawing]
            self.changed.emit()

    def can_step(self, steps: int) -> bool:
        return 0 <= self._place + steps < len(self._history)

    def step(self, steps: int) -> None:
        """Undo (-1), redo (1), or abandon a drag (0)."""
        if self.can_step(steps):
            self._place += steps
            self._drawing = self._history[self._place]
            self._announce(self.selected)

    def _set(self, boxes: tuple[Box, ...], selected: int, settle: bool) -> None:
        assert self.shape
        self._drawing = _Drawing(boxes, self.shape)
        self._announce(selected)
        if settle:
            self.settle()

    def _announce(self, selected: int | None) -> None:
        count = len(self.boxes)
        self.selected = min(selected or 0, count - 1) if count else None
        self._problems.clear("region")
        self.changed.emit()
