"""Append the pixels of each region to a picture's row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from classifiers.data.rows import Index, Rows, View, sample_index
from classifiers.data.validation import as_rows
from classifiers.errors import InputError
from classifiers.regions.auto import best_boxes, heat_map
from classifiers.regions.controls import displaced, overlap
from classifiers.regions.placing import Cut, Placement, moving_cuts, place
from classifiers.regions.spec import Box, parse, resolve
from classifiers.regions.supplied import Supplied

_HEAT_VALUES = 2**25


class RegionEnhancer(TransformerMixin, BaseEstimator):
    """Turn x into [x, regions of x]. Without an `image_shape`, rows pass unchanged.

    `regions` is a spec such as "centre", "saliency" or "rect:7,7,14,14@2", or several; "auto"
    needs `y`. `boxes` are given for single pictures. With a `control` seed, every region is moved
    off its place. Fitted: `cuts_`, one for each view added, and `heat_`.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("cuts_", "heat_", "from_originals_")

    def __init__(
        self,
        regions: str | Sequence[str] | None = "centre",
        image_shape: tuple[int, ...] | None = None,
        *,
        boxes: Supplied | None = None,
        control: int | None = None,
    ) -> None:
        self.regions = regions
        self.image_shape = image_shape
        self.boxes = boxes
        self.control = control

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def boxes_(self) -> tuple[Box, ...]:
        """Those that lie at the same place in every picture."""
        return tuple(cut.box for cut in self.cuts_ if not cut.moves)

    def planned(self, rows: Rows) -> Rows:
        """Rows as wide as `transform` will give, about, to estimate memory by before a fit."""
        picture = rows.layout[0]
        regions = parse(self.regions, picture.shape) if picture.is_picture else ()
        for region in regions:
            box = region.box or resolve("centre", picture.shape)[0]
            rate = region.rate or 1 + (region.kind in ("auto", "saliency"))
            rows = replace(rows, layout=(*rows.layout, _view("", replace(box, rate=rate), picture)))
        return rows

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = as_rows(self, X, reset=True)
        picture, cuts = rows.layout[0], list[Cut]()
        self.heat_: np.ndarray | None = None
        for region in parse(self.regions, picture.shape) if picture.is_picture else ():
            if region.kind == "rect" and region.box:
                cuts.append(Cut(region.box.spec, "rect", region.box))
            elif region.kind == "auto":
                if y is None:
                    raise InputError("The region 'auto' is chosen by the labels. Give y.", "region")
                most = max(2000, _HEAT_VALUES // rows.width)
                index = sample_index(len(rows), most, np.random.default_rng(0))
                self.heat_ = heat_map(rows.subset(index), column_or_1d(y)[index])
                cuts += [Cut(box.spec, "auto", box) for box in best_boxes(self.heat_, region.rate)]
            else:
                cuts += moving_cuts(region, rows, self.boxes or {})
        self.cuts_ = tuple(cuts)
        sharp = rows.provenance and rows.provenance.sharper
        self.from_originals_ = bool(sharp and any(cut.box.rate > 1 for cut in cuts))
        return self

    def locate(self, X: Any) -> Placement:
        """Where each picture's regions lie, and how each was placed."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        boxes, how = place(self.cuts_, rows, self.boxes or {})
        if self.control is not None and self.cuts_:
            boxes = displaced(boxes, rows.layout[0].shape, self.control)
        return Placement(boxes, how)

    def control_overlap(self, rows: Rows) -> float:
        """The share of the control regions' pixels that lie in the real ones."""
        real, moved = place(self.cuts_, rows, self.boxes or {}).boxes, self.locate(rows).boxes
        return min(float(overlap(moved, real).sum() / moved[..., 2:].prod(2).sum()), 1.0)

    def transform(self, X: Any) -> Any:
        """An array for an array, and lazy `Rows`, with a view for each region, for `Rows`."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        if self.cuts_:
            rows = self.cut(rows, self.locate(rows).boxes, self.from_originals_)
        return rows if isinstance(X, Rows) else rows.take(slice(None))

    def cut(self, rows: Rows, boxes: np.ndarray, from_originals: bool) -> Rows:
        """With these boxes. Without originals, pixels are repeated to reach a region's rate."""
        picture, known, sharper = rows.layout[0], rows.provenance, {}
        if from_originals:
            if known is None:
                raise InputError(
                    "This model cuts its regions from full-size originals, which bare rows lack. "
                    "Give it the picture files.",
                    "region",
                )
            rates = {cut.box.rate for cut in self.cuts_} - {1}
            sharper = {rate: known.sharper(rate) for rate in rates if known.sharper}
        views = tuple(_view(cut.name, cut.box, picture) for cut in self.cuts_)
        still = (boxes == boxes[:1]).all((0, 2))

        def take(part: Index) -> np.ndarray:
            parts = [block := rows.take(part)]
            for number, (cut, view) in enumerate(zip(self.cuts_, views, strict=True)):
                scale = cut.box.rate if cut.box.rate in sharper else 1
                source = sharper[scale][known.index[part]] if scale > 1 and known else block
                height, width = picture.shape[0] * scale, picture.shape[1] * scale
                own = boxes[slice(1) if still[number] else part, number] * scale
                pictures = source.reshape(len(block), height, width, -1)
                parts.append(_crop(pictures, own, view.shape).astype(block.dtype, copy=False))
            return np.concatenate(parts, 1)

        return replace(rows, layout=rows.layout + views, take=take) if views else rows


def _view(name: str, box: Box, picture: View) -> View:
    return View(name, (box.height * box.rate, box.width * box.rate, *picture.shape[2:]))


def _crop(pictures: np.ndarray, boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The nearest pixels, as rows. There is a box for each picture, or one for all."""
    down, across = (
        boxes[:, axis, None] + (2 * np.arange(count) + 1) * boxes[:, axis + 2, None] // (2 * count)
        for axis, count in ((1, shape[0]), (0, shape[1]))
    )
    count, height, width, channels = pictures.shape
    pixels = (down[:, :, None] * width + across[:, None]).reshape(len(boxes), -1)
    if len(boxes) == 1:
        return pictures.reshape(count, -1, channels).take(pixels[0], 1).reshape(count, -1)
    pixels += np.arange(count)[:, None] * (height * width)
    return pictures.reshape(-1, channels).take(pixels, 0).reshape(count, -1)
