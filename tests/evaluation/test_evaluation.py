import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from classifiers import Dataset, InputError, Split
from classifiers.evaluation.metrics import FALSE_POSITIVE_RATES, macro_average, measure
from classifiers.evaluation.paired import holm, paired_p_value


def labelled(y):
    return Dataset(np.zeros((len(y), 1)), np.array(y))


@pytest.mark.parametrize("seed", range(10))
def test_metrics_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n_classes = rng.integers(2, 7)
    y_true = np.arange(90) % n_classes
    scores = (rng.random((90, n_classes)) + 0.4 * np.eye(n_classes)[y_true]).round(1)  # With ties.
    found, predicted = measure(y_true, scores), scores.argmax(1)
    assert np.array_equal(found.confusion, metrics.confusion_matrix(y_true, predicted))
    assert found.accuracy == metrics.accuracy_score(y_true, predicted)
    expected = metrics.precision_recall_fscore_support(y_true, predicted)
    np.testing.assert_allclose([found.precision, found.recall, found.f1, found.support], expected)
    assert found.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(y_true, predicted)
    )
    wilson = stats.binomtest(int((y_true == predicted).sum()), 90).proportion_ci(method="wilson")
    np.testing.assert_allclose(found.interval, wilson, atol=1e-6)
    guessed = found.of_always_predicting(1)
    assert guessed.accuracy == metrics.accuracy_score(y_true, np.ones(90))
    assert macro_average(guessed.f1) == pytest.approx(
        metrics.f1_score(y_true, np.ones(90), average="macro")
    )


@pytest.mark.parametrize("lead", [-2, 0, 0.4, 2])  # From always wrong to always right.
@pytest.mark.parametrize("n_classes", [2, 5])
def test_auc_counts_pairs_and_the_mean_roc_tries_every_threshold(n_classes, lead):
    rng, y_true = np.random.default_rng(0), np.arange(100) % n_classes
    scores = (rng.random((100, n_classes)) + lead * np.eye(n_classes)[y_true]).round(1)  # Ties.
    found, curves = measure(y_true, scores), []
    for c in range(n_classes):
        positives, negatives = scores[y_true == c, c], scores[y_true != c, c]
        margins = positives[:, None] - negatives
        assert found.auc[c] == pytest.approx((margins > 0).mean() + (margins == 0).mean() / 2)
        points = [((negatives > t).mean(), (positives > t).mean()) for t in [-9, *scores[:, c]]]
        curves.append(
            [max(y for x, y in points if x <= rate + 1e-9) for rate in FALSE_POSITIVE_RATES]
        )
    np.testing.assert_allclose(found.mean_roc, curves[1] if n_classes == 2 else np.mean(curves, 0))


def test_other_predictions_are_measured_without_scikit_learn():
    rng, groups = np.random.default_rng(0), np.arange(20).repeat(10)
    y_true, chances = groups % 2, rng.random(20)[groups]
    probabilities, y_pred = np.c_[1 - chances, chances], (chances > 0.2).astype(int)
    before = measure(y_true, probabilities, groups=groups)
    script = (
        "import pickle, sys; before, *given = pickle.load(sys.stdin.buffer); "
        "after = before.with_predictions(*given); assert 'sklearn' not in sys.modules; "
        "pickle.dump(after, sys.stdout.buffer)"
    )
    given = pickle.dumps((before, y_true, y_pred, groups))
    after = pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=given))
    assert np.array_equal(after.confusion, metrics.confusion_matrix(y_true, y_pred))
    assert not np.array_equal(after.confusion, before.confusion)
    np.testing.assert_equal(vars(after), vars(measure(y_true, probabilities, y_pred, groups)))


def test_the_interval_of_grouped_samples_keeps_its_level():
    """Each of 20 people is recognised mostly, or hardly ever."""
    rng, groups, covered = np.random.default_rng(0), np.arange(20).repeat(10), np.zeros(2)
    for _ in range(300):
        hits = rng.random(200) < rng.choice([0.3, 0.9], 20)[groups]
        for n, grouping in enumerate((groups, None)):
            low, high = measure(
                np.ones(200, int), np.eye(2)[hits.astype(int)], groups=grouping
            ).interval
            covered[n] += low < 0.6 < high
    assert covered[0] / 300 > 0.9 > 0.8 > covered[1] / 300


@pytest.mark.parametrize("seed", range(5))
def test_paired_tests_are_the_textbook_ones(seed):
    rng = np.random.default_rng(seed)
    gains = rng.choice([-1.0, 0, 1], 200, p=[0.1, 0.7, 0.2])
    exact = stats.binomtest(int((gains > 0).sum()), int((gains != 0).sum())).pvalue
    assert paired_p_value(gains, np.zeros(200, int), None) == pytest.approx(exact)
    folds = np.arange(5).repeat(40)
    gains[:40] = 1  # The folds then differ by more than their samples explain.
    means = gains.reshape(5, 40).mean(1)
    t = means.mean() / np.sqrt((1 / 5 + 40 / 160) * means.var(ddof=1))
    assert paired_p_value(gains, folds, None) == pytest.approx(2 * stats.t.sf(abs(t), 4))


def test_holm():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_no_seed_or_split_opens_the_sealed_part():
    data = labelled([0, 1, 2] * 40)
    (final,) = Split(sealed=0.2, final=True).apply(data)
    assert len(final.test) == 24 and len(final.train) == 96
    for options in ({}, {"seed": 5}, {"folds": 4, "seed": 1}, {"holdout": 0.5}):
        for fold in Split(sealed=0.2, **options).apply(data):
            assert sorted([*fold.train, *fold.test]) == sorted(final.train)


def test_what_is_undefined_is_not_zero():
    found = measure(np.array([0, 0, 1]), np.array([[0.9, 0.1, 0], [0.8, 0.2, 0], [0.7, 0.3, 0]]))
    np.testing.assert_array_equal(found.precision, [2 / 3, np.nan, np.nan])
    np.testing.assert_array_equal(found.recall, [1, 0, np.nan])
    assert np.isnan(found.auc[2]) and macro_average(found.auc) == 1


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
