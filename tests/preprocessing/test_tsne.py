import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from classifiers.preprocessing.tsne import tsne


def test_neighbours_are_kept_as_well_as_by_scikit_learn():
    X = load_digits().data[:200]
    expected = trustworthiness(X, TSNE(max_iter=400, random_state=0).fit_transform(X))
    assert trustworthiness(X, tsne(X)) > expected - 0.01


@pytest.mark.parametrize("X", [np.eye(2, 5), np.ones((6, 5)), np.eye(3, 5).repeat(30, axis=0)])
def test_two_rows_and_equal_rows_get_finite_points(X):
    points = tsne(X)
    assert points.shape == (len(X), 2) and np.isfinite(points).all()
