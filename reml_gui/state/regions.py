"""The study's regions, with selection and undo."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.placement import Crop
from classifiers.regions.spec import Box, resolve
from classifiers.storage.study_state import Drawing
from classifiers.study.drawing import RegionLayout
from classifiers.utils.errors import InputError
from reml_gui.state.drawing_history import DrawingHistory, Gesture
from reml_gui.state.problems import Problems
from reml_gui.workers.found_regions import FoundRegions


class Regions(QObject):
    """These are the regions of the open images: at first, the classifier's default ones.

    A region is either drawn, or found by a "finder" such as "face". Each file or folder has its
    own regions and undo history, which come back when it is opened again.

    A drag is only shown until it ends (`settle=False`). Neither the study nor the history sees
    it before, so abandoning it loses nothing, not even what could be redone.
    """

    changed = Signal()

    def __init__(
        self, problems: Problems, drawings: dict[str, Drawing | None] | None = None
    ) -> None:
        """Start with no data. Settled edits go into `drawings`, the study's, by the data's path."""
        super().__init__()
        self._problems = problems
        self._study_drawings = {} if drawings is None else drawings
        self._histories: dict[str, DrawingHistory] = {}
        self._path = ""
        self._default_specs: tuple[str, ...] = ()
        self.shape: tuple[int, ...] | None = None  # Of the images; None unless some are open.
        self.drawing: Drawing | None = None  # As it is shown; None for the default regions.
        self.found: FoundRegions | None = None
        self.sample: int | None = None  # The data's row in the editor; None for the mean image.
        self.selected: int | None = None  # An index into `boxes`.

    @property
    def is_default(self) -> bool:
        """Return whether the user has left the classifier's default regions as they are."""
        return self.drawing is None

    @property
    def layout(self) -> RegionLayout:
        """Return the regions as they are shown, with a drag that is under way."""
        return RegionLayout(self.drawing, self.shape, self._default_specs)

    @property
    def drawn(self) -> tuple[Box, ...]:
        """Return the boxes that lie at the same place in every image."""
        return self.layout.drawn

    @property
    def finders(self) -> tuple[str, ...]:
        """Return the specs of the regions that the program places."""
        return self.layout.finder_specs

    @property
    def specs(self) -> tuple[str, ...]:
        """Return the specs of all regions, as a job takes them."""
        return self.layout.specs

    @property
    def annotations(self) -> BoxAnnotations:
        """Return the boxes that the user gave for single images."""
        return self.layout.annotations

    @property
    def crops(self) -> tuple[Crop, ...]:
        """Return the regions that were found, except those whose finder has been removed since."""
        if self.found is None or self.drawing is None:
            return ()
        return tuple(crop for crop in self.found.crops if crop.kind in self.drawing.finders)

    @property
    def boxes(self) -> tuple[Box, ...]:
        """Return the boxes of the image in the editor."""
        return self.boxes_of(self.sample)

    @property
    def current(self) -> Box | None:
        """Return the selected region's box, or None if there is no region."""
        return None if self.selected is None else self.boxes[self.selected]

    @property
    def current_crop(self) -> Crop | None:
        """Return the selected region if it was found, or None if it was drawn."""
        n_drawn = len(self.drawn)
        if self.selected is None or self.selected < n_drawn:
            return None
        return self.crops[self.selected - n_drawn]

    def boxes_of(self, row: int | None) -> tuple[Box, ...]:
        """Return a sample's drawn boxes, then its found ones. None stands for the mean image."""
        if self.found is None:
            return self.drawn
        found_boxes = [self.found.box(crop, row, self.annotations) for crop in self.crops]
        return (*self.drawn, *found_boxes)

    def estimated_indices(self, row: int | None) -> set[int]:
        """Return the indices of those of a sample's boxes that were estimated, not detected."""
        if self.found is None:
            return set()
        return {
            index
            for index, crop in enumerate(self.crops, start=len(self.drawn))
            if self.found.is_estimated(crop, row, self.annotations)
        }

    def follow(
        self, path: str, shape: tuple[int, ...] | None, default_specs: tuple[str, ...]
    ) -> None:
        """Switch to the open data, its image size and the classifier's default regions."""
        if (path, shape, default_specs) == (self._path, self.shape, self._default_specs):
            return
        self._path = path
        self.shape = shape
        self._default_specs = default_specs
        self.show_settled()

    def show(self, found_regions: FoundRegions | None, sample: int | None) -> None:
        """Show these found regions, as they lie in one sample or, for None, in the mean image."""
        self.found = found_regions
        self.sample = sample
        self._select_nearest(self.selected)
        self.changed.emit()

    def select(self, index: int | None) -> None:
        """Select one of `boxes`, and clear the message about an earlier edit."""
        self._select_nearest(index)
        self._problems.clear("region")
        self.changed.emit()

    def add(self, box: Box, *, settle: bool = True) -> None:
        """Add a region and select it. The first that the user adds replaces the default."""
        kept = self.layout.drawn_by_user
        self._edit(self.layout.with_boxes([*kept, box]), selected=len(kept), settle=settle)

    def add_centre(self) -> None:
        """Add the centre region, or select it if the user has added it already."""
        assert self.shape
        (centre,) = resolve("centre", self.shape)
        if not self.is_default and centre in self.drawn:
            self.select(self.drawn.index(centre))
        else:
            self.add(centre)

    def add_next(self) -> None:
        """Add a small region at the top left, for those who do not drag.

        Each lies a pixel beside the last, so that it does not hide that one.
        """
        assert self.shape
        (small_box,) = resolve("centre:25%x25%", self.shape)
        n_drawn = len(self.drawn)
        offset = n_drawn - 1
        box = replace(small_box, x=0, y=0).moved(offset, offset, self.shape)
        self._edit(self.layout.with_boxes([*self.drawn, box]), selected=n_drawn)

    def add_finder(self, kind: str, annotations: BoxAnnotations | None = None) -> None:
        """Have the program place a kind of region, using any boxes given for single images."""
        drawing = self.layout.with_finder(kind, annotations or {})
        self._edit(drawing, selected=len(drawing.boxes))

    def change(self, box: Box, *, settle: bool = True, gesture: Gesture | None = None) -> None:
        """Replace the selected region with `box`, or report why that cannot be done.

        Changes in a row with the same `gesture` are one step of the undo history.
        """
        try:
            self._check_change(box)
        except InputError as error:
            self.changed.emit()  # The number fields go back to the region as it is.
            self._problems.report("region", error)
            return
        drawing, selected = self._with_selected_box(box)
        self._edit(drawing, selected=selected, settle=settle, gesture=gesture)

    def delete(self) -> None:
        """Remove the selected region. If it was found, all regions of its finder go with it."""
        index = self.selected or 0
        drawn = self.drawn
        if self.drawing and self.drawing.finders and index >= len(drawn):
            # A finder has no region to select while it searches, or if it has failed.
            last_kind = list(self.drawing.finders)[-1]
            kind = self.current_crop.kind if self.current_crop else last_kind
            names = {crop.name for crop in self.crops if crop.kind == kind}
            self._edit(self.layout.without_finder(kind, names), selected=index)
        elif drawn:
            kept = drawn[:index] + drawn[index + 1 :]
            self._edit(self.layout.with_boxes(kept), selected=index)

    def adopt(self, path: str, drawing: Drawing | None) -> None:
        """Give the data at `path` a restored drawing, as a step that can be undone."""
        self._history_of(path).record(drawing)
        self._study_drawings[path] = drawing
        self.show_settled()

    def settle(self, gesture: Gesture | None = None) -> None:
        """Pass what is shown on to the study and the undo history, if it has changed."""
        history = self._history_of(self._path)
        if self.drawing != history.drawing:
            history.record(self.drawing, gesture)
            self._study_drawings[self._path] = self.drawing
            self.changed.emit()

    def show_settled(self) -> None:
        """Show the drawing that the undo history is at. This abandons a drag that is under way."""
        self.drawing = self._history_of(self._path).drawing
        self.select(self.selected)

    def can_step(self, n_steps: int) -> bool:
        """Return whether there is something to undo (−1) or to redo (1)."""
        history = self._history_of(self._path)
        return 0 <= history.index() + n_steps <= history.count()

    def step(self, n_steps: int) -> None:
        """Undo (−1) or redo (1), if that is possible."""
        if not self.can_step(n_steps):
            return
        history = self._history_of(self._path)
        history.setIndex(history.index() + n_steps)
        self._study_drawings[self._path] = history.drawing
        self.show_settled()

    def _history_of(self, path: str) -> DrawingHistory:
        if path not in self._histories:
            self._histories[path] = DrawingHistory(self)
        return self._histories[path]

    def _check_change(self, box: Box) -> None:
        """Raise InputError if the selected region cannot become `box`."""
        assert self.shape and self.current
        resolve(box.spec, self.shape)  # It refuses a box that leaves the image.
        crop = self.current_crop
        is_moved = box.place != self.current.place
        if crop and crop.moves and is_moved and self.sample is None:
            raise InputError(
                "This region lies somewhere else in each image. "
                "Click an image in the gallery, and correct the region there."
            )

    def _with_selected_box(self, box: Box) -> tuple[Drawing, int]:
        """Return the drawing with `box` for the selected region, and that region's new index."""
        assert self.selected is not None and self.current
        crop = self.current_crop
        if crop is None:
            boxes = list(self.drawn)
            boxes[self.selected] = box
            return self.layout.with_boxes(boxes), self.selected
        assert self.found
        if box.place == self.current.place:
            return self.layout.with_finder_weight(crop.kind, box.weight), self.selected
        if crop.moves and self.sample is not None:
            sample_name = self.found.name(self.sample)
            return self.layout.with_correction(crop.name, sample_name, box), self.selected
        # Editing one proposed rectangle turns all of them into drawn ones.
        other_proposals = [other.box for other in self.crops if not other.moves and other != crop]
        boxes = [box, *other_proposals]
        drawing = self.layout.with_edited_proposals(boxes, self.found.split, self.found.source)
        return drawing, len(self.drawn)

    def _edit(
        self,
        drawing: Drawing,
        *,
        selected: int,
        settle: bool = True,
        gesture: Gesture | None = None,
    ) -> None:
        """Show an edited drawing and, unless a drag is under way, settle it."""
        self.drawing = drawing
        self.select(selected)
        if settle:
            self.settle(gesture)

    def _select_nearest(self, index: int | None) -> None:
        """Select that box, or the last if there are fewer, or the first for None."""
        n_boxes = len(self.boxes)
        self.selected = min(index or 0, n_boxes - 1) if n_boxes else None
