"""The regions that the program placed on the training samples. No Qt here: a worker makes it."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.evaluation.splits import Split
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.notices import placement_notes
from classifiers.regions.placement import Crop, How, Placement, in_pixels
from classifiers.regions.spec import Box


@dataclass(frozen=True, eq=False)
class Found:
    """As found, without the boxes that the user supplied: those are laid over it."""

    split: Split
    shape: tuple[int, ...]
    crops: tuple[Crop, ...]
    rows: np.ndarray  # In the data, sorted.
    names: list[str]
    placement: Placement
    heat: np.ndarray | None

    def name(self, row: int) -> str:
        return self.names[self._place(row)]

    def box(self, crop: Crop, row: int | None, annotations: BoxAnnotations) -> Box:
        """With no `row`, where it usually lies."""
        boxes = self.placement.boxes[:, self.crops.index(crop)]
        if row is None:
            values = np.median(boxes[:1000], 0).astype(int)
        elif given := annotations.get(crop.name, {}).get(self.name(row)):
            values = in_pixels(np.array(given), self.shape)
        else:
            values = boxes[self._place(row)]
        return replace(
            crop.box, **dict(zip(("x", "y", "width", "height"), values.tolist(), strict=True))
        )

    def is_guessed(self, crop: Crop, row: int | None, annotations: BoxAnnotations) -> bool:
        if row is None or self.name(row) in annotations.get(crop.name, ()):
            return False
        return self.placement.how[self._place(row), self.crops.index(crop)] == How.GUESSED

    def how(self, annotations: BoxAnnotations) -> np.ndarray:
        how = self.placement.how.copy()
        for number, crop in enumerate(self.crops):
            if own := annotations.get(crop.name):
                how[[name in own for name in self.names], number] = How.SUPPLIED
        return how

    def missed_rows(self, annotations: BoxAnnotations) -> np.ndarray:
        return self.rows[(self.how(annotations) == How.GUESSED).any(1)]

    def notes(self, annotations: BoxAnnotations) -> list[str]:
        return placement_notes(self.crops, self.how(annotations), "training")

    def _place(self, row: int) -> int:
        return min(int(self.rows.searchsorted(row)), len(self.rows) - 1)
