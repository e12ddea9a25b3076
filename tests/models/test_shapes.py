"""The shortcuts for wide, tall and many-class data keep the answers of the plain way."""

import numpy as np
import pytest
import torch
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import SVC

import classifiers as c
from classifiers.data.rows import Rows
from classifiers.linalg.features import Features
from classifiers.models.kernel.svm_multiclass import class_groups_meeting_once
from classifiers.models.neural.sample_span import sample_span_basis
from classifiers.preprocessing.pca import principal_axes


def few_factors(n_samples, n_features, rng, n_factors=12, noise=0.3):
    """Return X and y for three classes, whose features are noisy mixtures of a few factors."""
    y = np.arange(n_samples) % 3
    causes = rng.normal(size=(n_samples, n_factors)) + 2.5 * np.eye(n_factors)[y]
    signal = causes @ rng.normal(size=(n_factors, n_features))
    return signal + noise * rng.normal(size=(n_samples, n_features)), y


def test_a_span_keeps_every_inner_product_to_one_factor():
    X = torch.randn(30, 600, generator=torch.Generator().manual_seed(0))
    X = torch.cat([X, X[:5]])
    span = sample_span_basis(X)
    assert len(span) == 30
    assert torch.allclose((X @ span.T) @ (X @ span.T).T * 20, X @ X.T, atol=0.05)


def test_a_dbn_in_the_span_reconstructs_in_the_samples_own_units():
    X, y = few_factors(300, 1500, np.random.default_rng(0))
    X = 50 * X + 1000
    model = c.DBNClassifier(200, pretraining=40, scaling="overall").fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.85
    assert np.square(model.reconstruct(X[200:]) - X[200:]).mean() < 0.6 * X.var(0).mean()


def test_the_float32_dual_is_scikit_learns_ridge():
    X, y = few_factors(1700, 4000, np.random.default_rng(0))
    model = c.LeastSquaresClassifier(ridge=0.1, scaling="raw").fit(X[:1500], y[:1500])
    oracle = RidgeClassifier(0.1 * 1500 * X[:1500].var(0).mean()).fit(X[:1500], y[:1500])
    assert model.arithmetic_ == "float32"
    scores = 2 * model.decision_function(X[1500:]) - 1
    np.testing.assert_allclose(scores, oracle.decision_function(X[1500:]), atol=5e-3)


def test_rough_axes_hold_as_much_variance_as_exact_ones():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(1300, 1400)) / np.arange(1, 1401) ** 0.5).astype(np.float32)
    _, axes, _ = principal_axes(Features.of(X), 50, rough=True)
    exact = np.square(np.linalg.svd(X - X.mean(0), compute_uv=False)[:50]).sum()
    assert np.square((X - X.mean(0)) @ axes.numpy().T).sum() / exact == pytest.approx(1, abs=0.01)


def test_an_svm_of_many_classes_is_libsvms_and_knows_how_sure_it_is():
    rng = np.random.default_rng(0)
    y = np.arange(6000) % 40
    X = rng.normal(size=(40, 12))[y] + rng.normal(size=(6000, 12))
    model = c.SVMClassifier(scaling="raw", gamma=0.04).fit(X[:4000], y[:4000])
    oracle = SVC(C=3, gamma=0.04, break_ties=True).fit(X[:4000], y[:4000])
    assert (model.predict(X[4000:]) == oracle.predict(X[4000:])).mean() > 0.995
    sure = model.predict_proba(X[4000:]).max(1).mean()
    assert sure == pytest.approx(model.score(X[4000:], y[4000:]), abs=0.07)


def test_a_cnn_on_large_images_goes_to_onnx(tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = (rng.integers(0, 100, (40, 61 * 70)) + 80 * y[:, None]).astype(np.uint8)
    model = c.CNNClassifier(image_shape=(61, 70), epochs=3).fit(X, y)
    assert model.trained_network()[0].towers[0][0].stride == (2, 2)
    c.export_onnx(model, tmp_path / "a.onnx", X)
    session = runtime.InferenceSession(tmp_path / "a.onnx")
    (probabilities,) = session.run(None, {"input": X.astype(np.float32)})
    np.testing.assert_allclose(probabilities, model.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize(
    "name", ["ELMClassifier", "MLELMClassifier", "MLPClassifier", "SVMClassifier"]
)
def test_estimates_grow_with_the_work(name):
    def cost(n_samples):
        rows = Rows.of(np.broadcast_to(np.uint8(0), (n_samples, 784)))
        return getattr(c, name)().expected_seconds(rows, 10)

    assert 0 < 2 * cost(2000) < cost(60_000) < cost(600_000) / 2


def test_an_estimate_in_words():
    from classifiers.core.estimate import Estimate

    texts = [str(Estimate(seconds, 2**30, None)) for seconds in (0.2, 8.6, 134, 9000)]
    assert [text.split(",")[0] for text in texts] == [
        "under 1 s",
        "about 9 s",
        "about 2 min",
        "about 2 h",
    ]
    two_folds, five_folds = (
        c.estimate(c.Job("example:digits", "elm", split=c.Split(folds=n))) for n in (2, 5)
    )
    assert five_folds.seconds > 2.5 * two_folds.seconds


def test_each_two_classes_meet_in_just_one_team():
    for n_classes in (*range(2, 60), 200, 1000):
        met = np.zeros((n_classes, n_classes), int)
        for group in class_groups_meeting_once(n_classes):
            met[np.ix_(group, group)] += 1
        assert (met[np.triu_indices(n_classes, 1)] == 1).all()


def test_a_given_c_keeps_the_dual_in_float64():
    digits = c.load("example:digits")
    model = c.ELMLRFClassifier(image_shape=(8, 8), C=1e8, precision="float32")
    assert model.fit(digits.X[:300], digits.y[:300]).arithmetic_.startswith("float64")


def test_a_dbn_does_not_take_a_one_hot_table_for_ink():
    rng = np.random.default_rng(0)
    levels = rng.integers(4, size=(200, 5))
    X = np.eye(4)[levels].reshape(200, 20)
    model = c.DBNClassifier(16, epochs=2).fit(X, levels[:, 0])
    assert model.parameters_["scaling"] in ("overall", "column")
