"""What the networks that learn by gradient descent share: their settings, and how they fit."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
import torch
from torch import Tensor, nn

from classifiers import progress
from classifiers.data.rows import Rows, View
from classifiers.linalg.kernels import bfloat16_is_fast
from classifiers.models.base import MOST_UNITS, OutOfFold
from classifiers.models.inner_splits import held_out_parts
from classifiers.models.layers import tensor
from classifiers.models.learned import Learned, Weights
from classifiers.models.scaled import Scaled
from classifiers.models.training import Samples, Schedule, evaluate, train
from classifiers.parameters import Param

_SMALL_VALUES = 2**22
_REFIT_BELOW = 10_000  # Fewer samples cannot spare a validation part, so they train again with it.

Layers = Annotated[
    tuple[int, ...] | int,
    Param(
        "Dense layers",
        "The width of each fully connected hidden layer, such as 512, 256.",
        bounds=(1, MOST_UNITS),
        per_layer=True,
        search=((32, 1024), (32, 512)),
    ),
]
Rate = Annotated[
    float | str,
    Param(
        "Learning rate",
        "Its peak: it rises over the first 15 % of training and then falls to nothing. 'auto' "
        "suits the optimiser.",
        words=("auto",),
        bounds=(1e-9, 1e9),
        search=(3e-4, 3e-2),
    ),
]


@dataclass(eq=False, repr=False, kw_only=True)
class Neural(Scaled):
    """Fitted: `weights_` (by torch's names), `shapes_` (of the views) and `history_`."""

    epochs: Annotated[
        int | str,
        Param(
            "Epochs",
            "Passes over the training part. 'auto' takes more for few samples.",
            words=("auto",),
            bounds=(1, 100_000),
        ),
    ] = "auto"
    rate: Rate = "auto"
    batch: Annotated[
        int | str,
        Param(
            "Batch",
            "The most samples in one step. Every sample is used in each epoch.",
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
            "'adam' (AdamW) adapts each weight's step. 'sgd' is plain descent with momentum.",
            words=("adam", "sgd"),
            advanced=True,
        ),
    ] = "adam"
    momentum: Annotated[
        float,
        Param("Momentum", "How much of each step carries on.", bounds=(0.0, 0.999), advanced=True),
    ] = 0.9
    patience: Annotated[
        int | None,
        Param(
            "Early stopping",
            "Stop after so many epochs with no lower loss on a validation part of the training "
            "data, and keep the best epoch.",
            words=("none",),
            bounds=(1, 100_000),
            advanced=True,
        ),
    ] = 20
    precision: Annotated[
        str,
        Param(
            "Precision",
            "The arithmetic of training. 'auto' takes bfloat16 for large data where the processor "
            "is fast at it.",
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

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        given = self.checked_parameters()
        batch = self._automatic(len(rows))["batch"] if self.batch == "auto" else given["batch"]
        values = 0

        def count(layer: nn.Module, inputs: Any, output: Tensor) -> None:
            nonlocal values
            values += output.numel() // 2

        with torch.device("meta"):  # Shapes without memory.
            network = self._network(_shapes(rows.layout), n_classes)
            for layer in network.modules():
                layer.register_forward_hook(count)
            network(torch.empty(2, rows.width))
        weights = sum(parameter.numel() for parameter in network.parameters())
        return 8 * len(rows) * rows.width + 32 * weights + 12 * min(batch, len(rows)) * values

    def learned(self, shown: Rows) -> Learned:
        first = next(iter(self.weights_.values()))
        weights = Weights.of("weights of the first units", first, shown.layout[0].shape)
        return Learned(weights, history=self.history_)

    def _fit(self, rows: Rows, truth: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        chosen, self.shapes_ = self.parameters_, _shapes(rows.layout)
        large = len(rows) * rows.width > _SMALL_VALUES
        automatic = self._automatic(len(rows))
        automatic["rate"] *= 20 if self.optimiser == "sgd" else 1
        automatic["precision"] = "bfloat16" if large and bfloat16_is_fast() else "float32"
        chosen |= {name: value for name, value in automatic.items() if chosen[name] == "auto"}
        scaled = self._fit_scaler(rows, truth, chosen["precision"], rng)
        schedule = Schedule(*(chosen[name] for name in Schedule.__dataclass_fields__))
        held, seed = held_out_parts(truth, rows.groups, rng)[0], int(rng.integers(2**63))
        spare = held[np.bincount(truth)[truth[held]] > 1]  # A class's only sample must train.
        order = np.concatenate([np.setdiff1d(np.arange(len(rows)), spare), spare])
        X = torch.empty(len(rows), rows.width, dtype=getattr(torch, chosen["precision"]))
        for part in rows.blocks():
            X[part] = tensor(scaled.take(order[part]))
        y, cut = tensor(truth[order]), len(rows) - len(spare)
        validation = (X[cut:], y[cut:]) if len(spare) else (X, y)
        refit = len(rows) < _REFIT_BELOW
        with progress.stage(share=0.48 if refit else 0.96):
            network, history, kept = self._train((X[:cut], y[:cut]), schedule, seed, validation)
        scores = evaluate(network, validation[0]).double().numpy()
        if refit:
            with progress.stage(share=0.48, prefix="Again with all samples: "):
                # A whole, shorter schedule: cut off at a high rate, a network is erratic.
                network, _, _ = self._train((X, y), replace(schedule, epochs=kept), seed, None)
        self.history_ = tuple(history)
        self.weights_ = {name: value.numpy() for name, value in network.state_dict().items()}
        self.dtype_ = "float32" if large else "float64"
        return scores, validation[1].numpy()

    def _train(
        self,
        samples: Samples,
        schedule: Schedule,
        seed: int,
        validation: Samples | None,
    ) -> tuple[nn.Module, list[Any], int]:
        with torch.random.fork_rng([]), torch.enable_grad():
            torch.manual_seed(seed)
            network = self._network(self.shapes_, len(self.classes_))
            self._pretrain(network, samples[0])
            with progress.stage("Training", progress.remaining()):
                return network, *train(network, samples, schedule, validation)

    def trained_network(self) -> nn.Module:
        with torch.device("meta"):
            network = self._network(self.shapes_, len(self.classes_))
        network.load_state_dict({n: tensor(w) for n, w in self.weights_.items()}, assign=True)
        return network

    def _scores(self, rows: Rows) -> np.ndarray:
        network, scaled = self.trained_network().to(getattr(torch, self.dtype_)), self._scaled(rows)
        blocks = (tensor(scaled.take(part)) for part in progress.track(rows.blocks()))
        return torch.cat([evaluate(network, block) for block in blocks]).double().numpy()


def dense_layers(
    sizes: tuple[int, ...], activation: type[nn.Module], dropout: float = 0.0
) -> nn.Sequential:
    """`sizes` run from the input's width to the number of classes."""
    layers: list[nn.Module] = []
    for inputs, units in pairwise(sizes[:-1]):
        layers += [nn.Linear(inputs, units), activation(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(sizes[-2], sizes[-1]))


def pace(count: int, epochs: int, batch: int, rate: float) -> dict[str, Any]:
    """Settings that suit many samples, adapted so that few still make enough steps."""
    batch = int(np.clip(count // 20, 16, batch))
    enough = round(600 * batch / count)
    return {"epochs": int(np.clip(enough, epochs, 60)), "batch": batch, "rate": rate}


def _shapes(layout: tuple[View, ...]) -> list[tuple[int, ...]]:
    return [view.shape for view in layout]
