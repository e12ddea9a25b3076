"""What the networks that learn by gradient descent share: their settings, and how they fit."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows, sample_index
from classifiers.execution import costs
from classifiers.execution.device import array, on_gpu, tensor
from classifiers.linalg.products import bfloat16_is_fast
from classifiers.models.base import MOST_UNITS, OutOfFold
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.learned import Epoch, Learned, Weights
from classifiers.models.neural.dense import linear_layers
from classifiers.models.neural.onnx_layers import layer_to_onnx
from classifiers.models.neural.sample_span import sample_span_basis, suits_sample_span
from classifiers.models.neural.schedule import Schedule
from classifiers.models.neural.sizes import NetworkSize, measure_network
from classifiers.models.neural.training import Samples, evaluate, train
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_LARGE_DATA = 2**22  # Samples × features.
_LARGE_LAYER = 2**21  # Weights.
_MANY_SAMPLES = 10_000
_SGD_RATE_FACTOR = 20  # Plain gradient descent needs a learning rate so many times Adam's.
_ENOUGH_TO_VALIDATE = 300  # Samples, or a twentieth of all if that is more.
_REFIT_BELOW = 2000  # Fewer samples cannot spare a validation set, so they train again with it.

Layers = Annotated[
    tuple[int, ...] | int,
    Param(
        "Dense layers",
        "The number of units in each fully connected hidden layer, such as 512, 256.",
        bounds=(1, MOST_UNITS),
        per_layer=True,
        search=((32, 1024), (32, 512)),
    ),
]
Rate = Annotated[
    float | str,
    Param(
        "Learning rate",
        "How large each step of learning is, at its peak: it rises over the first 15 % of training "
        "and then falls to zero. 'auto' takes a rate that suits the optimiser.",
        words=("auto",),
        bounds=(1e-9, 1e9),
        search=(3e-4, 3e-2),
    ),
]


@dataclass(eq=False, repr=False, kw_only=True)
class BaseTorchClassifier(BaseScaledClassifier):
    """This is the base of the classifiers that train a PyTorch network by gradient descent.

    A subclass writes `_build_network` and `_automatic_schedule`. The fit sets `weights_` (arrays,
    by PyTorch's names), `shapes_` (of the views that make up a row) and `history_` (each epoch's
    scores). The network itself is not kept: `trained_network` builds it again.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("shapes_", "history_", "weights_")
    takes_gpu: ClassVar = True

    epochs: Annotated[
        int | str,
        Param(
            "Epochs",
            "The number of passes over the training set. 'auto' takes more for few samples.",
            words=("auto",),
            bounds=(1, 100_000),
        ),
    ] = "auto"
    rate: Rate = "auto"
    batch: Annotated[
        int | str,
        Param(
            "Batch",
            "The most samples in one step of learning. Every sample is used in each epoch.",
            words=("auto",),
            bounds=(2, 1_000_000),
            advanced=True,
            search=(16, 256),
        ),
    ] = "auto"
    optimiser: Annotated[
        str,
        Param(
            "Optimiser",
            "How the weights are updated. 'adam' (AdamW) adapts each weight's step. 'sgd' is plain "
            "gradient descent with momentum.",
            words=("adam", "sgd"),
            advanced=True,
        ),
    ] = "adam"
    momentum: Annotated[
        float,
        Param(
            "Momentum",
            "How much of each step of learning carries over into the next.",
            bounds=(0.0, 0.999),
            advanced=True,
        ),
    ] = 0.9
    patience: Annotated[
        int | None,
        Param(
            "Early stopping",
            "Stop after this many epochs without a lower loss on samples held out of the training "
            "set, and keep the best epoch.",
            words=("none",),
            bounds=(1, 100_000),
            advanced=True,
        ),
    ] = 20
    precision: Annotated[
        str,
        Param(
            "Precision",
            "How many digits training keeps. bfloat16 keeps fewer, and 'auto' takes it for large "
            "data where the processor is fast at it.",
            words=("auto", "bfloat16", "float32"),
            advanced=True,
        ),
    ] = "auto"

    def _build_network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        """Return an untrained network, for rows that hold views of these shapes."""
        raise NotImplementedError

    def _automatic_schedule(self, n_samples: int) -> dict[str, Any]:
        """Return the "epochs", the "batch" and Adam's "rate" that suit so many samples."""
        raise NotImplementedError

    def _pretrain(self, network: nn.Module, X: Tensor) -> None:
        """Set the network's first weights without labels. By default they stay random."""

    def _pretraining_seconds(self, n_samples: int, n_inputs: int, precision: str) -> float:
        """Return about how long `_pretrain` takes."""
        return 0.0

    def _trains_in_sample_span(self, n_samples: int, n_features: int) -> bool:
        """Return whether such data takes the fast path that `sample_span` describes."""
        return suits_sample_span(n_samples, n_features)

    def _automatic_precision(self, rows: Rows) -> str:
        """Return "bfloat16" for large data where the processor is fast at it, or else "float32"."""
        if self._trains_in_sample_span(len(rows), rows.width):
            return "float32"
        is_large = len(rows) * rows.width > _LARGE_DATA or len(rows) >= _MANY_SAMPLES
        return "bfloat16" if is_large and bfloat16_is_fast() else "float32"

    def _training_settings(self, rows: Rows) -> dict[str, Any]:
        """Return the "epochs", "batch", "rate" and "precision", with each "auto" replaced."""
        given = self.checked_parameters()
        settings = self._automatic_schedule(len(rows))
        if self.optimiser == "sgd":
            settings["rate"] *= _SGD_RATE_FACTOR
        settings["precision"] = self._automatic_precision(rows)
        for name in settings:
            if given[name] != "auto":
                settings[name] = given[name]
        return settings

    def _network_size(self, rows: Rows, n_classes: int) -> NetworkSize:
        """Return the size of the network as it is trained, which is less in the samples' span."""
        n_inputs = rows.width
        shapes = [view.shape for view in rows.layout]
        if self._trains_in_sample_span(len(rows), rows.width):
            n_inputs = len(rows)
            shapes = [(n_inputs,)]
        return measure_network(lambda: self._build_network(shapes, n_classes), n_inputs)

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes, beyond the data itself."""
        settings = self._training_settings(rows)
        size = self._network_size(rows, n_classes)
        batch = settings["batch"]
        n_bytes = costs.training_memory(
            len(rows), rows.width, batch, size.n_weights, size.n_activations, settings["precision"]
        )
        if self._trains_in_sample_span(len(rows), rows.width):
            n_first_units = self.checked_parameters()["hidden"][0]
            n_bytes += costs.span_memory(len(rows), rows.width, n_first_units)
        return n_bytes

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long it takes to scale, pre-train and train, with no early stop."""
        settings = self._training_settings(rows)
        size = self._network_size(rows, n_classes)
        batch = settings["batch"]
        precision = settings["precision"]
        epoch_seconds = costs.epoch_seconds(
            len(rows), batch, size.n_weights, size.n_multiplications, size.n_activations, precision
        )
        pretraining_seconds = self._pretraining_seconds(len(rows), size.n_inputs, precision)
        training_seconds = settings["epochs"] * epoch_seconds + pretraining_seconds
        n_trainings = 1.5 if len(rows) < _REFIT_BELOW else 1  # The second is about half as long.
        return self._scaling_seconds(rows) + n_trainings * training_seconds

    def learned(self, shown: Rows) -> Learned:
        """Return the first layer's weights, and each epoch's scores."""
        first_layer = next(iter(self.weights_.values()))
        weights = Weights.of("weights of the first units", first_layer, shown.layout[0].shape)
        return Learned(weights, history=self.history_)

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Train without a validation set and, if it cannot be spared, again with all samples.

        Return the first network's scores on the validation set, and that set's classes.
        """
        n_samples = len(rows)
        self.shapes_ = [view.shape for view in rows.layout]
        self.parameters_ |= self._training_settings(rows)
        precision = self.parameters_["precision"]
        schedule = Schedule(
            **{field.name: self.parameters_[field.name] for field in fields(Schedule)}
        )
        scaled = self._fit_scaler(rows, y_true, precision, rng)

        first_fold = held_out_parts(y_true, rows.groups, rng)[0]
        seed = int(rng.integers(2**63))
        held_out = _validation_indices(first_fold, y_true, rows.groups, rng)
        X, y = _load_with_held_out_last(scaled, y_true, held_out, precision)
        n_train = n_samples - len(held_out)
        training = (X[:n_train], y[:n_train])
        validation = (X[n_train:], y[n_train:]) if len(held_out) else (X, y)

        needs_refit = n_samples < _REFIT_BELOW or len(held_out) > n_samples / 6
        with progress.stage(share=0.48 if needs_refit else 0.96):
            network, history, kept_epoch = self._train(training, schedule, seed, validation)
        X_validation, y_validation = validation
        validation_scores = array(evaluate(network, X_validation).double())
        if needs_refit:
            # A whole, shorter schedule: cut off at a high learning rate, a network is erratic.
            shorter_schedule = replace(schedule, epochs=kept_epoch)
            with progress.stage(share=0.48, prefix="Again with all samples: "):
                network, _, _ = self._train((X, y), shorter_schedule, seed, validation=None)

        self.history_ = tuple(history)
        self.weights_ = {name: array(weights) for name, weights in network.state_dict().items()}
        largest_layer = max(weights.size for weights in self.weights_.values())
        is_large = n_samples * rows.width > _LARGE_DATA or largest_layer > _LARGE_LAYER
        self.dtype_ = "float32" if is_large else "float64"  # The precision of predictions.
        return validation_scores, array(y_validation)

    def _train(
        self, samples: Samples, schedule: Schedule, seed: int, validation: Samples | None
    ) -> tuple[nn.Module, list[Epoch], int]:
        """Return a new network, pre-trained and trained, with the history and epoch of `train`."""
        X, y = samples
        shapes = self.shapes_
        basis = None
        if self._trains_in_sample_span(*X.shape):
            basis = sample_span_basis(X)
            shapes = [(len(basis),)]
            X = X.float() @ basis.T
            if validation is not None:
                X_validation, y_validation = validation
                validation = (X_validation.float() @ basis.T, y_validation)

        gpus = [torch.cuda.current_device()] if on_gpu() else []
        # The caller's random state is put back afterwards.
        with torch.random.fork_rng(gpus), torch.enable_grad():
            torch.manual_seed(seed)
            network = self._build_network(shapes, len(self.classes_))
            self._pretrain(network, X)
            with progress.stage("Training", progress.remaining()):
                history, kept_epoch = train(network, (X, y), schedule, validation)
        if basis is not None:
            self._leave_sample_span(network, basis)
        return network, history, kept_epoch

    def _leave_sample_span(self, network: nn.Module, basis: Tensor) -> None:
        """Make a network that was trained on `X @ basis.T` give the same scores for X itself."""
        first_layer = linear_layers(network)[0]
        first_layer.weight = nn.Parameter(first_layer.weight.detach() @ basis)

    def trained_network(self) -> nn.Module:
        """Return the fitted network as a PyTorch module, which takes rows that are scaled."""
        with torch.device("meta"):  # No random weights are drawn only to be replaced.
            network = self._build_network(self.shapes_, len(self.classes_))
        state = {name: tensor(weights) for name, weights in self.weights_.items()}
        network.load_state_dict(state, assign=True)
        return network

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return the network's outputs, reading and scaling the rows a block at a time."""
        network = self.trained_network().to(getattr(torch, self.dtype_))
        scaled = self._scaled(rows)
        scores = [
            evaluate(network, tensor(scaled.take(block))) for block in progress.track(rows.blocks())
        ]
        return array(torch.cat(scores).double())

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX, which computes the network in float32."""
        scaled = self.scaler_.to_onnx(x).cast("float32")
        scores, _ = layer_to_onnx(self.trained_network(), scaled)
        return scores.cast("float64")


def _validation_indices(
    fold: np.ndarray, y_true: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Return the indices in `fold` to validate on: just enough, unless that would split groups."""
    if groups is None:
        n_enough = max(_ENOUGH_TO_VALIDATE, len(y_true) // 20)
        fold = fold[sample_index(len(fold), n_enough, rng)]
    class_counts = np.bincount(y_true)
    return fold[class_counts[y_true[fold]] > 1]  # A class's only sample must train.


def _load_with_held_out_last(
    scaled: Rows, y_true: np.ndarray, held_out: np.ndarray, precision: str
) -> Samples:
    """Return all the samples as tensors, with those at the indices `held_out` moved to the end.

    The training and validation sets are then slices, which take no more memory.
    """
    training = np.setdiff1d(np.arange(len(scaled)), held_out)
    order = np.concatenate([training, held_out])
    X = torch.empty(len(scaled), scaled.width, dtype=getattr(torch, precision))
    for block in scaled.blocks():
        X[block] = tensor(scaled.take(order[block]))
    return X, tensor(y_true[order])
