"""The one loop that trains a network by gradient descent."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from classifiers.models.learned import Epoch
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_SMOOTHING = 0.05  # Of the labels. It keeps the validation loss in step with the accuracy.
_DECAY = 0.02
Samples = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Schedule:
    optimiser: str
    rate: float
    momentum: float
    epochs: int
    batch: int
    patience: int | None


class Pool:
    """Drawing is the slowest part of a step, so random values are drawn once, and each step takes
    a run of them from a random place."""

    def __init__(self, draw: Callable[[int], Tensor]) -> None:
        self._draw, self._values = draw, torch.empty(0)

    def like(self, x: Tensor) -> Tensor:
        if len(self._values) < 4 * x.numel():
            self._values = self._draw(8 * x.numel() + 2**16).to(x.dtype)
        start = int(torch.randint(len(self._values) - x.numel(), (), device="cpu"))
        return self._values[start : start + x.numel()].view_as(x)


class PooledDropout(nn.Dropout):
    """This dropout takes its masks from a `Pool`: the fast path of the DBN's fine-tuning.

    See "Named fast paths" in docs/speed.md for what it gains.
    """

    def __init__(self, p: float) -> None:
        super().__init__(p)
        self._masks = Pool(lambda count: (torch.rand(count) >= p) / (1 - p))

    def forward(self, x: Tensor) -> Tensor:
        return x * self._masks.like(x) if self.training and self.p and not x.is_meta else x


def pace(
    count: int, epochs: int, batch: int, rate: float, parts: int = 20, steps: int = 600
) -> dict[str, Any]:
    """Settings that suit 60,000 samples, adapted to `count`.

    Few still make about `steps` steps, in `parts` batches an epoch.
    """
    if (more := (count / 60_000) ** 0.5) > 1.2:  # Many more need fewer passes, in larger steps.
        epochs, batch = max(2, round(epochs / more)), min(4 * batch, 64 * round(batch * more / 64))
    batch = min(max(count // parts, 16), batch)
    enough = round(steps * batch / count)
    return {"epochs": min(max(enough, epochs), 60), "batch": batch, "rate": rate}


def batches(count: int, size: int) -> tuple[Tensor, ...]:
    """Every row once, shuffled, in batches of nearly one size and never of one row."""
    return torch.randperm(count).tensor_split(max(1, min(-(-count // size), count // 2)))


def train(
    network: nn.Module,
    samples: Samples,
    schedule: Schedule,
    validation: Samples | None = None,
) -> tuple[list[Epoch], int]:
    """The rate rises and then falls to nothing. Samples in bfloat16 are computed in it.

    With `validation` and patience, the best epoch's weights are kept. Returns each epoch's
    scores, and the number of epochs that the weights stand for.
    """
    X, y = samples
    optimiser = _optimiser(network, schedule)
    history: list[Epoch] = []
    best, kept, weights = math.inf, 0, None
    for epoch in progress.track(range(schedule.epochs)):
        network.train()
        loss_sum, hits, parts = torch.zeros(()), torch.zeros(()), batches(len(X), schedule.batch)
        for step, index in enumerate(parts):
            done = (epoch + (step + 0.5) / len(parts)) / schedule.epochs
            optimiser.param_groups[0]["lr"] = schedule.rate * min(done / 0.15, (1 - done) / 0.85)
            outputs, labels = _forward(network, X.index_select(0, index)), y[index]
            loss = functional.cross_entropy(outputs, labels, label_smoothing=_SMOOTHING)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            loss_sum += loss.detach() * len(index)
            hits += (outputs.argmax(1) == labels).sum()
        mean_loss = float(loss_sum) / len(X)
        if not mean_loss < 50 * math.log(outputs.shape[1]):
            raise InputError(
                f"Training diverged: in epoch {epoch + 1} the loss was {mean_loss:.3g}. Lower the "
                f"learning rate from {schedule.rate:g}, or let the inputs be scaled.",
                "parameters",
            )
        if validation is None:
            continue
        outputs, labels = evaluate(network, validation[0]), validation[1]
        held_loss = float(functional.cross_entropy(outputs, labels, label_smoothing=_SMOOTHING))
        held_accuracy = float((outputs.argmax(1) == labels).double().mean())
        history.append(Epoch(mean_loss, float(hits) / len(X), held_loss, held_accuracy))
        progress.publish(tuple(history))
        if schedule.patience is None or held_loss < best:
            best, kept = held_loss, epoch + 1
            weights = schedule.patience and deepcopy(network.state_dict())
        elif epoch + 1 - kept >= schedule.patience:
            break
    if weights:
        network.load_state_dict(weights)
    return history, kept


@torch.no_grad()
def evaluate(network: nn.Module, X: Tensor) -> Tensor:
    network.eval()
    return torch.cat([_forward(network, part) for part in X.split(max(1, 2**18 // X.shape[1]))])


def _forward(network: nn.Module, x: Tensor) -> Tensor:
    if x.dtype != torch.bfloat16:
        return network(x)
    with torch.autocast(x.device.type, torch.bfloat16):
        return network(x).float()


def _optimiser(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    parameters = network.parameters()
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(parameters, momentum=schedule.momentum, fused=True)
    betas = (schedule.momentum, 0.99)
    return torch.optim.AdamW(parameters, betas=betas, weight_decay=_DECAY, fused=True)
