"""A test sample is unfamiliar by the standard of the training set alone."""

import numpy as np
import pytest

from classifiers import Dataset, Job, Split, run


@pytest.mark.parametrize("split", [Split(), Split(folds=3)])
def test_an_outlier_among_the_test_samples_is_flagged(split):
    X = np.random.default_rng(0).random((300, 2))
    y = np.arange(300) % 2
    outlier = split.apply(Dataset(X, y))[-1].test[0]
    X[outlier, 1] = 100  # All other values are from 0 to 1.
    result = run(Job("table", "fisher", split=split), Dataset(X, y))
    assert result.scores.rows[result.scores.unfamiliar].tolist() == [outlier]
