"""Bring pixels to the scale of the training images, and tell if they lie on their side."""

import numpy as np

from classifiers.data.memmap import empty_like
from classifiers.data.rows import Rows
from classifiers.data.schema import ImageFormat
from classifiers.utils.errors import InputError

_MOST_LOOKED_AT = 2**21  # Pixels. So many show what a set of images is like.
_ENOUGH_TO_JUDGE = 10  # Fewer images may well all be faint, or all of one class.


def some_images(X: np.ndarray) -> np.ndarray:
    """Return evenly spaced rows: few enough to be quick, and enough to stand for all."""
    wanted = max(100, _MOST_LOOKED_AT // X.shape[1])
    return X[:: max(1, len(X) // wanted)]


def image_format(X: np.ndarray, shape: tuple[int, ...]) -> ImageFormat:
    """Return the format of these training images, as far as their pixels show it."""
    value_range = (float(X.min()), float(X.max()))
    return ImageFormat(shape, dtype=X.dtype.name, value_range=value_range, mean=mean_image(X))


def mean_image(X: np.ndarray) -> np.ndarray:
    """Return the mean of the images, as one row."""
    return some_images(X).mean(0, np.float64).astype(np.float32)


def on_training_scale(X: np.ndarray, image: ImageFormat) -> tuple[np.ndarray, list[str]]:
    """Return 8-bit, 16-bit or 0-to-1 pixels on the scale of the training images, with a notice.

    Raises:
        InputError: If the pixels are on some other scale, which cannot be undone.
    """
    brightest = float(X.max())
    white, training_white = _white(brightest), _training_white(image)
    notices, given = [], X
    if training_white and _needs_rescaling(X, brightest, training_white / white, image):
        X = rescaled(X, training_white / white, image.dtype)
        notices.append(
            f"Scaled pixels of 0 to {white:,} to the training images' 0 to {training_white:,}."
        )
    if image.value_range is not None:
        _require_like_range(X, given, *image.value_range)
    return X, notices


def rescaled(X: np.ndarray, factor: float, dtype: str) -> np.ndarray:
    """Return the rows times `factor`, rounded if `dtype` is that of 8-bit or 16-bit images."""
    whole = dtype in ("uint8", "uint16")
    scaled = empty_like(X, X.shape, dtype if whole else np.result_type(dtype, np.float32))
    for part in Rows.of(X).blocks():
        block = X[part].astype(np.float64) * factor
        scaled[part] = block.round().clip(0, np.iinfo(dtype).max) if whole else block
    return scaled


def by_column_to_by_row(X: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return rows that were flattened by column, as MATLAB does, as a stack of upright images."""
    return np.moveaxis(X.reshape(-1, *shape[::-1]).T, -1, 0)


def looks_transposed(X: np.ndarray, image: ImageFormat) -> bool:
    """Return whether the rows would be much more like the training images if transposed."""
    if image.mean is None or len(X) < _ENOUGH_TO_JUDGE:
        return False
    mean = mean_image(X)
    readings = [by_column_to_by_row(mean, image.shape).ravel()]
    if image.shape[0] == image.shape[1]:
        readings.append(mean.reshape(image.shape).swapaxes(0, 1).ravel())
    distance_as_given = np.square(mean - image.mean).sum()
    distance_transposed = min(np.square(reading - image.mean).sum() for reading in readings)
    return bool(distance_transposed < distance_as_given / 3)


def _white(brightest: float) -> int:
    """Return the value that stands for white, in images whose brightest pixel is this."""
    # Resizing floating-point images can overshoot white a little.
    if brightest <= 1.5:
        return 1
    return 255 if brightest <= 1.5 * 255 else 65535


def _training_white(image: ImageFormat) -> int | None:
    if image.value_range is None:
        return {"uint8": 255, "uint16": 65535}.get(image.dtype)
    darkest, brightest = image.value_range
    # Signed values, such as z-scores, are on none of the three scales.
    return _white(brightest) if darkest >= -0.25 * brightest else None


def _needs_rescaling(X: np.ndarray, brightest: float, factor: float, image: ImageFormat) -> bool:
    if factor == 1 or brightest <= 0 or X.min() < -0.25 * brightest:
        return False
    if image.dtype == "uint16" and X.dtype == np.uint16:  # They are merely dark.
        return False
    if image.value_range is None:
        # The training images may have had only zeros and ones as well.
        return not np.isin(some_images(X), (0, 1)).all()
    # Measurements that merely stray past 1 or 255 are nearer as they are.
    ratio = brightest / max(image.value_range[1], 1e-300)
    return bool(abs(np.log(ratio * factor)) < abs(np.log(ratio)))


def _require_like_range(X: np.ndarray, given: np.ndarray, darkest: float, brightest: float) -> None:
    """Raise InputError if most images reach far past the training range, or all fall short.

    `given` are the same images before any rescaling, as the user knows them.
    """
    sample, span = some_images(X), brightest - darkest
    low, high = float(sample.min()), float(sample.max())
    too_dark = np.median(sample.min(1)) < darkest - span / 4 and darkest >= 0 > low
    too_bright = np.median(sample.max(1)) > brightest + 3 * span
    too_faint = len(X) >= _ENOUGH_TO_JUDGE and high - low < span / 8
    if span and (too_dark or too_bright or too_faint):
        raise InputError(
            f"These pixels run from {given.min():.4g} to {given.max():.5g}, and the training "
            f"images' from {darkest:.4g} to {brightest:.5g}. Give them on that scale, as they "
            "were before any normalising."
        )
