from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from classifiers import Dataset, Job, TableEncoder, run

LEVELS = {1: ("a", "b", "c", "d")}


def table(count, seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.standard_normal(count), rng.integers(3, size=count), rng.exponential(9, count)]
    y = (X[:, 1] == 1) ^ (X[:, 0] > 1)
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


@parametrize_with_checks([TableEncoder()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(5))
def test_it_fills_and_encodes_as_scikit_learn_does(seed):
    (X, _), (new, _) = table(60 + seed, seed), table(40, 99)
    new[0, 1] = 3  # A category that training never saw.
    filled = SimpleImputer(strategy="median").fit(X[:, ::2]).transform(new[:, ::2])
    spelled = OneHotEncoder(categories=[[0, 1, 2]], handle_unknown="ignore", sparse_output=False)
    expected = np.c_[filled, spelled.fit(X[:, 1:2]).transform(new[:, 1:2])]
    encoder = TableEncoder(LEVELS).fit(X)
    np.testing.assert_allclose(encoder.transform(new), expected)
    assert encoder.output_names("xkz") == ("x", "z", "k = a", "k = b", "k = c")


@pytest.mark.parametrize("pca", [None, 4])
def test_other_test_samples_change_no_samples_score(pca):
    test = Dataset(*table(100, 1))
    data = Dataset(*table(300, 0), test=test, columns=("x", "k", "z"), categories=LEVELS)
    moved = np.concatenate([test.X[:50], test.X[50:] * [900, 0, 900] + [500, 3, 500]])
    job = Job("table", "svm", pca=pca)
    first, second = run(job, data), run(job, replace(data, test=replace(test, X=moved)))
    np.testing.assert_allclose(first.probabilities[:50], second.probabilities[:50], atol=1e-12)
    assert first.accuracy > 0.85
