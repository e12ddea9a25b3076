"""The study's regions, with selection and undo."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.regions.annotations import OWN_BOX, BoxAnnotations
from classifiers.regions.placement import Crop
from classifiers.regions.spec import Box, resolve
from classifiers.storage.study import Drawing
from classifiers.utils.errors import InputError
from reml_gui.state.problems import Problems
from reml_gui.workers.found_regions import Found


@dataclass
class _History:
    drawings: list[Drawing | None] = field(default_factory=lambda: [None])
    place: int = 0


class Regions(QObject):
    """Until the user edits them, the regions are the classifier's default ones.

    Each file or folder has its own, which come back when it is opened again. `boxes` are those of
    the sample in the editor: the drawn ones, then the ones that were found.
    """

    changed = Signal()

    def __init__(self, problems: Problems) -> None:
        super().__init__()
        self._problems = problems
        self.shape: tuple[int, ...] | None = None
        self.selected: int | None = None
        self.found: Found | None = None
        self.sample: int | None = None  # Its row in the data; None for the mean image.
        self.drawing: Drawing | None = None
        self._default: tuple[str, ...] = ()
        self._histories: defaultdict[str, _History] = defaultdict(_History)
        self._history = self._histories[""]

    @property
    def is_default(self) -> bool:
        return self.drawing is None

    @property
    def drawn(self) -> tuple[Box, ...]:
        if self.shape is None:
            return ()
        if self.drawing is None:
            return resolve(self._default, self.shape)
        return tuple(box.rescaled(self.drawing.shape, self.shape) for box in self.drawing.boxes)

    @property
    def finders(self) -> tuple[str, ...]:
        """The specs of the regions that the program places."""
        finders = self.drawing.finders if self.drawing and self.shape else {}
        return tuple(kind + f"@{weight}" * bool(weight) for kind, weight in finders.items())

    @property
    def specs(self) -> tuple[str, ...]:
        return (*(box.spec for box in self.drawn), *self.finders)

    @property
    def annotations(self) -> BoxAnnotations:
        return self.drawing.annotations if self.drawing else {}

    @property
    def crops(self) -> tuple[Crop, ...]:
        crops = self.found.crops if self.found else ()
        return tuple(crop for crop in crops if self.drawing and crop.kind in self.drawing.finders)

    @property
    def boxes(self) -> tuple[Box, ...]:
        return self.boxes_of(self.sample)

    def boxes_of(self, row: int | None) -> tuple[Box, ...]:
        found = self.found
        return (
            *self.drawn,
            *(found.box(crop, row, self.annotations) for crop in self.crops if found),
        )

    def guessed(self, row: int | None) -> set[int]:
        """Which of that sample's boxes no detector saw."""
        found, crops = self.found, enumerate(self.crops, len(self.drawn))
        return {n for n, crop in crops if found and found.is_guessed(crop, row, self.annotations)}

    @property
    def current(self) -> Box | None:
        return None if self.selected is None else self.boxes[self.selected]

    @property
    def current_crop(self) -> Crop | None:
        place = -1 if self.selected is None else self.selected - len(self.drawn)
        return self.crops[place] if place >= 0 else None

    def follow(self, path: str, shape: tuple[int, ...] | None, default: tuple[str, ...]) -> None:
        """Take up the open data, its image size and the classifier's default regions."""
        history = self._histories[path]
        if history is not self._history or (shape, default) != (self.shape, self._default):
            self._history, self.shape, self._default = history, shape, default
            self.step(0)

    def show(self, found: Found | None, sample: int | None) -> None:
        self.found, self.sample = found, sample
        self._announce(self.selected, keep_problem=True)

    def select(self, number: int | None) -> None:
        self._announce(number)

    def add(self, box: Box, settle: bool = True) -> None:
        """The first region that the user adds replaces the default."""
        kept = () if self.is_default else self.drawn
        self._set(len(kept), settle, boxes=(*kept, box))

    def add_centre(self) -> None:
        assert self.shape
        (centre,) = resolve("centre", self.shape)
        if not self.is_default and centre in self.drawn:
            self.select(self.drawn.index(centre))
        else:
            self.add(centre)

    def add_next(self) -> None:
        """A further region, for those who do not drag: each a little beside the last."""
        assert self.shape
        (box,) = resolve("centre:25%x25%", self.shape)
        count = len(self.drawn)
        box = replace(box, x=0, y=0).moved(count - 1, count - 1, self.shape)
        self._set(count, True, boxes=(*self.drawn, box))

    def add_finder(self, kind: str, annotations: BoxAnnotations | None = None) -> None:
        kept, finders = ((), {}) if self.drawing is None else (self.drawn, self.drawing.finders)
        merged = {
            name: self.annotations.get(name, {}) | own for name, own in (annotations or {}).items()
        }
        finders = finders | {kind: finders.get(kind)}
        self._set(
            len(kept), True, boxes=kept, finders=finders, annotations=self.annotations | merged
        )

    def change(self, box: Box, settle: bool = True) -> None:
        """Replace the selected region. A drag passes `settle` False, and settles at its end."""
        assert self.shape and self.selected is not None and self.current
        crop, found, drawing = self.current_crop, self.found, self.drawing
        try:
            resolve(box.spec, self.shape)
            if crop and crop.moves and box.place != self.current.place and self.sample is None:
                raise InputError("This region differs by image. Pick an image to correct it on.")
        except InputError as error:
            self.changed.emit()  # Puts the typed numbers back.
            self._problems.report("region", error)
            return
        if crop is None or found is None or drawing is None:
            boxes = list(self.drawn)
            boxes[self.selected] = box
            self._set(self.selected, settle, boxes=tuple(boxes))
        elif box.place == self.current.place:
            self._set(self.selected, settle, finders=drawing.finders | {crop.kind: box.weight})
        elif crop.moves and self.sample is not None:
            height, width = self.shape[:2]
            shares = box.x / width, box.y / height, box.width / width, box.height / height
            own = self.annotations.get(crop.name, {}) | {found.name(self.sample): shares}
            self._set(self.selected, settle, annotations=self.annotations | {crop.name: own})
        else:  # Edited, the proposed rectangles become drawn ones.
            others = tuple(c.box for c in self.crops if not c.moves and c != crop)
            finders = {kind: weight for kind, weight in drawing.finders.items() if kind != "auto"}
            boxes, place = [*self.drawn, box, *others], len(self.drawn)
            self._set(place, settle, boxes=tuple(boxes), finders=finders, proposed_on=found.split)

    def delete(self) -> None:
        number, drawn, drawing = self.selected or 0, self.drawn, self.drawing
        if drawing and drawing.finders and number >= len(drawn):
            gone = self.current_crop.kind if self.current_crop else list(drawing.finders)[-1]
            names = {crop.name for crop in self.crops if crop.kind == gone} | {
                OWN_BOX * (gone == "boxes")
            }
            self._set(
                number,
                True,
                finders={kind: weight for kind, weight in drawing.finders.items() if kind != gone},
                annotations={
                    name: own for name, own in self.annotations.items() if name not in names
                },
            )
        elif drawn:
            self._set(number, True, boxes=drawn[:number] + drawn[number + 1 :])

    @property
    def settled(self) -> Drawing | None:
        """Without a drag that is under way."""
        return self._history.drawings[self._history.place]

    def adopt(self, path: str, drawing: Drawing | None) -> None:
        """Make it that data's regions, as a step that can be undone."""
        history = self._histories[path]
        if drawing != history.drawings[history.place]:
            history.place += 1
            history.drawings[history.place :] = [drawing]
        self.step(0)

    def settle(self) -> None:
        """Make what has changed one step of the undo history."""
        history = self._history
        if self.drawing != history.drawings[history.place]:
            history.place += 1
            history.drawings[history.place :] = [self.drawing]
            self.changed.emit()

    def can_step(self, steps: int) -> bool:
        return 0 <= self._history.place + steps < len(self._history.drawings)

    def step(self, steps: int) -> None:
        """Undo (-1), redo (1), or abandon a drag (0)."""
        if self.can_step(steps):
            self._history.place += steps
            self.drawing = self._history.drawings[self._history.place]
            self._announce(self.selected)

    def _set(self, selected: int, settle: bool, **changes: Any) -> None:
        assert self.shape
        old = replace(self.drawing or Drawing((), self.shape), boxes=self.drawn, shape=self.shape)
        self.drawing = replace(old, **changes)
        if not self.drawing.boxes:
            self.drawing = replace(self.drawing, proposed_on=None)
        self._announce(selected)
        if settle:
            self.settle()

    def _announce(self, selected: int | None, keep_problem: bool = False) -> None:
        count = len(self.boxes)
        self.selected = min(selected or 0, count - 1) if count else None
        if not keep_problem:
            self._problems.clear("region")
        self.changed.emit()
