"""Scores to probabilities, by one temperature fitted on scores that the model had not seen.

This is temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017).
"""

import numpy as np
from scipy.optimize import minimize_scalar

_WILD = 10  # A score counts as at most this many typical gaps below the best.
_LOG_TEMPERATURES = (-12, 8)  # The range searched, relative to the typical gap.


def fit_temperature(scores: np.ndarray, y_true: np.ndarray) -> float:
    """Return the T at which softmax(scores / T) has the least log loss.

    `scores` has the shape (n_samples, n_classes), and `y_true` holds class numbers.
    """
    temperature, _ = _best_temperature_and_loss(scores, y_true)
    return temperature


def calibrated_loss(scores: np.ndarray, y_true: np.ndarray) -> float:
    """Return the log loss of the scores at their best temperature."""
    _, loss = _best_temperature_and_loss(scores, y_true)
    return loss


def _best_temperature_and_loss(scores: np.ndarray, y_true: np.ndarray) -> tuple[float, float]:
    """Return the temperature with the least log loss, and that loss."""
    n_samples = len(y_true)
    scores = scores - scores.max(1, keepdims=True)
    true_scores = scores[np.arange(n_samples), y_true]
    # A few wild scores, as a Gaussian gives far from its mean, must not set T for all the rest.
    typical_gap = float(np.median(-scores.mean(1))) or 1.0
    tamed_mean = true_scores.clip(-_WILD * typical_gap).mean()
    # One imagined coin toss among the rows keeps T above zero when none of them is wrong.
    doubt = 1 / (n_samples + 1)
    mean_true_score = (1 - doubt) * tamed_mean - doubt * typical_gap

    def loss(log_temperature: float) -> float:
        """Return the mean log loss of the softmax at this temperature."""
        temperature = typical_gap * np.exp(log_temperature)
        log_normalisers = np.log(np.exp(scores / temperature).sum(1))
        return float(log_normalisers.mean() - mean_true_score / temperature)

    best = minimize_scalar(
        loss, bounds=_LOG_TEMPERATURES, method="bounded", options={"xatol": 1e-2}
    )
    return typical_gap * float(np.exp(best.x)), float(best.fun)
