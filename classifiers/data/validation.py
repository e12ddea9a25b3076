"""Check an estimator's X as scikit-learn does, and return it as lazy `Rows`."""

from typing import Any

import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from classifiers.data.memmap import is_mapped
from classifiers.data.rows import Rows
from classifiers.data.shapes import checked_shape

# Types that are kept as they are, so that 8-bit images stay 8-bit. Others become the first.
_KEPT_DTYPES = [np.float64, np.float32, np.uint8, np.int8, np.uint16, np.int16]


def as_rows(estimator: Any, X: Any, *, reset: bool) -> Rows:
    """Return X as `Rows`. An array is validated first, and `Rows` pass unchecked.

    As in scikit-learn, `reset` is true in `fit`, which records the number of features.
    """
    if isinstance(X, Rows):
        if reset:
            estimator.n_features_in_ = X.width
        return X
    allows_nan = get_tags(estimator).input_tags.allow_nan
    # Converting a memory map would bring all of it into memory.
    stays_on_disk = is_mapped(X) and X.dtype.kind in "iuf" and X.dtype.isnative
    X = validate_data(
        estimator,
        X,
        reset=reset,
        dtype=X.dtype if stays_on_disk else _KEPT_DTYPES,
        accept_sparse="csr",
        ensure_all_finite="allow-nan" if allows_nan else True,
    )
    image_shape = checked_shape(getattr(estimator, "image_shape", None), X.shape[1])
    return Rows.of(X, image_shape)
