"""The study's regions, with selection and undo."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from classifiers.errors import InputError
from classifiers.regions.spec import Box, resolve
from reml_gui.state.problems import Problems


@dataclass(frozen=True)
class _Drawing:
    """Boxes with the picture size they were drawn on, so that another size does not move them."""

    boxes: tuple[Box, ...]
    shape: tuple[int, ...]


@dataclass
class _History:
    drawings: list[_Drawing | None] = field(default_factory=lambda: [None])
    place: int = 0


class Regions(QObject):
    """Until the user edits them, the regions are the classifier's default ones.

    Each file or folder has its own, which come back when it is opened again.
    """

    changed = Signal()

    def __init__(self, problems: Problems) -> None:
        super().__init__()
        self._problems = problems
        self.shape: tuple[int, ...] | None = None
        self.selected: int | None = None
        self._default: tuple[str, ...] = ()
        self._drawing: _Drawing | None = None
        self._histories: defaultdict[str, _History] = defaultdict(_History)
        self._history = self._histories[""]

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

    def follow(self, path: str, shape: tuple[int, ...] | None, default: tuple[str, ...]) -> None:
        """Take up the open data, its picture size and the classifier's default regions."""
        history = self._histories[path]
        if history is not self._history or (shape, default) != (self.shape, self._default):
            self._history, self.shape, self._default = history, shape, default
            self.step(0)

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
        history = self._history
        if self._drawing != history.drawings[history.place]:
            history.place += 1
            history.drawings[history.place :] = [self._drawing]
            self.changed.emit()

    def can_step(self, steps: int) -> bool:
        return 0 <= self._history.place + steps < len(self._history.drawings)

    def step(self, steps: int) -> None:
        """Undo (-1), redo (1), or abandon a drag (0)."""
        if self.can_step(steps):
            self._history.place += steps
            self._drawing = self._history.drawings[self._history.place]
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
