"""The pilot that chooses a scaling: a small ELM is fitted under each, and the best one wins.

It uses NumPy alone, so that the linear classifiers need no PyTorch.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from classifiers.data.rows import Rows, sample_index
from classifiers.execution import costs
from classifiers.linalg.features import Features
from classifiers.linalg.ridge import fit_ridge
from classifiers.models.base import signed_targets
from classifiers.models.inner_splits import group_folds
from classifiers.preprocessing.scaling import Scaler
from classifiers.utils import progress

FEWEST_PIXELS = 64  # Standardising a shorter row over itself throws too much away.
_MOST_ROWS = 1000
_MOST_VALUES = 3_000_000
_MOST_TARGETS = 48
_UNITS = 300
_BIAS_SPREAD = 2.0
_RUN = 16  # Normal values are made in runs of this length.


def pilot_seconds(rows: Rows) -> float:
    """Return about how long `best_scaling` takes on these rows."""
    n_samples = min(len(rows), _MOST_ROWS)
    n_features = min(rows.width, _MOST_VALUES / n_samples)
    return costs.pilot_seconds(n_samples, n_features, _UNITS)


def best_scaling(
    candidates: Sequence[str], rows: Rows, y_true: np.ndarray, rng: np.random.Generator
) -> str:
    """Return the scaling under which a small ELM has the least error on rows that it left out."""
    indices = sample_index(len(rows), _MOST_ROWS, rng)
    X = rows.take(indices)
    targets = signed_targets(y_true[indices])
    elm_rng = np.random.default_rng(rng.integers(2**63))
    if X.size > _MOST_VALUES:
        X = X.take(sample_index(rows.width, _MOST_VALUES // len(X), rng), axis=1)
    if targets.shape[1] > _MOST_TARGETS:  # Random mixes of them have the same squared error.
        targets = targets @ rng.normal(size=(targets.shape[1], _MOST_TARGETS))
    folds = group_folds(y_true[indices], rows.subset(indices).groups, rng)

    # Every scaling meets the same units.
    weights = standard_normal(elm_rng, _UNITS * X.shape[1]).reshape(_UNITS, -1)
    bias = _BIAS_SPREAD * standard_normal(elm_rng, _UNITS)
    # With no ridge the pilot reads a column in millimetres beside one in grams, as an SVM or a
    # network cannot. Few columns are the likeliest to come in mixed units.
    least_ridge = 1.0 if rows.width < FEWEST_PIXELS else 0.1

    def error(scaling: str) -> float:
        """Return the leave-one-out error of the small ELM under this scaling."""
        scaled = Scaler.fit(scaling, Rows.of(X)).transform(X, np.float32)
        scaled -= scaled.mean(0)
        total_variance = np.einsum("ij,ij->j", scaled, scaled).sum(dtype=np.float64) / len(X)
        spread = float(np.sqrt(total_variance)) or 1.0
        hidden = Features.plain(Rows.of(expit(scaled @ weights.T / spread + bias)))
        return fit_ridge(hidden, targets, min_ridge=least_ridge, rng=elm_rng, folds=folds).loo_error

    with progress.listen(None):
        return min(candidates, key=error)


def standard_normal(rng: np.random.Generator, size: int) -> np.ndarray:
    """Return the values that `layers.normal` draws with PyTorch, to float32's rounding.

    The pilot's layer is thus the one that `layers.random_layer` builds from the same seed. PyTorch
    takes 24 bits of each number of a Mersenne Twister. `size` is at least 16.
    """
    twister = np.random.RandomState(int(rng.integers(2**63)) % 2**32)

    def uniform(n_values: int) -> np.ndarray:
        bits = twister.randint(2**32, size=n_values, dtype=np.uint32)
        bits &= 2**24 - 1
        return bits.astype(np.float32) / 2**24

    values = uniform(size)
    n_in_whole_runs = size - size % _RUN
    values[:n_in_whole_runs] = _box_muller(values[:n_in_whole_runs])
    if n_in_whole_runs < size:
        values[-_RUN:] = _box_muller(uniform(_RUN))
    return values


def _box_muller(uniform: np.ndarray) -> np.ndarray:
    """Return normal values from uniform ones (Box and Muller, 1958).

    The first half of each run gives the radii, and the second half the angles.
    """
    halves = uniform.reshape(-1, 2, _RUN // 2)
    radii = np.sqrt(-2 * np.log(1 - halves[:, 0]))
    angles = 2 * np.pi * halves[:, 1]
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1).ravel()
