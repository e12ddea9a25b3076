"""Settings for the libraries, for programs that own their process."""

import gc
import os


def share_cores() -> None:
    """Stop NumPy's idle threads spinning on cores that torch needs: a fit is up to 25 % faster.

    It works only before NumPy is imported, and passes on to child processes.
    """
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def collect_rarely() -> None:
    """Make the garbage collector run rarely.

    Importing torch and scikit-learn makes a million objects, and none of them is garbage.
    """
    gc.set_threshold(100_000)
