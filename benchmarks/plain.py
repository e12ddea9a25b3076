"""The ML-ELM of the authors' program in plain float64, sharing no code with the toolbox.

It is the yardstick for speed, and the tests' oracle. It is not slowed on purpose: it works in
blocks, sums one triangle with BLAS, and factors by Cholesky.
"""

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve
from scipy.special import expit

BLOCK = 5000


def standardise(X: np.ndarray) -> np.ndarray:
    X = X.astype(np.float64)
    return (X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True)


def _sums(
    X: np.ndarray, W: np.ndarray, b: np.ndarray, T: np.ndarray, shift: np.ndarray | None = None
) -> tuple[np.ndarray, ...]:
    """HᵀH (upper triangle), HᵀT and the mean of H, for H = σ(XWᵀ + b) − shift."""
    G = np.zeros((len(W), len(W)), order="F")
    cross, total = np.zeros((len(W), T.shape[1])), np.zeros(len(W))
    for start in range(0, len(X), BLOCK):
        H = X[start : start + BLOCK] @ W.T + b
        expit(H, out=H)
        if shift is not None:
            H -= shift
        G = blas.dsyrk(1.0, H.T, beta=1.0, c=G, overwrite_c=True)
        cross += H.T @ T[start : start + BLOCK]
        total += H.sum(0)
    return G, cross, total / len(X)


def _solve(G: np.ndarray, penalty: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    G[np.diag_indices_from(G)] += penalty
    return cho_solve(cho_factor(G, overwrite_a=True, check_finite=False), right, check_finite=False)


def sparse_autoencoder(X: np.ndarray, W: np.ndarray, b: np.ndarray, C: float) -> np.ndarray:
    """β = (G + (κI + D)/C)⁻¹HᵀX."""
    G, cross, mean = _sums(X, W, b, X)
    kappa = np.sum(0.05 * np.log(0.05 / mean) + 0.95 * np.log(0.95 / (1 - mean)))
    return _solve(G, (kappa + np.maximum(G.max(0), G.max(1))) / C, cross)


class PlainMLELM:
    """`layers` holds (units, a, g, C) for each hidden layer. Labels are 0, 1, 2 and so on."""

    def __init__(
        self, layers: list[tuple[int, float, float, float]], ridge: float, seed: int
    ) -> None:
        self.layers, self.ridge, self.seed = layers, ridge, seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PlainMLELM":
        rng = np.random.default_rng(self.seed)
        X, self.weights = standardise(X), []
        for units, a, g, C in self.layers:
            if self.weights:
                X = expit(X @ self.weights[-1].T)
            Q = np.linalg.qr(rng.standard_normal(sorted((units, X.shape[1]), reverse=True)))[0]
            W, b = Q if units >= X.shape[1] else Q.T, rng.standard_normal(units)
            self.weights.append(g * sparse_autoencoder(X, a * W, a * b / np.linalg.norm(b), C))
        T = np.eye(y.max() + 1)[y]
        last = self.weights[-1]
        shift = expit(X[:200] @ last.T).mean(0)  # Or centring afterwards would cancel too much.
        G, cross, mean = _sums(X, last, np.zeros(len(last)), T - T.mean(0), shift)
        G = blas.dsyr(-len(X), mean, a=G, overwrite_a=True)
        self.beta = _solve(G, self.ridge * G.diagonal().mean(), cross)
        self.intercept = T.mean(0) - (shift + mean) @ self.beta
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = standardise(X)
        for weights in self.weights:
            X = expit(X @ weights.T)
        return (X @ self.beta + self.intercept).argmax(1)
