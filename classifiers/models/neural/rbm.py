"""The restricted Boltzmann machine (RBM), trained by contrastive divergence.

See Hinton (2002), "Training products of experts by minimizing contrastive divergence".
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from classifiers.models.neural.predrawn_dropout import RandomPool
from classifiers.models.neural.training import shuffled_batches
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_SMALLEST_BATCH = 8
_LARGEST_BATCH = 128
_BATCHES_PER_EPOCH = 50  # As far as those two limits allow.
_SAMPLES_FOR_MEANS = 5000


class RBM(NamedTuple):
    """An RBM joins a layer of visible units, one for each feature, to binary hidden units."""

    weights: Tensor  # (n_units, n_features)
    visible_bias: Tensor  # (n_features,)
    hidden_bias: Tensor  # (n_units,)

    def to(self, dtype: torch.dtype) -> "RBM":
        """Return this RBM in another precision."""
        return RBM(self.weights.to(dtype), self.visible_bias.to(dtype), self.hidden_bias.to(dtype))

    def hidden_probabilities(self, visible: Tensor) -> Tensor:
        """Return how likely each hidden unit is to be on, of shape (n_samples, n_units)."""
        return torch.addmm(self.hidden_bias, visible, self.weights.T).sigmoid_()


def rbm_batch_size(n_samples: int) -> int:
    """Return how many samples make one step of an RBM's training."""
    return int(np.clip(n_samples // _BATCHES_PER_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH))


def fit_rbm(X: Tensor, n_units: int, is_binary: bool, n_epochs: int, n_gibbs_steps: int) -> RBM:
    """Return an RBM trained on X, of shape (n_samples, n_features), in the precision of X.

    The visible units are binary if `is_binary`, and otherwise Gaussian. Each step moves the RBM
    towards a batch of samples, and away from its reconstruction of them. The weights themselves
    stay in float32. Raise InputError if the training diverges.
    """
    feature_means = X[:_SAMPLES_FOR_MEANS].float().mean(0)
    rate = _learning_rate(feature_means, n_units, is_binary)
    rate_per_sample = rate / _LARGEST_BATCH  # So a small batch takes a small step.
    rbm = _untrained_rbm(feature_means, n_units, is_binary)
    uniform_pool = RandomPool(torch.rand)
    for _ in progress.track(range(n_epochs)):
        for indices in shuffled_batches(len(X), rbm_batch_size(len(X))):
            current = rbm.to(X.dtype)
            data_visible = X.index_select(0, indices)
            data_hidden = current.hidden_probabilities(data_visible)

            # Gibbs sampling: draw the hidden units, reconstruct the visible ones, and go back up.
            model_hidden = data_hidden
            for _ in range(n_gibbs_steps):
                is_on = model_hidden > uniform_pool.take_like(model_hidden)
                model_visible = torch.addmm(
                    current.visible_bias, is_on.to(X.dtype), current.weights
                )
                if is_binary:
                    model_visible.sigmoid_()
                model_hidden = current.hidden_probabilities(model_visible)

            # One product gives data_hidden.T @ data_visible − model_hidden.T @ model_visible.
            signed_hidden = torch.cat([data_hidden, -model_hidden])
            both_visible = torch.cat([data_visible, model_visible])
            rbm.weights.add_(signed_hidden.T @ both_visible, alpha=rate_per_sample)
            rbm.visible_bias.add_((data_visible - model_visible).sum(0), alpha=rate_per_sample)
            rbm.hidden_bias.add_((data_hidden - model_hidden).sum(0), alpha=rate_per_sample)
    if not rbm.weights.isfinite().all():
        raise InputError("Pre-training diverged. Let the inputs be scaled.", "parameters")
    return rbm


def _untrained_rbm(feature_means: Tensor, n_units: int, is_binary: bool) -> RBM:
    """Return an RBM with random weights, whose visible biases alone give the features' means."""
    n_features = len(feature_means)
    noise = torch.randn(n_units, n_features)
    if is_binary:
        return RBM(
            weights=0.5 * noise / n_features**0.5,
            visible_bias=feature_means.clamp(0.01, 0.99).logit(),  # 0 and 1 have no finite logit.
            hidden_bias=torch.zeros(n_units),
        )
    # On real values, small weights and no biases would leave every unit in its linear middle,
    # and fine-tuning would not find a way out.
    return RBM(
        weights=2 * noise / n_features**0.5,
        visible_bias=feature_means,
        hidden_bias=2 * torch.randn(n_units),
    )


def _learning_rate(feature_means: Tensor, n_units: int, is_binary: bool) -> float:
    """Return the learning rate for a full batch, which is lower where many units act together."""
    if not is_binary:
        return 2 / (n_units + len(feature_means))
    # Where most units are half on, as above a Gaussian layer, they all pull one way at once.
    shared_pull = float(feature_means.square().sum() + 1e-9)  # Never zero.
    return min(0.2, 8 / shared_pull)
