"""The deep belief network (Hinton, Osindero and Teh, 2006)."""

from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution.device import array, tensor
from classifiers.linalg.costs import EACH_VALUE
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.base import weight_count
from classifiers.models.neural.base import BaseTorchClassifier, dense_layers
from classifiers.models.neural.training import Pool, batches, pace
from classifiers.models.registry import Preset
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

MOST_PRETRAINED = 100_000  # Samples.
_BATCH = 128
_DROPOUT = 0.1


@dataclass(eq=False, repr=False)
class DBNClassifier(BaseTorchClassifier):
    """Restricted Boltzmann machines learned one on another, then fine-tuned with the labels.

    Visible units are binary under the scaling "range", and Gaussian under any other.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("first_rbm_", "back_gain_")
    presets: ClassVar = {
        "default": Preset("Two RBMs; units and pace follow the data.", {}),
        "fast": Preset("One small RBM.", {"hidden": (256,), "pretraining": 2}),
    }

    hidden: Annotated[
        tuple[int, ...] | int,
        Param(
            "RBM layers",
            "The number of hidden units of each restricted Boltzmann machine, such as 800, 500.",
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
            "Passes over the training set (100,000 samples at most) for each RBM, without labels. "
            "Epochs are those of the fine-tuning that follows.",
            bounds=(0, 100_000),
            search=(1, 15),
        ),
    ] = 5
    steps: Annotated[
        int,
        Param(
            "CD steps",
            "Gibbs steps in each update of contrastive divergence.",
            bounds=(1, 1000),
            advanced=True,
        ),
    ] = 1

    def reconstruct(self, X: Any) -> np.ndarray:
        """The rows as the first RBM gave them back before fine-tuning, in their own units."""
        raw = as_rows(self, X, reset=False).take(slice(None))
        weights, visible, hidden = map(tensor, self.first_rbm_)
        x = tensor(self.scaler_.transform(raw, np.float32))
        back = torch.addmm(hidden, x, weights.T).sigmoid_() @ weights * self.back_gain_ + visible
        return self.scaler_.inverse(array(back.sigmoid() if self._binary else back), raw)

    @property
    def _binary(self) -> bool:
        return self.scaler_.kind == "range"

    def _best_scaling(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> str:
        """Binary units where most values are at one end of the range, as ink and paper are."""
        sample = rows.sample(1000, rng).take(slice(None)).astype(np.float64)
        place = (sample - sample.min()) / (np.ptp(sample) or 1)
        # Columns that never rise are no paper: they are merely on a smaller scale.
        inked = (abs(place - 0.5) > 0.4).mean() > 0.75 and (place.max(0) > 0.9).mean() > 0.5
        return "range" if inked else super()._best_scaling(rows, y_true, rng)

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
        between = 2 * min(len(rows), MOST_PRETRAINED) * max(widths, default=0)
        return super().expected_memory(rows, n_classes) + between

    def _automatic(self, count: int) -> dict[str, Any]:
        return pace(count, epochs=25, batch=256, rate=3e-3)

    def _pretraining_seconds(self, count: int, width: int, rate: float) -> float:
        weights = weight_count((width, *self.checked_parameters()["hidden"]))
        count = min(count, MOST_PRETRAINED)
        each_step = 3e-4 + EACH_VALUE * weights
        each_sample = (3 + 2 * self.steps) * weights / rate + each_step / _batch(count)
        return self.pretraining * count * each_sample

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
