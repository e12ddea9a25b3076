"""The sizes at which large arithmetic is cut into blocks, or changes its method.

The solver in `linalg` works by them, and `costs` estimates by them.
"""

SMALL_WORK = 4e9  # Multiplications below which float64 costs no time that anyone notices.
EIGEN_SIZE = 2000  # Up to this size of system, trying every ridge costs under a second.
LOO_ROWS = 1000  # The rows that a larger system leaves out in turn, to judge a ridge.
FLOAT_ROWS = 4096  # The rows in one float product, so that float32 sums stay short.
# A tile stays in cache through every pass over it.
TILE_ROWS = 1024
TILE_COLUMNS = 1024
BLOCK_ROWS = 16384  # Far below the 133,000 at which int8 sums overflow.
_BLOCK_INPUTS = 2**25


def block_rows(n_inputs: int) -> int:
    """Return how many rows of this width are read at a time."""
    return max(1, min(BLOCK_ROWS, _BLOCK_INPUTS // n_inputs))


def tries_every_ridge(size: int, precision: str) -> bool:
    """Return whether a system is small enough for one eigendecomposition to serve every ridge.

    Otherwise a few factorisations find a ridge, which is quicker and a little coarser.
    """
    largest = EIGEN_SIZE if precision == "float64" else EIGEN_SIZE // 2
    return size <= largest


def is_small_solve(n_samples: int, n_features: int) -> bool:
    """Return whether the Gram matrix of such rows is quick to sum in float64."""
    return n_samples * n_features * min(n_samples, n_features) / 2 <= SMALL_WORK
