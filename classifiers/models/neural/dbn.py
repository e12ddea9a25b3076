"""The deep belief network (Hinton, Osindero and Teh, 2006)."""

from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.models.base import MOST_UNITS
from classifiers.models.neural.base import BaseTorchClassifier, dense_layers
from classifiers.models.neural.training import Pool, batches, pace
from classifiers.models.registry import Preset
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

MOST_PRETRAINED = 100_000  # Samples.
_BATCH = 128
_DROPOUT = 0.1


@document_parameters
@dataclass(eq=False, repr=False)
class DBNClassifier(BaseTorchClassifier):
    """The deep belief network stacks restricted Boltzmann machines, and then learns the labels.

    Visible units are binary under the scaling "range", and Gaussian under any other.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    weights_ : dict of ndarray
        The trained weights, by PyTorch's names.
    history_ : tuple of Epoch
        The loss and accuracy after each epoch, on the training and the validation samples.
    first_rbm_ : tuple of ndarray
        The first RBM's weights, visible biases and hidden biases, before fine-tuning.

    References
    ----------
    Hinton, Osindero and Teh (2006), "A fast learning algorithm for deep belief nets".

    Examples
    --------
    >>> from classifiers import DBNClassifier, load
    >>> wine = load("example:wine")
    >>> model = DBNClassifier(hidden=64, epochs=30)
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.8
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("first_rbm_", "back_gain_")
    presets: ClassVar = {
        "default": Preset("Two layers. The scaling and the epochs are chosen from the data.", {}),
        "fast": Preset(
            "One small layer, briefly pre-trained.", {"hidden": (256,), "pretraining": 2}
        ),
    }

    hidden: Annotated[
        tuple[int, ...] | int,
        Param(
            "RBM layers",
            "The number of units in each layer, such as 800, 500. Each is first trained as a "
            "restricted Boltzmann machine (RBM).",
            bounds=(1, MOST_UNITS),
            per_layer=True,
            search=((64, 1000), (64, 800)),
        ),
    ] = (800, 500)
    _: KW_ONLY
    pretraining: Annotated[
        int,
        Param(
            "Pre-training",
            "The number of passes over the training set (100,000 samples at most) in which each "
            "layer learns without labels. The epochs are those of the training that follows.",
            bounds=(0, 100_000),
            search=(1, 15),
        ),
    ] = 5
    steps: Annotated[
        int,
        Param(
            "CD steps",
            "How many times a layer reconstructs its input in each step of pre-training (the Gibbs "
            "steps of contrastive divergence).",
            bounds=(1, 1000),
            advanced=True,
        ),
    ] = 1

    def reconstruct(self, X: Any) -> np.ndarray:
        """Return the samples as the first RBM gave them back, before fine-tuning.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        X_back : ndarray of shape (n_samples, n_features)
            The reconstructed samples, in the units of `X`.
        """
        raw = as_rows(self, X, reset=False).take(slice(None))
        weights, visible, hidden = map(tensor, self.first_rbm_)
        x = tensor(self.scaler_.transform(raw, np.float32))
        back = torch.addmm(hidden, x, weights.T).sigmoid_() @ weights * self.back_gain_ + visible
        return self.scaler_.inverse(array(back.sigmoid() if self._binary else back), raw)

    @property
    def _binary(self) -> bool:
        return self.scaler_.kind == "range"

    def _network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        sizes = (sum(map(prod, shapes)), *self.checked_parameters()["hidden"], n_classes)
        return dense_layers(sizes, nn.Sigmoid, _DROPOUT)

    def _is_spanned(self, count: int, width: int) -> bool:
        return (
            super()._is_spanned(count, width)
            and getattr(self, "parameters_", vars(self))["scaling"] != "range"
        )

    def _leave_span(self, network: nn.Module, span: Tensor) -> None:
        super()._leave_span(network, span)
        rows = array(span)
        # The way back from the first RBM is scaled, since that was learned in the samples' span.
        self.back_gain_ = 1 / float(span[0].square().sum())
        weights, visible, hidden = self.first_rbm_
        self.first_rbm_: tuple[np.ndarray, ...] = (
            weights @ rows,
            visible @ rows * self.back_gain_,
            hidden,
        )

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        widths = self.checked_parameters()["hidden"][:-1]
        between = costs.rbm_outputs_memory(min(len(rows), MOST_PRETRAINED), max(widths, default=0))
        return super().expected_memory(rows, n_classes) + between

    def _automatic(self, count: int) -> dict[str, Any]:
        return pace(count, epochs=25, batch=256, rate=3e-3)

    def _pretraining_seconds(self, count: int, width: int, precision: str) -> float:
        n_weights = costs.weight_count((width, *self.checked_parameters()["hidden"]))
        count = min(count, MOST_PRETRAINED)
        epoch = costs.rbm_epoch_seconds(count, _batch(count), n_weights, self.steps, precision)
        return self.pretraining * epoch

    @torch.no_grad()
    def _pretrain(self, network: nn.Module, X: Tensor) -> None:
        layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)][:-1]
        X, self.back_gain_ = X[:: -(-len(X) // MOST_PRETRAINED)], 1.0
        for depth, layer in enumerate(layers):
            with progress.stage(
                f"Pre-training RBM {depth + 1} of {len(layers)}", 0.4 / len(layers)
            ):
                binary = self._binary or depth > 0
                rbm = fit_rbm(X, layer.out_features, binary, self.pretraining, self.steps)
            if depth == 0:
                self.first_rbm_ = tuple(array(part) for part in rbm)
            if self.pretraining:
                layer.weight.copy_(rbm[0])
                layer.bias.copy_(rbm[2])
            if depth + 1 < len(layers):
                X = torch.addmm(rbm[2].to(X.dtype), X, rbm[0].T.to(X.dtype)).sigmoid_()


def _batch(count: int) -> int:
    return int(np.clip(count // 50, 8, _BATCH))


def fit_rbm(
    X: Tensor, units: int, binary: bool, epochs: int, steps: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Weights (units × values), visible and hidden biases, by contrastive divergence."""
    # On real values, small weights and no biases would leave every unit in its linear middle,
    # and fine-tuning would not find a way out.
    weights = (0.5 if binary else 2) * torch.randn(units, X.shape[1]) / X.shape[1] ** 0.5
    hidden = torch.zeros(units) if binary else 2 * torch.randn(units)
    mean = X[:5000].float().mean(0)
    visible = mean.clamp(0.01, 0.99).logit() if binary else mean
    # Where most units are half on, as above a Gaussian layer, they all pull one way at once.
    rate = min(0.2, 8 / float(mean.square().sum() + 1e-9)) if binary else 2 / (units + X.shape[1])
    thresholds = Pool(torch.rand)
    for _ in progress.track(range(epochs)):
        for index in batches(len(X), _batch(len(X))):
            W, b, c = weights.to(X.dtype), visible.to(X.dtype), hidden.to(X.dtype)
            v0 = X.index_select(0, index)
            h = h0 = torch.addmm(c, v0, W.T).sigmoid_()
            for _ in range(steps):
                v = torch.addmm(b, (h > thresholds.like(h)).to(X.dtype), W)
                v = v.sigmoid_() if binary else v
                h = torch.addmm(c, v, W.T).sigmoid_()
            step = rate / _BATCH  # For each sample, so that a small batch takes a small step.
            weights.add_(torch.cat([h0, -h]).T @ torch.cat([v0, v]), alpha=step)
            visible.add_((v0 - v).sum(0), alpha=step)
            hidden.add_((h0 - h).sum(0), alpha=step)
    if not weights.isfinite().all():
        raise InputError("Pre-training diverged. Let the inputs be scaled.", "parameters")
    return weights, visible, hidden
