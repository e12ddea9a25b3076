"""Other views of a run, and further questions to its model."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import inspection, metrics
from sklearn.calibration import calibration_curve

import classifiers as c
from classifiers import Dataset, InputError, Job, Split
from classifiers.reporting import result_tables
from classifiers.reporting.figures.catalogue import build
from classifiers.reporting.figures.style import Colours, styled


@pytest.fixture(scope="module")
def cancer():
    return c.fit(Job("example:breast-cancer", "fisher"))


@pytest.mark.parametrize("threshold", [0, 0.1, 0.5, 0.93, 1])
@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold(cancer, positive, threshold):
    name = cancer.result.classes[positive]
    view = cancer.result.at_threshold(name, threshold)
    y_true, said = view.y_true == positive, view.probabilities[:, positive] > threshold
    shown = result_tables.overall_values(view)
    guess_undefined = np.isnan(shown[f"Precision, of {name}"][1])
    assert ("majority baseline never" in result_tables.why_undefined(view)) == guess_undefined
    assert view.accuracy == metrics.accuracy_score(y_true, said)
    assert shown[f"Recall, of {name}"][0] == metrics.recall_score(y_true, said)
    np.testing.assert_equal(
        shown[f"Precision, of {name}"][0],
        metrics.precision_score(y_true, said, zero_division=np.nan),
    )


def test_curves_are_scikit_learns(cancer):
    view = cancer.result.at_threshold(cancer.result.classes[0])
    pair = view.y_true == 0, view.probabilities[:, 0]
    with styled(Colours()):
        precision, calibration = (
            build(view, n).axes[0] for n in ("precision-recall", "calibration")
        )
    assert f"{metrics.average_precision_score(*pair):.4f}" in precision.get_title()
    np.testing.assert_allclose(
        calibration.lines[0].get_data()[::-1], calibration_curve(*pair, n_bins=10)
    )


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_naive_bayes_is_calibrated_on_pixels_that_are_mostly_blank(preset):
    result = c.run(Job("example:digits-in-clutter", "naive-bayes", preset=preset))
    assert result.accuracy > 0.85
    assert abs(result.probabilities.max(1).mean() - result.accuracy) < 0.06


def test_training_and_cross_validated_views_leave_the_test_part_out(cancer):
    fold = cancer.fold
    for view in (cancer.result.on_training_part(), c.cross_validated(cancer)):
        assert sorted(view.scores.rows) == sorted(fold.train)
    assert cancer.result.on_training_part().accuracy == c.Model.of(cancer).score(
        cancer.data.X[fold.train], cancer.data.y[fold.train]
    )
    assert view.scores.part == "cross-validated" and set(view.scores.folds) == set(range(5))


def test_every_inner_fold_has_the_tuned_settings():
    tuned, plain = (
        c.cross_validated(c.fit(Job("example:wine", "svm", **given)))
        for given in ({"by_fold": [{"C": 0.01}]}, {"parameters": {"C": 0.01}})
    )
    assert np.array_equal(tuned.probabilities, plain.probabilities)


def test_mistakes_come_surest_first(clutter_result):
    scores = clutter_result.scores
    places = scores.most_confident()
    assert len(places) == (~scores.hits).sum() and not scores.hits[places].any()
    assert (np.diff(scores.probabilities[places].max(1)) <= 0).all()
    assert len(scores.most_confident((3, 3))) == clutter_result.confusion[3, 3]


def test_the_learning_curve_ends_at_the_run():
    fitted = c.fit(Job("example:digits", "fisher"))
    curve = c.learning_curve(fitted)
    assert (curve.sizes[-1], curve.test[-1]) == (1258, fitted.result.accuracy)
    assert curve.sizes[0] == 126 and curve.test[0] < curve.test[-1] - 0.02


@pytest.fixture(scope="module")
def three_columns():
    """The class follows from the last and, less, from the first."""
    X = np.random.default_rng(0).normal(size=(1500, 3))
    data = Dataset(X, np.where(X[:, 2] + 0.5 * X[:, 0] > 0, "up", "down"), columns=("a", "b", "c"))
    return c.fit(Job("", "fisher"), data)


def test_importance_is_scikit_learns(three_columns):
    data, test = three_columns.data, three_columns.fold.test
    expected = inspection.permutation_importance(
        c.Model.of(three_columns), data.X[test], data.y[test], n_repeats=20, random_state=0
    )
    found = c.importance(three_columns).falls.mean(1)
    np.testing.assert_allclose(found, expected.importances_mean, atol=0.03)
    assert found[2] > found[0] > 0.1 > 0.02 > abs(found[1])


@pytest.mark.parametrize("narrow", [False, True])
def test_decision_regions_lie_the_right_way_round(three_columns, narrow):
    fitted, data = three_columns, three_columns.data
    if narrow:
        fitted = c.fit(fitted.result.job, replace(data, X=data.X[:, [0, 2]], columns=("a", "c")))
    found = c.decision_regions(fitted, ["c", "a"])
    across, up = np.meshgrid(*found.axes)
    assert (found.predicted == (across + 0.5 * up > 0)).mean() > 0.96
    assert (found.retrained is None) == narrow
    with pytest.raises(InputError, match="two different columns"):
        c.decision_regions(fitted, ["a", "a"])


@pytest.mark.parametrize(
    ("example", "regions"), [("digits", None), ("digits-in-clutter", "rect:8,8,8,8@2")]
)
def test_a_sketch_is_recognised_at_any_scale(example, regions):
    fitted = c.fit(Job(f"example:{example}", "ml-elm", regions=regions))
    turn = np.linspace(0, 2 * np.pi, 40)
    zero, seven = np.c_[0.6 * np.cos(turn), np.sin(turn)], np.array([[0, 0], [6, 0], [2, 10.0]])
    for scale in (1, 70):
        assert c.classify_sketch(fitted, [zero * scale + 9]).predicted[0] == "0"
        assert (
            c.classify_sketch(
                fitted, [seven * scale, np.array([[1, 5], [6, 5]]) * scale]
            ).predicted[0]
            == "7"
        )


def test_a_sealed_part_sways_nothing_until_it_is_asked_for():
    data, job = c.load("example:wine"), Job("", "elm", split=Split(folds=3, sealed=0.2))
    final = replace(job, split=replace(job.split, final=True))
    sealed, X = c.run(final, data), data.X.copy()
    X[sealed.scores.rows] *= -7
    before, after = (c.run(job, version) for version in (data, replace(data, X=X)))
    assert np.array_equal(before.probabilities, after.probabilities)
    assert not set(before.scores.rows) & set(sealed.scores.rows)
    assert sealed.scores.part == "sealed test" and sealed.n_train == len(before.y_true) == 142
    kept, whole = (c.refit(job, data, everything).pipeline.encoder for everything in (False, True))
    np.testing.assert_allclose(kept.medians_, np.median(data.X[before.scores.rows], 0), rtol=1e-6)
    np.testing.assert_allclose(whole.medians_, np.median(data.X, 0), rtol=1e-6)
