"""The networks against the published equations, worked out in plain NumPy."""

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.special import expit, rel_entr
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge

from benchmarks.plain import sparse_autoencoder, standardise
from classifiers import (
    ELMClassifier,
    HELMClassifier,
    MLELMClassifier,
    REMLELMClassifier,
    load_model,
    save_model,
)
from classifiers.models.elm import autoencoder, ml_elm
from classifiers.models.layers import ACTIVATIONS

X, y = load_digits(return_X_y=True)
X, y = X[:600], y[:600]
T = 2 * np.eye(10)[y] - 1
FORMULAS = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "sine": np.sin,
    "hard-limit": lambda z: np.where(z >= 0, 1.0, 0.0),
    "triangular": lambda z: np.maximum(1 - abs(z), 0),
    "radial": lambda z: np.exp(-(z**2)),
    "relu": lambda z: np.maximum(z, 0),
    "squared-relu": lambda z: np.maximum(z, 0) ** 2,
}


def preset(cls, name, **changes):
    return cls(**cls.presets[name].parameters | changes)


def published(H, targets, C):
    """Return β = (I/C + HᵀH)⁻¹HᵀT."""
    return np.linalg.solve(np.eye(H.shape[1]) / C + H.T @ H, H.T @ targets)


@pytest.fixture
def projections(monkeypatch):
    """Return a list that each fitted layer's random (W, b), times its input gain, is added to."""
    drawn = []

    def record(*arguments):
        encoder, layer = autoencoder.fit_autoencoder(*arguments)
        drawn.append((encoder.projection.weights, encoder.projection.bias))
        return encoder, layer

    monkeypatch.setattr(ml_elm, "fit_autoencoder", record)
    return drawn


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_textbook_elm(activation):
    model = preset(ELMClassifier, "textbook", hidden=100, activation=activation).fit(X, y)
    (layer,) = model.layers_
    H = FORMULAS[activation](model.scaler_.transform(X) @ layer.weights.T + layer.bias)
    np.testing.assert_allclose(model.decision_function(X), H @ published(H, T, model.C), atol=1e-8)


def test_textbook_ml_elm(projections):
    model = preset(MLELMClassifier, "textbook", hidden=(40, 40, 200), C=100.0).fit(X, y)
    x = model.scaler_.transform(X)
    for (W, b), C in zip(projections, (0.1, 1e3, 1e3), strict=True):
        short = min(W.shape)
        np.testing.assert_allclose(np.linalg.svd(W)[1], np.ones(short), atol=1e-10)
        assert np.linalg.norm(b) == pytest.approx(1)
        H = expit(x @ W.T + b)
        if W.shape == (short, short):
            x = x @ orthogonal_procrustes(H, x)[0].T
        else:
            x = expit(x @ published(H, x, C).T)
    np.testing.assert_allclose(model.decision_function(X), x @ published(x, T, 100), atol=1e-6)


def test_the_authors_program(projections):
    model = preset(MLELMClassifier, "paper", hidden=(50, 90)).fit(X, y)
    x = standardise(X)
    for layer, (W, b), g, C in zip(model.layers_, projections, (0.7, 6), (0.1, 1e3), strict=True):
        np.testing.assert_allclose(layer.weights, g * sparse_autoencoder(x, W, b, C), atol=1e-8)
        x = expit(x @ layer.weights.T)
    oracle = Ridge(1e-9 * len(x) * x.var(0).mean(), solver="svd").fit(x, T)
    np.testing.assert_allclose(model.decision_function(X), oracle.predict(x), atol=1e-5)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_widening_layer_is_the_best_one_within_the_span(projections, precision):
    model = preset(MLELMClassifier, "paper", hidden=(50, 600), precision=precision).fit(X, y)
    x, (W, b) = expit(standardise(X) @ model.layers_[0].weights.T), projections[1]
    H = expit(x @ W.T + b)
    G, mean = H.T @ H, H.mean(0)
    kappa = (rel_entr(0.05, mean) + rel_entr(0.95, 1 - mean)).sum()
    span = np.linalg.qr(np.c_[W, mean]).Q
    system = span.T @ (G + np.diag(kappa + G.max(1)) / 1e3) @ span
    beta = span @ np.linalg.solve(system, span.T @ H.T @ x)
    assert np.abs(model.layers_[1].weights / 6 - beta).max() < 0.005 * np.abs(beta).max()


def test_re_ml_elm_is_ml_elm_on_the_appended_pixels():
    appended = np.c_[X, X.reshape(-1, 8, 8)[:, 2:6, 2:6].reshape(-1, 16)]
    enhanced = REMLELMClassifier((30, 100), image_shape=(8, 8)).fit(X, y)
    plain = MLELMClassifier((30, 100)).fit(appended, y)
    assert np.array_equal(enhanced.decision_function(X), plain.decision_function(appended))


def test_without_an_image_size_re_ml_elm_equals_ml_elm():
    scores = [c((30, 100)).fit(X, y).predict_proba(X) for c in (REMLELMClassifier, MLELMClassifier)]
    assert np.array_equal(*scores)


@pytest.mark.parametrize("scaling", ["overall", "column", "picture", "raw"])
def test_reconstructions_are_in_the_images_own_units(scaling):
    offset = 0 if scaling == "raw" else 100
    model = REMLELMClassifier(
        (300, 50), image_shape=(8, 8), scaling=scaling, encoder_C=1e6, input_gain=0.02
    ).fit(X + offset, y)
    shifted = X[:20] + offset
    assert np.abs(model.reconstruct(shifted) - shifted).mean() < 0.1


@pytest.mark.parametrize("cls", [MLELMClassifier, HELMClassifier])
def test_reconstructing_before_a_fit_says_so(cls):
    with pytest.raises(NotFittedError):
        cls().reconstruct(X)


def test_an_h_elm_with_no_sparse_layer_can_be_saved(tmp_path):
    model = HELMClassifier(hidden=(50,)).fit(X, y)
    save_model(model, tmp_path / "model.reml")
    loaded = load_model(tmp_path / "model.reml")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
