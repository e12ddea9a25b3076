"""The deep belief network (Hinton, Osindero and Teh, 2006)."""

from dataclasses import KW_ONLY, dataclass
from math import ceil, prod
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.models.base import MOST_UNITS
from classifiers.models.neural.base import BaseTorchClassifier
from classifiers.models.neural.dense import dense_layers, linear_layers
from classifiers.models.neural.rbm import RBM, fit_rbm, rbm_batch_size
from classifiers.models.neural.schedule import automatic_schedule
from classifiers.models.presets import Preset
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

MOST_PRETRAINED = 100_000  # Samples.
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
        scaled = tensor(self.scaler_.transform(raw, np.float32))
        rbm = RBM(*(tensor(parameter) for parameter in self.first_rbm_))
        hidden = rbm.hidden_probabilities(scaled)
        visible = hidden @ rbm.weights * self.back_gain_ + rbm.visible_bias
        if self._has_binary_inputs:
            visible = visible.sigmoid()
        return self.scaler_.inverse(array(visible), raw)

    @property
    def _has_binary_inputs(self) -> bool:
        """Whether the fitted first RBM has binary visible units, and not Gaussian ones."""
        return self.scaler_.kind == "range"

    def _build_network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        """Return untrained dense layers, whose sigmoids are those of an RBM's hidden units."""
        n_features = sum(prod(shape) for shape in shapes)
        hidden = self.checked_parameters()["hidden"]
        return dense_layers(n_features, hidden, n_classes, nn.Sigmoid, _DROPOUT)

    def _automatic_schedule(self, n_samples: int) -> dict[str, Any]:
        return automatic_schedule(n_samples, epochs=25, batch=256, rate=3e-3)

    @torch.no_grad()
    def _pretrain(self, network: nn.Module, X: Tensor) -> None:
        """Train an RBM for each hidden layer, on the outputs of the one below, and copy it in."""
        hidden_layers = linear_layers(network)[:-1]
        n_layers = len(hidden_layers)
        sample_step = ceil(len(X) / MOST_PRETRAINED)
        X = X[::sample_step]
        for depth, layer in enumerate(hidden_layers):
            is_binary = self._has_binary_inputs or depth > 0
            with progress.stage(f"Pre-training RBM {depth + 1} of {n_layers}", 0.4 / n_layers):
                rbm = fit_rbm(X, layer.out_features, is_binary, self.pretraining, self.steps)
            if depth == 0:
                self.first_rbm_ = tuple(array(parameter) for parameter in rbm)
                self.back_gain_ = 1.0  # What the weights are multiplied by in a reconstruction.
            if self.pretraining > 0:
                layer.weight.copy_(rbm.weights)
                layer.bias.copy_(rbm.hidden_bias)
            if depth + 1 < n_layers:
                X = rbm.to(X.dtype).hidden_probabilities(X)

    def _trains_in_sample_span(self, n_samples: int, n_features: int) -> bool:
        """Return whether the data suits the samples' span, and the visible units are Gaussian.

        Binary ones need inputs from 0 to 1, which coordinates in the span are not. The scaling
        "auto" never chooses "range", so this is known before the fit.
        """
        is_gaussian = self.checked_parameters()["scaling"] != "range"
        return is_gaussian and super()._trains_in_sample_span(n_samples, n_features)

    def _leave_sample_span(self, network: nn.Module, basis: Tensor) -> None:
        """Make the first RBM, as well as the network, work on the features themselves."""
        super()._leave_sample_span(network, basis)
        # The basis's rows are not of length 1, so the way back divides by their squared length.
        self.back_gain_ = 1 / float(basis[0].square().sum())
        directions = array(basis)
        weights, visible_bias, hidden_bias = self.first_rbm_
        self.first_rbm_ = (
            weights @ directions,
            visible_bias @ directions * self.back_gain_,
            hidden_bias,
        )

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes, with the outputs that one RBM hands the next."""
        lower_layers = self.checked_parameters()["hidden"][:-1]
        n_pretrained = min(len(rows), MOST_PRETRAINED)
        outputs_bytes = costs.rbm_outputs_memory(n_pretrained, max(lower_layers, default=0))
        return super().expected_memory(rows, n_classes) + outputs_bytes

    def _pretraining_seconds(self, n_samples: int, n_inputs: int, precision: str) -> float:
        """Return about how long it takes to train all the RBMs."""
        n_weights = costs.weight_count((n_inputs, *self.checked_parameters()["hidden"]))
        n_pretrained = min(n_samples, MOST_PRETRAINED)
        epoch_seconds = costs.rbm_epoch_seconds(
            n_pretrained, rbm_batch_size(n_pretrained), n_weights, self.steps, precision
        )
        return self.pretraining * epoch_seconds
