"""The one loop that trains a network by gradient descent."""

import math
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from classifiers.models.learned import Epoch
from classifiers.models.neural.schedule import Schedule
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_LABEL_SMOOTHING = 0.05  # It keeps the validation loss in step with the accuracy.
_WEIGHT_DECAY = 0.02
_ADAM_BETA2 = 0.99
_DIVERGED = 50  # Times the loss of a guess, which is log(n_classes).
_EVALUATED_VALUES = 2**18  # The samples that are evaluated at a time have so many features in all.

Samples = tuple[Tensor, Tensor]  # X, of shape (n_samples, n_features), and the class numbers.


def train(
    network: nn.Module,
    samples: Samples,
    schedule: Schedule,
    validation: Samples | None = None,
) -> tuple[list[Epoch], int]:
    """Train the network in place. Return each epoch's scores, and the number of the epoch kept.

    With patience, training stops early and the weights of the best epoch are put back; without
    it, the last epoch is kept. Without `validation` nothing is scored: all epochs run, and an
    empty list and 0 are returned.
    """
    optimiser = _new_optimiser(network, schedule)
    history: list[Epoch] = []
    kept_epoch = 0
    best_loss = math.inf
    best_weights = None
    for epoch in progress.track(range(1, schedule.epochs + 1)):
        loss, accuracy = _train_epoch(network, optimiser, samples, schedule, epoch)
        if validation is None:
            continue
        validation_loss, validation_accuracy = _loss_and_accuracy(network, validation)
        history.append(Epoch(loss, accuracy, validation_loss, validation_accuracy))
        progress.publish(tuple(history))

        if schedule.patience is None:
            kept_epoch = epoch
        elif validation_loss < best_loss:
            kept_epoch = epoch
            best_loss = validation_loss
            best_weights = deepcopy(network.state_dict())
        elif epoch - kept_epoch >= schedule.patience:
            break
    if best_weights is not None:
        network.load_state_dict(best_weights)
    return history, kept_epoch


def _train_epoch(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    samples: Samples,
    schedule: Schedule,
    epoch: int,
) -> tuple[float, float]:
    """Train on every sample once, and return the mean loss and the accuracy along the way.

    `epoch` counts from 1. Raise InputError if the training has diverged.
    """
    X, y = samples
    network.train()
    # These stay tensors, so that a GPU is not waited for at every step.
    loss_sum = torch.zeros(())
    n_correct = torch.zeros(())
    batches = shuffled_batches(len(X), schedule.batch)
    for step, indices in enumerate(batches):
        epochs_done = epoch - 1 + (step + 0.5) / len(batches)  # At the middle of this step.
        optimiser.param_groups[0]["lr"] = schedule.rate_at(epochs_done / schedule.epochs)
        scores = _forward(network, X.index_select(0, indices))
        y_batch = y[indices]
        loss = functional.cross_entropy(scores, y_batch, label_smoothing=_LABEL_SMOOTHING)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        loss_sum += loss.detach() * len(indices)
        n_correct += (scores.argmax(1) == y_batch).sum()

    mean_loss = float(loss_sum) / len(X)
    n_classes = scores.shape[1]
    if math.isnan(mean_loss) or mean_loss >= _DIVERGED * math.log(n_classes):
        raise InputError(
            f"Training diverged: in epoch {epoch} the loss was {mean_loss:.3g}. Lower the "
            f"learning rate from {schedule.rate:g}, or let the inputs be scaled.",
            "parameters",
        )
    return mean_loss, float(n_correct) / len(X)


def _loss_and_accuracy(network: nn.Module, samples: Samples) -> tuple[float, float]:
    """Return the network's mean loss and its accuracy on these samples."""
    X, y = samples
    scores = evaluate(network, X)
    loss = functional.cross_entropy(scores, y, label_smoothing=_LABEL_SMOOTHING)
    accuracy = (scores.argmax(1) == y).double().mean()
    return float(loss), float(accuracy)


def shuffled_batches(n_samples: int, batch_size: int) -> tuple[Tensor, ...]:
    """Return every sample's index once, shuffled, in batches of nearly one size.

    A sample is never left alone in a batch, where batch normalisation could fail.
    """
    n_batches = min(math.ceil(n_samples / batch_size), n_samples // 2)
    return torch.randperm(n_samples).tensor_split(max(1, n_batches))


@torch.no_grad()
def evaluate(network: nn.Module, X: Tensor) -> Tensor:
    """Put the network in evaluation mode, and return its scores, of shape (len(X), n_classes)."""
    network.eval()
    block_rows = max(1, _EVALUATED_VALUES // X.shape[1])
    return torch.cat([_forward(network, block) for block in X.split(block_rows)])


def _forward(network: nn.Module, X: Tensor) -> Tensor:
    """Return the network's scores. Samples in bfloat16 are computed in it, and give float32."""
    if X.dtype != torch.bfloat16:
        return network(X)
    with torch.autocast(X.device.type, torch.bfloat16):
        return network(X).float()


def _new_optimiser(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    """Return the schedule's optimiser. Its learning rate is set at each step."""
    parameters = network.parameters()
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(parameters, momentum=schedule.momentum, fused=True)
    betas = (schedule.momentum, _ADAM_BETA2)
    return torch.optim.AdamW(parameters, betas=betas, weight_decay=_WEIGHT_DECAY, fused=True)
