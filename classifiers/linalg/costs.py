"""What a ridge fit will take, before it starts: which kernel, how long, and how much memory.

Seconds are those of the processor in the manual's benchmarks; `slowness` converts them.
"""

from functools import cache
from timeit import repeat

import numpy as np

from classifiers.linalg.features import TILE_COLUMNS, block_rows
from classifiers.linalg.gram import FLOAT_ROWS
from classifiers.linalg.primal_dual import EIGEN_SIZE, tries_every_ridge
from classifiers.linalg.products import SMALL_WORK, choose_precision
from classifiers.linalg.ridge import LOO_ROWS

# Multiplications a second, in large matrix products.
RATES = {"float64": 6e10, "float32": 1.6e11, "bfloat16": 3e11, "int8": 7.5e11}
EACH_VALUE = 1e-9  # Seconds for the few passes that a computed value gets.


@cache
def slowness() -> float:
    """How many times longer this computer takes."""
    a, out = np.ones((2, 768, 768), np.float32)
    best = min(repeat(lambda: np.matmul(a, a, out=out), number=1, repeat=7))
    return best * 1.9e11 / len(a) ** 3


def float_rate(precision: str) -> float:
    """The rate of the products around a Gram matrix that is summed in `kernel`."""
    return RATES["float64" if precision == "float64" else "float32"]


def eigen_seconds(size: int) -> float:
    return 1.2e-10 * size**3


def ridge_seconds(
    count: int, width: int, each: float, n_targets: int, precision: str, strong: int = 0
) -> float:
    """About how long `fit_ridge` takes, if a row's features take `each` multiplications.

    `strong` is how many directions its frame is likely to take out.
    """
    size, dual = min(count, width), count <= width
    framing = 0.0
    if precision != "float64" and not dual:
        framing = 0.1 + 0.3 * bool(strong) + 3e-7 * width * n_targets
        each += 1.5 * strong * width + 0.05 * width**2 * bool(strong)
    features = count * (each / float_rate(precision) + width * EACH_VALUE)
    summing = count * width * (size / 2 + 2 * n_targets) / RATES["float64" if dual else precision]
    if tries_every_ridge(size, precision):
        solving = eigen_seconds(size) + 2e-7 * n_targets * min(count, EIGEN_SIZE)
    else:
        tries = 1 if count >= 3 * width else 3
        solving = (
            tries * size**2 * (size / 6 + LOO_ROWS) / float_rate("float64" if dual else precision)
        )
    return (1 + dual) * features + framing + summing + solving


def readout_precision(
    precision: str, count: int, width: int, each: float, strong: bool = False
) -> str:
    """The kernel for `count` rows of `width` features, which take `each` multiplications a row.

    Where there are `strong` directions to take out, rounding the rest to int8 costs more.
    """
    chosen = choose_precision(precision, count * (each + width * min(count, width) / 2))
    # The dual has no int8, and a small Gram matrix does not repay the rounding.
    slight = precision == "auto" and count * width**2 / 2 <= (10 if strong else 2) * SMALL_WORK
    return "float32" if chosen == "int8" and (count <= width or slight) else chosen


def ridge_memory(count: int, width: int, input_width: int, n_targets: int, precision: str) -> int:
    """About how many bytes `fit_ridge` takes at its peak."""
    size, item = min(count, width), 8 if precision == "float64" else 4
    square = size**2 * (
        48 if tries_every_ridge(size, precision) else 4 if precision == "int8" else 8
    )
    sides = 8 * n_targets * (3 * width + 2 * count) + 8 * 5 * size * min(count, LOO_ROWS)
    if count <= width:
        return square + sides + count * (2 * item * input_width + 8 * 3 * TILE_COLUMNS)
    rows = min(count, block_rows(input_width))
    block = rows * width if precision == "int8" else item * min(rows, FLOAT_ROWS) * width
    return square + sides + block + 2 * item * rows * input_width
