"""Scores to probabilities, by one temperature fitted on scores that the model had not seen."""

import numpy as np
from scipy.optimize import minimize_scalar


def fit_temperature(scores: np.ndarray, y_true: np.ndarray) -> float:
    """The T at which softmax(scores / T) has the least log loss."""
    return _minimise(scores, y_true)[0]


def calibrated_loss(scores: np.ndarray, y_true: np.ndarray) -> float:
    """The log loss at that temperature."""
    return _minimise(scores, y_true)[1]


def _minimise(scores: np.ndarray, y_true: np.ndarray) -> tuple[float, float]:
    count = len(y_true)
    scores = scores - scores.max(1, keepdims=True)
    # One imagined coin toss among the rows keeps T above zero when none of them is wrong.
    doubt, own = 1 / (count + 1), scores[np.arange(count), y_true]
    # A few wild scores, as a Gaussian gives far from its mean, must not set T for all the rest.
    size = float(np.median(-scores.mean(1))) or 1.0
    aim = (1 - doubt) * own.clip(-10 * size).mean() - doubt * size

    def loss(log_t: float) -> float:
        t = size * np.exp(log_t)
        return float(np.log(np.exp(scores / t).sum(1)).mean() - aim / t)

    found = minimize_scalar(loss, bounds=(-12, 8), method="bounded", options={"xatol": 1e-2})
    return size * float(np.exp(found.x)), float(found.fun)
