"""Append the pixels of each region to a picture's row."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from classifiers.data.rows import Rows, View
from classifiers.data.validation import as_rows
from classifiers.regions.spec import resolve


class RegionEnhancer(TransformerMixin, BaseEstimator):
    """Turn x into [x, regions of x]. Without an `image_shape`, rows pass unchanged.

    `regions` is a spec such as "centre" or "rect:7,7,14,14@2", or several.
    """

    def __init__(
        self,
        regions: str | Sequence[str] | None = "centre",
        image_shape: tuple[int, ...] | None = None,
    ) -> None:
        self.regions = regions
        self.image_shape = image_shape

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = as_rows(self, X, reset=True)
        picture = rows.layout[0]
        self.boxes_ = resolve(self.regions, picture.shape) if picture.is_picture else ()
        return self

    def transform(self, X: Any) -> Any:
        """An array for an array, and lazy `Rows`, with a view for each region, for `Rows`."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        shape = rows.layout[0].shape
        views = tuple(
            View(box.spec, (box.height * box.rate, box.width * box.rate, *shape[2:]))
            for box in self.boxes_
        )
        if views:
            rows = rows.map(lambda block: self._append(block, shape), rows.layout + views)
        return rows if isinstance(X, Rows) else rows.take(slice(None))

    def _append(self, block: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        pictures = block[:, : np.prod(shape)].reshape(-1, *shape)
        parts = [block]
        for box in self.boxes_:
            crop = pictures[:, box.y : box.y + box.height, box.x : box.x + box.width]
            if box.rate > 1:
                crop = crop.repeat(box.rate, 1).repeat(box.rate, 2)
            parts.append(crop.reshape(len(block), -1))
        return np.concatenate(parts, 1)
