"""The way in for an estimator's X: an array is checked as scikit-learn does, `Rows` pass."""

from typing import Any

import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from classifiers.data.dataset import checked_shape
from classifiers.data.memmap import is_mapped
from classifiers.data.rows import Rows

# Types that are kept as they are, so that 8-bit images stay 8-bit. Others become the first.
_KEPT = [np.float64, np.float32, np.uint8, np.int8, np.uint16, np.int16]


def as_rows(estimator: Any, X: Any, *, reset: bool) -> Rows:
    if isinstance(X, Rows):
        if reset:
            estimator.n_features_in_ = X.width
        return X
    finite = "allow-nan" if get_tags(estimator).input_tags.allow_nan else True
    kept = X.dtype if is_mapped(X) and X.dtype.kind in "iuf" and X.dtype.isnative else _KEPT
    X = validate_data(
        estimator, X, reset=reset, dtype=kept, accept_sparse="csr", ensure_all_finite=finite
    )
    return Rows.of(X, checked_shape(getattr(estimator, "image_shape", None), X.shape[1]))
