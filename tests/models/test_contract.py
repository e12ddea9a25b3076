"""What holds for every classifier in the registry."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import classifiers
from classifiers import InputError, PCAStep, RegionEnhancer
from classifiers.models.registry import MODELS
from classifiers.utils.parameters import as_text

CLASSES = [entry.estimator() for entry in MODELS.values()]
every = pytest.mark.parametrize("cls", CLASSES)
ON_TABLES = [entry.estimator() for entry in MODELS.values() if not entry.needs_images]
on_tables = pytest.mark.parametrize("cls", ON_TABLES)
DIGITS = load_digits(return_X_y=True)


def for_images(cls, shape, **parameters):
    model = cls(**parameters)
    return model.set_params(image_shape=shape) if "image_shape" in model.get_params() else model


def quick(cls):
    """A network's default training is long, and scikit-learn's checks train it a hundred times."""
    return cls(**cls.presets["fast"].parameters) if hasattr(cls, "epochs") else cls()


@pytest.mark.slow
@parametrize_with_checks([*map(quick, CLASSES), RegionEnhancer(), PCAStep(1)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("entry", MODELS.values(), ids=MODELS)
def test_declarations(entry):
    cls, form = entry.estimator(), entry.form()
    assert getattr(classifiers, cls.__name__) is cls
    assert set(cls().get_params()) - set(form.parameters) <= {"regions", "image_shape"}
    assert {"fast", "default"} <= set(form.presets)
    for name, param in form.parameters.items():
        assert len(param.help) > 20
        for preset in form.presets:
            value = form.values(preset)[name]
            assert param.parse(as_text(value)) == param.check(value)


@pytest.mark.slow
@on_tables
def test_presets_learn_iris(cls):
    for name in {"default", "fast", "textbook"} & set(cls.presets):
        model = cls(**cls.presets[name].parameters)
        least = 0.8 if cls.__name__.startswith("Least") else 0.92  # The middle class is masked.
        assert cross_val_score(model, *load_iris(return_X_y=True)).mean() > least, name


@pytest.mark.slow
@every
@pytest.mark.parametrize(
    "labels", [list("jihgfedcba"), np.arange(10) * 7.0 - 3], ids=["text", "gaps"]
)
def test_outputs_agree_and_do_not_depend_on_the_batch(cls, labels):
    X, y = DIGITS[0], np.array(labels)[DIGITS[1]]
    model = for_images(cls, (8, 8), **cls.presets["fast"].parameters).fit(X[:600], y[:600])
    probabilities, scores = model.predict_proba(X[600:]), model.decision_function(X[600:])
    assert (model.predict(X[600:]) == model.classes_[probabilities.argmax(1)]).all()
    assert (scores.argmax(1) == probabilities.argmax(1)).all()
    assert model.score(X[600:], y[600:]) > 0.8
    alone = np.vstack([model.decision_function(row[None]) for row in X[600:620]])
    np.testing.assert_allclose(alone, scores[:20], atol=1e-8)


@pytest.mark.parametrize(
    "cls", [c for c in CLASSES if "C" in c().get_params() and hasattr(c, "precision")]
)
def test_float32_scores_hardly_depend_on_the_batch(cls):
    X, y = DIGITS
    model = for_images(cls, (8, 8), precision="float32").fit(X[:600], y[:600])
    alone = np.vstack([model.decision_function(row[None]) for row in X[600:620]])
    np.testing.assert_allclose(alone, model.decision_function(X[600:])[:20], atol=2e-3)


@pytest.mark.slow
@every
def test_the_values_chosen_give_the_same_model_when_typed_in(cls):
    X, y = DIGITS
    model = for_images(cls, (8, 8)).fit(X[:300], y[:300])
    assert "auto" not in model.parameters_.values()
    again = for_images(cls, (8, 8), **model.parameters_).fit(X[:300], y[:300])
    np.testing.assert_allclose(again.decision_function(X), model.decision_function(X), atol=1e-6)
    if hasattr(cls, "hidden"):
        other = for_images(cls, (8, 8), random_state=1).fit(X[:300], y[:300])
        assert np.abs(other.decision_function(X) - model.decision_function(X)).max() > 0.01


def calibration_error(confidences, is_correct, n_bins=5):
    """Return the mean absolute gap between confidence and accuracy, over bins weighted by size."""
    bins = np.array_split(confidences.argsort(), n_bins)
    gaps = [abs(confidences[rows].mean() - is_correct[rows].mean()) for rows in bins]
    return np.average(gaps, weights=[len(rows) for rows in bins])


def test_gaps_of_opposite_signs_do_not_cancel_in_the_calibration_error():
    confidences = np.repeat([0.4, 0.9], 50)
    is_correct = np.arange(100) % 50 < np.repeat([35, 30], 50)
    assert confidences.mean() == pytest.approx(is_correct.mean())
    assert calibration_error(confidences, is_correct, n_bins=2) == pytest.approx(0.3)


@pytest.mark.slow
@every
def test_confidence_matches_accuracy_on_noisy_images(cls):
    """One draw is uncertain by 0.02, or by 0.04 for a network, which calibrates on 140 rows."""
    errors = []
    slow = hasattr(cls, "epochs")
    for seed in range(2 if slow else 3):
        rng = np.random.default_rng(seed)
        index = rng.integers(1797, size=3700)
        X, y = DIGITS[0][index] + 8 * rng.standard_normal((3700, 64)), DIGITS[1][index]
        model = for_images(cls, (8, 8)).fit(X[:700], y[:700])
        probabilities = model.predict_proba(X[700:])
        is_correct = model.classes_[probabilities.argmax(1)] == y[700:]
        assert 0.3 < is_correct.mean() < 0.85
        errors.append(calibration_error(probabilities.max(1), is_correct))
    assert np.mean(errors) < (0.08 if slow else 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("cls", [c for c in CLASSES if c is not classifiers.ConvELMClassifier])
def test_images_that_differ_only_in_brightness(cls):
    """The convolutional ELM is left out: its filters remove each patch's mean by design."""
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = (rng.integers(0, 100, (400, 256)) + 60 * y[:, None]).astype(np.uint8)
    assert for_images(cls, (16, 16)).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.98


@on_tables
def test_raw_columns_of_any_scale(cls):
    X, y = load_wine(return_X_y=True)
    X = np.c_[X * 10.0 ** np.arange(-9, 4), np.full(178, 7.0)]
    X[:, 6] += 1e6
    X = np.c_[X, 1e12 * np.random.default_rng(0).standard_normal(178)]
    model = cls().fit(pd.DataFrame(X[::2]), y[::2])
    X[:, 13] = 1e6  # A column that was constant in training teaches nothing.
    assert model.score(pd.DataFrame(X[1::2]), y[1::2]) > 0.9


@on_tables
def test_sparse_counts_with_more_columns_than_rows_and_a_class_of_two(cls):
    rng = np.random.default_rng(0)
    y = np.r_[2, 2, np.arange(198) % 2]
    X = rng.poisson(rng.gamma(0.3, 0.5, (3, 500))[y])
    model = cls().fit(sparse.csr_array(X[:100]), y[:100])
    assert model.score(sparse.csr_array(X[100:]), y[100:]) > 0.95
    np.testing.assert_allclose(model.predict_proba(sparse.csc_matrix(X)), model.predict_proba(X))


@pytest.mark.slow
@on_tables
def test_two_hundred_classes(cls):
    rng = np.random.default_rng(0)
    y = np.arange(1400) % 200
    X = rng.standard_normal((200, 40))[y] + 0.4 * rng.standard_normal((1400, 40))
    assert cls().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.95


@pytest.mark.slow
@on_tables
def test_class_weights_find_the_rare_class(cls):
    rng = np.random.default_rng(0)
    y = (rng.random(6000) < 0.05).astype(int)
    X = rng.standard_normal((6000, 4)) + y[:, None]
    plain, weighted = (cls(class_weight=w).fit(X[:1000], y[:1000]) for w in (None, "balanced"))
    assert plain.score(X[1000:], y[1000:]) > 0.93
    found = [model.predict(X[1000:])[y[1000:] == 1].mean() for model in (plain, weighted)]
    assert found[1] > found[0] + 0.1


@on_tables
def test_in_a_pipeline_and_a_search(cls):
    pipeline = make_pipeline(PCAStep(), cls(**cls.presets["fast"].parameters))
    search = GridSearchCV(pipeline, {"pcastep__n_components": [1, 6]}, cv=2)
    assert search.fit(*load_wine(return_X_y=True)).best_params_ == {"pcastep__n_components": 6}


@every
def test_refusals(cls):
    X, y = load_iris(return_X_y=True)
    with pytest.raises(InputError, match="only one class, '0'"):
        cls().fit(X[:50], y[:50])
    with pytest.raises(InputError, match=r"\(random_state\) cannot be '-1'.*whole number from 0"):
        cls(random_state=-1).fit(X, y)
    if hasattr(cls, "scaling"):
        with pytest.raises(InputError, match="All 150 training samples are alike"):
            cls().fit(X * 0 + 3, y)
        with pytest.raises(InputError, match="alike under the scaling 'picture'"):
            cls(scaling="picture").fit(X[:, :1].repeat(20, 1), y)
    if hasattr(cls, "hidden"):
        with pytest.raises(InputError, match=r"needs about [\d,.]+ GiB.*Use fewer"):
            cls(hidden=900_000, **{"batch": 10**6} if hasattr(cls, "batch") else {}).fit(
                np.tile(X, (7000, 1)), np.tile(y, 7000)
            )


@pytest.mark.slow
@on_tables
@pytest.mark.parametrize("seed", range(4))
def test_a_few_columns_in_mixed_units(cls, seed):
    """Only the column with the smallest numbers parts the first class from the last."""
    rng, y = np.random.default_rng(seed), np.arange(540) % 3
    means = np.array([[39, 190, 3700], [43, 210, 4900], [51, 190, 3700]])
    X = np.c_[rng.normal(means[y], [3, 8, 500]), rng.integers(0, 2, (540, 4))]
    assert cls().fit(X[:135], y[:135]).score(X[135:], y[135:]) > 0.88
