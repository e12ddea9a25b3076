"""The peers, each behind `fit` and `predict` on raw 8-bit pixels."""

from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.plain import PlainMLELM


class Hpelm:
    """In single precision, and set to be at its fastest.

    Its default batch of 1,000 rows is slower than 5,000. At its default ridge, 15,000 units can
    fail to factor, and it then spends many minutes in an SVD.
    """

    def __init__(self, units: int, seed: int) -> None:
        self.units, self.seed = units, seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import hpelm

        np.random.seed(self.seed)
        self.elm = hpelm.ELM(784, 10, classification="c", precision="single", batch=5000, norm=1.0)
        self.elm.add_neurons(self.units, "sigm")
        self.elm.train(X / np.float32(255), np.eye(10, dtype=np.float32)[y], "c")

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.elm.predict(X / np.float32(255)).argmax(1)


class PlainPaper(PlainMLELM):
    def __init__(self, region: bool, seed: int) -> None:
        wide = (15000, 0.9, 1.0, 1e4) if region else (15000, 4.0, 6.0, 1e3)
        super().__init__([(700, 0.8, 0.7, 0.1), wide], 1e-9, seed)
        self.region = slice(13 * 28, 15 * 28) if region else slice(0)

    def fit(self, X: np.ndarray, y: np.ndarray) -> PlainMLELM:
        return super().fit(np.hstack([X, X[:, self.region]]), y)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return super().predict(np.hstack([X, X[:, self.region]]))


class Library:
    """A scikit-learn estimator, named as "module:Class", on pixels in float32 from 0 to 1."""

    def __init__(self, home: str, seed: int, **parameters: Any) -> None:
        module, name = home.split(":")
        self.model = getattr(import_module(module), name)(**parameters)
        if "random_state" in self.model.get_params():
            self.model.set_params(random_state=seed)

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.model.fit(X / np.float32(255), y)

    def predict(self, X: np.ndarray) -> np.ndarray | None:
        return self.model.predict(X / np.float32(255)) if hasattr(self.model, "predict") else None


class PlainLeNet:
    """The loop of a tutorial: float32, Adam at a constant rate, batches of 64.

    Eight epochs is the fewest after which it reached 99.1 % on validation pictures.
    """

    EPOCHS = 8

    def __init__(self, seed: int) -> None:
        import torch
        from torch import nn

        torch.manual_seed(seed)
        self.network = nn.Sequential(
            *(nn.Conv2d(1, 16, 5), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(16, 32, 5), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Linear(512, 128), nn.ReLU(), nn.Linear(128, 10)),
        )
        self.optimiser = torch.optim.Adam(self.network.parameters(), 1e-3)

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import torch

        pictures, labels = self._pictures(X), torch.tensor(y).long()
        for _ in range(self.EPOCHS):
            for index in torch.randperm(len(X)).split(64):
                outputs = self.network(pictures[index])
                self.optimiser.zero_grad()
                torch.nn.functional.cross_entropy(outputs, labels[index]).backward()
                self.optimiser.step()

    def predict(self, X: np.ndarray) -> np.ndarray:
        parts = self._pictures(X).split(500)
        return np.concatenate([self.network(part).argmax(1).numpy() for part in parts])

    @staticmethod
    def _pictures(X: np.ndarray) -> Any:
        import torch

        return (torch.tensor(X).view(-1, 1, 28, 28) / 255 - 0.13) / 0.31
