import numpy as np
import pytest
from sklearn import metrics

from classifiers import Dataset, InputError, Split
from classifiers.evaluation.metrics import macro_average, measure


def labelled(y):
    return Dataset(np.zeros((len(y), 1)), np.array(y))


@pytest.mark.parametrize("seed", range(10))
def test_metrics_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n_classes = rng.integers(2, 7)
    truth = np.arange(90) % n_classes
    scores = (rng.random((90, n_classes)) + 0.4 * np.eye(n_classes)[truth]).round(1)  # With ties.
    found, predicted = measure(truth, scores), scores.argmax(1)
    assert np.array_equal(found.confusion, metrics.confusion_matrix(truth, predicted))
    assert found.accuracy == metrics.accuracy_score(truth, predicted)
    expected = metrics.precision_recall_fscore_support(truth, predicted)
    np.testing.assert_allclose([found.precision, found.recall, found.f1, found.support], expected)
    areas = [metrics.roc_auc_score(truth == c, scores[:, c]) for c in range(n_classes)]
    np.testing.assert_allclose(found.auc, areas)


def test_what_is_undefined_is_not_zero():
    found = measure(np.array([0, 0, 1]), np.array([[0.9, 0.1, 0], [0.8, 0.2, 0], [0.7, 0.3, 0]]))
    np.testing.assert_array_equal(found.precision, [2 / 3, np.nan, np.nan])
    np.testing.assert_array_equal(found.recall, [1, 0, np.nan])
    assert found.curves[2] is None and macro_average(found.auc) == 1


@pytest.mark.parametrize("seed", range(20))
def test_holdout_is_a_seeded_stratified_partition(seed):
    rng = np.random.default_rng(seed)
    counts, share = rng.integers(2, 60, rng.integers(2, 9)), rng.uniform(0.02, 0.98)
    data = labelled(rng.permutation(np.arange(len(counts)).repeat(counts)))
    (fold,), (again,) = (Split(share, seed=seed).apply(data) for _ in range(2))
    assert sorted([*fold.train, *fold.test]) == list(range(counts.sum()))
    assert np.array_equal(fold.test, again.test)
    tested = np.bincount(data.y[fold.test])
    assert (abs(tested - share * counts) <= 1).all() and (tested >= 1).all()
    assert (tested < counts).all()


def test_seeds_differ_and_folds_test_each_sample_once():
    data = labelled([0, 1] * 50)
    first, second = (Split(seed=seed).apply(data)[0].test for seed in (0, 1))
    assert len(first) == 30 and not np.array_equal(first, second)
    assert sorted(np.concatenate([f.test for f in Split(folds=4).apply(data)])) == list(range(100))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ("aaaa", {}, "All 4 samples are of one class, 'a'"),
        ("aaab", {}, "Class 'b' has 1 sample"),
        ("aaaaabbb", {"folds": 5}, "Class 'b' has 3 samples, too few for 5 folds. Use 3 folds"),
        ("aabb", {"holdout": 30}, "between 0 and 1"),
        ("aabb", {"folds": 1}, "at least 2 folds"),
        ("aabb", {"folds": 2, "holdout": 0.5}, "not both"),
    ],
)
def test_split_refusals(y, options, message):
    with pytest.raises(InputError, match=message):
        Split(**options).apply(labelled(list(y)))
