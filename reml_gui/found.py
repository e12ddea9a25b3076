"""The regions that the program placed on the training samples. No Qt here: a worker makes it."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.evaluation.splits import Split
from classifiers.regions.notes import placement_notes
from classifiers.regions.placing import Cut, How, Placement, in_pixels
from classifiers.regions.spec import Box
from classifiers.regions.supplied import Supplied


@dataclass(frozen=True, eq=False)
class Found:
    """As found, without the boxes that the user supplied: those are laid over it."""

    split: Split
    shape: tuple[int, ...]
    cuts: tuple[Cut, ...]
    rows: np.ndarray  # In the data, sorted.
    names: list[str]
    placement: Placement
    heat: np.ndarray | None

    def name(self, row: int) -> str:
        return self.names[self._place(row)]

    def box(self, cut: Cut, row: int | None, supplied: Supplied) -> Box:
        """With no `row`, where it usually lies."""
        boxes = self.placement.boxes[:, self.cuts.index(cut)]
        if row is None:
            values = np.median(boxes[:1000], 0).astype(int)
        elif given := supplied.get(cut.name, {}).get(self.name(row)):
            values = in_pixels(np.array(given), self.shape)
        else:
            values = boxes[self._place(row)]
        return replace(
            cut.box, **dict(zip(("x", "y", "width", "height"), values.tolist(), strict=True))
        )

    def is_guessed(self, cut: Cut, row: int | None, supplied: Supplied) -> bool:
        if row is None or self.name(row) in supplied.get(cut.name, ()):
            return False
        return self.placement.how[self._place(row), self.cuts.index(cut)] == How.GUESSED

    def how(self, supplied: Supplied) -> np.ndarray:
        how = self.placement.how.copy()
        for number, cut in enumerate(self.cuts):
            if own := supplied.get(cut.name):
                how[[name in own for name in self.names], number] = How.SUPPLIED
        return how

    def missed_rows(self, supplied: Supplied) -> np.ndarray:
        return self.rows[(self.how(supplied) == How.GUESSED).any(1)]

    def notes(self, supplied: Supplied) -> list[str]:
        return placement_notes(self.cuts, self.how(supplied), "training")

    def _place(self, row: int) -> int:
        return min(int(self.rows.searchsorted(row)), len(self.rows) - 1)
