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
from classifiers.regions.spec import Box, Region, parse, resolve
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_HEAT_VALUES = 2**25  # The heat map is made from about this many pixels,
_FEWEST_HEAT_IMAGES = 2000  # or from this many images if that is more.
_MOVING_KINDS = {
    "face": "face detection",
    "saliency": "the saliency window",
    "boxes": "a box for each image",
}


class RegionEnhancer(Step):
    """This step appends the pixels of each region to an image's row: x becomes [x, regions of x].

    Parameters
    ----------
    regions : str or sequence of str, default="centre"
        Region specs, such as "centre", "saliency" or "rect:7,7,14,14@2". The region "auto" needs
        the labels `y` in `fit`.
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, C). Without it, rows pass unchanged.
    boxes : dict, optional
        Boxes for single images, as `read_boxes` gives them.
    control : int, optional
        A seed by which every region is moved off its place, for the region test.
    cuts_originals : bool, default=True
        Whether a region of weight 2 or more is cut from the full-size image file, if there is one.

    Attributes
    ----------
    crops_ : tuple of Crop
        What is appended, in order, with every size and weight settled.
    heat_ : ndarray of shape (H, W), or None
        How well each pixel separates the classes, if the region "auto" was asked for.
    from_originals_ : bool
        Whether regions are cut from the full-size image files, and not from the reduced images.

    Examples
    --------
    >>> from classifiers import RegionEnhancer, load
    >>> data = load("example:digits")
    >>> RegionEnhancer("rect:2,2,4,4", data.image_shape).fit_transform(data.X).shape
    (1797, 80)
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("crops_", "heat_", "from_originals_")

    def __init__(
        self,
        regions: str | Sequence[str] | None = "centre",
        image_shape: tuple[int, ...] | None = None,
        *,
        boxes: BoxAnnotations | None = None,
        control: int | None = None,
        cuts_originals: bool = True,
    ) -> None:
        self.regions = regions
        self.image_shape = image_shape
        self.boxes = boxes
        self.control = control
        self.cuts_originals = cuts_originals

    @property
    def boxes_(self) -> tuple[Box, ...]:
        """Return the boxes that lie at the same place in every image."""
        return tuple(crop.box for crop in self.crops_ if not crop.moves)

    def planned(self, rows: Rows) -> Rows:
        """Return rows about as wide as `transform` will give, to estimate costs before a fit."""
        image = rows.layout[0]
        views = []
        boxes = []
        for region in self._parsed_regions(rows):
            box = region.box or resolve("centre", image.shape)[0]
            usual_weight = 2 if region.kind in ("auto", "saliency") else 1
            box = replace(box, weight=region.weight or usual_weight)
            views.append(_view("", box, image))
            boxes.append((*box.place, box.weight))
        regions = np.broadcast_to(boxes, (len(rows), len(boxes), 5)) if boxes else None
        return replace(rows, layout=(*rows.layout, *views), regions=regions)

    def _parsed_regions(self, rows: Rows) -> list[Region]:
        """Return its regions, read for the rows' images. A table has none."""
        image = rows.layout[0]
        return parse(self.regions, image.shape) if image.is_image else []

    def _fit(self, rows: Rows, y: Any) -> None:
        """Settle each region's size and weight, and the place of those that do not move."""
        self.heat_: np.ndarray | None = None
        crops = []
        for region in self._parsed_regions(rows):
            if region.kind == "rect" and region.box:
                crops.append(Crop(region.box.spec, "rect", region.box))
            elif region.kind == "auto":
                self.heat_ = _sampled_heat_map(rows, y)
                boxes = best_boxes(self.heat_, region.weight)
                crops += [Crop(box.spec, "auto", box) for box in boxes]
            else:
                crops += moving_crops(region, rows, self.boxes or {})
        self.crops_ = tuple(crops)
        has_originals = rows.provenance is not None and rows.provenance.read_original is not None
        has_weighted_crop = any(crop.box.weight > 1 for crop in crops)
        self.from_originals_ = self.cuts_originals and has_originals and has_weighted_crop

    def locate(self, X: Any) -> Placement:
        """Return where each image's regions lie, and where each box came from."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        boxes, sources = place(self.crops_, rows, self.boxes or {})
        if self.control is not None and self.crops_:
            boxes = displaced(boxes, rows.layout[0].shape, self.control)
        return Placement(boxes, sources)

    def control_overlap(self, rows: Rows) -> float:
        """Return the share of the control regions' pixels that lie in the real ones."""
        real = place(self.crops_, rows, self.boxes or {}).boxes
        controls = self.locate(rows).boxes
        control_area = controls[..., 2:].prod(2).sum()
        return min(float(overlap(controls, real).sum() / control_area), 1.0)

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
        remedy = "with fixed regions"
        if self.from_originals_:
            obstacles.append("cutting regions from full-size originals")
            remedy += " of weight 1"
        if obstacles:
            raise InputError(
                f"ONNX cannot hold this model's step: {obstacles[0]}. Train it {remedy}, "
                "or apply it with 'reml predict'.",
                "results",
            )
        if not self.crops_ or image_shape is None:
            return x
        # An image whose pixels hold their own column numbers shows where each output comes from.
        numbered = Rows.of(np.arange(np.prod(image_shape))[None], image_shape)
        return x.columns(self.transform(numbered).take(slice(1))[0])

    def crop(self, rows: Rows, boxes: np.ndarray, from_originals: bool) -> Rows:
        """Return lazy rows with the pixels in `boxes`, (n_images, n_crops, 4), appended.

        A crop of weight w is w times as large as its box. It is cut from the originals if
        `from_originals` is set and they are at hand, and otherwise its pixels are repeated.
        """
        image = rows.layout[0]
        originals = self._originals(rows) if from_originals else {}
        views = tuple(_view(crop.name, crop.box, image) for crop in self.crops_)
        is_fixed = (boxes == boxes[:1]).all((0, 2))

        def take(indices: Index) -> np.ndarray:
            block = rows.take(indices)
            pieces = [block]
            for number, (crop, view) in enumerate(zip(self.crops_, views, strict=True)):
                scale = crop.box.weight if crop.box.weight in originals else 1
                source = originals[scale].take(indices) if scale > 1 else block
                images = source.reshape(
                    len(block), image.shape[0] * scale, image.shape[1] * scale, -1
                )
                block_boxes = boxes[:1, number] if is_fixed[number] else boxes[indices, number]
                pixels = _cut_out(images, block_boxes * scale, view.shape)
                pieces.append(pixels.astype(block.dtype, copy=False))
            return np.concatenate(pieces, 1)

        if not views:
            return rows
        weights = np.broadcast_to([crop.box.weight for crop in self.crops_], boxes.shape[:2])
        regions = np.dstack([boxes, weights])
        return replace(rows, layout=rows.layout + views, take=take, regions=regions)

    def _originals(self, rows: Rows) -> dict[int, Rows]:
        """Return the rows' images, read from their files w times as large, for each weight w."""
        provenance = rows.provenance
        if provenance is None:
            raise InputError(
                "This model cuts its regions from full-size originals, which bare rows lack. "
                "Give it the image files.",
                "region",
            )
        if provenance.read_original is None:
            return {}
        weights = {crop.box.weight for crop in self.crops_} - {1}
        return {
            weight: Rows.of(provenance.read_original(weight)).subset(provenance.index)
            for weight in weights
        }


def _sampled_heat_map(rows: Rows, y: Any) -> np.ndarray:
    """Return the heat map of a sample of the training rows."""
    if y is None:
        raise InputError("The region 'auto' is chosen by the labels. Give y.", "region")
    n_images = max(_FEWEST_HEAT_IMAGES, _HEAT_VALUES // rows.width)
    indices = sample_index(len(rows), n_images, np.random.default_rng(0))
    return heat_map(rows.subset(indices), column_or_1d(y)[indices])


def _view(name: str, box: Box, image: View) -> View:
    """Return the name and shape of the columns that a box adds to a row."""
    return View(name, (box.height * box.weight, box.width * box.weight, *image.shape[2:]))


def _cut_out(images: np.ndarray, boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return each image's box as a row, resized to `shape` by taking the nearest pixels.

    `images` is (n_images, H, W, C). `boxes` has a row for each image, or one row for all.
    """
    n_images, height, width, n_channels = images.shape
    down = _nearest_pixels(boxes[:, 1], boxes[:, 3], shape[0])
    across = _nearest_pixels(boxes[:, 0], boxes[:, 2], shape[1])
    pixels = (down[:, :, None] * width + across[:, None]).reshape(len(boxes), -1)
    if len(boxes) == 1:
        return images.reshape(n_images, -1, n_channels).take(pixels[0], 1).reshape(n_images, -1)
    pixels += np.arange(n_images)[:, None] * (height * width)
    return images.reshape(-1, n_channels).take(pixels, 0).reshape(n_images, -1)


def _nearest_pixels(starts: np.ndarray, lengths: np.ndarray, n_wanted: int) -> np.ndarray:
    """Return, for each run of pixels, those under the middles of `n_wanted` equal steps."""
    half_steps = 2 * np.arange(n_wanted) + 1
    return starts[:, None] + half_steps * lengths[:, None] // (2 * n_wanted)
