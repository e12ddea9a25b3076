"""What holds for every classifier in the registry."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import classifiers
from classifiers import InputError, RegionEnhancer
from classifiers.models.registry import MODELS
from classifiers.parameters import as_text

CLASSES = [entry.estimator() for entry in MODELS.values()]
every = pytest.mark.parametrize("cls", CLASSES)


@parametrize_with_checks([*(cls() for cls in CLASSES), RegionEnhancer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("entry", MODELS.values(), ids=MODELS)
def test_declarations(entry):
    cls, form = entry.estimator(), entry.form()
    assert getattr(classifiers, cls.__name__) is cls
    assert set(cls().get_params()) - set(form.parameters) <= {"regions", "image_shape"}
    assert {"fast", "default", "paper", "textbook"} <= set(form.presets)
    for name, param in form.parameters.items():
        assert len(param.help) > 20
        for preset in form.presets:
            value = form.values(preset)[name]
            assert param.parse(as_text(value)) == param.check(value)


@every
@pytest.mark.parametrize("preset", ["default", "fast", "textbook"])
def test_presets_learn_iris(cls, preset):
    model = cls(**cls.presets[preset].parameters)
    assert cross_val_score(model, *load_iris(return_X_y=True)).mean() > 0.93


@every
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_outputs_agree_and_do_not_depend_on_the_batch(cls, precision):
    X, y = load_digits(return_X_y=True)
    names = np.array(list("jihgfedcba"))[y]
    model = cls(200, precision=precision).fit(X[:900], names[:900])
    probabilities, scores = model.predict_proba(X[900:]), model.decision_function(X[900:])
    assert (model.predict(X[900:]) == model.classes_[probabilities.argmax(1)]).all()
    assert (scores.argmax(1) == probabilities.argmax(1)).all()
    alone = np.vstack([model.decision_function(row[None]) for row in X[900:920]])
    np.testing.assert_allclose(alone, scores[:20], atol=1e-9 if precision == "float64" else 2e-3)


@every
def test_the_values_chosen_give_the_same_model_when_typed_in(cls):
    X, y = load_digits(return_X_y=True)
    model = cls().fit(X[:300], y[:300])
    assert "auto" not in model.parameters_.values()
    again = cls(**model.parameters_).fit(X[:300], y[:300])
    np.testing.assert_allclose(again.decision_function(X), model.decision_function(X), atol=1e-6)
    other = cls(random_state=1).fit(X[:300], y[:300])
    assert np.abs(other.decision_function(X) - model.decision_function(X)).max() > 0.01


@every
def test_confidence_matches_accuracy_on_noisy_data(cls):
    X, y = make_classification(4500, 60, n_informative=10, n_classes=3, flip_y=0.1, random_state=0)
    model = cls().fit(X[:500], y[:500])
    accuracy = model.score(X[500:], y[500:])
    assert model.score(X[:500], y[:500]) > accuracy + 0.1  # Training scores would mislead.
    assert model.predict_proba(X[500:]).max(1).mean() == pytest.approx(accuracy, abs=0.05)


@every
def test_pictures_that_differ_only_in_brightness(cls):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = (rng.integers(0, 100, (400, 256)) + 60 * y[:, None]).astype(np.uint8)
    model = cls()
    if "image_shape" in model.get_params():
        model.set_params(image_shape=(16, 16))
    assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.98


@every
@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_raw_columns_of_any_scale(cls, precision):
    X, y = load_iris(return_X_y=True)
    X = np.c_[X * [1e-9, 1, 1e-4, 1e-3] + [0, 0, 1e9, 0], np.full(150, 7.0)]
    X = np.c_[X, 1e12 * np.random.default_rng(0).standard_normal(150)]
    model = cls(precision=precision).fit(pd.DataFrame(X[::2]), y[::2])
    X[:, 4] = 1e6  # A column that was constant in training teaches nothing.
    assert model.score(pd.DataFrame(X[1::2]), y[1::2]) > 0.9


@every
def test_refusals(cls):
    X, y = load_iris(return_X_y=True)
    with pytest.raises(InputError, match="only one class, '0'"):
        cls().fit(X[:50], y[:50])
    with pytest.raises(InputError, match="All 150 training samples are alike"):
        cls().fit(X * 0 + 3, y)
    with pytest.raises(InputError, match="alike under the scaling 'picture'"):
        cls(scaling="picture").fit(X[:, :1].repeat(20, 1), y)
    with pytest.raises(InputError, match=r"\(hidden\) cannot be '0'.*whole number from 1"):
        cls(hidden=0).fit(X, y)
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GiB.*fewer hidden units"):
        cls(hidden=900_000).fit(np.tile(X, (7000, 1)), np.tile(y, 7000))
