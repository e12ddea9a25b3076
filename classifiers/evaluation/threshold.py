"""From probabilities to classes: the likeliest or, of two, the positive one above a threshold."""

from collections.abc import Sequence

import numpy as np

from classifiers.utils.errors import InputError, listing

Threshold = tuple[int, float]  # The positive class's number, and the probability that it must pass.
DEFAULT_THRESHOLD = 0.5


def checked_threshold(
    classes: Sequence[str], positive: str | None, threshold: float | None
) -> Threshold | None:
    """Return None if neither is given. By default, the second class is positive above a half."""
    if positive is None and threshold is None:
        return None
    positive = classes[-1] if positive is None else str(positive)
    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    if len(classes) != 2 or positive not in classes or not 0 <= threshold <= 1:
        raise InputError(
            f"A threshold is from 0 to 1, for one of just two classes. There are "
            f"{listing(classes)}.",
            "results",
        )
    return list(classes).index(positive), float(threshold)


def decided(probabilities: np.ndarray, threshold: Threshold | None) -> np.ndarray:
    """Return the number of the class that each row of probabilities predicts."""
    if threshold is None:
        return probabilities.argmax(1)
    positive, least = threshold
    return np.where(probabilities[:, positive] > least, positive, 1 - positive)
