"""The regions that the program placed on the training samples. No Qt here: a worker makes it."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.notices import placement_notes
from classifiers.regions.placement import BoxSource, Crop, Placement, in_pixels
from classifiers.regions.spec import Box

_MOST_FOR_MEDIAN = 1000  # Images.


@dataclass(frozen=True, eq=False)
class FoundRegions:
    """These are the regions as found. The boxes that the user supplied are laid over them."""

    source: DataSource
    split: Split
    shape: tuple[int, ...]
    crops: tuple[Crop, ...]
    rows: np.ndarray  # In the data, sorted.
    names: list[str]
    placement: Placement
    heat: np.ndarray | None

    def name(self, row: int) -> str:
        """Return the name by which a row's sample has its boxes."""
        return self.names[self._place(row)]

    def box(self, crop: Crop, row: int | None, annotations: BoxAnnotations) -> Box:
        """Return a region's box in one image or, with no `row`, where it usually lies."""
        boxes = self.placement.boxes[:, self.crops.index(crop)]
        if row is None:
            values = np.median(boxes[:_MOST_FOR_MEDIAN], 0).astype(int)
        elif given := annotations.get(crop.name, {}).get(self.name(row)):
            values = in_pixels(np.array(given), self.shape)
        else:
            values = boxes[self._place(row)]
        x, y, width, height = values.tolist()
        return replace(crop.box, x=x, y=y, width=width, height=height)

    def is_estimated(self, crop: Crop, row: int | None, annotations: BoxAnnotations) -> bool:
        """Return whether no detector saw the region in this image, and no box was supplied."""
        if row is None or self.name(row) in annotations.get(crop.name, ()):
            return False
        return (
            self.placement.sources[self._place(row), self.crops.index(crop)] == BoxSource.ESTIMATED
        )

    def sources(self, annotations: BoxAnnotations) -> np.ndarray:
        """Return how each image got each of its regions, as images × regions."""
        sources = self.placement.sources.copy()
        for number, crop in enumerate(self.crops):
            if supplied := annotations.get(crop.name):
                sources[[name in supplied for name in self.names], number] = BoxSource.SUPPLIED
        return sources

    def estimated_rows(self, annotations: BoxAnnotations) -> np.ndarray:
        """Return the rows in which some region was not detected."""
        return self.rows[(self.sources(annotations) == BoxSource.ESTIMATED).any(1)]

    def notes(self, annotations: BoxAnnotations) -> list[str]:
        """Return what the user should know of how the regions were placed."""
        return placement_notes(self.crops, self.sources(annotations), "training")

    def _place(self, row: int) -> int:
        """Return the position of one of the data's rows among the training rows."""
        return min(int(self.rows.searchsorted(row)), len(self.rows) - 1)
