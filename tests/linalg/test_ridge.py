"""The solver against the plain float64 formulas."""

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from classifiers import InputError
from classifiers.data.rows import Rows
from classifiers.execution import sizes
from classifiers.linalg import primal_dual, products, ridge
from classifiers.linalg.features import Features, same_columns
from classifiers.linalg.gram import Gram
from classifiers.linalg.moments import StrongTerms
from classifiers.linalg.quantizer import Quantizer
from classifiers.linalg.ridge import RIDGE_GRID, fit_ridge
from classifiers.linalg.systems import CholeskySystem, SplitSystem

needs_int8 = pytest.mark.skipif(not products.int8_is_exact(), reason="No exact int8 product here.")
PRECISIONS = ["float64", "float32", pytest.param("int8", marks=needs_int8)]
both_float64_paths = pytest.mark.parametrize("path", ["plain", "float64"])


def problem(kind, seed=0):
    """H, T and a relative ridge."""
    rng = np.random.default_rng(seed)
    if kind == "ill-conditioned":
        # As ML-ELM's last layer: almost linear, with the answer in the faint rest.
        X = rng.standard_normal((6000, 20))
        H = expit(0.004 * X @ rng.standard_normal((20, 600)) + rng.standard_normal(600))
        return H.astype(np.float32), X[:, :3] * X[:, 3:6], 1e-9
    n_samples, n_features = (150, 700) if kind == "wide" else (5000, 600)
    H = rng.standard_normal((n_samples, n_features)) + 3
    if kind == "rank-deficient":
        H = np.hstack([H[:, :40] @ rng.standard_normal((40, 590)), np.ones((n_samples, 10))])
    if kind == "outliers":
        H[rng.integers(n_samples, size=20), rng.integers(n_features, size=20)] = 500
    if kind == "sorted":
        H[n_samples // 2 :] *= 6
    T = H[:, :30] @ rng.standard_normal((30, 3))
    return H.astype(np.float32), T / T.std() + 0.3 * rng.standard_normal(T.shape), 1e-3


def solve(H, T, precision="float64", **options):
    if precision == "plain":
        return fit_ridge(Features.plain(Rows.of(H)), T, rng=np.random.default_rng(0), **options)
    H = H.astype(np.float64 if precision == "float64" else np.float32)
    return fit_ridge(
        Features.of(H), T, precision=precision, rng=np.random.default_rng(0), **options
    )


def unit(H):
    return H.astype(float).var(0).mean() * len(H)


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["plain", *PRECISIONS])
@pytest.mark.parametrize(
    "kind", ["tall", "wide", "rank-deficient", "ill-conditioned", "outliers", "sorted"]
)
def test_scores_match_the_plain_formula(kind, precision):
    H, T, relative = problem(kind)
    fit = solve(H, T, precision, ridge=relative)
    oracle = Ridge(relative * unit(H), solver="svd").fit(H.astype(float), T)
    expected = oracle.predict(H.astype(float))
    error = np.abs(H @ fit.weights + fit.intercept - expected).mean() / expected.std()
    assert error < {"plain": 1e-6, "float64": 1e-6, "float32": 2e-3, "int8": 2e-2}[precision]
    if kind != "wide" and precision != "plain":
        assert fit.precision.startswith(precision), "it fell back to float64"


@needs_int8
@pytest.mark.parametrize("n_samples", [700, 6000])
def test_left_out_scores_under_int8_are_those_of_float64(n_samples):
    H, T, relative = problem("ill-conditioned")
    fit, exact = (
        solve(H[:n_samples], T[:n_samples], k, ridge=10 * relative) for k in ("int8", "float64")
    )
    assert fit.precision == "int8"
    assert np.abs(fit.loo_scores - exact.loo_scores).mean() < 0.02 * T.std()


@pytest.mark.parametrize("seed", range(6))
def test_a_split_system_solves_as_the_whole_matrix_would(seed):
    rng = np.random.default_rng(seed)
    size, rank = rng.integers(200, 600), rng.integers(1, 30)
    P, R = rng.standard_normal((2000, rank)), rng.standard_normal((2000, size))
    basis = 1e4 * rng.standard_normal((rank, size))
    H, T = P @ basis + R, rng.standard_normal((2000, 2))
    strong = StrongTerms(torch.tensor(basis), torch.tensor(P.T @ R + P.T @ P @ basis / 2))
    upper = torch.tensor(R.T @ R).float()
    right_side = torch.tensor(H.T @ T)
    loo_vectors = torch.tensor(H[:9])
    solution = SplitSystem(upper, strong, right_side, loo_vectors).solve(3.0)
    U, values, _ = np.linalg.svd(H, full_matrices=False)
    hat = U * values**2 / (values**2 + 3) @ U.T
    np.testing.assert_allclose(H @ solution.x.numpy(), hat @ T, atol=1e-4)
    np.testing.assert_allclose(solution.loo_fit, hat[:9] @ T, atol=1e-4)
    np.testing.assert_allclose(solution.loo_diagonal, hat.diagonal()[:9], atol=1e-4)


def test_the_ill_conditioned_problem_defeats_plain_float32():
    H, _, relative = problem("ill-conditioned")
    centred = H - H.mean(0)
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.cholesky(centred.T @ centred + relative * unit(H) * np.eye(600))


@pytest.mark.parametrize("kind", ["tall", "wide", "rank-deficient"])
@both_float64_paths
def test_literal_c_is_the_published_equation(kind, path):
    H, T, _ = problem(kind)
    fit, H = solve(H, T, path, C=0.5), H.astype(float)
    expected = np.linalg.solve(np.eye(H.shape[1]) / 0.5 + H.T @ H, H.T @ T)
    np.testing.assert_allclose(fit.weights, expected, atol=1e-7)
    assert not fit.intercept.any()


@pytest.mark.parametrize("seed", range(12))
@both_float64_paths
def test_left_out_scores_are_those_of_refitting_without_the_row(seed, path):
    rng = np.random.default_rng(seed)
    n_samples, n_features = rng.integers(5, 30, 2)
    H, T = rng.standard_normal((n_samples, n_features)) + 1, rng.standard_normal((n_samples, 2))
    fit = solve(H, T, path, ridge=0.05)
    for row in range(n_samples):
        rest = np.arange(n_samples) != row
        expected = Ridge(0.05 * unit(H)).fit(H[rest], T[rest]).predict(H[[row]])[0]
        np.testing.assert_allclose(fit.loo_scores[row], expected, atol=1e-8)


@pytest.mark.parametrize("shape", [(400, 100), (100, 400), (200, 200)])
@both_float64_paths
def test_the_chosen_ridge_is_scikit_learns(shape, path):
    rng = np.random.default_rng(1)
    H = rng.standard_normal(shape) / np.arange(1, shape[1] + 1) ** 0.5
    T = H[:, :2] + 0.5 * rng.standard_normal((shape[0], 2))
    oracle = RidgeCV(RIDGE_GRID[8:] * unit(H)).fit(H, T)
    fit = solve(H, T, path)
    assert fit.ridge * unit(H) == pytest.approx(oracle.alpha_)
    np.testing.assert_allclose(fit.weights.T, oracle.coef_, atol=1e-8)


@pytest.mark.parametrize("n_samples", [300, 590, 610, 900, 4000])
def test_the_search_for_large_problems_comes_near_the_best_ridge(n_samples, monkeypatch):
    rng = np.random.default_rng(2)
    X = rng.standard_normal((n_samples, 10))
    H = expit(X @ rng.standard_normal((10, 600)) / 3 + rng.standard_normal(600))
    T = np.sign(X[:, :2] * X[:, 2:4] + 0.5 * rng.standard_normal((n_samples, 2)))
    monkeypatch.setattr(ridge, "LOO_ROWS", sizes.EIGEN_SIZE)  # Both are judged on the same rows.
    factorised = []
    factorise = CholeskySystem.solve

    def record(system, penalty):
        factorised.append(penalty)
        return factorise(system, penalty)

    monkeypatch.setattr(CholeskySystem, "solve", record)
    best = solve(H, T)
    assert not factorised, "the reference must try every ridge"
    monkeypatch.setattr(sizes, "EIGEN_SIZE", 100)
    monkeypatch.setattr(primal_dual, "_CORNER_SIZE", 100)
    searched = solve(H, T)
    assert 0 < len(factorised) < len(RIDGE_GRID) / 2, "the search for large problems did not run"
    assert np.array_equal(searched.loo_rows, best.loo_rows)
    assert searched.loo_error < 1.05 * best.loo_error


@pytest.mark.parametrize("shape", [(300, 20), (60, 200), (20_000, 5)])
def test_both_float64_paths_agree_on_grouped_folds(shape):
    rng = np.random.default_rng(0)
    H = rng.standard_normal(shape) + 1e3
    T = H[:, :2] + rng.standard_normal((len(H), 2))
    folds = np.arange(len(H)) % 4 - 1
    plain = solve(H, T, "plain", folds=folds)
    tensors = solve(H, T, "float64", folds=folds)
    assert plain.ridge == tensors.ridge
    np.testing.assert_allclose(plain.loo_scores, tensors.loo_scores, atol=1e-8)
    np.testing.assert_allclose(plain.weights, tensors.weights, atol=1e-9)


@both_float64_paths
def test_a_singular_system_is_refused_with_the_remedy(path):
    H, T, _ = problem("rank-deficient")
    with pytest.raises(InputError, match="smaller C"):
        solve(np.ones_like(H) * 1e4, T, path, C=1e14)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_two_grams_add_up_to_that_of_all_rows(precision):
    H, T, _ = problem("outliers")
    rows, targets = torch.tensor(H), torch.tensor(T)
    quantizer = Quantizer.fit(precision, rows[:1000], same_columns)
    first, second = Gram(quantizer, 3), Gram(quantizer, 3)
    first.add(rows[:1234], targets[:1234])
    second.add(rows[1234:3000], targets[1234:3000])
    second.add(rows[3000:], targets[3000:])
    first += second
    moments = first.finish()
    H = H.astype(float) - H.astype(float).mean(0)
    sides = np.hstack([H, T - T.mean(0)])
    error = np.hstack([moments.full(), moments.cross]) - H.T @ sides
    correlation = error / np.outer(np.linalg.norm(H, axis=0), np.linalg.norm(sides, axis=0))
    # Rounding adds step² / 12 to a variance, and an outlier makes a step up to 0.27 of a spread.
    assert np.abs(correlation).max() < {"float64": 1e-12, "float32": 1e-5, "int8": 7e-3}[precision]
    with pytest.raises(ValueError, match="same quantizer"):
        second += Gram(Quantizer.fit(precision, rows[1000:2000], same_columns), 3)


@needs_int8
def test_int8_sums_do_not_overflow_on_many_rows():
    rng = np.random.default_rng(0)
    H = rng.choice(np.float32([-1, 1]), (400_000, 4))
    weights = np.array([[1.0], [2], [3], [4]])
    np.testing.assert_allclose(solve(H, H @ weights, "int8", ridge=1e-9).weights, weights, 0.01)


def test_a_processor_without_int8_gets_float32(monkeypatch):
    monkeypatch.setattr(products, "int8_is_exact", lambda: False)
    assert products.choose_precision("auto", 1e12) == "float32"
    assert products.choose_precision("auto", 1e6) == "float64"
    with pytest.raises(InputError, match="no exact int8"):
        products.choose_precision("int8", 1e12)


@pytest.mark.slow
def test_past_the_size_at_which_one_blas_call_has_crashed(fast_processor):
    size, rng = 16_500, np.random.default_rng(0)
    H = torch.tensor(rng.standard_normal((40, size)))
    gram = Gram(Quantizer.identity(size), 1, centred=False)
    gram.add(H, H[:, :1])
    moments = gram.finish()
    x = CholeskySystem(moments.upper, moments.cross, H[:0]).solve(100.0).x
    np.testing.assert_allclose(H.T @ (H @ x) + 100 * x, H.T @ H[:, :1], atol=1e-8)


@both_float64_paths
@pytest.mark.parametrize("n_features", [10, 200])
def test_literal_c_holds_in_each_fold_too(path, n_features):
    rng = np.random.default_rng(0)
    H = rng.standard_normal((120, n_features)) + 1
    T = H[:, :2] + rng.standard_normal((120, 2))
    folds = np.arange(120) % 4
    oracle = Ridge(alpha=1 / 0.2, fit_intercept=False)
    expected = cross_val_predict(oracle, H, T, cv=PredefinedSplit(folds))
    np.testing.assert_allclose(
        solve(H, T, path, C=0.2, folds=folds).loo_scores, expected, atol=1e-8
    )
