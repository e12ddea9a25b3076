"""Say when a run is no better than the majority baseline, and the one thing most worth trying.

The tests need SciPy, so the window asks a worker.
"""

import numpy as np

from classifiers.core.result import Result, Scores
from classifiers.evaluation.metrics import macro_average
from classifiers.evaluation.paired import SIGNIFICANCE_LEVEL, paired_difference, paired_p_value
from classifiers.models.registry import MODELS
from classifiers.utils.errors import counted
from classifiers.utils.formatting import p_text, percent

_FEW_SAMPLES = 30  # Or groups. With fewer, even a good classifier often fails the test.
_WORTHWHILE_GAIN = 1 / 3  # The share of the baseline's mistakes that a run avoids.
_UNEQUAL_RATIO = 3  # Of the sizes of the commonest class and the rarest.
_TELLING_AUC = 0.7
_OVERFITTING_GAP = 0.25  # In balanced accuracy, between the training set and the test set.


def poor_result(result: Result) -> str:
    """Return two sentences if the run does not significantly beat the majority baseline, or "".

    The test is the paired one that compares runs, so it allows for folds and groups.
    """
    scores = result.scores
    if scores.part == "training":
        return ""
    gains = _gains(result)
    p_value = paired_p_value(gains, scores.folds, scores.groups)
    if p_value >= SIGNIFICANCE_LEVEL:
        finding = "This run cannot be told from the majority baseline"
        return f"{finding} (p = {p_text(p_value)}). {_advice(result)}"
    if gains.mean() < 0:
        return f"This run is less accurate than the majority baseline. {_advice(result)}"
    return ""


def could_use_pretrained(result: Result) -> bool:
    """Return whether the run took photographs' pixels, where it could take pretrained features."""
    return _took_pixels_of_photographs(result) and not MODELS[result.job.model].convolutional


def _took_pixels_of_photographs(result: Result) -> bool:
    return result.has_photographs and result.features == "pixels"


def _gains(result: Result) -> np.ndarray:
    """Return each sample's gain: 1 if only the run is right, and −1 if only the baseline is."""
    return result.scores.hits.astype(float) - (result.y_true == result.majority_class)


def _advice(result: Result) -> str:
    """Return the likeliest cause of a poor score, with its remedy."""
    if could_use_pretrained(result):
        return "Pixels say little about photographs: try pretrained features."
    if _took_pixels_of_photographs(result):
        return "Pixels say little about photographs: try RE-ML-ELM, on pretrained features."
    has_unequal_classes = _has_unequal_classes(result)
    if has_unequal_classes and _beats_chance_when_balanced(result):
        return (
            "The classes are very unequal, so judge it by its balanced accuracy: at "
            f"{percent(result.metrics.balanced_accuracy)}, that does beat chance."
        )
    if _has_too_few_samples(result):
        remedy = "more data" if result.scores.folds.any() else "cross-validation or more data"
        return f"With only {_test_set_size(result.scores)}, that says little: try {remedy}."
    ranks_well = macro_average(result.metrics.auc) >= _TELLING_AUC
    if has_unequal_classes and ranks_well and not result.parameters.get("class_weight"):
        return "It neglects the rare classes: try 'balanced' class weights."
    if _overfits(result):
        return (
            f"It scores {percent(result.train_accuracy)} on its training set, so it has memorised "
            "those samples: try tuning, which can find a simpler model."
        )
    if MODELS[result.job.model].group == "Linear" or result.parameters.get("kernel") == "linear":
        return (
            "Flat boundaries do not fit even its training set: try a classifier with curved ones, "
            "such as ELM."
        )
    if result.job.model == "naive-bayes":
        return "It looks at each feature alone: try a classifier that combines them, such as ELM."
    return (
        "It found nothing in the inputs that predicts the classes: check that the target and the "
        "labels are the right ones."
    )


def _has_unequal_classes(result: Result) -> bool:
    class_counts = result.metrics.support[result.metrics.support > 0]
    return bool(class_counts.max() >= _UNEQUAL_RATIO * class_counts.min())


def _beats_chance_when_balanced(result: Result) -> bool:
    """Return whether the balanced accuracy is significantly above the majority baseline's."""
    scores = result.scores
    class_counts = result.metrics.support
    # With these weights, the mean gain is the difference in balanced accuracy.
    weights = len(scores.y_true) / np.count_nonzero(class_counts) / class_counts[scores.y_true]
    gains = _gains(result) * weights
    return paired_difference(gains[np.newaxis], scores.folds, scores.groups).low > 0


def _has_too_few_samples(result: Result) -> bool:
    """Return whether the test set is tiny, or too small to confirm a gain that would matter."""
    scores = result.scores
    n_independent = len(scores.y_true if scores.groups is None else np.unique(scores.groups))
    n_baseline_mistakes = np.count_nonzero(scores.y_true != result.majority_class)
    is_promising = _gains(result).sum() >= _WORTHWHILE_GAIN * n_baseline_mistakes
    return n_independent < _FEW_SAMPLES or bool(is_promising)


def _test_set_size(scores: Scores) -> str:
    """Return the number of test samples in words or, since only they are independent, of groups."""
    if scores.groups is None:
        return counted(len(scores.y_true), "test sample")
    return counted(len(np.unique(scores.groups)), "test group")


def _overfits(result: Result) -> bool:
    if result.training is None:
        return False
    gap = result.training.metrics.balanced_accuracy - result.metrics.balanced_accuracy
    return gap >= _OVERFITTING_GAP
