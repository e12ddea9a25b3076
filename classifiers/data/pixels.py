"""Bring pixels to the scale of the training images, and tell if they lie on their side."""

import numpy as np

from classifiers.data.memmap import empty_like
from classifiers.data.rows import Rows
from classifiers.data.schema import ImageFormat
from classifiers.utils.errors import InputError

_SAMPLED_PIXELS = 2**21  # So many show what a set of images is like.
_MIN_SAMPLED_IMAGES = 100
_ENOUGH_TO_JUDGE = 10  # Fewer images may well all be faint, or all of one class.
_WHITE_BY_DTYPE = {"uint8": 255, "uint16": 65535}
_OVERSHOOT = 1.5  # Resizing floating-point images can take a pixel past white, by less than this.


def some_images(X: np.ndarray) -> np.ndarray:
    """Return evenly spaced rows: few enough to be quick, and enough to stand for all."""
    n_wanted = max(_MIN_SAMPLED_IMAGES, _SAMPLED_PIXELS // X.shape[1])
    return X[:: max(1, len(X) // n_wanted)]


def image_format(X: np.ndarray, shape: tuple[int, ...]) -> ImageFormat:
    """Return the format of these training images, as far as their pixels show it."""
    value_range = (float(X.min()), float(X.max()))
    return ImageFormat(shape, dtype=X.dtype.name, value_range=value_range, mean=mean_image(X))


def mean_image(X: np.ndarray) -> np.ndarray:
    """Return the mean of a sample of the images, as one row."""
    return some_images(X).mean(axis=0, dtype=np.float64).astype(np.float32)


def on_training_scale(X: np.ndarray, image: ImageFormat) -> tuple[np.ndarray, list[str]]:
    """Return 8-bit, 16-bit or 0-to-1 pixels on the scale of the training images, and notices.

    Raise InputError if the pixels are on some other scale, which cannot be undone.
    """
    brightest = float(X.max())
    white = _white(brightest)
    training_white = _training_white(image)
    X_scaled = X
    notices = []
    if training_white and _needs_rescaling(X, brightest, training_white / white, image):
        X_scaled = rescaled(X, training_white / white, image.dtype)
        notices.append(
            f"Scaled pixels of 0 to {white:,} to the training images' 0 to {training_white:,}."
        )
    if image.value_range is not None:
        _require_similar_range(X_scaled, X, *image.value_range)
    return X_scaled, notices


def rescaled(X: np.ndarray, factor: float, dtype: str) -> np.ndarray:
    """Return the rows times `factor`, rounded if `dtype` is that of 8-bit or 16-bit images."""
    is_integer = dtype in _WHITE_BY_DTYPE
    X_scaled = empty_like(X, X.shape, dtype if is_integer else np.result_type(dtype, np.float32))
    for block in Rows.of(X).blocks():
        pixels = X[block].astype(np.float64) * factor
        if is_integer:
            pixels = pixels.round().clip(0, _WHITE_BY_DTYPE[dtype])
        X_scaled[block] = pixels
    return X_scaled


def by_column_to_by_row(X: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return rows that were flattened by column, as MATLAB does, as images (n_samples, *shape)."""
    axes_reversed = X.reshape(-1, *shape[::-1])
    samples_last = axes_reversed.T
    return np.moveaxis(samples_last, -1, 0)


def looks_transposed(X: np.ndarray, image: ImageFormat) -> bool:
    """Return whether the images' mean would be much nearer the training mean if transposed."""
    if image.mean is None or len(X) < _ENOUGH_TO_JUDGE:
        return False
    mean = mean_image(X)
    alternatives = [by_column_to_by_row(mean, image.shape).ravel()]
    if image.shape[0] == image.shape[1]:
        alternatives.append(mean.reshape(image.shape).swapaxes(0, 1).ravel())
    distance_as_given = np.square(mean - image.mean).sum()
    distance_transposed = min(np.square(other - image.mean).sum() for other in alternatives)
    return bool(distance_transposed < distance_as_given / 3)


def _white(brightest: float) -> int:
    """Return the value that stands for white, in images whose brightest pixel is this."""
    if brightest <= _OVERSHOOT:
        return 1
    if brightest <= _OVERSHOOT * 255:
        return 255
    return 65535


def _is_signed(darkest: float, brightest: float) -> bool:
    """Return whether pixels reach far below 0, as z-scores do. Those are on none of the scales."""
    return darkest < -0.25 * brightest


def _training_white(image: ImageFormat) -> int | None:
    """Return the value that stands for white in the training images, or None if none is known."""
    if image.value_range is None:
        return _WHITE_BY_DTYPE.get(image.dtype)
    darkest, brightest = image.value_range
    return None if _is_signed(darkest, brightest) else _white(brightest)


def _needs_rescaling(X: np.ndarray, brightest: float, factor: float, image: ImageFormat) -> bool:
    """Return whether multiplying by `factor` brings the pixels nearer the training images'."""
    if factor == 1 or brightest <= 0 or _is_signed(X.min(), brightest):
        return False
    if image.dtype == "uint16" and X.dtype == np.uint16:  # They are merely dark.
        return False
    if image.value_range is None:
        # Zeros and ones are left alone, since the training images may have had only those too.
        return not np.isin(some_images(X), (0, 1)).all()
    # Measurements that merely stray past 1 or 255 are nearer as they are.
    ratio = brightest / max(image.value_range[1], 1e-300)
    return bool(abs(np.log(ratio * factor)) < abs(np.log(ratio)))


def _require_similar_range(
    X: np.ndarray, X_given: np.ndarray, darkest: float, brightest: float
) -> None:
    """Raise InputError if most images reach far past the training range, or all fall short.

    `darkest` and `brightest` are the training range. `X_given` holds the same images as X before
    any rescaling, as the user knows them.
    """
    span = brightest - darkest
    if span == 0:
        return
    sample = some_images(X)
    low = float(sample.min())
    high = float(sample.max())
    newly_negative = low < 0 <= darkest
    too_dark = newly_negative and np.median(sample.min(axis=1)) < darkest - span / 4
    too_bright = np.median(sample.max(axis=1)) > brightest + 3 * span
    too_faint = len(X) >= _ENOUGH_TO_JUDGE and high - low < span / 8
    if too_dark or too_bright or too_faint:
        raise InputError(
            f"These pixels run from {X_given.min():.4g} to {X_given.max():.5g}, and the training "
            f"images' from {darkest:.4g} to {brightest:.5g}. Give them on that scale, as they "
            "were before any normalising."
        )
