"""The study's regions, with selection and undo."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.errors import InputError
from classifiers.regions.placing import Cut
from classifiers.regions.spec import Box, resolve
from classifiers.regions.supplied import OWN_BOX, Supplied
from classifiers.storage.study import Drawing
from reml_gui.found import Found
from reml_gui.state.problems import Problems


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
        self.sample: int | None = None  # Its row in the data; None for the mean picture.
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
        return tuple(kind + f"@{rate}" * bool(rate) for kind, rate in finders.items())

    @property
    def specs(self) -> tuple[str, ...]:
        return (*(box.spec for box in self.drawn), *self.finders)

    @property
    def supplied(self) -> Supplied:
        return self.drawing.supplied if self.drawing else {}

    @property
    def cuts(self) -> tuple[Cut, ...]:
        cuts = self.found.cuts if self.found else ()
        return tuple(cut for cut in cuts if self.drawing and cut.kind in self.drawing.finders)

    @property
    def boxes(self) -> tuple[Box, ...]:
        return self.boxes_of(self.sample)

    def boxes_of(self, row: int | None) -> tuple[Box, ...]:
        found = self.found
        return (*self.drawn, *(found.box(cut, row, self.supplied) for cut in self.cuts if found))

    def guessed(self, row: int | None) -> set[int]:
        """Which of that sample's boxes no detector saw."""
        found, cuts = self.found, enumerate(self.cuts, len(self.drawn))
        return {n for n, cut in cuts if found and found.is_guessed(cut, row, self.supplied)}

    @property
    def current(self) -> Box | None:
        return None if self.selected is None else self.boxes[self.selected]

    @property
    def current_cut(self) -> Cut | None:
        place = -1 if self.selected is None else self.selected - len(self.drawn)
        return self.cuts[place] if place >= 0 else None

    def follow(self, path: str, shape: tuple[int, ...] | None, default: tuple[str, ...]) -> None:
        """Take up the open data, its picture size and the classifier's default regions."""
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

    def add_finder(self, kind: str, supplied: Supplied | None = None) -> None:
        kept, finders = ((), {}) if self.drawing is None else (self.drawn, self.drawing.finders)
        merged = {name: self.supplied.get(name, {}) | own for name, own in (supplied or {}).items()}
        finders = finders | {kind: finders.get(kind)}
        self._set(len(kept), True, boxes=kept, finders=finders, supplied=self.supplied | merged)

    def change(self, box: Box, settle: bool = True) -> None:
        """Replace the selected region. A drag passes `settle` False, and settles at its end."""
        assert self.shape and self.selected is not None and self.current
        cut, found, drawing = self.current_cut, self.found, self.drawing
        try:
            resolve(box.spec, self.shape)
            if cut and cut.moves and box.place != self.current.place and self.sample is None:
                raise InputError("This region differs by picture. Pick a picture to correct it on.")
        except InputError as error:
            self.changed.emit()  # Puts the typed numbers back.
            self._problems.report("region", error)
            return
        if cut is None or found is None or drawing is None:
            boxes = list(self.drawn)
            boxes[self.selected] = box
            self._set(self.selected, settle, boxes=tuple(boxes))
        elif box.place == self.current.place:
            self._set(self.selected, settle, finders=drawing.finders | {cut.kind: box.rate})
        elif cut.moves and self.sample is not None:
            height, width = self.shape[:2]
            shares = box.x / width, box.y / height, box.width / width, box.height / height
            own = self.supplied.get(cut.name, {}) | {found.name(self.sample): shares}
            self._set(self.selected, settle, supplied=self.supplied | {cut.name: own})
        else:  # Edited, the proposed rectangles become drawn ones.
            others = tuple(c.box for c in self.cuts if not c.moves and c != cut)
            finders = {kind: rate for kind, rate in drawing.finders.items() if kind != "auto"}
            boxes, place = [*self.drawn, box, *others], len(self.drawn)
            self._set(place, settle, boxes=tuple(boxes), finders=finders, proposed_on=found.split)

    def delete(self) -> None:
        number, drawn, drawing = self.selected or 0, self.drawn, self.drawing
        if drawing and drawing.finders and number >= len(drawn):
            gone = self.current_cut.kind if self.current_cut else list(drawing.finders)[-1]
            names = {cut.name for cut in self.cuts if cut.kind == gone} | {
                OWN_BOX * (gone == "boxes")
            }
            self._set(
                number,
                True,
                finders={kind: rate for kind, rate in drawing.finders.items() if kind != gone},
                supplied={name: own for name, own in self.supplied.items() if name not in names},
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
