"""What a ridge fit will take, before it starts: which kernel, and how much memory."""

from classifiers.linalg.features import TILE_COLUMNS, block_rows
from classifiers.linalg.forms import EIGEN_SIZE
from classifiers.linalg.gram import FLOAT_ROWS
from classifiers.linalg.kernels import choose_kernel
from classifiers.linalg.ridge import PROBES


def readout_kernel(precision: str, count: int, width: int, each: int) -> str:
    """The kernel for `count` rows of `width` features, which take `each` multiplications a row."""
    kernel = choose_kernel(precision, count * (each + width * min(count, width) / 2))
    return "float32" if kernel == "int8" and count <= width else kernel  # The dual has no int8.


def ridge_memory(count: int, width: int, input_width: int, n_targets: int, kernel: str) -> int:
    """About how many bytes `fit_ridge` takes at its peak."""
    size, item = min(count, width), 8 if kernel == "float64" else 4
    square = size**2 * (48 if size <= EIGEN_SIZE else 4 if kernel == "int8" else 8)
    sides = 8 * n_targets * (3 * width + 2 * count) + 8 * 8 * size * min(count, PROBES)
    if count <= width:
        return square + sides + count * (2 * item * input_width + 8 * 3 * TILE_COLUMNS)
    rows = min(count, block_rows(input_width))
    block = rows * width if kernel == "int8" else item * min(rows, FLOAT_ROWS) * width
    return square + sides + block + 3 * item * rows * input_width
