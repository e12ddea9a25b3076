"""Some training samples on two axes, for a first look."""

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.rows import sample_index

_MIN_POINTS = 100
_MAX_POINTS = 2000
_MAX_VALUES = 2**23  # Of wide data, fewer samples are taken, so that the preview stays quick.


def scatter(data: Dataset, indices: np.ndarray, axes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return points of shape (n_points, 2), and their class numbers, for some of these samples.

    Each of the two `axes` is a feature's column, or −2 for the first principal component, or −1
    for the second.
    """
    n_points = int(np.clip(_MAX_VALUES // data.X.shape[1], _MIN_POINTS, _MAX_POINTS))
    indices = indices[sample_index(len(indices), n_points, np.random.default_rng(0))]
    X = data.X[indices]
    if min(axes) < 0:
        components = _two_principal_components(X, data)
        coordinates = [components[:, axis] if axis < 0 else X[:, axis] for axis in axes]
    else:
        coordinates = [X[:, axis] for axis in axes]
    classes = data.class_numbers(list(data.class_counts))[indices]
    return np.column_stack(coordinates).astype(np.float64), classes


def _two_principal_components(X: np.ndarray, data: Dataset) -> np.ndarray:
    """Return the samples' scores, of shape (n_samples, 2). A missing value counts as the mean."""
    from sklearn.utils.extmath import randomized_svd  # Slow to import.

    numeric_columns = [column for column in range(X.shape[1]) if column not in data.categories]
    if numeric_columns:
        X = X[:, numeric_columns]
    masked = np.ma.masked_invalid(X.astype(np.float64))
    centred = np.ma.filled(masked - masked.mean(axis=0), 0)
    if data.image_shape is None:  # A table's features come in any units.
        centred /= centred.std(axis=0).clip(min=1e-300)
    n_components = min(2, *centred.shape)
    U, singular_values, _ = randomized_svd(centred, n_components, n_iter=5, random_state=0)
    return np.pad(U * singular_values, ((0, 0), (0, 2 - n_components)))
