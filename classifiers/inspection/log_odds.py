"""The log-odds of a class, which still tell changes apart where its probability is almost 1."""

from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.rows import Rows
from classifiers.utils import progress

if TYPE_CHECKING:  # It imports scikit-learn, which the window must not load.
    from classifiers.core.pipeline import Pipeline


def log_odds(pipeline: "Pipeline", rows: Rows, class_numbers: np.ndarray) -> np.ndarray:
    """Return log(p / (1 − p)) of one class for each row.

    The rows have already passed the regions, and any pretrained network.
    """
    classifier = pipeline.classifier
    for step in pipeline.further_steps:
        rows = step.transform(rows)
    with progress.listen(None):
        logits = classifier.class_scores(rows) / classifier.temperature_
    is_wanted = classifier.classes_ == class_numbers[:, np.newaxis]
    other_logits = np.where(is_wanted, -np.inf, logits)
    return logits[is_wanted] - np.logaddexp.reduce(other_logits, axis=1)
