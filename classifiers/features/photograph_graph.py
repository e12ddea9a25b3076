"""The step `PretrainedFeatures` as ONNX, from photographs of any size to their features.

It uses only standard operators. ONNX's own Resize cannot take a box between pixels as Pillow does,
so each resizing is two matrix products, whose matrices the graph makes from the input's size.
"""

import numpy as np

from classifiers.data.schema import ImageFormat
from classifiers.features.network import GRID, N_FEATURES, SIDE, Weights, tokens_by_layer
from classifiers.features.onnx_operations import StandardOperations
from classifiers.features.step import region_gains
from classifiers.utils.onnx_graph import Value

_GREY_WEIGHTS = np.array([[19595], [38470], [7471]]) / 2**16  # Pillow's, of red, green and blue.
_CUBIC_A = -0.5  # The free parameter of Keys's bicubic kernel, as Pillow has it.


def features_to_onnx(patches: Value, regions: np.ndarray, weights: Weights) -> Value:
    """Return a row of features for each photograph, from what `patches_to_onnx` gives.

    It and its regions pass through the network as one batch, so the weights are stored once.
    """
    layers = tokens_by_layer(StandardOperations(weights), patches.reshape(SIDE, SIDE, 3))
    patch_means = [tokens.span(1, 1 + GRID**2, axis=1).reduce("Mean") for tokens in layers]
    class_token = layers[-1].span(0, 1, axis=1)
    pooled = patch_means[0].concat(*patch_means[1:], class_token)
    gains = np.repeat([1, *region_gains(regions)], N_FEATURES)
    return pooled.reshape(len(gains)) * gains


def patches_to_onnx(photographs: Value, image: ImageFormat, regions: np.ndarray) -> Value:
    """Return uint8 photographs (n, height, width, 3) as (n, 1 + n_regions, SIDE, SIDE, 3).

    `regions` has a row of x, y, width, height and weight for each, in the frame of `image`.
    """
    pixels = photographs.cast("float32")
    if not is_colour(image):
        pixels = _as_eight_bits(pixels @ np.tile(_GREY_WEIGHTS, 3))
    planes = pixels.op("Transpose", perm=[0, 3, 1, 2])
    # From here on, a pair of numbers is for the height and then the width.
    size = photographs.op("Shape", start=1, end=3).cast("float64")
    parts = [(size * 0, size * 0 + 1)]
    parts += [_part_of_original(region, size, image) for region in regions]
    first, *others = (_stretched(planes, size, start * size, end * size) for start, end in parts)
    return first.concat(*others)


def is_colour(image: ImageFormat) -> bool:
    """Return whether a model of such images sees colour."""
    return image.shape[2:] == (3,)


def _part_of_original(region: np.ndarray, size: Value, image: ImageFormat) -> tuple[Value, Value]:
    """Return where a region starts and ends, as shares of the original. See `part_of_original`."""
    x, y, width, height = region[:4]
    frame = size.constant(image.shape[:2])
    placed = frame
    if image.fit != "stretch":
        scale = (frame / size).reduce("Max" if image.fit == "crop" else "Min", axis=0)
        placed = (size * scale).op("Round").op("Max", 1)
    corner = (placed - frame) / 2 + np.array([y, x])
    one = size.constant(1)
    one_pixel = one / size
    start = (corner / placed).clip(0, one - one_pixel)
    end = ((corner + np.array([height, width])) / placed).clip(start + one_pixel, 1)
    return start, end


def _stretched(planes: Value, size: Value, start: Value, end: Value) -> Value:
    """Return a box of planes (n, 3, height, width), in pixels, as (n, 1, SIDE, SIDE, 3)."""
    down, across = (
        _resampling_matrix(*(_entry(pair, axis) for pair in (size, start, end))) for axis in (0, 1)
    )
    # Pillow too rounds after each pass.
    narrowed = _as_eight_bits(planes @ across.op("Transpose"))
    square = _as_eight_bits(down @ narrowed)
    return square.op("Transpose", perm=[0, 2, 3, 1]).reshape(1, SIDE, SIDE, 3)


def _resampling_matrix(length: Value, start: Value, end: Value) -> Value:
    """Return the (SIDE, length) matrix that resamples a line of pixels from `start` to `end`."""
    step = (end - start) / SIDE
    new_centres = step * (np.arange(SIDE)[:, np.newaxis] + 0.5) + start
    old_centres = length.constant(0.5).op("Range", length, 1)
    # In reducing, the kernel widens with the step. That is the antialiasing.
    distances = ((old_centres - new_centres) / step.op("Max", 1)).op("Abs")
    weights = _cubic_kernel(distances)
    return (weights / weights.reduce("Sum")).cast("float32")


def _cubic_kernel(distances: Value) -> Value:
    """Return Keys's kernel, as the sum of its two pieces. Each is 0 outside its own range."""
    near = distances.clip(0, 1)
    far = distances.clip(1, 2)
    inner = (near * (_CUBIC_A + 2) - (_CUBIC_A + 3)) * near * near + 1
    outer = (((far - 5) * far + 8) * far - 4) * _CUBIC_A
    return inner + outer


def _entry(pair: Value, index: int) -> Value:
    """Return one of a pair of numbers."""
    return pair.op("Gather", pair.constant(index, "int64"))


def _as_eight_bits(pixels: Value) -> Value:
    """Return pixels as whole numbers from 0 to 255. A half is rounded up."""
    return (pixels + 0.5).op("Floor").clip(0, 255)
