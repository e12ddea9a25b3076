"""What the networks that learn by gradient descent share: their settings, and how they fit."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows, View, sample_index
from classifiers.execution import costs
from classifiers.execution.device import array, on_gpu, tensor
from classifiers.linalg.products import bfloat16_is_fast
from classifiers.models.base import MOST_UNITS, OutOfFold
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.learned import Learned, Weights
from classifiers.models.neural.onnx_layers import layer_to_onnx
from classifiers.models.neural.sizes import Size, size_of
from classifiers.models.neural.training import PooledDropout, Samples, Schedule, evaluate, train
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_SMALL_VALUES = 2**22
_SPANNED = 1000  # The most samples whose span is quick to find.
_HELD = 300  # Samples that are enough to validate on.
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
    """Fitted: `weights_` (by torch's names), `shapes_` (of the views) and `history_`."""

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

    def _network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        """Untrained, for rows that hold views of these shapes."""
        raise NotImplementedError

    def _automatic(self, count: int) -> dict[str, Any]:
        """Epochs, batch and Adam's rate for so many samples."""
        raise NotImplementedError

    def _pretrain(self, network: nn.Module, X: Tensor) -> None:
        """Set the first weights without labels."""

    def _automatic_precision(self, rows: Rows) -> str:
        large = len(rows) * rows.width > _SMALL_VALUES or len(rows) >= 10_000
        coarse = large and not self._is_spanned(len(rows), rows.width) and bfloat16_is_fast()
        return "bfloat16" if coarse else "float32"

    def _pretraining_seconds(self, count: int, width: int, precision: str) -> float:
        return 0.0

    def _settled(self, rows: Rows) -> dict[str, Any]:
        """The settings of training, with each "auto" replaced."""
        given, automatic = self.checked_parameters(), self._automatic(len(rows))
        automatic["rate"] *= 20 if self.optimiser == "sgd" else 1
        automatic["precision"] = self._automatic_precision(rows)
        return {name: v if given[name] == "auto" else given[name] for name, v in automatic.items()}

    def _size(self, rows: Rows, n_classes: int) -> tuple[int, Size]:
        """The width and size of what is trained."""
        spanned = self._is_spanned(len(rows), rows.width)
        width = len(rows) if spanned else rows.width
        shapes = _shapes((View("span", (width,)),) if spanned else rows.layout)
        return width, size_of(lambda: self._network(shapes, n_classes), width)

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        settled, (width, size) = self._settled(rows), self._size(rows, n_classes)
        n_bytes = costs.training_memory(
            len(rows), rows.width, settled["batch"], size.weights, size.values, settled["precision"]
        )
        if width < rows.width:
            n_units = self.checked_parameters()["hidden"][0]
            n_bytes += costs.span_memory(len(rows), rows.width, n_units)
        return n_bytes

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        settled = self._settled(rows)
        width, size = self._size(rows, n_classes)
        precision = settled["precision"]
        epoch = costs.epoch_seconds(
            len(rows), settled["batch"], size.weights, size.multiplications, size.values, precision
        )
        training = settled["epochs"] * epoch + self._pretraining_seconds(
            len(rows), width, precision
        )
        n_trainings = 1.5 if len(rows) < _REFIT_BELOW else 1  # The second is about half as long.
        return self._scaling_seconds(rows) + n_trainings * training

    def learned(self, shown: Rows) -> Learned:
        first = next(iter(self.weights_.values()))
        weights = Weights.of("weights of the first units", first, shown.layout[0].shape)
        return Learned(weights, history=self.history_)

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        chosen, self.shapes_ = self.parameters_, _shapes(rows.layout)
        large = len(rows) * rows.width > _SMALL_VALUES
        chosen |= self._settled(rows)
        scaled = self._fit_scaler(rows, y_true, chosen["precision"], rng)
        schedule = Schedule(*(chosen[name] for name in Schedule.__dataclass_fields__))
        held, seed = held_out_parts(y_true, rows.groups, rng)[0], int(rng.integers(2**63))
        if rows.groups is None:
            held = held[sample_index(len(held), max(_HELD, len(rows) // 20), rng)]
        spare = held[np.bincount(y_true)[y_true[held]] > 1]  # A class's only sample must train.
        order = np.concatenate([np.setdiff1d(np.arange(len(rows)), spare), spare])
        X = torch.empty(len(rows), rows.width, dtype=getattr(torch, chosen["precision"]))
        for part in rows.blocks():
            X[part] = tensor(scaled.take(order[part]))
        y, cut = tensor(y_true[order]), len(rows) - len(spare)
        validation = (X[cut:], y[cut:]) if len(spare) else (X, y)
        refit = len(rows) < _REFIT_BELOW or len(spare) > len(rows) / 6
        with progress.stage(share=0.48 if refit else 0.96):
            network, history, kept = self._train((X[:cut], y[:cut]), schedule, seed, validation)
        scores = array(evaluate(network, validation[0]).double())
        if refit:
            with progress.stage(share=0.48, prefix="Again with all samples: "):
                # A whole, shorter schedule: cut off at a high rate, a network is erratic.
                network, _, _ = self._train((X, y), replace(schedule, epochs=kept), seed, None)
        self.history_ = tuple(history)
        self.weights_ = {name: array(value) for name, value in network.state_dict().items()}
        large = large or max(part.size for part in self.weights_.values()) > _SMALL_VALUES // 2
        self.dtype_ = "float32" if large else "float64"
        return scores, array(validation[1])

    def _train(
        self,
        samples: Samples,
        schedule: Schedule,
        seed: int,
        validation: Samples | None,
    ) -> tuple[nn.Module, list[Any], int]:
        span = row_span(samples[0]) if self._is_spanned(*samples[0].shape) else None
        shapes = self.shapes_
        if span is not None:
            samples, shapes = (samples[0].float() @ span.T, samples[1]), [(len(span),)]
            validation = validation and (validation[0].float() @ span.T, validation[1])
        gpus = [torch.cuda.current_device()] if on_gpu() else []
        with torch.random.fork_rng(gpus), torch.enable_grad():
            torch.manual_seed(seed)
            network = self._network(shapes, len(self.classes_))
            self._pretrain(network, samples[0])
            with progress.stage("Training", progress.remaining()):
                history, kept = train(network, samples, schedule, validation)
        if span is not None:
            self._leave_span(network, span)
        return network, history, kept

    def _is_spanned(self, count: int, width: int) -> bool:
        """Whether it trains in the few directions that its samples span, not on every value."""
        return count <= _SPANNED and width > max(3 * count, _SPANNED)

    def _leave_span(self, network: nn.Module, span: Tensor) -> None:
        """Give the first layer weights for the values themselves."""
        first = next(layer for layer in network.modules() if isinstance(layer, nn.Linear))
        first.weight = nn.Parameter(first.weight.detach() @ span)

    def trained_network(self) -> nn.Module:
        with torch.device("meta"):
            network = self._network(self.shapes_, len(self.classes_))
        network.load_state_dict({n: tensor(w) for n, w in self.weights_.items()}, assign=True)
        return network

    def _scores(self, rows: Rows) -> np.ndarray:
        network, scaled = self.trained_network().to(getattr(torch, self.dtype_)), self._scaled(rows)
        blocks = (tensor(scaled.take(part)) for part in progress.track(rows.blocks()))
        return array(torch.cat([evaluate(network, block) for block in blocks]).double())

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX, which computes the network in float32."""
        scaled = self.scaler_.to_onnx(x).cast("float32")
        scores, _ = layer_to_onnx(self.trained_network(), scaled)
        return scores.cast("float64")


def row_span(X: Tensor) -> Tensor:
    """Return orthogonal rows that span X's, sized so that its features keep their spread.

    This is the fast path for few samples of many features: a network trains on their coordinates
    along these rows. See "Named fast paths" in docs/speed.md for what it gains.
    """
    X = X.float()
    values, vectors = torch.linalg.eigh((X @ X.T).double())
    kept = values > 1e-5 * values[-1]
    sizes = (kept.sum() / X.shape[1] / values[kept]).sqrt()
    return (vectors[:, kept] * sizes).T.float() @ X


def dense_layers(
    sizes: tuple[int, ...], activation: type[nn.Module], dropout: float = 0.0
) -> nn.Sequential:
    """`sizes` run from the input's width to the number of classes."""
    layers: list[nn.Module] = []
    for inputs, units in pairwise(sizes[:-1]):
        layers += [nn.Linear(inputs, units), activation(), PooledDropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(sizes[-2], sizes[-1]))


def _shapes(layout: tuple[View, ...]) -> list[tuple[int, ...]]:
    return [view.shape for view in layout]
