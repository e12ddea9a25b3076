"""ML-ELM and H-ELM in plain float64, sharing no code with the toolbox.

They are the yardstick for speed, and the tests' oracle. They are not slowed on purpose: they
work in blocks, sum one triangle with BLAS, and factor by Cholesky.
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
    cross = np.zeros((len(W), T.shape[1]))
    total = np.zeros(len(W))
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


def _readout(X: np.ndarray, W: np.ndarray, y: np.ndarray, ridge: float) -> tuple[np.ndarray, ...]:
    """The centred ridge weights and intercept for H = σ(XWᵀ)."""
    T = np.eye(y.max() + 1)[y]
    shift = expit(X[:200] @ W.T).mean(0)  # Or centring afterwards would cancel too much.
    G, cross, mean = _sums(X, W, np.zeros(len(W)), T - T.mean(0), shift)
    G = blas.dsyr(-len(X), mean, a=G, overwrite_a=True)
    beta = _solve(G, ridge * G.diagonal().mean(), cross)
    return beta, T.mean(0) - (shift + mean) @ beta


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
        self.layers = layers
        self.ridge = ridge
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PlainMLELM":
        rng = np.random.default_rng(self.seed)
        X = standardise(X)
        self.weights = []
        for units, a, g, C in self.layers:
            if self.weights:
                X = expit(X @ self.weights[-1].T)
            Q = np.linalg.qr(rng.standard_normal(sorted((units, X.shape[1]), reverse=True)))[0]
            W = Q if units >= X.shape[1] else Q.T
            b = rng.standard_normal(units)
            self.weights.append(g * sparse_autoencoder(X, a * W, a * b / np.linalg.norm(b), C))
        self.beta, self.intercept = _readout(X, self.weights[-1], y, self.ridge)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = standardise(X)
        for weights in self.weights:
            X = expit(X @ weights.T)
        return (X @ self.beta + self.intercept).argmax(1)


def sparse_layer(X: np.ndarray, R: np.ndarray, penalty: float, steps: int) -> np.ndarray:
    """H-ELM's β, by textbook FISTA, for X with its constant appended."""
    A = X @ R.T
    A = 2 * (A - A.min(1, keepdims=True)) / np.ptp(A, axis=1, keepdims=True) - 1
    gram = A.T @ A
    cross = A.T @ X
    lipschitz = 2 * np.linalg.eigvalsh(gram)[-1]
    t = 1.0
    beta = ahead = np.zeros_like(cross)
    for _ in range(steps):
        moved = ahead - 2 * (gram @ ahead - cross) / lipschitz
        new = np.sign(moved) * np.maximum(np.abs(moved) - penalty / lipschitz, 0)
        next_t = (1 + np.sqrt(1 + 4 * t * t)) / 2
        beta, ahead, t = new, new + (t - 1) / next_t * (new - beta), next_t
    return beta


class PlainHELM:
    def __init__(self, widths: tuple[int, ...], seed: int) -> None:
        self.widths = widths
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PlainHELM":
        rng = np.random.default_rng(self.seed)
        self.layers = []
        X = _with_constant(standardise(X))
        for units in self.widths[:-1]:
            beta = sparse_layer(X, rng.uniform(-1, 1, (units, X.shape[1])), 1e-3, 20)
            X = X @ beta.T
            self.layers.append((beta, X.min(0), np.ptp(X, axis=0)))
            X = _with_constant((X - X.min(0)) / np.ptp(X, axis=0))
        W = np.linalg.qr(rng.standard_normal((self.widths[-1], X.shape[1])))[0]
        # tanh(z) is 2σ(2z) − 1, which is the same to a centred readout with a relative ridge.
        self.last = W * (2 * 0.8 / np.abs(X[:BLOCK] @ W.T).max())
        self.beta, self.intercept = _readout(X, self.last, y, 1e-11)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = _with_constant(standardise(X))
        for beta, low, span in self.layers:
            X = _with_constant((X @ beta.T - low) / span)
        return (expit(X @ self.last.T) @ self.beta + self.intercept).argmax(1)


def _with_constant(X: np.ndarray) -> np.ndarray:
    return np.c_[X, np.full(len(X), 0.1)]
