"""Some training samples on two axes, for a first look."""

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.rows import sample_index

_POINTS, _VALUES = 2000, 2**23


def scatter(data: Dataset, rows: np.ndarray, axes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Points and class numbers. An axis is a column, or −2 and −1 for two principal components."""
    most = int(np.clip(_VALUES // data.X.shape[1], 100, _POINTS))
    rows = rows[sample_index(len(rows), most, np.random.default_rng(0))]
    x = data.X[rows]
    components = _components(x, data) if min(axes) < 0 else x
    points = np.column_stack([components[:, a] if a < 0 else x[:, a] for a in axes])
    return points.astype(np.float64), data.class_numbers(list(data.class_counts))[rows]


def _components(x: np.ndarray, data: Dataset) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    numbers = [c for c in range(x.shape[1]) if c not in data.categories] or slice(None)
    masked = np.ma.masked_invalid(x[:, numbers].astype(np.float64))
    x = np.ma.filled(masked - masked.mean(0), 0)
    if data.image_shape is None:  # Columns come in any units.
        x /= x.std(0).clip(1e-300)
    left, values, _ = randomized_svd(x, min(2, *x.shape), n_iter=5, random_state=0)
    return np.pad(left * values, ((0, 0), (0, 2 - len(values))))
