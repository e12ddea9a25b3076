"""Scores to probabilities, by one temperature fitted on scores that the model had not seen."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp


def fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """The T at which softmax(scores / T) has the least log loss."""
    count = len(truth)
    scores = scores - scores.max(1, keepdims=True)
    # One imagined coin toss among the rows keeps T above zero when none of them is wrong.
    doubt = 1 / (count + 1)
    aim = (1 - doubt) * scores[np.arange(count), truth].mean() + doubt * scores.mean()

    def loss(log_t: float) -> float:
        return float(logsumexp(scores / np.exp(log_t), axis=1).mean() - aim / np.exp(log_t))

    found = minimize_scalar(loss, bounds=(-9, 9), method="bounded", options={"xatol": 1e-3})
    return float(np.exp(found.x))
