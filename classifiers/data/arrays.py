"""An array of samples and an array of targets, to a `Dataset`."""

import numpy as np

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.labels import as_labels
from classifiers.errors import InputError

MOST_CHANNELS = 4


def from_arrays(samples: np.ndarray, targets: np.ndarray, names: tuple[str, str]) -> Dataset:
    """`samples` is (N, d), (N, H, W), (N, H, W, C) or (N, C, H, W)."""
    y = as_labels(targets, names[1])
    if samples.dtype.kind not in "biuf" or not 1 <= samples.ndim <= 4 or not samples.size:
        raise InputError(
            f"'{names[0]}' has shape {samples.shape} and type {samples.dtype}. Choose inputs "
            "that hold numbers, as a row or a picture for each sample."
        )
    if len(samples) != len(y):
        raise InputError(
            f"'{names[0]}' has {len(samples):,} samples ({shape_text(samples.shape)}), but "
            f"'{names[1]}' has {len(y):,} labels. Give one label a sample, samples first."
        )
    notices: tuple[str, ...] = ()
    if samples.ndim == 4 and samples.shape[3] > MOST_CHANNELS >= samples.shape[1]:
        samples = samples.transpose(0, 2, 3, 1)
        notices = (f"'{names[0]}' has its channels first; they were moved last.",)
    if samples.ndim == 4 and samples.shape[3] == 1:
        samples = samples[..., 0]
    native = np.uint8 if samples.dtype == bool else samples.dtype.newbyteorder("=")
    X = np.ascontiguousarray(samples.reshape(len(samples), -1), native)
    if X.dtype.kind == "f" and not (finite := np.isfinite(X).all(1)).all():
        raise InputError(
            f"'{names[0]}' has missing or infinite values in {(~finite).sum():,} of its samples, "
            f"first in number {finite.argmin()} (from 0). Fill them in or remove those samples."
        )
    return Dataset(X, y, samples.shape[1:] if samples.ndim > 2 else None, notices=notices)
