"""Append the pixels of each region to an image's row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted, column_or_1d

from classifiers.data.rows import Index, Rows, View, sample_index
from classifiers.data.validation import as_rows
from classifiers.preprocessing.base import Step
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.auto import best_boxes, heat_map
from classifiers.regions.controls import displaced, overlap
from classifiers.regions.placement import Crop, Placement, moving_crops, place
from classifiers.regions.spec import Box, parse, resolve
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_HEAT_VALUES = 2**25
_MOVING_KINDS = {
    "face": "face detection",
    "saliency": "the saliency window",
    "boxes": "a box for each image",
}


class RegionEnhancer(Step):
    """Turn x into [x, regions of x]. Without an `image_shape`, rows pass unchanged.

    `regions` is a spec such as "centre", "saliency" or "rect:7,7,14,14@2", or several; "auto"
    needs `y`. `boxes` are given for single images. With a `control` seed, every region is moved
    off its place. Fitted: `cuts_`, one for each view added, and `heat_`.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("crops_", "heat_", "from_originals_")

    def __init__(
        self,
        regions: str | Sequence[str] | None = "centre",
        image_shape: tuple[int, ...] | None = None,
        *,
        boxes: BoxAnnotations | None = None,
        control: int | None = None,
    ) -> None:
        self.regions = regions
        self.image_shape = image_shape
        self.boxes = boxes
        self.control = control

    @property
    def boxes_(self) -> tuple[Box, ...]:
        """Those that lie at the same place in every image."""
        return tuple(crop.box for crop in self.crops_ if not crop.moves)

    def planned(self, rows: Rows) -> Rows:
        """Rows as wide as `transform` will give, about, to estimate memory by before a fit."""
        image = rows.layout[0]
        regions = parse(self.regions, image.shape) if image.is_image else ()
        for region in regions:
            box = region.box or resolve("centre", image.shape)[0]
            weight = region.weight or 1 + (region.kind in ("auto", "saliency"))
            rows = replace(
                rows, layout=(*rows.layout, _view("", replace(box, weight=weight), image))
            )
        return rows

    def _fit(self, rows: Rows, y: Any) -> None:
        image, crops = rows.layout[0], list[Crop]()
        self.heat_: np.ndarray | None = None
        for region in parse(self.regions, image.shape) if image.is_image else ():
            if region.kind == "rect" and region.box:
                crops.append(Crop(region.box.spec, "rect", region.box))
            elif region.kind == "auto":
                if y is None:
                    raise InputError("The region 'auto' is chosen by the labels. Give y.", "region")
                most = max(2000, _HEAT_VALUES // rows.width)
                index = sample_index(len(rows), most, np.random.default_rng(0))
                self.heat_ = heat_map(rows.subset(index), column_or_1d(y)[index])
                crops += [
                    Crop(box.spec, "auto", box) for box in best_boxes(self.heat_, region.weight)
                ]
            else:
                crops += moving_crops(region, rows, self.boxes or {})
        self.crops_ = tuple(crops)
        sharp = rows.provenance and rows.provenance.read_original
        self.from_originals_ = bool(sharp and any(crop.box.weight > 1 for crop in crops))

    def locate(self, X: Any) -> Placement:
        """Where each image's regions lie, and how each was placed."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        boxes, how = place(self.crops_, rows, self.boxes or {})
        if self.control is not None and self.crops_:
            boxes = displaced(boxes, rows.layout[0].shape, self.control)
        return Placement(boxes, how)

    def control_overlap(self, rows: Rows) -> float:
        """The share of the control regions' pixels that lie in the real ones."""
        real, moved = place(self.crops_, rows, self.boxes or {}).boxes, self.locate(rows).boxes
        return min(float(overlap(moved, real).sum() / moved[..., 2:].prod(2).sum()), 1.0)

    def _transform(self, rows: Rows) -> Rows:
        if not self.crops_:
            return rows
        return self.crop(rows, self.locate(rows).boxes, self.from_originals_)

    def output_names(self, input_names: Sequence[str]) -> tuple[str, ...]:
        """Return the names of the input columns. The pixels that it appends have none."""
        return tuple(input_names)

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX. Raise InputError unless the regions are fixed."""
        obstacles = [_MOVING_KINDS[crop.kind] for crop in self.crops_ if crop.moves]
        if self.from_originals_:
            obstacles.append("cutting regions from full-size originals")
        if obstacles:
            raise InputError(
                f"ONNX cannot hold this model's step: {obstacles[0]}. Train it with fixed regions, "
                "at weight 1 if the images were reduced, or apply it with 'reml predict'.",
                "results",
            )
        if not self.crops_ or image_shape is None:
            return x
        # An image whose pixels hold their own column numbers shows where each output comes from.
        numbered = Rows.of(np.arange(np.prod(image_shape))[None], image_shape)
        return x.columns(self.transform(numbered).take(slice(1))[0])

    def crop(self, rows: Rows, boxes: np.ndarray, from_originals: bool) -> Rows:
        """With these boxes. Without originals, pixels are repeated to reach a region's rate."""
        image, known, read_original = rows.layout[0], rows.provenance, {}
        if from_originals:
            if known is None:
                raise InputError(
                    "This model cuts its regions from full-size originals, which bare rows lack. "
                    "Give it the image files.",
                    "region",
                )
            weights = {crop.box.weight for crop in self.crops_} - {1}
            read_original = {
                weight: known.read_original(weight) for weight in weights if known.read_original
            }
        views = tuple(_view(crop.name, crop.box, image) for crop in self.crops_)
        still = (boxes == boxes[:1]).all((0, 2))

        def take(part: Index) -> np.ndarray:
            parts = [block := rows.take(part)]
            for number, (crop, view) in enumerate(zip(self.crops_, views, strict=True)):
                scale = crop.box.weight if crop.box.weight in read_original else 1
                source = read_original[scale][known.index[part]] if scale > 1 and known else block
                height, width = image.shape[0] * scale, image.shape[1] * scale
                own = boxes[slice(1) if still[number] else part, number] * scale
                images = source.reshape(len(block), height, width, -1)
                parts.append(_crop(images, own, view.shape).astype(block.dtype, copy=False))
            return np.concatenate(parts, 1)

        return replace(rows, layout=rows.layout + views, take=take) if views else rows


def _view(name: str, box: Box, image: View) -> View:
    return View(name, (box.height * box.weight, box.width * box.weight, *image.shape[2:]))


def _crop(images: np.ndarray, boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The nearest pixels, as rows. There is a box for each image, or one for all."""
    down, across = (
        boxes[:, axis, None] + (2 * np.arange(count) + 1) * boxes[:, axis + 2, None] // (2 * count)
        for axis, count in ((1, shape[0]), (0, shape[1]))
    )
    count, height, width, channels = images.shape
    pixels = (down[:, :, None] * width + across[:, None]).reshape(len(boxes), -1)
    if len(boxes) == 1:
        return images.reshape(count, -1, channels).take(pixels[0], 1).reshape(count, -1)
    pixels += np.arange(count)[:, None] * (height * width)
    return images.reshape(-1, channels).take(pixels, 0).reshape(count, -1)
