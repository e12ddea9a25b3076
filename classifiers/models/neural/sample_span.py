"""The fast path for few samples of many features: training in the span of the samples.

n samples lie in at most n directions. A dense network can train on their coordinates along those,
with a far smaller first layer, which is afterwards turned into one for the features themselves.
See "Named fast paths" in docs/speed.md for what it gains.
"""

import torch
from torch import Tensor

_MOST_SAMPLES = 1000  # Whose span is quick to find.
_MANY_FEATURES = 1000
_FEATURES_PER_SAMPLE = 3  # With no more than this, the span saves too little.
_NEGLIGIBLE = 1e-5  # An eigenvalue of this share of the largest is taken for rounding noise.


def suits_sample_span(n_samples: int, n_features: int) -> bool:
    """Return whether the samples are few enough, and the features many enough, for this path."""
    has_many_features = n_features > max(_FEATURES_PER_SAMPLE * n_samples, _MANY_FEATURES)
    return n_samples <= _MOST_SAMPLES and has_many_features


def sample_span_basis(X: Tensor) -> Tensor:
    """Return orthogonal rows that span those of X, of shape (n_directions, n_features).

    All have one length, such that the coordinates `X @ basis.T` have the same mean square as the
    features. The usual first weights and learning rates then still suit them.
    """
    X = X.float()
    n_features = X.shape[1]
    eigenvalues, eigenvectors = torch.linalg.eigh((X @ X.T).double())  # The largest comes last.
    is_kept = eigenvalues > _NEGLIGIBLE * eigenvalues[-1]
    # For an eigenvector v of X Xᵀ, the row vᵀ X has the eigenvalue as its squared length.
    wanted_squared_length = is_kept.sum() / n_features
    factors = (wanted_squared_length / eigenvalues[is_kept]).sqrt()
    return (eigenvectors[:, is_kept] * factors).T.float() @ X
