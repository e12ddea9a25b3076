"""The study's regions, with selection and undo."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.placement import Crop
from classifiers.regions.spec import Box, resolve
from classifiers.storage.study_state import Drawing
from classifiers.study.drawing import RegionLayout
from classifiers.utils.errors import InputError
from reml_gui.state.problems import Problems
from reml_gui.workers.found_regions import FoundRegions


@dataclass
class _History:
    drawings: list[Drawing | None] = field(default_factory=lambda: [None])
    place: int = 0


class Regions(QObject):
    """Until the user edits them, the regions are the classifier's default ones.

    Each file or folder has its own, which come back when it is opened again. `boxes` are those of
    the sample in the editor: the drawn ones, then the ones that were found. `drawings` is the
    study's, and gets each edit once that is settled.
    """

    changed = Signal()

    def __init__(
        self, problems: Problems, drawings: dict[str, Drawing | None] | None = None
    ) -> None:
        super().__init__()
        self._drawings = {} if drawings is None else drawings
        self._path = ""
        self._problems = problems
        self.shape: tuple[int, ...] | None = None
        self.selected: int | None = None
        self.found: FoundRegions | None = None
        self.sample: int | None = None  # Its row in the data; None for the mean image.
        self.drawing: Drawing | None = None
        self._default: tuple[str, ...] = ()
        self._histories: defaultdict[str, _History] = defaultdict(_History)
        self._history = self._histories[""]

    @property
    def is_default(self) -> bool:
        return self.drawing is None

    @property
    def layout(self) -> RegionLayout:
        """Return the regions as they are shown, with a drag that is under way."""
        return RegionLayout(self.drawing, self.shape, self._default)

    @property
    def drawn(self) -> tuple[Box, ...]:
        return self.layout.drawn

    @property
    def finders(self) -> tuple[str, ...]:
        return self.layout.finder_specs

    @property
    def specs(self) -> tuple[str, ...]:
        return self.layout.specs

    @property
    def annotations(self) -> BoxAnnotations:
        return self.layout.annotations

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
            self._path = path
            self.step(0)

    def show(self, found: FoundRegions | None, sample: int | None) -> None:
        self.found, self.sample = found, sample
        self._announce(self.selected, keep_problem=True)

    def select(self, number: int | None) -> None:
        self._announce(number)

    def add(self, box: Box, settle: bool = True) -> None:
        """The first region that the user adds replaces the default."""
        kept = self.layout.drawn_by_user
        self._set(self.layout.with_boxes([*kept, box]), len(kept), settle)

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
        self._set(self.layout.with_boxes([*self.drawn, box]), count)

    def add_finder(self, kind: str, annotations: BoxAnnotations | None = None) -> None:
        drawing = self.layout.with_finder(kind, annotations or {})
        self._set(drawing, len(drawing.boxes))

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
        layout, selected = self.layout, self.selected
        if crop is None or found is None or drawing is None:
            boxes = list(self.drawn)
            boxes[selected] = box
            edited = layout.with_boxes(boxes)
        elif box.place == self.current.place:
            edited = layout.with_finder_weight(crop.kind, box.weight)
        elif crop.moves and self.sample is not None:
            edited = layout.with_correction(crop.name, found.name(self.sample), box)
        else:
            others = [other.box for other in self.crops if not other.moves and other != crop]
            edited = layout.with_edited_proposals([box, *others], found.split)
            selected = len(self.drawn)
        self._set(edited, selected, settle)

    def delete(self) -> None:
        number, drawn, drawing = self.selected or 0, self.drawn, self.drawing
        if drawing and drawing.finders and number >= len(drawn):
            kind = self.current_crop.kind if self.current_crop else list(drawing.finders)[-1]
            names = {crop.name for crop in self.crops if crop.kind == kind}
            self._set(self.layout.without_finder(kind, names), number)
        elif drawn:
            self._set(self.layout.with_boxes(drawn[:number] + drawn[number + 1 :]), number)

    def adopt(self, path: str, drawing: Drawing | None) -> None:
        """Make it that data's regions, as a step that can be undone."""
        history = self._histories[path]
        if drawing != history.drawings[history.place]:
            history.place += 1
            history.drawings[history.place :] = [drawing]
        self._drawings[path] = drawing
        self.step(0)

    def settle(self) -> None:
        """Make what has changed one step of the undo history."""
        history = self._history
        if self.drawing != history.drawings[history.place]:
            history.place += 1
            history.drawings[history.place :] = [self.drawing]
            self._drawings[self._path] = self.drawing
            self.changed.emit()

    def can_step(self, steps: int) -> bool:
        return 0 <= self._history.place + steps < len(self._history.drawings)

    def step(self, steps: int) -> None:
        """Undo (-1), redo (1), or abandon a drag (0)."""
        if self.can_step(steps):
            self._history.place += steps
            self.drawing = self._history.drawings[self._history.place]
            if steps:
                self._drawings[self._path] = self.drawing
            self._announce(self.selected)

    def _set(self, drawing: Drawing, selected: int, settle: bool = True) -> None:
        self.drawing = drawing
        self._announce(selected)
        if settle:
            self.settle()

    def _announce(self, selected: int | None, keep_problem: bool = False) -> None:
        count = len(self.boxes)
        self.selected = min(selected or 0, count - 1) if count else None
        if not keep_problem:
            self._problems.clear("region")
        self.changed.emit()
