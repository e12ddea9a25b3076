"""t-SNE (van der Maaten and Hinton, 2008), for the few hundred points of a scatter plot.

Every run on pretrained features makes one, so it must be quick. At this size, whole float32
matrices are several times faster than scikit-learn's tree of points.
"""

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.utils.extmath import randomized_svd

_PERPLEXITY = 20  # About how many neighbours each point has.
_N_BISECTIONS = 16
_LOG_PRECISION_RANGE = (-6.0, 12.0)  # Of a point's Gaussian, with distances that average 1.
# Each phase's number of steps, exaggeration of the attraction, and momentum.
_PHASES = ((50, 4.0, 0.5), (150, 1.0, 0.8))
_FIRST_SPREAD = 0.01


def tsne(X: np.ndarray) -> np.ndarray:
    """Return a point in the plane for each row, so that rows which are alike lie close together.

    It starts from the first two principal components, so the same rows give the same points.
    """
    centred = (X - X.mean(axis=0)).astype(np.float32)
    affinities = _affinities(centred)
    directions, _, _ = randomized_svd(centred, 2, random_state=0)
    points = _FIRST_SPREAD * len(X) ** 0.5 * directions
    velocity = np.zeros_like(points)
    for n_steps, exaggeration, momentum in _PHASES:
        attraction = exaggeration * affinities
        learning_rate = len(X) / (4 * exaggeration)  # Belkina et al. (2019).
        for _ in range(n_steps):
            velocity = momentum * velocity - learning_rate * _gradient(points, attraction)
            points += velocity
    return points


def _affinities(X: np.ndarray) -> np.ndarray:
    """Return the symmetric probabilities that two rows are neighbours. They sum to 1."""
    distances = euclidean_distances(X, squared=True)
    distances /= max(distances.mean(), 1e-30)  # All rows may be equal.
    np.fill_diagonal(distances, np.inf)
    distances -= distances.min(axis=1, keepdims=True)  # So that no row's weights all underflow.
    wanted_entropy = np.log(min(_PERPLEXITY, len(X) / 3))
    low, high = (np.full((len(X), 1), end, np.float32) for end in _LOG_PRECISION_RANGE)
    for _ in range(_N_BISECTIONS):
        middle = (low + high) / 2
        weights = np.exp(-np.exp(middle) * distances)
        weights /= weights.sum(axis=1, keepdims=True)
        entropies = -(weights * np.log(weights + 1e-30)).sum(axis=1, keepdims=True)
        low = np.where(entropies > wanted_entropy, middle, low)
        high = np.where(entropies > wanted_entropy, high, middle)
    weights[weights < 1e-12] = 0  # Arithmetic on subnormal numbers is slow.
    return (weights + weights.T) / (2 * len(X))


def _gradient(points: np.ndarray, attraction: np.ndarray) -> np.ndarray:
    """Return the gradient of the Kullback-Leibler divergence with respect to the points."""
    x, y = points.T.copy()
    kernel = 1 / (1 + np.subtract.outer(x, x) ** 2 + np.subtract.outer(y, y) ** 2)
    np.fill_diagonal(kernel, 0)
    forces = (attraction - kernel / kernel.sum()) * kernel
    return 4 * (forces.sum(axis=1, keepdims=True) * points - forces @ points)
