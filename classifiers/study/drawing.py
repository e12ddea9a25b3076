"""What a drawing means on the open images, and what each edit makes of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.regions.annotations import OWN_BOX, BoxAnnotations
from classifiers.regions.spec import Box, resolve
from classifiers.storage.study_state import Drawing

# For rectangles that were proposed on different training sets. No split is clear of them all.
SEVERAL_SPLITS = DataSource("several splits")


@dataclass(frozen=True)
class RegionLayout:
    """A layout is a drawing on images of one size. Each `with_…` returns the edited drawing.

    Until the user edits them, there is no drawing, and the regions are the classifier's default.
    A "finder" is a kind of region that the program places, such as "face".
    """

    drawing: Drawing | None
    shape: tuple[int, ...] | None  # None unless images are open.
    default_specs: tuple[str, ...]

    @property
    def drawn(self) -> tuple[Box, ...]:
        """Return the boxes that lie at the same place in every image."""
        if self.shape is None:
            return ()
        if self.drawing is None:
            return resolve(self.default_specs, self.shape)
        return tuple(box.rescaled(self.drawing.shape, self.shape) for box in self.drawing.boxes)

    @property
    def finder_specs(self) -> tuple[str, ...]:
        """Return the specs of the regions that the program places."""
        if self.shape is None:
            return ()
        finders = self._finders.items()
        return tuple(f"{kind}@{weight}" if weight else kind for kind, weight in finders)

    @property
    def specs(self) -> tuple[str, ...]:
        """Return the specs of all regions, as a job takes them."""
        return (*(box.spec for box in self.drawn), *self.finder_specs)

    @property
    def annotations(self) -> BoxAnnotations:
        """Return the boxes that the user gave for single images."""
        return self.drawing.annotations if self.drawing else {}

    @property
    def drawn_by_user(self) -> tuple[Box, ...]:
        """Return the boxes that stay when a region is added. The first replaces the default."""
        return () if self.drawing is None else self.drawn

    def with_boxes(self, boxes: Sequence[Box]) -> Drawing:
        """Return the drawing with these drawn boxes in place of its own."""
        return self._edited(boxes=tuple(boxes))

    def with_finder(self, kind: str, annotations: BoxAnnotations) -> Drawing:
        """Return the drawing with this finder, and these further boxes for single images."""
        return self._edited(
            boxes=self.drawn_by_user,
            finders=self._finders | {kind: self._finders.get(kind)},
            annotations=self._merged(annotations),
        )

    def with_finder_weight(self, kind: str, weight: int) -> Drawing:
        """Return the drawing with another weight for one finder's regions."""
        return self._edited(finders=self._finders | {kind: weight})

    def with_correction(self, region: str, sample: str, box: Box) -> Drawing:
        """Return the drawing with a found region put elsewhere in one image."""
        assert self.shape
        height, width = self.shape[:2]
        shares = box.x / width, box.y / height, box.width / width, box.height / height
        return self._edited(annotations=self._merged({region: {sample: shares}}))

    def with_edited_proposals(
        self, boxes: Sequence[Box], proposed_on: Split, source: DataSource
    ) -> Drawing:
        """Return the drawing with the rectangles that "auto" proposed as drawn ones.

        They were found from the labels of that split's training set, so the drawing records it.
        """
        proposed_in = split_options(source)
        earlier = self.drawing
        if (
            earlier
            and earlier.proposed_on is not None
            and (earlier.proposed_on, earlier.proposed_in) != (proposed_on, proposed_in)
        ):
            proposed_in = SEVERAL_SPLITS
        return self._edited(
            boxes=(*self.drawn, *boxes),
            finders=self._finders_without("auto"),
            proposed_on=proposed_on,
            proposed_in=proposed_in,
        )

    def without_finder(self, kind: str, region_names: Collection[str]) -> Drawing:
        """Return the drawing without a finder, and without the boxes given for its regions."""
        removed = {*region_names, OWN_BOX} if kind == "boxes" else region_names
        annotations = {n: boxes for n, boxes in self.annotations.items() if n not in removed}
        return self._edited(finders=self._finders_without(kind), annotations=annotations)

    @property
    def _finders(self) -> dict[str, int | None]:
        return self.drawing.finders if self.drawing else {}

    def _finders_without(self, kind: str) -> dict[str, int | None]:
        return {other: weight for other, weight in self._finders.items() if other != kind}

    def _merged(self, annotations: BoxAnnotations) -> BoxAnnotations:
        merged = dict(self.annotations)
        for region, by_sample in annotations.items():
            merged[region] = merged.get(region, {}) | by_sample
        return merged

    def _edited(self, **changes: Any) -> Drawing:
        """Return the drawing at the open images' size, with these changes."""
        assert self.shape
        drawing = self.drawing or Drawing((), self.shape)
        drawing = replace(drawing, boxes=self.drawn, shape=self.shape)
        drawing = replace(drawing, **changes)
        return drawing if drawing.boxes else replace(drawing, proposed_on=None, proposed_in=None)


def split_options(source: DataSource) -> DataSource:
    """Return the source with no path, but its digest and the options that deal the samples anew."""
    return DataSource(
        "",
        digest=source.digest,
        sheet=source.sheet,
        groups=source.groups,
        targets=source.targets,
        copies=source.copies,
        test=source.test and Path(source.test).name,
    )


def finder_for(annotations: BoxAnnotations) -> str:
    """Return the kind of finder whose regions these imported boxes are for."""
    if OWN_BOX in annotations:
        return "boxes"
    return "saliency" if "saliency" in annotations else "face"
