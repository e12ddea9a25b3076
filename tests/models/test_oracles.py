"""The classical classifiers and PCA against scikit-learn, and the others against plain formulas."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy import ndimage, signal
from sklearn import naive_bayes
from sklearn.datasets import load_digits, load_iris, load_wine, make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import classifiers as c
from benchmarks.plain import sparse_layer
from classifiers.data.rows import Rows
from classifiers.execution import sizes
from classifiers.models.elm import conv_features
from classifiers.models.kernel import svm, svm_kernel, svm_solver
from classifiers.models.neural import training
from classifiers.models.neural.rbm import fit_rbm
from classifiers.models.neural.schedule import Schedule

DIGITS, WINE = load_digits(return_X_y=True), load_wine(return_X_y=True)
WRAPPERS = {"one-against-one": OneVsOneClassifier, "one-against-all": OneVsRestClassifier}


def centred(scores):
    return scores - scores.mean(1, keepdims=True)


@pytest.mark.parametrize("count", [40, 900])
@pytest.mark.parametrize("shrinkage", [0.01, 0.5])
def test_fisher_is_the_textbook_discriminant(count, shrinkage):
    X, y = DIGITS[0][:count], DIGITS[1][:count]
    means = np.array([X[y == k].mean(0) for k in range(10)])
    within = (X - means[y]).T @ (X - means[y]) / count
    covariance = (1 - shrinkage) * within + shrinkage * X.var(0).mean() * np.eye(64)
    W = np.linalg.solve(covariance, means.T)
    expected = DIGITS[0] @ W - np.diag(means @ W) / 2 + np.log(np.bincount(y) / count)
    model = c.FisherClassifier(shrinkage=shrinkage, scaling="raw").fit(X, y)
    np.testing.assert_allclose(
        centred(model.decision_function(DIGITS[0])), centred(expected), atol=1e-6
    )


def test_fishers_projection_is_scikit_learns():
    model = c.FisherClassifier(shrinkage=0.0).fit(*WINE)
    expected = LinearDiscriminantAnalysis().fit_transform(*WINE)
    found = model.learned(Rows.of(WINE[0])).projection
    np.testing.assert_allclose(abs(found), abs(expected), rtol=0.02, atol=1e-3)


@pytest.mark.parametrize("strategy", WRAPPERS)
def test_fishers_strategies(strategy):
    X, y = make_classification(600, 8, n_informative=5, n_classes=4, random_state=0)
    oracle = WRAPPERS[strategy](LinearDiscriminantAnalysis(solver="lsqr")).fit(X, y)
    model = c.FisherClassifier(shrinkage=0.0, strategy=strategy).fit(X, y)
    assert np.array_equal(model.predict(X), oracle.predict(X))


@pytest.mark.parametrize("small_work", [1e30, 0], ids=["float64", "float32"])
@pytest.mark.parametrize("strategy", ["joint", "one-against-all"])
def test_least_squares_is_the_ridge_classifier(strategy, small_work, monkeypatch):
    monkeypatch.setattr(sizes, "SMALL_WORK", small_work)
    X, y = DIGITS
    model = c.LeastSquaresClassifier(ridge=0.01, scaling="raw", strategy=strategy).fit(X, y)
    expected = RidgeClassifier(0.01 * len(X) * X.var(0).mean()).fit(X, y).decision_function(X)
    expected = (expected + 1) / 2 if strategy == "joint" else expected
    np.testing.assert_allclose(
        model.decision_function(X), expected, atol=1e-9 if small_work else 1e-4
    )


def test_pairs_of_least_squares_unmask_the_middle_class():
    X, y = load_iris(return_X_y=True)
    model = c.LeastSquaresClassifier(ridge=1e-10, strategy="one-against-one").fit(X, y)
    oracle = OneVsOneClassifier(RidgeClassifier(1e-9)).fit(X, y)
    assert np.array_equal(model.predict(X), oracle.predict(X)) and model.score(X, y) > 0.97


@pytest.mark.parametrize("priors", ["data", "equal"])
@pytest.mark.parametrize("distribution", ["gaussian", "bernoulli", "multinomial"])
def test_naive_bayes(distribution, priors):
    X, y = WINE
    smoothing = 1e-12 if distribution == "gaussian" else 0.7
    fit_prior = priors == "data"
    oracle = {
        "gaussian": naive_bayes.GaussianNB(
            var_smoothing=0, priors=None if fit_prior else [1 / 3] * 3
        ),
        "bernoulli": naive_bayes.BernoulliNB(alpha=0.7, fit_prior=fit_prior),
        "multinomial": naive_bayes.MultinomialNB(alpha=0.7, fit_prior=fit_prior),
    }[distribution]
    seen = X - X.mean(0) if distribution == "bernoulli" else X
    model = c.NaiveBayesClassifier(
        distribution=distribution, smoothing=smoothing, priors=priors, floor="column"
    ).fit(X, y)
    expected = oracle.fit(seen, y).predict_joint_log_proba(seen)
    np.testing.assert_allclose(centred(model.decision_function(X)), centred(expected), atol=1e-6)


def test_counts_cannot_be_negative():
    with pytest.raises(c.InputError, match="is for counts, but the data has -"):
        c.NaiveBayesClassifier(distribution="multinomial").fit(-WINE[0], WINE[1])


@pytest.mark.slow
@pytest.mark.parametrize("route", ["at once", "working sets", "no cache", "too many vectors"])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_svm_is_libsvms_solution(kernel, n_classes, route, monkeypatch):
    X, y = make_classification(1400, 8, n_informative=5, n_classes=n_classes, random_state=0)
    if route != "at once":
        monkeypatch.setattr(svm, "suits_batched_pairs", lambda counts: False)
        monkeypatch.setattr(svm_solver, "_FIRST_WORKING", 40)
        monkeypatch.setattr(svm_solver, "_MOST_ADDED", 20)
        monkeypatch.setattr(svm_kernel, "CACHE_VALUES", 0 if route == "no cache" else 2**27)
        monkeypatch.setattr(svm_solver, "MOST_WORKING", 60 if route.startswith("too") else 10**4)
    options = {"kernel": kernel, "C": 0.5, "degree": 2, "coef0": 1.0, "tol": 1e-5}
    model = c.SVMClassifier(scaling="raw", **options).fit(X[:1000], y[:1000])
    oracle = SVC(break_ties=True, **options).fit(X[:1000], y[:1000])
    assert np.array_equal(model.predict(X[1000:]), oracle.predict(X[1000:]))
    assert len(np.setxor1d(model.support_, oracle.support_)) <= 2
    expected = oracle.intercept_ * (-1 if n_classes == 2 else 1)
    np.testing.assert_allclose(model.intercept_, expected, atol=5e-3)
    assert len(model.intercept_) == len(list(combinations(range(n_classes), 2)))
    confidence = model.predict_proba(X[1000:]).max(1).mean()
    assert confidence == pytest.approx(model.score(X[1000:], y[1000:]), abs=0.08)


@pytest.mark.parametrize("seed", [60, 130, 500])
def test_the_svm_on_many_small_classes(seed, monkeypatch):
    monkeypatch.setattr(svm, "MOST_IN_ONE_CALL", 0)
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(40).repeat([1, *rng.integers(2, 30, 39)]))
    X = rng.normal(size=(len(y), 6)) + rng.normal(size=(40, 6))[y]
    model = c.SVMClassifier(scaling="raw", C=2.0, tol=1e-7).fit(X, y)
    oracle = SVC(C=2, tol=1e-7, break_ties=True).fit(X, y)
    np.testing.assert_allclose(model.intercept_, oracle.intercept_, atol=1e-4)
    assert set(model.support_) == set(oracle.support_)
    assert np.array_equal(model.predict(X + 0.3), oracle.predict(X + 0.3))


def test_the_svm_one_against_all():
    X, y = DIGITS[0][:500], DIGITS[1][:500]
    model = c.SVMClassifier(strategy="one-against-all", scaling="raw", C=2.0, tol=1e-6).fit(X, y)
    oracle = OneVsRestClassifier(SVC(C=2, tol=1e-6)).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), oracle.decision_function(X), atol=1e-4)


def test_the_iteration_limit_is_reported():
    result = c.run(c.Job("example:wine", "svm", parameters={"iteration_limit": 2}))
    assert "stopped at its limit of 2 iterations" in result.warnings[-1]


@pytest.mark.parametrize("count", [30, 500])
@pytest.mark.parametrize("shape", [None, (8, 8)])
def test_pca(count, shape):
    X = DIGITS[0][:count]
    step = c.PCAStep(5, shape).fit(X)
    seen = X / np.sqrt(X.var(0).mean()) if shape else StandardScaler().fit_transform(X)
    oracle = PCA(5, svd_solver="full").fit(seen)
    np.testing.assert_allclose(step.transform(X), oracle.transform(seen), atol=1e-7)
    np.testing.assert_allclose(step.explained_variance_ratio_, oracle.explained_variance_ratio_)
    whole = c.PCAStep(min(count - 1, 64), shape).fit(X)
    np.testing.assert_allclose(whole.inverse_transform(whole.transform(X)), X, atol=1e-6)


def test_h_elm_is_the_plain_recipe():
    X, y = DIGITS[0][:400], DIGITS[1][:400]
    model = c.HELMClassifier((30, 200), sparsity=20.0, iterations=80, last_layer="published")
    model.fit(X, y)
    x = np.c_[model.scaler_.transform(X), np.full(400, 0.1)]
    beta = sparse_layer(x, model.projection_, 20.0, 80)
    np.testing.assert_allclose(model.beta_, beta, atol=1e-9)
    assert 0.05 < (beta == 0).mean() < 0.95
    x = x @ beta.T
    x, last = (x - x.min(0)) / np.ptp(x, axis=0), model.layers_[1]
    z = x @ last.weights.T + last.bias
    assert abs(z).max() == pytest.approx(0.8)
    np.testing.assert_allclose(
        model.decision_function(X), np.tanh(z) @ model.coef_ + model.intercept_, atol=1e-6
    )


@pytest.mark.parametrize("channels", [1, 2, 3])
def test_elm_lrf_is_the_plain_formula(channels):
    rng = np.random.default_rng(0)
    images, y = rng.random((30, 9, 11, channels)), np.arange(30) % 3
    X, options = images.reshape(30, -1), {"maps": 5, "filter_size": 3, "pooling": 2, "stride": 1}
    model = c.ELMLRFClassifier(image_shape=(9, 11, channels), scaling="raw", C=0.01, **options)
    filters = model.fit(X, y).filters_[0].transpose(0, 2, 3, 1)
    np.testing.assert_allclose(
        filters.reshape(5, -1) @ filters.reshape(5, -1).T, np.eye(5), atol=1e-12
    )

    def pooled(image, kernel):
        squares = signal.correlate(image, kernel, "valid")[..., 0] ** 2
        return np.sqrt(signal.convolve2d(squares, np.ones((5, 5)), "same"))

    H = np.array([[pooled(p, kernel) for kernel in filters] for p in images]).reshape(30, -1)
    beta = np.linalg.solve(H.T @ H + 100 * np.eye(H.shape[1]), H.T @ (2 * np.eye(3)[y] - 1))
    np.testing.assert_allclose(model.decision_function(X), H @ beta, atol=1e-8)


def test_the_convolutional_elms_pooling():
    rng = np.random.default_rng(0)
    image, kernel = rng.standard_normal((2, 12, 14)), rng.standard_normal((2, 3, 3))
    found = conv_features.pooled_responses(
        torch.tensor(image[None]), torch.tensor(kernel[None]), 4, 2
    )
    z = signal.correlate(image, kernel, "valid")[0]
    expected = [
        (np.maximum(sign * z[i : i + 4, j : j + 4], 0) ** 2).mean() ** 0.25
        for i in range(0, 7, 2)
        for j in range(0, 9, 2)
        for sign in (1, -1)
    ]
    np.testing.assert_allclose(found[0], expected)


def test_deskew_centres_a_stroke_and_stands_it_up():
    image = np.zeros((28, 36))
    for row in range(4, 18):
        image[row, 6 + row // 2 : 9 + row // 2] = 1
    upright = conv_features.deskew(torch.tensor(image[None, None]))[0, 0].numpy()
    assert ndimage.center_of_mass(upright) == pytest.approx((13.5, 17.5), abs=0.05)
    assert upright[:, 15:21].sum() == pytest.approx(image.sum())


def test_shifted_copies_do_not_make_the_convolutional_elm_too_sure():
    X, y = DIGITS[0], np.random.default_rng(0).integers(2, size=1797)
    options = {"filter_size": 3, "pooling": 4, "stride": 2, "shifts": 4, "mirror": "yes"}
    model = c.ConvELMClassifier(600, image_shape=(8, 8), **options).fit(X[:300], y[:300])
    assert model.predict_proba(X[300:]).max(1).mean() < 0.6


def test_an_rbm_learns_to_complete_patterns():
    torch.manual_seed(0)
    patterns = (torch.rand(4, 40) > 0.5).float()
    X = patterns.repeat(100, 1)
    weights, visible, hidden = fit_rbm(X, n_units=20, is_binary=True, n_epochs=20, n_gibbs_steps=2)
    damaged = torch.where(torch.arange(40) < 8, 0.5, patterns)
    back = ((damaged @ weights.T + hidden).sigmoid() @ weights + visible).sigmoid()
    assert torch.equal(back.round(), patterns)


@pytest.mark.parametrize(("count", "size"), [(101, 10), (3, 2), (5, 64), (128, 64)])
def test_every_sample_is_in_one_batch(count, size):
    batches = training.shuffled_batches(count, size)
    assert sorted(torch.cat(batches).tolist()) == list(range(count))
    assert all(2 <= len(batch) <= max(size, 3) for batch in batches)


def test_early_stopping_keeps_the_best_epoch():
    torch.manual_seed(0)
    X, y = torch.randn(200, 30), torch.randint(2, (200,))
    network = torch.nn.Sequential(torch.nn.Linear(30, 99), torch.nn.ReLU(), torch.nn.Linear(99, 2))
    schedule = Schedule("adam", rate=0.01, momentum=0.9, epochs=100, batch=20, patience=3)
    history, kept = training.train(network, (X[:100], y[:100]), schedule, (X[100:], y[100:]))
    losses = [epoch.validation_loss for epoch in history]
    assert len(history) == kept + 3 < 100 and losses[kept - 1] == min(losses)
    outputs = training.evaluate(network, X[100:])
    loss = torch.nn.functional.cross_entropy(outputs, y[100:], label_smoothing=0.05)
    assert float(loss) == pytest.approx(min(losses))
