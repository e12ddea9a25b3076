"""The sizes of the maps that the two convolutional ELMs get by filtering an image."""

from torch import Tensor

from classifiers.models.image_input import Sides, full_shape

_BATCH_RESPONSES = 2**21  # About how many filter responses are held at a time.


def map_sides(view_shape: tuple[int, ...], filter_size: int) -> Sides:
    """Return the height and width of a filter's map of an image or region, without padding.

    A filter is cut down to the image where it is larger, so a side is never less than 1.
    """
    height, width, _ = full_shape(view_shape)
    return max(height - filter_size, 0) + 1, max(width - filter_size, 0) + 1


def filtering_batches(X: Tensor, n_filters: int) -> tuple[Tensor, ...]:
    """Return X, of shape (n_samples, n_pixels), in batches of rows whose maps are small."""
    responses_per_row = n_filters * X.shape[1]
    return X.split(max(1, _BATCH_RESPONSES // responses_per_row))
