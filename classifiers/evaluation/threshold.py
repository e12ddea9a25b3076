"""How probabilities become classes: the likeliest class, or the positive one above a threshold."""

from collections.abc import Sequence

import numpy as np

from classifiers.utils.errors import InputError, listing

Threshold = tuple[int, float]  # The positive class's number, and the probability that it must pass.
DEFAULT_THRESHOLD = 0.5


def checked_threshold(
    classes: Sequence[str], positive: str | None, threshold: float | None
) -> Threshold | None:
    """Return the positive class's number with its threshold, or None if neither is given.

    By default, the second class is positive above a half. Raise InputError unless there are two
    classes, `positive` is one of them, and the threshold is from 0 to 1.
    """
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


def predicted_classes(probabilities: np.ndarray, threshold: Threshold | None) -> np.ndarray:
    """Return the number of the class that each row of probabilities predicts."""
    if threshold is None:
        return probabilities.argmax(axis=1)
    positive, cutoff = threshold
    negative = 1 - positive
    return np.where(probabilities[:, positive] > cutoff, positive, negative)
